#include "tl-zephyr-chain.h"

#include "tl-zephyr-ids.h"

#include <errno.h>

#define LONGEST_STEP_NS (INT64_C(86400) * 1000000000)

enum {
    SMALL_STEP_NS = 100000000,
    FIRST_STEP_NS = 10000000, /* from an event that may be the remains of another */

    LEAST_ZEROS = 32, /* more than any event has in a row, unless it holds an empty address */
    LEAST_TEXT = 32,  /* the same for text */
    ADDRESS_SIZE = 46,

    /* Each step after an event speaks for it, the more so the shorter it is. */
    ENOUGH_POINTS = 6,
    ENOUGH_AFTER_JUMP = 15, /* two false events in a row often have equal stamps */
    SMALL_STEP_POINTS = 3,
    LONG_STEP_POINTS = 2,
    NAME_POINTS = 3,

    CHAIN_LENGTH = 6,
    LEAST_SMALL_STEPS = 3,
    NAMELESS_CHAIN_LENGTH = 16,
    LONGEST_CHAIN = 64,
};

const TlZephyrHeader tl_zephyr_headers[TL_ZEPHYR_N_HEADERS] = { { 4, 1 }, { 4, 2 }, { 8, 2 } };

static inline TlZephyrAnswer answer(bool is_so)
{
    return is_so ? TL_ZEPHYR_YES : TL_ZEPHYR_NO;
}

static inline bool is_small(int64_t step_ns)
{
    return step_ns >= -TL_ZEPHYR_MOST_STEP_BACK_NS && step_ns <= SMALL_STEP_NS;
}

static inline bool is_forward(int64_t step_ns)
{
    return step_ns >= -TL_ZEPHYR_MOST_STEP_BACK_NS && step_ns <= LONGEST_STEP_NS;
}

/* Events */

static inline TlZephyrAnswer read_header(const TlZephyrView *view, size_t offset, TlZephyrFrame *frame)
{
    if (view->size - offset < tl_zephyr_header_get_size(view->header))
        return TL_ZEPHYR_NEEDS_MORE;
    const uint8_t *data = view->data + offset;
    const uint8_t *id_data = data + view->header.stamp_size;
    unsigned id = view->header.id_size == 1 ? id_data[0] : id_data[0] | id_data[1] << 8;
    frame->stamp = tl_zephyr_read_word(data);
    if (view->header.stamp_size == 8)
        frame->stamp |= (uint64_t)tl_zephyr_read_word(data + 4) << 32;
    frame->type = id < TL_ZEPHYR_N_IDS ? view->catalog->types[id] : NULL;
    return frame->type != NULL && frame->stamp >> 62 == 0 ? TL_ZEPHYR_YES : TL_ZEPHYR_NO;
}

/* Returns the length of a text that only zeros follow, or -1. */
static inline int measure_text(const uint8_t *data, int size)
{
    static const uint8_t zeros[ADDRESS_SIZE];
    int length = 0;
    while (length < size && data[length] >= ' ' && data[length] != TL_ZEPHYR_ERASED)
        length++;
    return memcmp(data + length, zeros, size - length) == 0 ? length : -1;
}

/* In the shorter form, the last bytes of the longer are the next event's stamp. */
static size_t choose_size(const TlZephyrView *view, const TlZephyrFrame *frame, const uint8_t *payload, size_t n_left)
{
    const TlZephyrType *type = frame->type;
    size_t short_size = type->size - (type->sizing == TL_ZEPHYR_MAY_LACK_IPV6 ? ADDRESS_SIZE - TL_ZEPHYR_NAME_SIZE : 4);
    if (type->sizing == TL_ZEPHYR_MAY_LACK_RESULT && view->header.id_size > 1)
        return type->size;
    if (n_left < type->size)
        return view->is_last && n_left == short_size ? short_size : type->size;
    if (type->sizing == TL_ZEPHYR_MAY_LACK_IPV6) {
        const uint8_t *rest = payload + type->text_offset + TL_ZEPHYR_NAME_SIZE;
        return measure_text(rest, ADDRESS_SIZE - TL_ZEPHYR_NAME_SIZE) >= 0 ? type->size : short_size;
    }
    int32_t word = (int32_t)tl_zephyr_read_word(payload + short_size);
    if (type->sizing == TL_ZEPHYR_MAY_LACK_RESULT)
        return word == 0 || word == -EPERM || word == -EINVAL ? type->size : short_size;
    int32_t step_ns = (int32_t)((uint32_t)word - (uint32_t)frame->stamp);
    return step_ns >= 0 && tl_zephyr_step_is_tight(step_ns) ? short_size : type->size;
}

