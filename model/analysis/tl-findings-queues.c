#include "tl-findings-queues.h"

#include <glib/gi18n.h>

/* A sender that waits for room loses nothing, and many programs are paced that way. So only a send that fails counts.
 */
static void search_failed_sends(TlSearch *search)
{
    TlFinder *self = search->finder;
    TlEntityId queue = search->subject;
    const TlColumn *failures = &self->snapshot->entities[queue].counterparts;
    for (const TlCounterpart *send; (send = tl_search_next_item(search, failures, sizeof *send)) != NULL;) {
        TlFinding like = { TL_FINDING_QUEUE_FULL, { queue, send->entity }, .range = { send->time_ns, send->time_ns } };
        TlFinding *finding = tl_finder_report(self, like);
        if (finding != NULL)
            tl_finding_say(finding, _("%s was full, so a send by %s failed."), tl_finder_name(self, queue),
                           send->entity != TL_NO_ENTITY ? tl_finder_name(self, send->entity) : _("an interrupt"));
    }
}

void tl_find_full_queue(TlFinder *self, TlEntityId queue)
{
    tl_finder_search(self,
                     (TlSearch){ search_failed_sends, queue, self->snapshot->entities[queue].counterparts.length });
}
