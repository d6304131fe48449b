/* The handshake, the virtual board's laps, and that a live trace equals its file. */
#include "tl-registry.h"
#include "tl-test.h"

#include "tl-capture.h"
#include "tl-handshake.h"
#include "tl-playback.h"
#include "tl-ports.h"
#include "tl-pulse.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *recorder;
    int ms;
    int talk_ms; /* it sends bytes that give no events until then */
    int events_from_ms, events_to_ms;
    const char *heard; /* the recorder that its bytes show from `heard_ms` on */
    int heard_ms;
    bool is_on_network;
} Board;

/* Returns the commands that the board gets, such as "stop@300 start@400". Those for a network are in capitals. */
static char *shake_hands(Board board)
{
    static const char *const words[] = {
        [TL_BOARD_GREET] = "greet", [TL_BOARD_START] = "start", [TL_BOARD_STOP] = "stop"
    };
    GString *sent = g_string_new(NULL);
    TlHandshake handshake = { 0 };
    TlHandshakeInput input = { .baud = board.is_on_network ? 0 : 1000000000 };
    for (int now_ms = 0; now_ms <= board.ms; now_ms += 50) {
        bool has_events = now_ms >= board.events_from_ms && now_ms < board.events_to_ms;
        input.now_us = (now_ms + 5000) * INT64_C(1000);
        if (now_ms < board.talk_ms || has_events) {
            input.last_byte_us = input.now_us;
            input.n_bytes += 100;
        }
        input.n_fruitful_bytes = has_events ? input.n_bytes : input.n_fruitful_bytes;
        input.is_recognised = board.heard != NULL && now_ms >= board.heard_ms;
        input.recorder = tl_registry_find_recorder(input.is_recognised ? board.heard : board.recorder);
        TlBoardCommand command = now_ms < board.ms ? tl_handshake_step(&handshake, &input, &(int64_t){ 0 })
                                                   : tl_handshake_end(&handshake, &input);
        if (command == TL_BOARD_NO_COMMAND)
            continue;
        assert_ptr_equal(handshake.recorder, input.recorder);
        g_autofree char *word = handshake.is_on_network ? g_ascii_strup(words[command], -1) : g_strdup(words[command]);
        g_string_append_printf(sent, "%s@%d ", word, now_ms);
    }
    return g_strchomp(g_string_free(sent, FALSE));
}

static void assert_handshake(Board board, const char *expected)
{
    g_autofree char *sent = shake_hands(board);
    assert_string_equal(sent, expected);
}

TL_TEST(test_the_handshake_waits_for_quiet_and_grows_patient)
{
    assert_handshake((Board){ "percepio", 9000, 700, 900, 9000, "percepio" }, "stop@300 start@750 stop@9000");
    assert_handshake((Board){ "percepio", 5000, 5000 }, "stop@1500 start@2500 stop@3550 start@4550 stop@5000");
    assert_handshake((Board){ "percepio", 4500, 0, 500, 1050 }, "stop@300 start@400 start@2500 start@4000 stop@4500");
    assert_handshake((Board){ "zephyr", 2000 }, "start@300 start@1350 stop@2000");
    assert_handshake((Board){ "systemview", 1000, 0, 600, 1000 }, "greet@300 stop@400 start@500 stop@1000");
}

TL_TEST(test_a_board_that_is_sending_gets_no_other_recorders_commands)
{
    assert_handshake((Board){ "percepio", 3000, 600, 600, 3000, "zephyr", 600 }, "");
    assert_handshake((Board){ "zephyr", 3000, 0, 100, 3000, "percepio", 100 }, "stop@3000");
    assert_handshake((Board){ "percepio", 3000, 0, 700, 3000, "zephyr", 700 }, "stop@300 start@400");
    assert_handshake((Board){ "percepio", 200 }, "");
}

TL_TEST(test_a_network_port_that_does_not_answer_is_taken_for_a_bridge)
{
    assert_handshake((Board){ "systemview", 1000, 0, 600, 1000, .is_on_network = true },
                     "GREET@300 STOP@400 START@500 STOP@1000");
    assert_handshake((Board){ "systemview", 2000, .is_on_network = true },
                     "GREET@300 STOP@400 START@500 greet@1500 stop@1600 start@1700 stop@2000");
}

