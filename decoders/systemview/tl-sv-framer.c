#include "tl-sv-framer.h"

#include "tl-sv-marks.h"
#include "tl-sv-trust.h"

#include <glib/gi18n.h>

enum {
    NEAR_SIZE = 256,
    N_FAMILIAR_TO_RESUME = 8,
    N_SOUND_TO_RESUME = 32,
    N_SPENT_TO_RESUME = 8, /* of those, since a walk that starts inside a packet needs a few to fall in step */
};

typedef enum {
    IN_PACKETS,
    IN_FILLER,    /* zeros and greetings, which are no damage if a mark follows them */
    LEADING,      /* before the first start mark */
    CUT_OFF,      /* in a packet that a mark or the end cuts short */
    NEAR_DAMAGE,  /* seeking familiar packets */
    PAST_DAMAGE,  /* seeking sound ones */
    RECONNECTING, /* seeking familiar packets for as long as it takes, since a boot loader's text looks sound */
} State;

struct TlSvFramer {
    TlDecoding *decoding;
    TlSvTrust trust;
    bool warns_of_lead, has_started;
    State state, state_after_filler;
    uint64_t offset;
    uint64_t damage_offset; /* of the latest packet that was not kept */
    TlSvBreak pending;

    /* No packet reaches past `limit`, where `mark` lies or may lie. */
    uint64_t limit, searched_end;
    TlSvMark mark;

    uint64_t trusted_end, preamble_end;
    TlSvSeam seam;
};

TlSvFramer *tl_sv_framer_new(TlDecoding *decoding, uint64_t offset, bool has_core_bit, bool warns_of_lead)
{
    TlSvFramer *self = g_new(TlSvFramer, 1);
    *self = (TlSvFramer){ decoding,       .warns_of_lead = warns_of_lead, .state = IN_FILLER, LEADING, .offset = offset,
                          .limit = offset };
    tl_sv_trust_init(&self->trust, has_core_bit);
    return self;
}

void tl_sv_framer_free(TlSvFramer *self)
{
    tl_sv_trust_clear(&self->trust);
    g_free(self);
}

uint64_t tl_sv_framer_get_needed_offset(const TlSvFramer *self)
{
    return self->state == NEAR_DAMAGE ? self->damage_offset + 1 : self->offset;
}

const TlSvSeam *tl_sv_framer_get_seam(const TlSvFramer *self)
{
    return &self->seam;
}

TlSvBreak tl_sv_framer_get_break(const TlSvFramer *self, uint64_t *offset)
{
    *offset = self->damage_offset;
    return self->pending;
}

static void note_break(TlSvFramer *self, TlSvBreak why)
{
    if (self->has_started)
        self->pending = MAX(self->pending, why);
}

static void pass_filler_to(TlSvFramer *self, State state)
{
    self->damage_offset = self->offset;
    self->state = IN_FILLER;
    self->state_after_filler = self->has_started ? state : LEADING;
}

static void search_from(TlSvFramer *self, uint64_t offset)
{
    self->limit = self->searched_end = offset;
    self->mark = (TlSvMark){ TL_SV_NO_MARK };
}

void tl_sv_framer_mark_gap(TlSvFramer *self, uint64_t offset)
{
    self->offset = offset;
    self->trusted_end = self->preamble_end = 0;
    search_from(self, offset);
    note_break(self, TL_SV_DISCONNECTED);
    pass_filler_to(self, RECONNECTING);
}

/* The bytes from the framer's offset to the next mark. */
static inline TlSvStretch get_stretch(TlSvFramer *self, const TlSvWindow *window)
{
    if (G_UNLIKELY(self->searched_end < window->end && self->mark.kind == TL_SV_NO_MARK)) {
        self->mark = tl_sv_mark_find(window->data + (self->limit - window->start), window->end - self->limit,
                                     self->trust.has_core_bit);
        self->limit += self->mark.offset;
        self->searched_end = window->end;
    }
    bool has_mark = self->mark.kind != TL_SV_NO_MARK;
    uint64_t end = window->is_last && !has_mark && self->mark.n_zeros < TL_SV_N_SYNC_ZEROS ? window->end : self->limit;
    return (TlSvStretch){ window->data + (self->offset - window->start), end - self->offset,
                          has_mark || window->is_last };
}

/* Each of the following moves the offset or the state on, or returns false because further bytes must tell. */

static bool take_start_mark(TlSvFramer *self, const TlSvWindow *window)
{
    uint64_t end = self->limit + self->mark.size;
    size_t seam_size = 0;
    TlSvSoundness seam =
        tl_sv_seam_read(&self->seam, window->data + (end - window->start), window->end - end, &seam_size);
    if (seam == TL_SV_SHORT && !window->is_last)
        return false;
    if (seam == TL_SV_SHORT && window->end > end + 1) { /* no recorder sends a description of a preamble's length */
        self->damage_offset = self->limit;
        note_break(self, TL_SV_CUT);
        return false;
    }
    self->offset = self->limit + self->mark.n_zeros;
    self->preamble_end = seam == TL_SV_SOUND ? end + seam_size + self->seam.body_size : 0;
    self->trusted_end = MAX(end, self->preamble_end);
    self->state = IN_PACKETS;
    self->has_started = true;
    self->decoding->n_starts++;
    search_from(self, end);
    return true;
}

