#include "tl-ruler.h"

#define LARGEST_POWER INT64_C(100000000000000000)

TlRuler tl_ruler_plan(TlRange view, double min_step_ns)
{
    int64_t power = 1;
    while ((double)power * 5 < min_step_ns && power < LARGEST_POWER)
        power *= 10;
    int multiple = (double)power >= min_step_ns ? 1 : (double)power * 2 >= min_step_ns ? 2 : 5;
    TlRuler self = { .step_ns = power * multiple, .resolution_ns = power };
    int64_t start_ns = MAX(view.start_ns, 0);
    self.first_ns = start_ns - start_ns % self.step_ns;

    /* The origin is a round number, so that it stays put while the view moves. It is 0 while whole times are short. */
    int64_t round_ns = power * 10;
    while (round_ns < view.end_ns - start_ns && round_ns <= LARGEST_POWER)
        round_ns *= 10;
    if (view.end_ns / power >= 1000)
        self.origin_ns = start_ns - start_ns % round_ns;
    self.unit_ns = tl_duration_get_unit(MAX(view.end_ns - self.origin_ns, self.step_ns));
    return self;
}

TlTimeText tl_ruler_format_tick(const TlRuler *self, int64_t tick_ns)
{
    TlTimeText offset = tl_duration_format_in(tick_ns - self->origin_ns, self->unit_ns, self->resolution_ns);
    if (self->origin_ns == 0)
        return offset;
    TlTimeText label = { "+" };
    g_strlcat(label.text, offset.text, sizeof label.text);
    return label;
}
