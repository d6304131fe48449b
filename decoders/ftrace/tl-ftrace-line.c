#include "tl-ftrace-line.h"

#include "tl-builder.h"

enum {
    NAME_WIDTH = 16, /* a name is aligned to the right in this, and is shorter */
    MOST_HEAD_SIZE = 320,
    MOST_FLAGS = 8,
    FRACTION_DIGITS = 9,
};

static bool ends_with(TlSlice text, char last)
{
    return text.size > 0 && text.data[text.size - 1] == last;
}

static TlSlice trim_end(TlSlice text)
{
    while (ends_with(text, ' '))
        text.size--;
    return text;
}

static bool take_last_number(TlSlice *text, uint64_t *number)
{
    TlSlice digits = tl_slice_get_last_digits(*text);
    text->size -= digits.size;
    return tl_slice_to_integer(digits, (int64_t *)number);
}

/* @text stands before the CPU. */
static bool parse_thread(TlFtraceLine *self, TlSlice text)
{
    text = trim_end(text);
    self->pid = 0;
    if (ends_with(text, ')')) {
        text.size--;
        take_last_number(&text, &self->pid);
        while (ends_with(text, ' ') || ends_with(text, '-'))
            text.size--;
        if (!ends_with(text, '('))
            return false;
        text = trim_end((TlSlice){ text.data, text.size - 1 });
    }
    if (!take_last_number(&text, &self->tid) || !ends_with(text, '-'))
        return false;
    text.size--;
    TlSlice lead = trim_end((TlSlice){ text.data, text.size - MIN(text.size, NAME_WIDTH) });
    self->instance = tl_slice_take(&text, ends_with(lead, ':') ? lead.size : 0);
    self->name = tl_slice_trim(text);
    return true;
}

static bool take_time(TlFtraceLine *self, TlSlice *text)
{
    TlSlice rest = *text;
    int64_t whole, fraction = 0;
    if (!tl_slice_to_integer(tl_slice_take_digits(&rest), &whole))
        return false;
    self->is_raw = !tl_slice_skip(&rest, ".");
    TlSlice digits = tl_slice_take_digits(&rest);
    if (!tl_slice_skip(&rest, ":") ||
        (!self->is_raw && (digits.size > FRACTION_DIGITS || !tl_slice_to_integer(digits, &fraction))))
        return false;
    for (size_t i = digits.size; i < FRACTION_DIGITS; i++)
        fraction *= 10;
    self->time = self->is_raw ? whole : MIN(whole, TL_TIME_MAX / 1000000000) * 1000000000 + fraction;
    *text = rest;
    return true;
}

/* @text follows the CPU's bracket. Among the flags, h and z are kinds of hard interrupt, and s is a soft one. */
static bool parse_rest(TlFtraceLine *self, TlSlice text)
{
    int64_t cpu;
    if (!tl_slice_to_integer(tl_slice_take_digits(&text), &cpu) || cpu >= TL_MAX_CPUS || !tl_slice_skip(&text, "]"))
        return false;
    self->cpu = cpu;
    self->is_in_interrupt = false;
    text = tl_slice_trim(text);
    self->has_flags = !take_time(self, &text);
    if (self->has_flags) {
        TlSlice flags = tl_slice_take_word(&text);
        if (flags.size > MOST_FLAGS || !take_time(self, &text))
            return false;
        for (size_t i = 0; i < flags.size; i++)
            self->is_in_interrupt |=
                (flags.data[i] | 0x20) == 'h' || (flags.data[i] | 0x20) == 'z' || flags.data[i] == 's';
    }
    text = tl_slice_trim(text);
    if (tl_slice_skip(&text, "(+")) { /* trace-cmd's --ts-diff */
        tl_slice_take_digits(&text);
        tl_slice_skip(&text, ")");
    }
    self->body = tl_slice_trim(text);
    return self->body.size > 0;
}

