/* What the OS ticks say about the timer, and what stays in doubt. */
#include "tl-psf-writer.h"

enum {
    PSF_LOW_POWER_BEGIN = 0x3A,
    PSF_LOW_POWER_END = 0x3B,
    PSF_DELAY_UNTIL = 0x79,
    PSF_DELAY = 0x7A,
    ZEPHYR_SLEEP = 0x2A,
    IDLE = 0x100,
    WORKER = 0x200,
    US_PER_TICK = 1000,
};

/* A board with a timer of 1 MHz and an OS tick of 1 ms, which remembers when it wrote each event. */
typedef struct {
    TlPsfWriter psf;
    GString *truth;
    uint64_t now_us;
    bool is_dropping;
} Board;

static void clear_board(Board *self)
{
    tl_psf_writer_clear(&self->psf);
    g_string_free(self->truth, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Board, clear_board)

static Board boot(unsigned kernel, unsigned timer, uint32_t period, unsigned n_cores)
{
    Board self = { tl_psf_writer_new(), g_string_new(NULL) };
    self.psf.kernel = kernel;
    self.psf.timer = timer;
    self.psf.period = period;
    self.psf.n_cores = n_cores;
    self.psf.frequency_hz = 1000000;
    tl_psf_write_header(&self.psf, NULL);
    return self;
}

static uint32_t read_timer(const Board *self)
{
    uint64_t cycle = self->psf.timer >= 5 ? self->psf.period : UINT64_C(1) << 32;
    uint32_t os_tick = (uint32_t)(self->now_us / US_PER_TICK) << 24, count = self->now_us % US_PER_TICK;
    if (self->psf.timer == 3 || self->psf.timer == 4)
        return os_tick + (self->psf.timer == 3 ? count : (US_PER_TICK - count) % US_PER_TICK);
    return self->psf.timer % 2 == 1 ? self->now_us % cycle : cycle - 1 - self->now_us % cycle;
}

/* Each event takes 5 µs. */
static void emit(Board *self, unsigned code, uint64_t word)
{
    self->now_us += 5;
    if (self->is_dropping) {
        self->psf.counters[self->psf.core]++;
        return;
    }
    tl_psf_write_record(&self->psf, read_timer(self), code, NULL, (uint64_t[]){ word, 1 }, code == PSF_SWITCH ? 2 : 1);
    g_string_append_printf(self->truth, "%s%lu000", self->truth->len > 0 ? " " : "", (unsigned long)self->now_us);
}

static uint64_t get_count(const Board *self)
{
    return self->now_us / US_PER_TICK;
}

static void pass_ticks(Board *self, uint64_t n_ticks)
{
    self->now_us = (get_count(self) + n_ticks) * US_PER_TICK;
}

static void tick(Board *self, uint64_t n_ticks)
{
    for (uint64_t i = 0; i < n_ticks; i++) {
        pass_ticks(self, 1);
        emit(self, PSF_TICK, get_count(self));
    }
}

typedef enum {
    TICKING,
    TICKLESS,
    DELAYING,
    DELAYING_UNTIL,
    SLEEPING, /* on Zephyr */
    N_HABITS,
    WAITING, /* for an interrupt, which says nothing about time */
} Habit;

/* The worker sleeps for @n_ticks, and is back on the CPU at the end. */
static void rest(Board *self, Habit habit, uint64_t n_ticks)
{
    if (habit == DELAYING_UNTIL)
        emit(self, PSF_DELAY_UNTIL, get_count(self) + n_ticks);
    else if (habit != WAITING)
        emit(self, habit == SLEEPING ? ZEPHYR_SLEEP : PSF_DELAY, n_ticks - (habit == SLEEPING));
    emit(self, PSF_SWITCH, IDLE);
    if (habit == TICKLESS)
        emit(self, PSF_LOW_POWER_BEGIN, n_ticks);
    if (habit == TICKING)
        tick(self, n_ticks);
    else
        pass_ticks(self, n_ticks);
    if (habit == TICKLESS) {
        emit(self, PSF_LOW_POWER_END, 0);
        emit(self, PSF_TICK, get_count(self));
    }
    emit(self, PSF_READY, WORKER);
    emit(self, PSF_SWITCH, WORKER);
}

static void assert_no_doubts(const TlSnapshot *trace)
{
    for (TlDoubt doubt = 0; doubt < TL_N_DOUBTS; doubt++)
        if (trace->doubts[doubt] != NULL)
            fail_msg("%s", trace->doubts[doubt]);
}

static void assert_true_times(const Board *self, const char *times)
{
    g_autofree char *difference = tl_test_dup_difference(times, self->truth->str);
    if (difference != NULL)
        fail_msg("Timer %u: %s", self->psf.timer, difference);
}

static void assert_exact(const Board *self)
{
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&self->psf);
    g_autofree char *times = tl_psf_dup_times(trace);
    assert_true_times(self, times);
    assert_no_doubts(trace);
    assert_int_equal(trace->n_warnings, trace->n_lost_events > 0);
}

