/* Each parser that we wrote, behind one door for the fuzzer and for the test that replays its finds. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct TlTarget TlTarget;
struct TlTarget {
    const char *name;
    void (*run)(const TlTarget *self, const uint8_t *data, size_t size); /* aborts on a fault */
    const char *format;                                                  /* or NULL to detect it */
};

/* Ends with a row whose name is NULL. */
extern const TlTarget tl_targets[];

/* Call it first: it gives the process a scratch folder as its home, which goes when it exits. */
void tl_targets_set_up(void);
