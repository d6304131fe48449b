/* libFuzzer's door to the target that $TL_FUZZ_TARGET names. */
#include "tl-targets.h"

#include <glib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const TlTarget *find_target(void)
{
    for (const TlTarget *target = tl_targets; target->name != NULL; target++)
        if (g_strcmp0(target->name, g_getenv("TL_FUZZ_TARGET")) == 0)
            return target;
    g_error("TL_FUZZ_TARGET names no target");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const TlTarget *target;
    if (target == NULL) {
        tl_targets_set_up();
        target = find_target();
    }
    target->run(target, data, size);
    return 0;
}