typedef struct {
    int ms;
    int every_ms;    /* a batch of bytes; 0 for none */
    bool is_stopped; /* the board's clock */
} Spell;

/* Returns the news, such as "silent@1150 recorded@2100". The trace is decoded one batch behind, as with sorting. */
static char *take_pulse(const Spell *spells)
{
    static const char *const words[] = {
        [TL_PULSE_FELL_SILENT] = "silent", [TL_PULSE_WAS_RECORDED] = "recorded", [TL_PULSE_WAS_UNSEEN] = "unseen"
    };
    GString *told = g_string_new(NULL);
    TlPulse pulse = { 0 };
    TlPulseInput input = { 0 };
    int64_t board_ns = 0;
    int64_t held_ns = 0;
    for (int now_ms = 0; spells->ms > 0; spells++) {
        for (int ms = 0; ms < spells->ms; ms += 50, now_ms += 50) {
            input.now_us = (now_ms + 5000) * INT64_C(1000);
            if (spells->every_ms > 0 && ms % spells->every_ms == 0) {
                input.last_byte_us = input.now_us;
                input.end_ns = held_ns;
                held_ns = board_ns;
            }
            board_ns += spells->is_stopped ? 0 : 50000000;
            TlPulseNews news = tl_pulse_step(&pulse, &input);
            if (news != TL_PULSE_NO_NEWS)
                g_string_append_printf(told, "%s@%d ", words[news], now_ms);
        }
    }
    return g_string_free(told, FALSE);
}

TL_TEST(test_a_pause_counts_only_from_when_the_computer_is_awake)
{
    TlPulse pulse = { 0 };
    TlPulseInput input = { .now_us = 9500000, .last_byte_us = 1000000, .awake_us = 9000000 };
    assert_int_equal(tl_pulse_step(&pulse, &input), TL_PULSE_NO_NEWS);
    input.now_us = 11000000;
    assert_int_equal(tl_pulse_step(&pulse, &input), TL_PULSE_FELL_SILENT);
    input.now_us = input.awake_us = 12000000; /* a further sleep does not undo that */
    tl_pulse_step(&pulse, &input);
    assert_int_equal(pulse.quiet_us, 3000000);
}

TL_TEST(test_a_silence_is_told_from_a_sparse_or_bursty_stream)
{
    static const struct {
        Spell spells[5];
        const char *told;
    } cases[] = {
        { { { 150, 50 }, { 5000 } }, "silent@1150 " },
        { { { 60000, 900 } }, "" },
        { { { 60000, 3000 } }, "silent@1050 recorded@6000 " },
        { { { 9050, 3000 }, { 7000 } }, "silent@1050 recorded@6000 silent@14950 " },
        { { { 150, 50 }, { 2000 }, { 9000, 50 } }, "silent@1150 recorded@2200 " },
        { { { 150, 50 }, { 2000, 0, true }, { 9000, 50 } }, "silent@1150 unseen@5150 " },
        { { { 150, 50 }, { 2000, 0, true }, { 9000, 600 } }, "silent@1150 unseen@5150 " },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *told = take_pulse(cases[i].spells);
        assert_string_equal(told, cases[i].told);
    }
}

TL_TEST(test_twin_boards_without_serial_numbers_are_not_guessed_between)
{
    TlPort ports[3];
    g_autoptr(GPtrArray) present = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++)
        ports[i] = (TlPort){ (char *)&"abc"[i], .serial_number = (char *)"", .interface = (char *)"1.0", .vendor_id = 1,
                             .is_usb = true };
    g_ptr_array_add(present, &ports[1]);
    assert_ptr_equal(tl_port_find_again(&ports[0], present), &ports[1]);
    g_ptr_array_add(present, &ports[2]);
    assert_null(tl_port_find_again(&ports[0], present));
    assert_ptr_equal(tl_port_find_again(&ports[2], present), &ports[2]);
}

