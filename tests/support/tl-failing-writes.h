/* Makes a disk fail. Linked into a test, or preloaded with $FAIL_WRITE as N or as N+, it counts each call that changes
 * a regular file other than the standard streams. */
#pragma once

#include <stdbool.h>

/* The @number-th call from now fails with ENOSPC, a write after taking half its bytes; with @stays_full, so does every
 * later one that needs room. 0 ends the failing. */
void tl_fail_write(long number, bool stays_full);

/* When preloaded, it also says so on standard error. */
bool tl_has_write_failed(void);