static inline TlZephyrAnswer check_name(const TlZephyrView *view, TlZephyrFrame *frame, const uint8_t *payload)
{
    const TlZephyrType *type = frame->type;
    const uint8_t *name = payload + type->name_offset;
    int length = measure_text(name, TL_ZEPHYR_NAME_SIZE);
    frame->is_named = length > 0 && length < TL_ZEPHYR_NAME_SIZE && name[0] <= '~';
    if (type->subject == TL_ENTITY_TASK)
        return answer(length > 0 && payload[0] % 4 == 0);
    frame->is_mark =
        type->id == TL_ZEPHYR_NAMED_EVENT && memcmp(name, TL_ZEPHYR_MARK_PREFIX, strlen(TL_ZEPHYR_MARK_PREFIX)) == 0;
    return answer(length >= 0 &&
                  (!frame->is_mark || name[strlen(TL_ZEPHYR_MARK_PREFIX)] == '0' + view->header.stamp_size));
}

TlZephyrAnswer tl_zephyr_read_frame(const TlZephyrView *view, size_t offset, TlZephyrFrame *frame)
{
    TlZephyrAnswer has_header = read_header(view, offset, frame);
    if (has_header != TL_ZEPHYR_YES)
        return has_header;
    size_t header_size = tl_zephyr_header_get_size(view->header);
    const uint8_t *payload = view->data + offset + header_size;
    size_t n_left = view->size - offset - header_size;
    size_t size = G_LIKELY(frame->type->sizing == TL_ZEPHYR_ONE_SIZE) ? frame->type->size
                                                                      : choose_size(view, frame, payload, n_left);
    if (size > n_left)
        return TL_ZEPHYR_NEEDS_MORE;
    /* Erased flash has a valid id, but no object lies at its address. */
    if (G_UNLIKELY(frame->type->id == TL_ZEPHYR_ERASED) && size >= 4 && tl_zephyr_read_word(payload) == UINT32_MAX)
        return TL_ZEPHYR_NO;
    frame->size = header_size + size;
    frame->is_named = frame->is_mark = false;
    return frame->type->name_offset >= 0 ? check_name(view, frame, payload) : TL_ZEPHYR_YES;
}

/* What may follow the last event of a run */

/* A stamp can look like a short line, but then another event follows closely. */
static TlZephyrAnswer is_short_line(const TlZephyrView *view, size_t offset)
{
    TlZephyrFrame frame, next;
    TlZephyrAnswer is_event = tl_zephyr_read_frame(view, offset, &frame);
    if (is_event == TL_ZEPHYR_YES)
        is_event = read_header(view, offset + frame.size, &next);
    if (is_event == TL_ZEPHYR_NEEDS_MORE && !view->is_last)
        return is_event;
    return answer(is_event != TL_ZEPHYR_YES ||
                  !tl_zephyr_step_is_tight(tl_zephyr_header_get_step(view->header, frame.stamp, next.stamp)));
}

TlZephyrAnswer tl_zephyr_starts_text(const TlZephyrView *view, size_t offset)
{
    const uint8_t *data = view->data + offset;
    size_t length = 0;
    bool has_line_end = false;
    for (; length < LEAST_TEXT && offset + length < view->size && tl_zephyr_is_text_byte(data[length]); length++)
        has_line_end |= length > 0 && data[length - 1] == '\r' && data[length] == '\n';
    /* The event that enters an interrupt has the id of the escape character, and so may lengthen a run. */
    if (length == LEAST_TEXT && data[view->header.stamp_size] != '\033')
        return TL_ZEPHYR_YES;
    if (length < LEAST_TEXT && offset + length == view->size && !view->is_last)
        return TL_ZEPHYR_NEEDS_MORE;
    return has_line_end || length == LEAST_TEXT ? is_short_line(view, offset) : TL_ZEPHYR_NO;
}

/* The input's end, the padding of a buffer that was not full, or text. */
static TlZephyrAnswer ends_run(const TlZephyrView *view, size_t offset)
{
    size_t end = offset;
    while (end < view->size && end - offset < LEAST_ZEROS && view->data[end] == view->data[offset] &&
           (view->data[end] == 0 || view->data[end] == TL_ZEPHYR_ERASED))
        end++;
    if (end - offset == LEAST_ZEROS)
        return TL_ZEPHYR_YES;
    if (end == view->size)
        return view->is_last ? TL_ZEPHYR_YES : TL_ZEPHYR_NEEDS_MORE;
    return tl_zephyr_starts_text(view, offset);
}