static Board boot_at_random(GRand *random, Habit habit)
{
    unsigned timer = g_rand_int_range(random, 1, 7);
    Board board = boot(habit == SLEEPING ? TL_PSF_WRITER_ZEPHYR : TL_PSF_WRITER_FREERTOS, timer,
                       g_rand_boolean(random) ? 65536 : g_rand_int_range(random, 20000, 2000000), 1);
    emit(&board, PSF_SWITCH, WORKER);
    return board;
}

TL_TEST(test_sleeps_longer_than_a_turn_keep_their_length)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        Habit habit = TICKLESS + round % (N_HABITS - 1);
        g_auto(Board) board = boot_at_random(random, habit);
        for (int i = 0; i < 20; i++) {
            int longest = i % 2 == 0 ? 30 : board.psf.timer <= 2 ? 20000000 : 5000;
            rest(&board, habit, g_rand_int_range(random, 2, longest));
            board.now_us += g_rand_int_range(random, 0, 700);
        }
        assert_exact(&board);
    }
}

static void run_with_losses(Board *board, GRand *random, Habit habit)
{
    for (int i = 0; i < 8; i++) {
        board->is_dropping = i % 2 == 1;
        for (int n = g_rand_int_range(random, 4, board->is_dropping ? 200 : 20); n > 0; n--)
            rest(board, habit, 10);
        emit(board, PSF_ISR_BEGIN, 0x300);
    }
    board->is_dropping = false;
    for (int i = 0; i < 3; i++)
        rest(board, habit, 10);
}

TL_TEST(test_losses_longer_than_a_turn_keep_their_length)
{
    static const Habit habits[] = { TICKING, TICKLESS, DELAYING_UNTIL };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t round = 0; round < 60; round++) {
        Habit habit = habits[round % G_N_ELEMENTS(habits)];
        g_auto(Board) board = boot_at_random(random, habit);
        run_with_losses(&board, random, habit);
        assert_exact(&board);
    }
}

typedef struct {
    const GByteArray *stream;
    TlSeamRequest request;
    GByteArray *file;
    size_t offset;
    GString *times;
} Cutting;

static void read_file(Cutting *self, size_t end)
{
    g_byte_array_append(self->file, self->stream->data + self->offset, end - self->offset);
    g_autoptr(TlSnapshot) trace = tl_test_decode_whole(self->file->data, self->file->len);
    g_autofree char *times = tl_psf_dup_times(trace);
    g_string_append_printf(self->times, "%s%s", self->offset > 0 ? " " : "", times);
    assert_no_doubts(trace);
}

static void on_seam(const TlSeam *seam, void *data)
{
    Cutting *self = data;
    read_file(self, seam->offset);
    g_byte_array_append(g_byte_array_set_size(self->file, 0), g_bytes_get_data(seam->preamble, NULL),
                        g_bytes_get_size(seam->preamble));
    self->offset = seam->offset;
    self->request.offset = seam->offset + 300;
}

TL_TEST(test_the_files_of_a_capture_keep_repaired_times)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 30; round++) {
        Habit habit = round % N_HABITS;
        g_auto(Board) board = boot(habit == SLEEPING ? TL_PSF_WRITER_ZEPHYR : TL_PSF_WRITER_FREERTOS, 4, 0, 1);
        emit(&board, PSF_SWITCH, WORKER);
        if (habit == TICKING)
            run_with_losses(&board, random, habit);
        for (int i = 0; habit != TICKING && i < 40; i++)
            rest(&board, habit, g_rand_int_range(random, 2, 900));

        g_autoptr(GByteArray) file = g_byte_array_new();
        g_autoptr(GString) times = g_string_new(NULL);
        Cutting cutting = { board.psf.bytes, { 300, on_seam, &cutting }, file, .times = times };
        tl_test_cut(board.psf.bytes->data, board.psf.bytes->len, 4096, &cutting.request);
        read_file(&cutting, board.psf.bytes->len);
        assert_true(cutting.offset > 0);
        assert_true_times(&board, times->str);
    }
}

TL_TEST(test_the_header_gives_the_length_of_a_pause)
{
    g_auto(Board) board = boot(TL_PSF_WRITER_FREERTOS, 4, 0, 1);
    tick(&board, 10);
    pass_ticks(&board, 3000);
    board.psf.os_tick_count = get_count(&board);
    tl_psf_write_header(&board.psf, NULL);
    emit(&board, PSF_START, WORKER);
    tick(&board, 10);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&board.psf);
    assert_times(trace, board.truth->str);
    assert_int_equal(tl_spans_get(&trace->losses, 0)->value, 0);
}

