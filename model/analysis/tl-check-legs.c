/* Lets a rule's walk go on where it stopped. */
#include "tl-check-private.h"

typedef struct {
    int64_t next_ns;
    TlVerdict verdict; /* on all before that */
} Checkpoint;

static void clear_checkpoint(void *data)
{
    g_array_unref(((Checkpoint *)data)->verdict.misses);
}

void tl_check_in_legs(const TlCheck *check, TlVerdict *self, TlCheckpointRequest request, TlLegFunc walk, void *data)
{
    const TlPass *pass = check->pass;
    TlRange range = tl_pass_get_range(pass);
    request.walk = self->rule;
    request.size = sizeof(Checkpoint);
    request.clear = clear_checkpoint;
    Checkpoint *checkpoint = tl_pass_get_checkpoint(pass, &request);
    if (checkpoint != NULL) {
        if (checkpoint->verdict.rule == NULL)
            *checkpoint =
                (Checkpoint){ range.start_ns, { self->rule, .misses = g_array_new(FALSE, FALSE, sizeof(TlSample)) } };
        tl_verdict_drop_unlisted(&checkpoint->verdict, pass);
        TlRange settled = { checkpoint->next_ns, MIN(pass->settled_ns - 1, range.end_ns) };
        if (settled.end_ns >= settled.start_ns)
            checkpoint->next_ns = walk(check, &checkpoint->verdict, settled, pass->settled_ns, data);
        tl_verdict_add(self, &checkpoint->verdict, pass);
        range.start_ns = checkpoint->next_ns;
    }
    if (range.end_ns >= range.start_ns)
        walk(check, self, range, TL_TIME_MAX, data);
}
