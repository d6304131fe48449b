/* Tells each miss, finding and message once, though every analysis of a growing trace may list it again. It goes by
 * names and times, so the analyses may be of different indexes. */
#pragma once

#include "tl-analysis.h"

typedef struct {
    size_t trigger; /* tells a plan's triggers apart */
    TlRange range;
    int64_t weight; /* the worse, the greater */
    bool is_new;    /* or else it has been told, and has gone on since */
    const char *text;
} TlHit;

typedef void (*TlHitFunc)(const TlHit *hit, void *data);

typedef struct TlHits TlHits;

TlHits *tl_hits_new(TlHitFunc func, void *data);
void tl_hits_free(TlHits *self);

/* An analysis, and the time in which it can be relied on. What starts earlier is ignored. Events that are still on
 * their way may change what lies later. */
typedef struct {
    const TlAnalysis *analysis;
    TlRange sure;
} TlJudging;

/* Both are for a verdict that fails. The second is for one about the recording as a whole, which is one hit. */
void tl_hits_tell_each(TlHits *self, const TlJudging *judging, size_t trigger);
void tl_hits_tell_whole(TlHits *self, const TlAnalysis *analysis, size_t trigger);

void tl_hits_tell_message(TlHits *self, size_t trigger, int64_t time_ns, const char *message);

/* The computer slept within @range, so a loss that touches it is no hit. It replaces the last if it starts with that.
 */
void tl_hits_note_sleep(TlHits *self, TlRange range);

/* Whether the trigger has fired; and whether it would have, but for a sleep. */
bool tl_hits_has_told(const TlHits *self, size_t trigger);
bool tl_hits_has_excused(const TlHits *self, size_t trigger);