TL_TEST(test_a_count_of_16_bits_may_wrap_in_a_sleep)
{
    g_auto(Board) board = boot(TL_PSF_WRITER_FREERTOS, 4, 0, 1);
    for (int i = 0; i < 70; i++) {
        emit(&board, PSF_LOW_POWER_BEGIN, 1000);
        pass_ticks(&board, 1000);
        emit(&board, PSF_TICK, (uint16_t)get_count(&board));
    }
    assert_exact(&board);
}

/* FreeRTOS sends the ticks of a suspension at its end. The OS tick in a timestamp stays at the first of them. */
static void suspend_scheduler(Board *self, uint64_t n_ticks)
{
    uint64_t first = get_count(self) + 1;
    pass_ticks(self, n_ticks);
    self->now_us += 400;
    for (uint64_t count = first; count < first + n_ticks; count++) {
        self->now_us++;
        uint32_t timestamp = read_timer(self);
        tl_psf_write(&self->psf, self->psf.timer == 4 ? first << 24 | (timestamp & 0xFFFFFF) : timestamp, PSF_TICK,
                     count);
    }
}

TL_TEST(test_a_suspended_scheduler_costs_no_time)
{
    static const unsigned timers[] = { 1, 4, 5 };
    for (size_t i = 0; i < G_N_ELEMENTS(timers); i++) {
        g_auto(Board) board = boot(TL_PSF_WRITER_FREERTOS, timers[i], 2621, 1);
        tick(&board, 3);
        suspend_scheduler(&board, 300);
        tl_psf_write(&board.psf, timers[i] == 4 ? 4 << 24 | 200 : read_timer(&board), PSF_SWITCH, WORKER);
        uint64_t switch_us = timers[i] == 4 ? get_count(&board) * US_PER_TICK + 800 : board.now_us;
        tick(&board, 3);
        g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&board.psf);
        g_autofree char *steps = g_strdup_printf("1005000 unknown, %lu000 running", (unsigned long)switch_us);
        assert_task(trace, "0x00000200", steps);
        assert_int_equal(trace->range.end_ns, board.now_us * 1000);
        assert_no_doubts(trace);
    }
}

TL_TEST(test_a_turn_that_fits_two_silences_is_a_gap)
{
    g_auto(Board) board = boot(TL_PSF_WRITER_ZEPHYR, 5, 65536, 1);
    emit(&board, PSF_SWITCH, WORKER);
    emit(&board, ZEPHYR_SLEEP, 99);
    pass_ticks(&board, 80);
    emit(&board, PSF_SWITCH, IDLE);
    pass_ticks(&board, 20);
    emit(&board, PSF_READY, WORKER);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&board.psf);
    assert_int_equal(trace->range.end_ns, board.now_us * 1000);
    assert_int_equal(tl_spans_get_length(&trace->losses), 1);
}

static bool is_silence_doubted(unsigned timer, uint64_t n_ticks)
{
    g_auto(Board) board = boot(TL_PSF_WRITER_ZEPHYR, timer, 65536, 1);
    emit(&board, PSF_SWITCH, WORKER);
    rest(&board, WAITING, n_ticks);
    rest(&board, SLEEPING, 30);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&board.psf);
    return trace->doubts[TL_DOUBT_SILENCE] != NULL;
}

TL_TEST(test_a_silence_near_a_turn_needs_evidence)
{
    assert_true(is_silence_doubted(5, 100));
    assert_true(is_silence_doubted(1, 2000000));
    assert_false(is_silence_doubted(5, 2));
    assert_false(is_silence_doubted(1, 60000));
}

TL_TEST(test_a_timer_that_stops_in_sleep_is_doubted)
{
    g_auto(Board) board = boot(TL_PSF_WRITER_FREERTOS, 1, 0, 1);
    tick(&board, 20);
    for (uint32_t i = 1; i < 20; i++)
        tl_psf_write(&board.psf, board.now_us + i * US_PER_TICK, PSF_TICK, 500 + i);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&board.psf);
    assert_contains(trace->doubts[TL_DOUBT_SILENCE], "while the CPU sleeps");
}

TL_TEST(test_a_silent_core_keeps_up_with_the_others)
{
    g_auto(Board) board = boot(TL_PSF_WRITER_FREERTOS, 4, 0, 2);
    for (int i = 0; i < 3; i++) {
        board.psf.core = 1;
        emit(&board, PSF_SWITCH, WORKER);
        board.psf.core = 0;
        tick(&board, 700);
    }
    assert_exact(&board);
}

/* The frequency */

