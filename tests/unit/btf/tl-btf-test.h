/* What the tests of BTF share. */
#pragma once

#include "tl-stats.h"
#include "tl-test.h"

#include <string.h>

/* Decodes as BTF whatever the probe says, so that a line or two will do; in nanoseconds, unless the text speaks of a
 * scale. The test fails on a refusal. */
TlSnapshot *tl_btf_test_decode(const char *text);

/* Returns: (transfer full): why the bytes are refused; the test fails if they are not. */
char *tl_btf_test_dup_refusal(const void *data, size_t size, const TlOptions *options);

#define assert_refused(text, part)                                                                                     \
    do {                                                                                                               \
        g_autofree char *refusal = tl_btf_test_dup_refusal(text, strlen(text), NULL);                                  \
        assert_contains(refusal, part);                                                                                \
    } while (0)

#define assert_task(trace, name, steps) assert_steps(trace, tl_test_find(trace, TL_ENTITY_TASK, name), steps)
#define assert_cpu(trace, name, steps) assert_steps(trace, tl_test_find(trace, TL_ENTITY_CPU, name), steps)

/* The lane with that index among those of that kind that an entity has. */
TlEntityId tl_btf_test_find_lane(const TlSnapshot *trace, TlEntityId owner, TlEntityKind kind, unsigned index);

#define assert_isr(trace, name, steps)                                                                                 \
    assert_steps(                                                                                                      \
        trace,                                                                                                         \
        tl_btf_test_find_lane(trace, tl_test_find(trace, TL_ENTITY_INTERRUPT, name), TL_ENTITY_INTERRUPT_LANE, 0),     \
        steps)

/* An event reads "kind task>object=value @cpu", without the parts that it lacks. */
#define assert_event(trace, row, expected) tl_btf_test_assert_event(trace, row, expected, false)

/* Or as the log shows it: "start: task=A, instance=0". */
#define assert_logged(trace, row, expected) tl_btf_test_assert_event(trace, row, expected, true)
void tl_btf_test_assert_event(const TlSnapshot *trace, uint64_t row, const char *expected, bool as_logged);

#define assert_warned(trace, part, count, place) tl_btf_test_assert_warned(trace, part, count, place)
void tl_btf_test_assert_warned(const TlSnapshot *trace, const char *part, uint64_t count, uint64_t place);

/* The count and the total time of the region or the interrupt with that name. */
void tl_btf_test_assert_calls(const TlSnapshot *trace, const char *name, uint64_t count, int64_t total_ns);
#define assert_calls(trace, name, count, total_ns) tl_btf_test_assert_calls(trace, name, count, total_ns)

size_t tl_btf_test_count(const TlSnapshot *trace, TlEntityKind kind);