TL_TEST(test_laps_follow_each_other_without_a_loss)
{
    static const char *const names[] = { "psf/freertos-4.6.6-periodic.psf", "psf/zephyr-4.10.3-smp-64bit.psf" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) once = tl_test_read_fixture(names[i]);
        g_autoptr(TlSnapshot) first = tl_test_decode_whole(g_bytes_get_data(once, NULL), g_bytes_get_size(once));
        g_autoptr(TlPlayback) playback = tl_playback_new(once, NULL, true, NULL);
        g_autoptr(GByteArray) played = g_byte_array_new();
        int64_t until_ns = tl_range_length(first->range) * 81 / 2;
        const uint8_t *data;
        for (size_t size; (size = tl_playback_peek(playback, until_ns, &data, &(int64_t){ 0 })) > 0;) {
            g_byte_array_append(played, data, size);
            tl_playback_consume(playback, size);
        }
        g_autoptr(TlSnapshot) all = tl_test_decode_whole(played->data, played->len);
        assert_int_equal(all->n_warnings, 0);
        assert_in_range(all->events.length, 39 * first->events.length, 41 * first->events.length);
        assert_in_range(tl_range_length(all->range), until_ns * 98 / 100, until_ns * 102 / 100);
    }
}

typedef struct {
    char *link;
    GBytes *stream;
    int master;
    TlCapture *capture;
    GPtrArray *seen; /* every snapshot that the follower published */
    guint32 seed;
} Live;

static int plug(const Live *self)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    g_unlink(self->link);
    g_assert_true(grantpt(master) == 0 && unlockpt(master) == 0 && symlink(ptsname(master), self->link) == 0);
    return master;
}

static void wait_for_connection(const Live *self, bool is_up)
{
    while (tl_capture_get_n_recordings(self->capture) == 0 ||
           (tl_capture_get_status(self->capture).diagnosis != TL_DIAGNOSIS_UNPLUGGED) != is_up)
        g_usleep(2000);
}

/* Sends the stream in seeded random pieces, and loses 100 bytes to a pulled cable. */
static void *play_board(void *data)
{
    Live *self = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(self->seed);
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(self->stream, &size);
    size_t pull_offset = g_rand_int_range(random, (int)size / 2, (int)size * 3 / 4);
    for (int half = 0; half < 2; half++) {
        wait_for_connection(self, true);
        uint64_t n_sent = tl_capture_get_status(self->capture).n_bytes;
        for (size_t offset = half * (pull_offset + 100), end = half ? size : pull_offset; offset < end;
             g_usleep(4000)) {
            size_t piece = g_rand_int_range(random, 1, (int)size / 20);
            ssize_t n_written = write(self->master, bytes + offset, MIN(piece, end - offset));
            offset += n_written;
            n_sent += n_written;
        }
        while (tl_capture_get_status(self->capture).n_bytes < n_sent)
            g_usleep(2000);
        close(self->master);
        wait_for_connection(self, false);
        if (half == 0)
            self->master = plug(self);
    }
    tl_capture_stop(self->capture);
    return NULL;
}

static void keep_snapshot(TlSnapshot *snapshot, double fraction G_GNUC_UNUSED, void *data)
{
    g_ptr_array_add(((Live *)data)->seen, tl_snapshot_ref(snapshot));
}

/* What a live snapshot shows before its last instant must be what the file shows there. */
static void assert_is_beginning_of(const TlSnapshot *live, const TlSnapshot *whole)
{
    for (TlEntityId id = 1; id < live->n_entities; id++) {
        if (live->entities[id].kind != TL_ENTITY_TASK && live->entities[id].kind != TL_ENTITY_CPU)
            continue;
        TlSeriesCursor cursor;
        tl_series_cursor_init(&cursor, &live->entities[id].series, live->range.start_ns);
        do {
            TlRange seen = tl_range_clip((TlRange){ cursor.interval.start_ns, cursor.interval.end_ns }, live->range);
            TlInterval interval = tl_series_at(&whole->entities[id].series, seen.start_ns);
            assert_true(tl_range_length(seen) == 0 ||
                        (interval.state == cursor.interval.state && interval.value == cursor.interval.value &&
                         interval.end_ns >= seen.end_ns));
        } while (tl_series_cursor_next(&cursor));
    }
}

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}