/* Reads the event after one with @stamp. Sets @is_over, and says no, if the run ends there in good order. */
static TlZephyrAnswer read_next(const TlZephyrView *view, size_t offset, uint64_t stamp, TlZephyrFrame *next,
                                bool *is_over)
{
    TlZephyrAnswer is_event = tl_zephyr_read_frame(view, offset, next);
    if (is_event == TL_ZEPHYR_NEEDS_MORE && !view->is_last)
        return is_event;
    *is_over = is_event == TL_ZEPHYR_NEEDS_MORE || (is_event == TL_ZEPHYR_YES && next->is_mark);
    if (*is_over)
        return TL_ZEPHYR_NO;
    if (is_event == TL_ZEPHYR_YES &&
        tl_zephyr_step_is_tight(tl_zephyr_header_get_step(view->header, stamp, next->stamp)))
        return is_event;
    TlZephyrAnswer ends = ends_run(view, offset);
    *is_over = ends == TL_ZEPHYR_YES;
    return ends == TL_ZEPHYR_NO ? is_event : *is_over ? TL_ZEPHYR_NO : ends;
}

/* Chains */

static int count_points(int64_t step_ns)
{
    return tl_zephyr_step_is_tight(step_ns) ? ENOUGH_POINTS
           : is_small(step_ns)              ? SMALL_STEP_POINTS
           : is_forward(step_ns)            ? LONG_STEP_POINTS
                                            : -ENOUGH_POINTS;
}

/* Time may fall once, at a reset or after a very long silence. */
G_GNUC_NO_INLINE static TlZephyrAnswer confirm_by_points(const TlZephyrView *view, size_t offset, TlZephyrFrame frame,
                                                         uint64_t previous_stamp)
{
    bool has_fallen = false;
    bool has_jumped = !is_small(tl_zephyr_header_get_step(view->header, previous_stamp, frame.stamp));
    bool has_jumped_after = false;
    for (int points = 0; points < (has_jumped_after ? ENOUGH_AFTER_JUMP : ENOUGH_POINTS);) {
        uint64_t stamp = frame.stamp;
        bool is_over = false;
        offset += frame.size;
        TlZephyrAnswer is_event = read_next(view, offset, stamp, &frame, &is_over);
        if (is_event != TL_ZEPHYR_YES)
            return is_over ? answer(points >= 0) : is_event;
        int gain = count_points(tl_zephyr_header_get_step(view->header, stamp, frame.stamp));
        if (gain < 0 && has_fallen)
            return TL_ZEPHYR_NO;
        has_fallen |= gain < 0;
        has_jumped_after |= gain < SMALL_STEP_POINTS;
        /* Time that jumps and yet goes on from where it was shows an event with a false stamp. */
        if ((has_jumped || has_jumped_after) &&
            is_small(tl_zephyr_header_get_step(view->header, previous_stamp, frame.stamp)))
            return TL_ZEPHYR_NO;
        points += gain + (frame.is_named ? NAME_POINTS : 0);
    }
    return TL_ZEPHYR_YES;
}

TlZephyrAnswer tl_zephyr_confirm(const TlZephyrView *view, size_t offset, const TlZephyrFrame *frame,
                                 uint64_t previous_stamp)
{
    TlZephyrFrame next;
    if (G_LIKELY(read_header(view, offset + frame->size, &next) == TL_ZEPHYR_YES &&
                 tl_zephyr_step_is_tight(tl_zephyr_header_get_step(view->header, frame->stamp, next.stamp))))
        return TL_ZEPHYR_YES;
    return confirm_by_points(view, offset, *frame, previous_stamp);
}

typedef struct {
    TlZephyrTrust trust;
    unsigned length, n_named, n_small_steps;
    bool has_advanced, has_fallen;
} Chain;

/* Until a name has been seen, a chain may consist of false events, whose steps are long. */
static bool take_step(Chain *self, const TlZephyrFrame *from, int64_t step_ns)
{
    bool is_at_edge = self->trust & TL_ZEPHYR_AT_EDGE;
    self->has_advanced |= step_ns > 0;
    if (is_small(step_ns)) {
        self->n_small_steps++;
        return self->n_named > 0 || is_at_edge || step_ns <= FIRST_STEP_NS;
    }
    bool is_anchored = is_at_edge ? self->n_named > 0 || from->type->size == 0 : self->n_named > 0 && self->length > 2;
    if (!is_anchored || is_forward(step_ns))
        return is_anchored;
    bool is_first_fall = !self->has_fallen;
    self->has_fallen = true;
    return is_first_fall && self->n_named > 0;
}

static bool is_long_enough(const Chain *self)
{
    bool is_known = self->trust & TL_ZEPHYR_HEADER_KNOWN;
    if (self->length < CHAIN_LENGTH || self->n_small_steps < LEAST_SMALL_STEPS)
        return false;
    return self->n_named >= (is_known ? 1U : 2U) ||
           (is_known && self->length >= NAMELESS_CHAIN_LENGTH && self->has_advanced);
}

