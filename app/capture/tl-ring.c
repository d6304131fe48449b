#include "tl-ring.h"

TlRing tl_ring_make(const TlPlan *plan, const GPtrArray *files)
{
    return (TlRing){ plan, files, .kept_until_ns = TL_TIME_MIN, .doubted_until_ns = TL_TIME_MIN };
}

static TlCaptureFile *get_file(const TlRing *self, size_t index)
{
    return self->files->pdata[index];
}

static int64_t get_margin(const TlRing *self)
{
    return self->plan->margin_ns + self->disorder_ns;
}

void tl_ring_admit(TlRing *self)
{
    TlCaptureFile *file = get_file(self, self->files->len - 1);
    if (file->start_ns == TL_TIME_MIN) { /* a new recording, on another clock */
        self->kept_until_ns = self->doubted_until_ns = TL_TIME_MIN;
        return;
    }
    file->is_kept = file->start_ns <= self->kept_until_ns;
    file->doubt = file->start_ns <= self->doubted_until_ns ? self->doubt : NULL;
}

/* Without a @doubt, it is for a hit. */
static const TlCaptureFile *mark_files(TlRing *self, TlRange range, const char *doubt)
{
    int64_t margin_ns = get_margin(self);
    const TlCaptureFile *home = get_file(self, self->files->len - 1);
    for (size_t i = self->files->len; i-- > 0;) {
        TlCaptureFile *file = get_file(self, i);
        if (file->start_ns <= range.end_ns + margin_ns) {
            file->is_kept |= doubt == NULL;
            file->doubt = file->doubt != NULL ? file->doubt : doubt;
        }
        if (home->start_ns > range.start_ns && !file->is_discarded)
            home = file;
        if (file->start_ns < range.start_ns - margin_ns || file->start_ns == TL_TIME_MIN)
            break;
    }
    return home;
}

const TlCaptureFile *tl_ring_keep(TlRing *self, TlRange range)
{
    self->kept_until_ns = MAX(self->kept_until_ns, range.end_ns + get_margin(self));
    return mark_files(self, range, NULL);
}

void tl_ring_spare(TlRing *self, TlRange range, const char *doubt)
{
    self->doubted_until_ns = MAX(self->doubted_until_ns, range.end_ns + get_margin(self));
    self->doubt = g_intern_string(doubt);
    mark_files(self, range, self->doubt);
}

void tl_ring_change_clock(TlRing *self)
{
    TlCaptureFile *last = get_file(self, self->files->len - 1);
    if (last->start_ns != TL_TIME_MIN && tl_plan_has_triggers(self->plan))
        mark_files(self, (TlRange){ TL_TIME_MIN, TL_TIME_MAX }, NULL);
    last->start_ns = self->kept_until_ns = self->doubted_until_ns = TL_TIME_MIN;
}

void tl_ring_trim(TlRing *self, int64_t horizon_ns)
{
    for (; self->plan->n_files > 0 && self->files->len - self->n_passed > self->plan->n_files; self->n_passed++) {
        TlCaptureFile *file = get_file(self, self->n_passed);
        bool is_of_last_recording = file->recording == get_file(self, self->files->len - 1)->recording;
        if (file->is_kept)
            continue;
        if (file->doubt != NULL) {
            if (self->n_spared++ == 0)
                self->first_spared = file;
            continue;
        }
        if (is_of_last_recording && get_file(self, self->n_passed + 1)->start_ns + get_margin(self) >= horizon_ns)
            return;
        tl_capture_file_discard(file);
    }
}