/* Returns how many snapshots were seen on the way. */
static guint assert_live_equals_reopened(const char *name, guint32 seed, bool rotates)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *link = g_build_filename(folder, "port", NULL);
    g_autofree char *path = g_build_filename(folder, "capture", NULL);
    g_autoptr(GBytes) stream = tl_test_read_fixture(name);
    g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func((GDestroyNotify)tl_snapshot_unref);
    Live live = { link, stream, .seen = seen, .seed = seed };
    live.master = plug(&live);
    TlPlan plan = { .file_size = rotates ? g_bytes_get_size(stream) / (3 + seed % 20) : 0, .is_shown = true };
    g_autoptr(TlCapture) capture = live.capture = tl_capture_start(
        &(TlConnectionSettings){ tl_transport_find("port"), link, .baud = TL_DEFAULT_BAUD, .only_listens = true }, path,
        TL_IF_EXISTS_NUMBER, &plan, NULL);
    GThread *board = g_thread_new("board", play_board, &live);
    TlLoad load = { .progress = keep_snapshot, .progress_data = &live, .wants_snapshots = true };
    g_autoptr(TlSnapshot) last = tl_capture_follow(capture, 0, &load, NULL);
    g_thread_join(board);
    tl_capture_wait(capture);

    const TlAccount *account = tl_capture_get_account(capture, 0);
    assert_int_equal(account->first_path != account->last_path, rotates);
    assert_true(g_str_has_suffix(account->first_path, strrchr(name, '.')));
    assert_true(g_str_has_suffix(account->last_path, strrchr(name, '.')));
    assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
    g_autoptr(TlSnapshot) reopened = tl_load_run(&(TlLoad){ .path = account->last_path }, NULL);
    g_autofree char *live_text = tl_test_dump(last);
    g_autofree char *dump = tl_test_dump(reopened);
    g_autoptr(GRegex) list_of_files = g_regex_new("^files: .*\n", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *reopened_text = g_regex_replace_literal(list_of_files, dump, -1, 0, "", 0, NULL);
    g_autofree char *difference = tl_test_dup_difference(live_text, reopened_text);
    if (difference != NULL)
        fail_msg("%s with seed %u gives live %s", name, seed, difference);
    assert_true(tl_snapshot_lacks_events(reopened));
    for (size_t n = 0; n < seen->len; n++)
        assert_is_beginning_of(seen->pdata[n], reopened);
    remove_folder(folder);
    return seen->len;
}

TL_TEST(test_what_is_seen_live_is_what_the_files_give)
{
    static const char *const names[] = { "psf/freertos-4.6.6-nested-isr.psf", "psf/zephyr-4.10.3-smp-64bit.psf",
                                         "psf/freertos-4.11.1-dropped.psf", "btf/libbtf-3cores.btf",
                                         "btf/example-1ms.btf" };
    guint n_seen = 0;
    for (guint32 seed = 0; seed < 3 * G_N_ELEMENTS(names); seed++)
        n_seen += assert_live_equals_reopened(names[seed / 3], seed, seed % 3 > 0);
    assert_true(n_seen > G_N_ELEMENTS(names));
}

typedef struct {
    int64_t length_ns;
    GCancellable *cancellable;
} Awaited;

static void cancel_if_long_enough(TlSnapshot *snapshot, double fraction G_GNUC_UNUSED, void *data)
{
    const Awaited *awaited = data;
    if (tl_range_length(snapshot->range) >= awaited->length_ns)
        g_cancellable_cancel(awaited->cancellable);
}

TL_TEST(test_a_follower_with_another_option_has_the_recording_decoded_again)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *link = g_build_filename(folder, "port", NULL);
    g_autofree char *path = g_build_filename(folder, "capture", NULL);
    g_autoptr(GBytes) stream = tl_test_read_fixture("psf/freertos-4.6.6-nested-isr.psf");
    size_t size = g_bytes_get_size(stream);
    Live live = { link };
    live.master = plug(&live);
    g_autoptr(TlCapture) capture = live.capture = tl_capture_start(
        &(TlConnectionSettings){ tl_transport_find("port"), link, .baud = TL_DEFAULT_BAUD, .only_listens = true }, path,
        TL_IF_EXISTS_FAIL, &(TlPlan){ .file_size = size / 4, .is_shown = true }, NULL);
    wait_for_connection(&live, true);
    assert_int_equal(write(live.master, g_bytes_get_data(stream, NULL), size), size);
    g_autoptr(TlSnapshot) whole = tl_test_decode_whole(g_bytes_get_data(stream, NULL), size);

    /* Each follower stops at the first snapshot that is as long as it expects. */
    g_autoptr(TlOptions) options = tl_options_new();
    for (int slowness = 1; slowness <= 4; slowness *= 4) {
        g_autoptr(GCancellable) cancellable = g_cancellable_new();
        Awaited awaited = { tl_range_length(whole->range) * slowness * 9 / 10, cancellable };
        TlLoad load = { NULL, options, cancellable, cancel_if_long_enough, &awaited };
        assert_null(tl_capture_follow(capture, 0, &load, NULL));
        tl_options_set(options, "frequency", "6250000", NULL);
    }
    tl_capture_stop(capture);
    g_autoptr(TlSnapshot) last = tl_capture_follow(capture, 0, &(TlLoad){ .options = options }, NULL);
    assert_int_equal(last->events.length, whole->events.length);
    assert_int_equal(tl_range_length(last->range), 4 * tl_range_length(whole->range));
    tl_capture_wait(capture);
    close(live.master);
    remove_folder(folder);
}