/* For one that something other than damage has ended. */
static bool is_whole(const Chain *self)
{
    bool is_known = self->trust & TL_ZEPHYR_HEADER_KNOWN;
    if (self->trust & TL_ZEPHYR_AT_EDGE)
        return is_known || (self->n_named > 0 && self->length > 1);
    return is_known && self->n_small_steps >= (self->n_named > 0 ? 1U : LEAST_SMALL_STEPS);
}

TlZephyrAnswer tl_zephyr_starts_chain(const TlZephyrView *view, size_t offset, TlZephyrTrust trust)
{
    TlZephyrFrame frame;
    TlZephyrAnswer is_event = tl_zephyr_read_frame(view, offset, &frame);
    if (is_event != TL_ZEPHYR_YES)
        return view->is_last ? TL_ZEPHYR_NO : is_event;
    if (frame.is_mark)
        return TL_ZEPHYR_YES;
    for (Chain chain = { trust, 1, frame.is_named }; !is_long_enough(&chain); chain.length++) {
        TlZephyrFrame from = frame;
        bool is_over = false;
        offset += from.size;
        is_event = read_next(view, offset, from.stamp, &frame, &is_over);
        if (is_event != TL_ZEPHYR_YES)
            return is_over ? answer(is_whole(&chain)) : is_event;
        if (chain.length == LONGEST_CHAIN ||
            !take_step(&chain, &from, tl_zephyr_header_get_step(view->header, from.stamp, frame.stamp)))
            return TL_ZEPHYR_NO;
        chain.n_named += frame.is_named;
    }
    return TL_ZEPHYR_YES;
}

size_t tl_zephyr_extend_chain_back(const TlZephyrView *view, size_t start, size_t end)
{
    g_autofree uint8_t *lengths = g_malloc0(end - start + 1); /* of the chain from each byte, up to CHAIN_LENGTH */
    lengths[end - start] = 1;
    size_t first = end;
    for (size_t at = end; at-- > start;) {
        TlZephyrFrame frame, next;
        if (tl_zephyr_read_frame(view, at, &frame) != TL_ZEPHYR_YES || frame.is_mark || frame.size > end - at)
            continue;
        unsigned length = lengths[at + frame.size - start];
        if (length == 0 || read_header(view, at + frame.size, &next) != TL_ZEPHYR_YES)
            continue;
        int64_t step_ns = tl_zephyr_header_get_step(view->header, frame.stamp, next.stamp);
        if (!is_forward(step_ns))
            continue;
        lengths[at - start] = MIN(length + 1, CHAIN_LENGTH);
        /* The remains of a cut event can pass for a whole one, but not for an interrupt's or with a close stamp. */
        bool is_interrupt = frame.type->role == TL_ROLE_ISR_ENTER || frame.type->role == TL_ROLE_ISR_EXIT;
        bool is_close = step_ns > 0 && step_ns <= FIRST_STEP_NS;
        if (is_interrupt ? is_close || at == start : is_close && length == CHAIN_LENGTH)
            first = at;
    }
    return first;
}

/* Only the commonest events with a name are tried, which spares nearly every byte of another format a closer look. */
bool tl_zephyr_find_header(const uint8_t *data, size_t size, TlZephyrHeader *header)
{
    static const bool is_tried[256] = {
        [0x10] = true, [0x11] = true, [0x13] = true, [0xEA] = true, [TL_ZEPHYR_NAMED_EVENT] = true
    };
    TlZephyrView view = { data, size };
    for (size_t at = 0; at + TL_ZEPHYR_NAME_SIZE < size; at++) {
        /* With any header, this byte lies in the padding of a thread's name or of a named event's. */
        size_t padding = at + (data[at] == TL_ZEPHYR_NAMED_EVENT ? TL_ZEPHYR_NAME_SIZE : 4 + TL_ZEPHYR_NAME_SIZE);
        if (G_LIKELY(!is_tried[data[at]]) || padding >= size || data[padding] != 0)
            continue;
        view.catalog = view.catalog != NULL ? view.catalog : tl_zephyr_catalog_get_default();
        for (size_t i = 0; i < TL_ZEPHYR_N_HEADERS; i++) {
            view.header = tl_zephyr_headers[i];
            if (at < view.header.stamp_size ||
                tl_zephyr_starts_chain(&view, at - view.header.stamp_size, 0) != TL_ZEPHYR_YES)
                continue;
            if (header != NULL)
                *header = view.header;
            return true;
        }
    }
    return false;
}
