/* What unit tests share: cmocka, and ways to make a trace and look at it. */
#pragma once

#include "tl-load.h"
#include "tl-option-list.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define TL_TEST(name) static void name(void **state G_GNUC_UNUSED)

#define assert_contains(text, part) tl_test_assert_contains(text, part, __FILE__, __LINE__)
void tl_test_assert_contains(const char *text, const char *part, const char *file, int line);

/* Returns: (transfer full): the path of a file under tests/fixtures, or its bytes. */
char *tl_test_dup_fixture_path(const char *name);
GBytes *tl_test_read_fixture(const char *name);

void tl_test_remove_tree(const char *path);

/* Decodes bytes that arrive @piece_size at a time, with no bound on disorder. @options may be NULL. */
TlSnapshot *tl_test_decode(const void *data, size_t size, size_t piece_size, const TlOptions *options, GError **error);

/* The same, all at once; the test fails on a refusal. */
TlSnapshot *tl_test_decode_whole(const void *data, size_t size);

/* Decodes a stream as a capture does, only for its seams. */
void tl_test_cut(const void *data, size_t size, size_t piece_size, TlSeamRequest *request);

/* Returns: (transfer full): everything in a snapshot as text, to compare with another's. */
char *tl_test_dump(const TlSnapshot *snapshot);

/* Returns: (transfer full): both texts around where they first differ; or NULL. */
char *tl_test_dup_difference(const char *actual, const char *expected);

/* The test fails unless pieces of several sizes, from one byte up, all give the trace that the whole gives. */
void tl_test_assert_pieces_agree(const void *data, size_t size, const TlOptions *options);

/* The first entity with that recorded name and kind; the test fails if there is none. */
TlEntityId tl_test_find(const TlSnapshot *snapshot, TlEntityKind kind, const char *name);

/* Returns: (transfer full): a series' steps within the trace, such as "10 running, 25 ready, 40 none".
 * A label follows its state: "10 running Control". A region's lane gives "10 entered Step". */
char *tl_test_dup_steps(const TlSnapshot *snapshot, TlEntityId id);

#define assert_steps(snapshot, id, expected)                                                                           \
    do {                                                                                                               \
        g_autofree char *actual_steps = tl_test_dup_steps(snapshot, id);                                               \
        assert_string_equal(actual_steps, expected);                                                                   \
    } while (0)

/* The warning whose message holds @part, or NULL. */
const TlWarning *tl_test_find_warning(const TlSnapshot *snapshot, const char *part);