static TlSnapshot *decode_with_frequency(Habit habit, uint64_t declared_hz, const TlOptions *options)
{
    g_auto(Board) board = boot(habit == SLEEPING ? TL_PSF_WRITER_ZEPHYR : TL_PSF_WRITER_FREERTOS, 1, 0, 1);
    board.psf.frequency_hz = declared_hz;
    g_byte_array_set_size(board.psf.bytes, 0);
    tl_psf_write_header(&board.psf, NULL);
    emit(&board, PSF_SWITCH, WORKER);
    for (int i = 0; i < 30; i++)
        rest(&board, habit, 20 + i % 3 * 10);
    return tl_test_decode(board.psf.bytes->data, board.psf.bytes->len, 100, options, NULL);
}

TL_TEST(test_a_wrong_frequency_is_named)
{
    static const uint64_t declared_hz[] = { 160000, 900000, 1125000, 21000000 };
    for (Habit habit = 0; habit < N_HABITS; habit++) {
        for (size_t i = 0; i < G_N_ELEMENTS(declared_hz); i++) {
            g_autoptr(TlSnapshot) trace = decode_with_frequency(habit, declared_hz[i], NULL);
            assert_non_null(trace->doubts[TL_DOUBT_SCALE]);
            assert_contains(trace->doubts[TL_DOUBT_SCALE], "--frequency 1000000,");
        }
        g_autoptr(TlSnapshot) near = decode_with_frequency(habit, 1024000, NULL);
        assert_no_doubts(near);
    }
}

TL_TEST(test_a_tick_timer_with_another_reload_is_doubted)
{
    g_auto(Board) board = boot(TL_PSF_WRITER_FREERTOS, 4, 0, 1);
    for (uint32_t count = 1; count < 20; count++)
        tl_psf_write(&board.psf, count << 24 | 120, PSF_TICK, count);
    g_autoptr(TlSnapshot) trace = tl_psf_writer_decode(&board.psf);
    assert_non_null(trace->doubts[TL_DOUBT_SCALE]);
}

/* The event counter */

static TlSnapshot *decode_with_loss(unsigned n_cores, unsigned n_lost)
{
    g_auto(Board) board = boot(TL_PSF_WRITER_GENERIC, 1, 0, n_cores);
    for (unsigned i = 0; i < 600 + n_lost; i++) {
        board.is_dropping = i >= 300 && i < 300 + n_lost;
        emit(&board, 0xFA0, i);
    }
    return tl_psf_writer_decode(&board.psf);
}

TL_TEST(test_a_count_that_may_have_wrapped_is_a_lower_bound)
{
    static const struct {
        unsigned n_cores, n_lost, n_counted;
        bool is_doubted;
    } rows[] = { { 2, 100, 100, false }, { 2, 5000, 904, true }, { 1, 3000, 3000, false }, { 1, 70000, 4464, true } };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(TlSnapshot) trace = decode_with_loss(rows[i].n_cores, rows[i].n_lost);
        assert_int_equal(trace->n_lost_events, rows[i].n_counted);
        assert_int_equal(trace->doubts[TL_DOUBT_OMISSION] != NULL, rows[i].is_doubted);
    }
}

TL_TEST(test_a_loss_of_whole_turns_of_the_counter_is_a_gap)
{
    for (unsigned n_cores = 1; n_cores <= 2; n_cores++) {
        g_autoptr(TlSnapshot) trace = decode_with_loss(n_cores, n_cores == 1 ? 65536 : 8192);
        assert_int_equal(tl_spans_get_length(&trace->losses), 1);
        assert_int_equal(tl_spans_get(&trace->losses, 0)->value, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sleeps_longer_than_a_turn_keep_their_length),
        cmocka_unit_test(test_losses_longer_than_a_turn_keep_their_length),
        cmocka_unit_test(test_the_files_of_a_capture_keep_repaired_times),
        cmocka_unit_test(test_the_header_gives_the_length_of_a_pause),
        cmocka_unit_test(test_a_count_of_16_bits_may_wrap_in_a_sleep),
        cmocka_unit_test(test_a_suspended_scheduler_costs_no_time),
        cmocka_unit_test(test_a_turn_that_fits_two_silences_is_a_gap),
        cmocka_unit_test(test_a_silence_near_a_turn_needs_evidence),
        cmocka_unit_test(test_a_timer_that_stops_in_sleep_is_doubted),
        cmocka_unit_test(test_a_silent_core_keeps_up_with_the_others),
        cmocka_unit_test(test_a_wrong_frequency_is_named),
        cmocka_unit_test(test_a_tick_timer_with_another_reload_is_doubted),
        cmocka_unit_test(test_a_count_that_may_have_wrapped_is_a_lower_bound),
        cmocka_unit_test(test_a_loss_of_whole_turns_of_the_counter_is_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
