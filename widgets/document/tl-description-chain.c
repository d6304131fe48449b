/* An item of a chain in words. */
#include "tl-description.h"

#include <glib/gi18n.h>

enum {
    MOST_PARTS = 16,
};

TlDescription *tl_description_new_for_chain_item(const TlSnapshot *snapshot, const TlTrail *trail)
{
    g_autofree char *name = tl_chain_dup_label(&trail->chain, snapshot);
    g_autofree char *sentence = tl_chain_dup_sentence(snapshot, &trail->item, trail->parts);
    TlDescription *self = tl_description_new(name, sentence);
    int64_t rest_ns = 0;
    for (guint i = 0; i < trail->parts->len; i++) {
        const TlStagePart *each = &g_array_index(trail->parts, TlStagePart, i);
        bool is_small =
            trail->parts->len > MOST_PARTS && each->part.ns < tl_range_length(trail->item.range) / MOST_PARTS;
        if (is_small) {
            rest_ns += each->part.ns;
            continue;
        }
        g_autofree char *cause = tl_stage_part_dup_label(each, snapshot);
        g_autofree char *label = g_strdup_printf("%s · %s", snapshot->entities[each->stage].name, cause);
        tl_description_add(self, label, tl_duration_format(each->part.ns).text)->target =
            tl_item_for_moment(snapshot, each->stage, each->part.longest.start_ns);
    }
    if (rest_ns > 0)
        tl_description_add(self, _("Smaller parts"), tl_duration_format(rest_ns).text);
    return self;
}