/* A name may look like a whole head, and so may an event's text. The true head is the last that leaves a short name. */
bool tl_ftrace_line_parse(TlFtraceLine *self, TlSlice text)
{
    bool is_found = false;
    const char *end = text.data + MIN(text.size, MOST_HEAD_SIZE);
    for (const char *bracket = text.data; (bracket = memchr(bracket, '[', end - bracket)) != NULL; bracket++) {
        TlFtraceLine line;
        size_t offset = bracket - text.data;
        if (!parse_rest(&line, (TlSlice){ bracket + 1, text.size - offset - 1 }) ||
            !parse_thread(&line, (TlSlice){ text.data, offset }))
            continue;
        if (is_found && (line.name.size >= NAME_WIDTH || line.name.data > self->name.data))
            break;
        *self = line;
        is_found = true;
        if (line.body.data - line.name.data > NAME_WIDTH + 1)
            break;
    }
    return is_found;
}

static bool holds(TlSlice text, const char *part)
{
    return memmem(text.data, text.size, part, strlen(part)) != NULL;
}

bool tl_ftrace_is_marker(TlSlice text)
{
    return tl_slice_is(text, "E") || tl_slice_is(text, "E|") ||
           (text.size >= 3 && g_ascii_isupper(text.data[0]) && text.data[1] == '|' && tl_is_digit(text.data[2]));
}

bool tl_ftrace_line_is_from_console(TlSlice text)
{
    if (!tl_slice_skip(&text, "["))
        return false;
    text = tl_slice_trim(text);
    return tl_slice_take_digits(&text).size > 0 && tl_slice_skip(&text, ".") && tl_slice_take_digits(&text).size > 0 &&
           tl_slice_skip(&text, "]");
}

/* By a time's last digits, or by what only the scheduler and markers print. */
bool tl_ftrace_line_is_fragment(TlSlice text)
{
    const char *end = text.data + text.size;
    for (const char *colon = text.data; (colon = memchr(colon, ':', end - colon)) != NULL; colon++) {
        TlSlice digits = tl_slice_get_last_digits((TlSlice){ text.data, colon - text.data });
        if (digits.size >= 6 && digits.data > text.data && digits.data[-1] == '.')
            return true;
    }
    TlSlice rest = text;
    if ((tl_slice_take_digits(&rest).size > 0 && tl_slice_skip(&rest, ": ")) || tl_ftrace_is_marker(text))
        return true;
    return holds(text, "_write: ") || holds(text, " ==> ") || holds(text, "next_pid=") || holds(text, " target_cpu=") ||
           holds(text, "sched_") || holds(text, " [00");
}

static bool take_cpu(TlSlice *text, uint32_t *cpu)
{
    int64_t number;
    bool is_cpu = tl_slice_take_integer(text, &number) && number >= 0 && number < TL_MAX_CPUS;
    *cpu = is_cpu ? number : 0;
    return is_cpu;
}

/* The forms are "##### CPU 1 buffer started ####", "CPU:1 [LOST 63 EVENTS]" and "CPU:1 [138 EVENTS DROPPED]". */
bool tl_ftrace_line_parse_loss(TlSlice text, TlSlice *instance, uint32_t *cpu, uint64_t *n_events)
{
    *instance = (TlSlice){ "", 0 };
    *n_events = 0;
    if (tl_slice_skip(&text, "##### CPU "))
        return take_cpu(&text, cpu) && tl_slice_skip(&text, " buffer started");
    TlSlice rest = text, first = tl_slice_take_word(&rest);
    if (ends_with(first, ':')) {
        *instance = first;
        text = rest;
    }
    if (!tl_slice_skip(&text, "CPU:") || !take_cpu(&text, cpu) || !tl_slice_skip(&text, " ["))
        return false;
    tl_slice_skip(&text, "LOST ");
    if (!tl_slice_to_integer(tl_slice_take_digits(&text), (int64_t *)n_events))
        *n_events = 0;
    text = tl_slice_trim(text);
    return tl_slice_skip(&text, "EVENTS");
}
