#include "tl-ruler.h"

#define LARGEST_POWER INT64_C(100000000000000000)
#define LEAST_LONG_TIME 1000000 /* seven digits are too many to read at a glance */

TlRuler tl_ruler_plan(TlRange view, double min_step_ns)
{
    int64_t power = 1;
    while ((double)power * 5 < min_step_ns && power < LARGEST_POWER)
        power *= 10;
    int multiple = (double)power >= min_step_ns ? 1 : (double)power * 2 >= min_step_ns ? 2 : 5;
    TlRuler self = { .step_ns = power * multiple, .resolution_ns = power };
    int64_t start_ns = MAX(view.start_ns, 0);
    self.first_ns = start_ns - start_ns % self.step_ns;

    self.unit_ns = tl_duration_get_unit(MAX(view.end_ns, self.step_ns));
    if (view.end_ns / power >= LEAST_LONG_TIME && power < self.unit_ns) {
        self.round_ns = tl_duration_get_unit(power) * 1000;
        self.origin_ns = start_ns - start_ns % self.round_ns;
    }
    return self;
}

TlTimeText tl_ruler_format_tick(const TlRuler *self, int64_t tick_ns)
{
    if (self->round_ns == 0 || tick_ns % self->round_ns == 0)
        return tl_duration_format_in(tick_ns, self->unit_ns, MAX(self->round_ns, self->resolution_ns));
    TlTimeText offset = tl_duration_format_in(tick_ns % self->round_ns, self->round_ns / 1000, self->resolution_ns);
    TlTimeText label = { "+" };
    g_strlcat(label.text, offset.text, sizeof label.text);
    return label;
}
