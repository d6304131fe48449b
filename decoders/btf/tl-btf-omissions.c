/* A recorder can leave whole kinds of event out. The lanes still show what the lines say, but a doubt keeps rules
 * from passing on them. */
#include "tl-btf-system-private.h"

#include <glib/gi18n.h>

enum {
    MAX_QUEUED_AT_SEAM = 16, /* activations that may lie in the previous file of a capture */
};

static void doubt_switches(TlBtfSystem *self, TlPlace place)
{
    tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, place,
                     _("A task ran without an event that put it on a core, so it ran for longer than is shown. Record "
                       "“start”, “preempt” and “resume”."));
}

void tl_btf_check_transition(TlBtfSystem *self, const TlBtfInstance *instance, TlBtfVerb verb)
{
    if (self->dialect != TL_BTF_DIALECT_STANDARD || instance->process->is_interrupt)
        return;
    self->n_unannounced_starts +=
        verb == TL_BTF_VERB_START && !instance->is_activated && instance->process->has_terminated;

    /* The next task's `start` may come just before this one's `preempt`. */
    bool needs_core = verb == TL_BTF_VERB_TERMINATE || verb == TL_BTF_VERB_WAIT || verb == TL_BTF_VERB_POLL ||
                      (verb == TL_BTF_VERB_PREEMPT && !instance->is_pushed_off);
    if (needs_core && instance->state == TL_STATE_READY && instance->changed_ns < self->now_ns)
        doubt_switches(self, self->place);
}

static bool has_task_left_pushed_off(const TlBtfSystem *self)
{
    for (guint i = 0; i < self->processes->len; i++) {
        const TlBtfProcess *process = self->processes->pdata[i];
        for (const GList *link = process->instances.head; link != NULL; link = link->next) {
            const TlBtfInstance *instance = link->data;
            if (instance->is_pushed_off && process->latest_core->task == NULL && instance->changed_ns < self->now_ns)
                return true;
        }
    }
    return false;
}

void tl_btf_doubt_missing_kinds(TlBtfSystem *self)
{
    const bool *has = self->has_task_event;
    if (self->dialect != TL_BTF_DIALECT_STANDARD)
        return;
    if (self->has_discarded_task && !has[TL_BTF_VERB_TERMINATE])
        tl_builder_doubt(self->builder, TL_DOUBT_WAITS, TL_NOWHERE,
                         _("No task ever ends, so it is not known how long any ran. Record “terminate”."));
    /* With `release` recorded, the analysis assumes that it sees every moment at which a task becomes ready. */
    if (self->n_unannounced_starts > (self->is_resumed ? MAX_QUEUED_AT_SEAM : 0) && has[TL_BTF_VERB_RELEASE] &&
        !has[TL_BTF_VERB_ACTIVATE])
        tl_builder_doubt(
            self->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
            _("Tasks start with no activation, so their waits for a core are missing. Record “activate”."));
    if (!has[TL_BTF_VERB_RESUME] && has_task_left_pushed_off(self))
        doubt_switches(self, TL_NOWHERE);
}