static bool take_mark(TlSvFramer *self, const TlSvWindow *window)
{
    uint64_t end = self->limit + self->mark.size;
    switch (self->mark.kind) {
    case TL_SV_START_MARK:
        return take_start_mark(self, window);
    case TL_SV_GAP_MARK:
        tl_sv_framer_mark_gap(self, end);
        return true;
    case TL_SV_SILENCE_MARK:
        self->decoding->has_silence_mark = true;
        self->offset = end;
        search_from(self, end);
        note_break(self, TL_SV_STOPPED);
        pass_filler_to(self, RECONNECTING);
        return true;
    default:
        if (window->end > self->offset + TL_SV_N_SYNC_ZEROS) { /* the input ends inside a mark */
            self->damage_offset = self->offset;
            note_break(self, TL_SV_CUT);
        }
        return false;
    }
}

static bool pass_filler(TlSvFramer *self, TlSvStretch stretch)
{
    bool needs_more;
    size_t size = tl_sv_skip_filler(stretch.data, stretch.size, stretch.is_closed, &needs_more);
    self->offset += size;
    if (needs_more || size == stretch.size)
        return !needs_more;
    self->state = self->state_after_filler;
    if (self->state == NEAR_DAMAGE) {
        self->offset = MAX(self->offset, self->damage_offset + 1);
        self->damage_offset = self->offset - 1;
        note_break(self, TL_SV_DAMAGED);
    } else if (self->state == CUT_OFF) {
        note_break(self, TL_SV_CUT);
    } else if (self->state == LEADING && self->warns_of_lead) {
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(self->offset),
                        _("The bytes before the first start sequence have no clock, and are left out."));
        self->warns_of_lead = false;
    }
    return true;
}

static bool seek_packets(TlSvFramer *self, TlSvStretch stretch)
{
    bool is_far = self->state == PAST_DAMAGE;
    TlSvRun run = is_far ? tl_sv_trust_test_run(&self->trust, stretch, N_SOUND_TO_RESUME, false)
                         : tl_sv_trust_test_run(&self->trust, stretch, N_FAMILIAR_TO_RESUME, true);
    if (run == TL_SV_RUN_UNDECIDED)
        return false;
    if (run == TL_SV_RUN_HOLDS) {
        self->offset += is_far ? tl_sv_trust_measure_run(&self->trust, stretch, N_SPENT_TO_RESUME) : 0;
        self->state = IN_PACKETS;
        return true;
    }
    self->offset++;
    return true;
}

static bool pass_other_bytes(TlSvFramer *self, const TlSvWindow *window, TlSvStretch stretch)
{
    if (self->state == NEAR_DAMAGE &&
        (self->offset > self->damage_offset + NEAR_SIZE || (stretch.size == 0 && stretch.is_closed))) {
        self->offset = self->damage_offset + 1;
        self->state = PAST_DAMAGE;
        return true;
    }
    if (stretch.size == 0)
        return stretch.is_closed && take_mark(self, window);
    if (self->state == IN_FILLER)
        return pass_filler(self, stretch);
    if (self->state != LEADING && self->state != CUT_OFF)
        return seek_packets(self, stretch);
    self->offset += stretch.size;
    return true;
}

static inline void keep(TlSvFramer *self, TlSvRecord *record)
{
    record->offset = self->offset;
    record->is_preamble = self->offset < self->preamble_end;
    record->before = self->pending;
    self->pending = TL_SV_UNBROKEN;
    self->offset += record->packet.size;
    if (G_UNLIKELY(record->packet.code == TL_SV_STOP))
        self->pending = TL_SV_STOPPED;
}

bool tl_sv_framer_next(TlSvFramer *self, const TlSvWindow *window, TlSvRecord *record)
{
    for (;;) {
        TlSvStretch stretch = get_stretch(self, window);
        if (G_UNLIKELY(self->state != IN_PACKETS || stretch.size == 0)) {
            if (!pass_other_bytes(self, window, stretch))
                return false;
            continue;
        }
        TlSvRun run = tl_sv_trust_judge(&self->trust, stretch, self->offset < self->trusted_end, &record->packet);
        if (G_LIKELY(run == TL_SV_RUN_HOLDS))
            keep(self, record);
        if (G_LIKELY(run == TL_SV_RUN_HOLDS || run == TL_SV_RUN_UNDECIDED))
            return run == TL_SV_RUN_HOLDS;
        pass_filler_to(self, run == TL_SV_RUN_ENDS ? CUT_OFF : NEAR_DAMAGE);
    }
}
