#include "tl-ring.h"

static TlCaptureFile *get_file(const TlRing *self, size_t index)
{
    return self->files->pdata[index];
}

void tl_ring_admit(TlRing *self)
{
    TlCaptureFile *file = get_file(self, self->files->len - 1);
    if (file->start_ns == TL_TIME_MIN) /* a new part, on another clock */
        self->kept_until_ns = TL_TIME_MIN;
    else
        file->is_kept = file->start_ns <= self->kept_until_ns;
}

const TlCaptureFile *tl_ring_keep(TlRing *self, TlRange range)
{
    int64_t margin_ns = self->plan->margin_ns;
    self->kept_until_ns = MAX(self->kept_until_ns, range.end_ns + margin_ns);
    const TlCaptureFile *home = get_file(self, self->files->len - 1);
    for (size_t i = self->files->len; i-- > 0;) {
        TlCaptureFile *file = get_file(self, i);
        if (i < self->n_passed && !file->is_kept)
            break;
        file->is_kept |= file->start_ns <= range.end_ns + margin_ns;
        if (home->start_ns > range.start_ns)
            home = file;
        if (file->start_ns < range.start_ns - margin_ns || file->start_ns == TL_TIME_MIN)
            break;
    }
    return home;
}

void tl_ring_trim(TlRing *self, int64_t horizon_ns)
{
    for (; self->plan->n_files > 0 && self->files->len - self->n_passed > self->plan->n_files; self->n_passed++) {
        const TlCaptureFile *file = get_file(self, self->n_passed);
        bool is_of_last_part = file->part == get_file(self, self->files->len - 1)->part;
        if (file->is_kept)
            continue;
        if (is_of_last_part && get_file(self, self->n_passed + 1)->start_ns + self->plan->margin_ns >= horizon_ns)
            return;
        tl_capture_file_discard(file);
    }
}