TL_TEST(test_reading_a_capture_again_counts_no_loss_twice)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *link = g_build_filename(folder, "port", NULL);
    g_autofree char *path = g_build_filename(folder, "capture", NULL);
    g_autoptr(GBytes) stream = tl_test_read_fixture("psf/freertos-4.11.1-dropped.psf");
    Live live = { link, stream };
    live.master = plug(&live);
    g_autoptr(TlCapture) capture = live.capture = tl_capture_start(
        &(TlConnectionSettings){ tl_transport_find("port"), link, .baud = TL_DEFAULT_BAUD, .only_listens = true }, path,
        TL_IF_EXISTS_REPLACE, &(TlPlan){ .is_shown = true }, NULL);
    play_board(&live);
    tl_capture_wait(capture);

    uint64_t counts[2];
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        tl_snapshot_unref(tl_capture_follow(capture, 0, &(TlLoad){ 0 }, NULL));
        counts[i] = tl_capture_get_status(capture).n_lost_events;
    }
    assert_true(counts[0] > 0);
    assert_int_equal(counts[1], counts[0]);
    tl_capture_file_delete(path);
    g_unlink(link);
    g_rmdir(folder);
}

TL_TEST(test_a_tcp_connection_gives_a_dead_peer_only_seconds)
{
    g_autoptr(GSocket) server = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
    g_autoptr(GSocketAddress) loopback = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    assert_true(g_socket_bind(server, loopback, FALSE, NULL) && g_socket_listen(server, NULL));
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(server, NULL);
    g_autofree char *address = g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(bound));
    TlConnectionSettings settings = { tl_transport_for_address(address), address };
    TlConnection *connection = settings.transport->open(&settings, NULL, NULL);
    assert_non_null(connection);
    static const int limits[][2] = {
        { TCP_KEEPIDLE, 5 }, { TCP_KEEPINTVL, 1 }, { TCP_KEEPCNT, 5 }, { TCP_USER_TIMEOUT, 10000 }
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        int value = 0;
        getsockopt(connection->fd, IPPROTO_TCP, limits[i][0], &value, &(socklen_t){ sizeof value });
        assert_in_range(value, 1, limits[i][1]);
    }
    connection->transport->free(connection);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_handshake_waits_for_quiet_and_grows_patient),
        cmocka_unit_test(test_a_board_that_is_sending_gets_no_other_recorders_commands),
        cmocka_unit_test(test_a_network_port_that_does_not_answer_is_taken_for_a_bridge),
        cmocka_unit_test(test_a_pause_counts_only_from_when_the_computer_is_awake),
        cmocka_unit_test(test_a_silence_is_told_from_a_sparse_or_bursty_stream),
        cmocka_unit_test(test_twin_boards_without_serial_numbers_are_not_guessed_between),
        cmocka_unit_test(test_laps_follow_each_other_without_a_loss),
        cmocka_unit_test(test_what_is_seen_live_is_what_the_files_give),
        cmocka_unit_test(test_a_follower_with_another_option_has_the_recording_decoded_again),
        cmocka_unit_test(test_reading_a_capture_again_counts_no_loss_twice),
        cmocka_unit_test(test_a_tcp_connection_gives_a_dead_peer_only_seconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
