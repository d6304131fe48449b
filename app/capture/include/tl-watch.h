/* Decodes one recording in level memory, to count it and to show it to triggers.
 *
 * It holds one stretch: the bytes from a seam on, and their index. When that is long enough, it drops the older half
 * and decodes the newer again. So stretches overlap, and what crosses a seam lies whole in one of them. They have
 * nothing to do with the capture's files. Offsets count from the recording's start. */
#pragma once

#include "tl-format.h"
#include "tl-triggers.h"

/* What a recording has come to. */
typedef struct {
    const TlFormat *format; /* NULL until it is known */
    uint64_t n_events, n_lost_events;
    TlRange range;
    GArray *warnings;     /* TlWarning; those of the current stretch come only at the end */
    GError *refusal;      /* why it cannot be decoded, for now */
    bool is_partial;      /* some of it went unseen, for want of seams */
    bool has_lapsed;      /* for either reason there was no stretch at some time, even if there is one again */
    const char *disorder; /* why its times no longer tell what has been judged: an interned sentence, or NULL */
} TlCensus;

typedef struct TlWatch TlWatch;

/* Both are borrowed, and may be NULL. */
TlWatch *tl_watch_new(const TlOptions *options, TlTriggers *triggers);
void tl_watch_free(TlWatch *self);

/* It wants the first seam from this offset on, among the bytes that it has been fed; UINT64_MAX for none. */
uint64_t tl_watch_get_wanted_offset(const TlWatch *self);
void tl_watch_add_seam(TlWatch *self, const TlSeam *seam);

/* Neither shows the triggers anything, so the bytes can be put in their files before a hit has to name one. */
void tl_watch_feed(TlWatch *self, const uint8_t *data, size_t size);
void tl_watch_mark_gap(TlWatch *self);

/* Call it after those. Passes to the next stretch if that is due. Returns true if that leaves something @unjudged. */
bool tl_watch_advance(TlWatch *self, TlRange *unjudged);

/* Shows the triggers any new events. That takes time in proportion to the stretch. */
void tl_watch_judge(TlWatch *self);

/* For a stream that has fallen silent: also shows them the events that the decoder holds back. */
void tl_watch_judge_silence(TlWatch *self);

/* Returns true if the recording's end is left @unjudged. */
bool tl_watch_finish(TlWatch *self, TlRange *unjudged);

const TlCensus *tl_watch_get_census(const TlWatch *self);
