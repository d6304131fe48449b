"""ftrace: real recordings, and written ones for what those lack."""

import gzip

import pytest

from trace_dat import PAGE_SIZE, TraceDat

ANY_RULE = "[trace]\nmax-lost-events = 0\n"
SECOND = 10**9


@pytest.fixture
def given(tmp_path):
    def write(data):
        (tmp_path / "given").write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / "given"
    return write


def warnings(cli, path):
    return " ".join(warning["message"] for warning in cli.document("info", path)["warnings"])


def by_name(cli, command, path, key, *words):
    return {row["name"]: row for row in cli.document(command, path, *words)[key]}


def times(cli, path):
    return [row["time_ns"] for row in cli.rows("events", path)]


# Recordings


def test_the_inversion_is_found_and_inheritance_is_none(cli, fixtures):
    path = fixtures / "ftrace/inversion-v6.dat"
    findings = cli.document("findings", path)["findings"]
    assert [each["summary"] for each in findings] == [
        "high waited 198.9 ms for futex 0x4d6440, held by low, while medium ran for 157 ms."]
    assert warnings(cli, path) == "" and cli.results(path, "[trace]\nforbid = priority-inversion\n") == ["fail"]


def test_the_slow_round_of_a_chain_is_explained_and_calls_have_names(cli, fixtures, given):
    path = given(gzip.compress((fixtures / "ftrace/chain-instance.dat").read_bytes()))
    chain = cli.document("chain", path, "--path", "source > filter > sink")["chains"][0]
    longest = max(chain["worst"], key=lambda part: part["ns"])
    assert (chain["count"], longest["task"], longest["ns"]) == (20, "filter", 19_524_389)
    assert by_name(cli, "timing", path, "regions")["syscall 202"]["label"] == "futex"
    assert cli.results(path, "[region futex]\nmax-duration = 1us\n") == ["fail"]


def test_lost_events_are_counted_and_pass_no_rule(cli, fixtures):
    path = fixtures / "ftrace/lost.dat"
    assert cli.document("info", path)["lost_events"] == 1197
    assert cli.results(path, "[task ping]\ndeadline = 10s\n") == ["cannot-tell"]


def test_a_cut_file_shows_whole_pages_or_is_refused(cli, fixtures, given):
    data = (fixtures / "ftrace/inversion-v6.dat").read_bytes()
    whole = set(times(cli, given(data)))
    assert set() < set(times(cli, given(data[:72000]))) < whole and "cut short" in warnings(cli, given(data[:72000]))
    assert cli.results(given(data[:-1]), ANY_RULE) == ["cannot-tell"]
    for cut in data[:5000], (fixtures / "ftrace/lost.dat").read_bytes()[:30000]:
        assert "cut short" in cli.refusal("info", given(cut))


def test_awkward_names_are_read_from_a_report(cli, fixtures):
    tasks = by_name(cli, "stats", fixtures / "ftrace/lifecycle-report.txt", "tasks")
    assert tasks["a-1 [002] b:3"]["running_ns"] > 0 and tasks["x ==> y pid=7"]["running_ns"] > 0
    assert warnings(cli, fixtures / "ftrace/lifecycle-report.txt").startswith("The text does not say which events came")


def test_markers_are_regions_counters_and_messages(cli, fixtures):
    path = fixtures / "ftrace/markers-tgid.txt"
    regions, counters = by_name(cli, "stats", path, "regions"), by_name(cli, "stats", path, "counters")
    assert (regions["draw|opaque"]["count"], regions["draw|opaque"]["total_ns"]) == (12, 120_249_000)
    assert (counters["bytes sent"]["samples"], counters["bytes sent"]["last"]) == (12, 6_000_000_000)
    assert [row["text"] for row in cli.rows("events", path, "--messages")][:2] == [
        "all frames drawn: 12, 20 °C", "two\nlines"]


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: f"root@board:~# cat /sys/kernel/tracing/trace\n{text}root@board:~# ",
    lambda text: f'<!DOCTYPE html>\n{"<p>viewer</p>" * 400000}\n<script class="trace-data">\n{{"a": 1}}\n</script>\n'
                 f'  <script class="trace-data" type="application/text">\n{text}  </script>\n</html>',
], ids=["windows", "terminal", "systrace"])
def test_text_as_people_save_it(change, cli, fixtures, given):
    path = fixtures / "ftrace/markers-tgid.txt"
    changed = given(change(path.read_text()))
    assert cli.text("events", changed, "--json") == cli.text("events", path, "--json") and warnings(cli, changed) == ""


@pytest.mark.parametrize("change, text", [
    (lambda lines: lines[:-30], "fewer events than its header counts"),
    (lambda lines: [*lines[12:100], lines[100][50:], *lines[101:]], "Damaged lines"),
    (lambda lines: [*lines[12:], lines[12][:-30] + "\n"], "are damaged or in a form"),
    (lambda lines: [lines[12].rstrip(), *lines[13:]], "are damaged or in a form"),
], ids=["cut", "headless", "tailless", "joined"])
def test_damaged_text_passes_no_rule(change, cli, fixtures, given, text):
    path = given("".join(change((fixtures / "ftrace/markers-tgid.txt").read_text().splitlines(True))))
    assert text in warnings(cli, path) and cli.results(path, ANY_RULE) == ["cannot-tell"]


# Written text


def line(us, body, tid=7, cpu=0, flags="d..2."):
    return f"{f't{tid}':>16}-{tid:<5} [{cpu:03}] {flags} 1.{us:06}: {body}\n"


def switch(us, previous, state, following, cpu=0):
    return line(us, f"sched_switch: prev_comm=t{previous} prev_pid={previous} prev_prio=120 prev_state={state} ==> "
                    f"next_comm=t{following} next_pid={following} next_prio=120", previous, cpu)


@pytest.mark.parametrize("letters, state", [("R+", "ready"), ("S", "blocked"), ("D|K", "blocked"), ("I", "blocked"),
                                            ("W", "blocked"), ("T", "waiting"), ("P", "waiting")])
def test_the_letters_of_a_state(cli, given, letters, state):
    path = given(switch(0, 0, "R", 7) + switch(10, 7, letters, 0) + switch(30, 0, "R", 8))
    assert by_name(cli, "stats", path, "tasks")["t7"][f"{state}_ns"] == 20_000


def test_a_thread_that_an_interrupt_borrows_is_not_the_waker(cli, given):
    text = switch(0, 0, "R", 8) + switch(5, 8, "S", 7)
    wake = "sched_waking: comm=t8 pid=8 prio=120 target_cpu=000"
    for flags, waker in ("d..2.", "t7"), ("d.h2.", None), ("d.s2.", None):
        rows = cli.rows("events", given(text + line(10, wake, flags=flags) + switch(20, 7, "R", 8)))
        assert (rows[2]["kind"], rows[2]["task"]) == ("wake", waker)


@pytest.mark.parametrize("event", ["sched_wakeup", "sched_waking"])
def test_a_thread_on_a_cpu_that_is_not_recorded_passes_and_fails_no_rule(cli, event, given):
    text = "# tracer: nop\n# entries-in-buffer/entries-written: 5/5   #P:2\n" + switch(0, 0, "R", 8)
    text += switch(5, 8, "S", 7) + line(10, f"{event}: comm=t8 pid=8 prio=120 target_cpu=001")
    text += switch(900, 7, "R", 8) + switch(905, 8, "S", 7)
    task = by_name(cli, "stats", given(text), "tasks")["t8"]
    assert (task["ready_ns"], task["unknown_ns"]) == (0, 890_000)
    assert "CPU that has no events" in warnings(cli, given(text))
    assert cli.results(given(text), "[task t8]\ndeadline = 100us\n") == ["cannot-tell"]


def test_a_wake_up_that_overtakes_the_sleep_still_ends_it(cli, given):
    text = switch(0, 0, "R", 7) + switch(0, 0, "R", 8, 1)
    text += line(10, "sched_waking: comm=t8 pid=8 prio=120 target_cpu=001")
    task = by_name(cli, "stats", given(text + switch(11, 8, "S", 9, 1) + switch(511, 9, "S", 8, 1)), "tasks")["t8"]
    assert (task["blocked_ns"], task["ready_ns"]) == (1, 499_999)


def test_the_count_in_a_converted_traces_header_means_nothing(cli, given):
    path = given("# tracer: nop\n# entries-in-buffer/entries-written: 30624/30624   #P:4\n" + switch(0, 0, "R", 7))
    assert cli.results(path, ANY_RULE) == ["pass"]


@pytest.mark.parametrize("stray, result", [
    ("rk_write: E|7", "cannot-tell"), ("E|7", "cannot-tell"), ("t=1", "cannot-tell"),
    ("[   12.500000] eth0: link up", "pass")])
def test_what_is_left_of_a_line_does_not_join_a_marker(cli, given, result, stray):
    path = given(line(1, "tracing_mark_write: B|7|draw") + f"{stray}\n" + line(5, "tracing_mark_write: E|7"))
    assert list(by_name(cli, "stats", path, "regions")) == ["draw"] and cli.results(path, ANY_RULE) == [result]


@pytest.mark.parametrize("lead", [
    "tracing_mark_write.llvm.1234:", "tracing_mark_write+0x9c/0x1e0:", "(+52) tracing_mark_write:",
    "tracing_mark_write <ffffffff8119c7ac>:", "print:  tracing_mark_write.llvm.7:"])
def test_each_form_of_a_marker(cli, given, lead):
    path = given(line(1, f"{lead} B|7|a: b") + line(5, f"{lead} E|7"))
    assert by_name(cli, "stats", path, "regions")["a: b"]["total_ns"] == 4000


def test_a_counter_may_go_on_with_fractions_and_categories(cli, given):
    values = "3", "7", "2.5", "4|gfx"
    path = given("".join(line(i, f"tracing_mark_write: C|7|load|{value}") for i, value in enumerate(values)))
    load = by_name(cli, "stats", path, "counters")["load"]
    assert (load["samples"], load["min"], load["max"], load["last"]) == (4, 2.5, 7, 4)


def test_a_page_that_is_cut_in_its_trace_passes_no_rule(cli, given):
    path = given('<html>\n<script class="trace-data">\n# tracer: nop\n' + switch(0, 0, "R", 7))
    assert "cut short" in warnings(cli, path) and cli.results(path, ANY_RULE) == ["cannot-tell"]


def test_a_report_in_the_latency_form_is_refused_with_the_flag(cli, given):
    assert "without -l" in cli.refusal("info", given("cpus=2\n  sh-475  0d..2.  12.345678: sched_switch: sh\n"))


def test_a_marker_holds_the_call_that_wrote_it(cli, given):
    text = switch(0, 0, "R", 7)
    for us, mark in (10, "B|7|outer"), (30, "B|7|inner"), (50, "E|7"), (70, "E"):
        text += line(us - 2, "sys_write(fd: 3, buf: 4a7d86, count: 9)") + line(us, f"tracing_mark_write: {mark}")
        text += line(us + 1, "sys_write -> 0x9")
    regions = by_name(cli, "timing", given(text), "regions")
    assert (regions["write"]["count"], regions["outer"]["duration_max_ns"]) == (4, 60_000)
    assert (regions["outer"]["self_max_ns"], regions["inner"]["self_max_ns"]) == (37_000, 17_000)


def test_a_span_crosses_threads(cli, given):
    marks = (10, 7, "S|7|load|1"), (20, 7, "S|7|load|2"), (25, 8, "F|7|load|2"), (60, 8, "F|7|load|1")
    path = given("".join(line(us, f"tracing_mark_write: {mark}", tid) for us, tid, mark in marks))
    load = by_name(cli, "timing", path, "regions")["load"]
    assert (load["duration_min_ns"], load["duration_max_ns"]) == (5_000, 50_000)


@pytest.mark.parametrize("entry, exit_, words", [
    ("sys_futex(uaddr: 4d6440, op: 80, val: 2, utime: 0, uaddr2: 0, val3: 0)", "sys_futex -> 0x0", []),
    ("sys_enter_futex: uaddr: 0x004d6440, op: 0x00000080, val: 0x00000002, utime: 0x00000000",
     "sys_exit_futex: 0x0", []),
    ("sys_enter_futex: op=FUTEX_WAIT|FUTEX_PRIVATE_FLAG uaddr=0x004d6440 val=0x00000002 utime=0x00000000",
     "sys_exit_futex: 0x0", []),
    ("sys_enter: NR 98 (4d6440, 80, 2, 0, 0, 0)", "sys_exit: NR 98 = 0", ["--machine", "aarch64"])])
def test_each_form_of_futex_names_the_lock(cli, entry, exit_, given, words):
    path = given(switch(0, 0, "R", 7) + line(1, entry) + switch(2, 7, "S", 0) + switch(8, 0, "R", 7) + line(9, exit_))
    assert cli.rows("events", path, *words)[1]["object"] == "futex 0x4d6440"


def test_a_call_that_is_recorded_by_name_and_by_number_counts_once(cli, given):
    bodies = "sys_enter: NR 0 (3, 0, 0, 0, 0, 0)", "sys_read(fd: 3)", "sys_exit: NR 0 = 1", "sys_read -> 0x1"
    path = given(switch(0, 0, "R", 7) + "".join(line(i + 1, body) for i, body in enumerate(2 * bodies)))
    regions = cli.document("stats", path)["regions"]
    assert [(row["count"], row["total_ns"]) for row in regions if row["count"]] == [(2, 4000)]


@pytest.mark.parametrize("head, loss, n_lost", [
    ("", "CPU:1 [LOST 63 EVENTS]\n", 63), ("cpus=2\n", "CPU:1 [138 EVENTS DROPPED]\n", 138),
    ("cpus=2\n", "CPU:1 [EVENTS DROPPED]\n", 0),
    ("# tracer: nop\n# entries-in-buffer/entries-written: 4/90   #P:2\n", "##### CPU 1 buffer started ####\n", 86)])
def test_each_form_of_a_loss(cli, given, head, loss, n_lost):
    path = given(head + switch(0, 0, "R", 7) + loss + switch(5, 0, "R", 8, 1) +
                 switch(8, 7, "S", 0) + switch(9, 8, "S", 0, 1))
    assert cli.document("info", path)["lost_events"] == n_lost and "pass" not in cli.results(path, ANY_RULE)


def test_a_field_of_any_event_can_be_plotted(cli, given):
    path = given("".join(line(us, f"cpu_frequency: state={300 * us} cpu_id=4") for us in range(1, 6)))
    assert cli.document("stats", path, "--plot", "cpu_frequency.state")["counters"][0]["max"] == 1500


def test_a_clock_of_cycles_needs_its_rate(cli, given):
    text = (switch(0, 0, "R", 7) + switch(500, 7, "S", 0)).replace(" 1.000", " 1000")
    assert "does not count nanoseconds" in warnings(cli, given(text))
    assert cli.document("info", given(text), "--frequency", 1000)["duration_ns"] == SECOND // 2


def test_another_tracers_text_is_refused_with_the_setting(cli, given):
    path = given("# tracer: function_graph\n#\n 0)   1.2 us    |  mutex_lock();\n")
    assert "tracer “nop”" in cli.refusal("info", path)


# Written trace.dat

CONTAINERS = {"6": TraceDat.version_6, "7": TraceDat.version_7,
              "7-plain": lambda dat, *buffers: dat.version_7(*buffers, is_packed=False)}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("order, word_size", [("little", 8), ("big", 4)])
def test_every_kind_of_record(cli, container, given, order, word_size):
    dat = TraceDat(order, word_size)
    dat.names = b"9 saved\n"
    extend, stamp = dat.header(30, 5) + dat.number(1, 4), dat.header(31, 7) + dat.number(16, 4)
    discarded = dat.header(29, 1) + dat.number(8, 4) + bytes(4)
    first = dat.page(SECOND, dat.switch(0, 0, 0, 7), extend, dat.switch(10, 7, 2, 8), discarded,
                     dat.event(2, "irq_handler_entry", 8, 11, 5 << 16 | 16, tail=b"eth0\0"), stamp,
                     dat.event(0, "irq_handler_exit", 8, 11, 1), dat.header(29, 0))
    second = dat.page(SECOND + 1, dat.event(0, "print", 9, 0, tail=b"x" * 200 + b"\n\0"), lost=None)
    path = given(CONTAINERS[container](dat, [first, b""], [b"", second]))
    later = SECOND + (1 << 27) + 15
    rows = cli.rows("events", path)
    assert [row["time_ns"] for row in rows] == [SECOND, SECOND + 1, later, later + 3, (16 << 27) + 7]
    assert (rows[1]["task"], rows[1]["text"], rows[3]["text"]) == ("saved", "x" * 200, "irq=11, name=eth0")
    assert rows[2]["text"] == "next=t8, next_prio=120, prev_state=D" and warnings(cli, path) == ""


def test_an_old_kernels_states_go_by_its_own_letters(cli, given):
    dat = TraceDat(letters='{ 1, "S"} , { 2, "D" }, { 64, "x" }, { 128, "K" }')
    records = [dat.switch(10, *each) for each in [(0, 0, 7), (7, 1024, 8), (8, 130, 9), (9, 64, 0)]]
    rows = cli.rows("events", given(dat.version_6([dat.page(SECOND, *records)])))
    assert [row["text"].split("=")[-1] for row in rows] == ["R", "R+", "D|K", "x"]


def test_an_event_that_two_instances_hold_counts_once(cli, given):
    dat = TraceDat()
    pages = [dat.page(SECOND + delay, dat.switch(0, 0, 0, 7), dat.switch(1000, 7, 1, 0)) for delay in (0, 50)]
    path = given(dat.version_7([pages[0]], [pages[1]]))
    assert by_name(cli, "stats", path, "tasks")["t7"]["running_ns"] == 1000 and warnings(cli, path) == ""


@pytest.mark.parametrize("lost, stats, n_lost", [
    (5, b"", 5), (True, b"\noverrun: 70\n", 70), (None, b"\noverrun: 3\n", 3),
    (None, b"\noverrun: 0\ndropped events: 4\n", 4)])
def test_each_count_of_lost_events(cli, given, lost, n_lost, stats):
    dat = TraceDat()
    dat.options.append((2, b"CPU: 0" + stats))
    pages = dat.page(SECOND, dat.switch(0, 0, 0, 7)) + dat.page(SECOND + 900, dat.switch(0, 7, 1, 0), lost=lost)
    path = given(dat.version_6([pages]))
    assert cli.document("info", path)["lost_events"] == n_lost and "buffer was full" in warnings(cli, path)
    assert cli.results(path, ANY_RULE) == ["fail"]


@pytest.mark.parametrize("damage", [bytes(PAGE_SIZE), b"\xff" * PAGE_SIZE,
                                    TraceDat().page(SECOND + 5, b"\x02" + b"\x63" * 11)],
                         ids=["zeros", "ones", "unknown-type"])
def test_a_damaged_page_is_skipped_and_told(cli, damage, given):
    dat = TraceDat()
    first, last = dat.page(SECOND, dat.switch(0, 0, 0, 7)), dat.page(2 * SECOND, dat.switch(0, 7, 1, 0))
    path = given(dat.version_7([first + damage + last]))
    assert times(cli, path) == [SECOND, 2 * SECOND] and "Damaged pages" in warnings(cli, path)
    assert cli.results(path, ANY_RULE) == ["cannot-tell"]


@pytest.mark.parametrize("container", ["6", "7"])
def test_clocks_and_offsets(cli, container, given):
    dat = TraceDat()
    dat.clock = b"x86-tsc"
    pages = [dat.page(4000, dat.switch(0, 0, 0, 7), dat.switch(4000, 7, 1, 0))]
    assert "does not count nanoseconds" in warnings(cli, given(CONTAINERS[container](dat, pages)))
    dat.options += [(14, dat.number(1, 4) + dat.number(2, 4) + bytes(8)), (1, b"0x10\0"), (7, b"-5\0")]
    path = given(CONTAINERS[container](dat, pages))
    assert times(cli, path) == [16_995, 17_995] and warnings(cli, path) == ""


def test_trace_printk_is_formatted(cli, given):
    dat = TraceDat(word_size=4)
    dat.printk = b'0xc08a : "%s: %d%% of %llu at %pS, %c\\n"\n'
    tail = b"dma\0" + dat.number(-3, 4) + dat.number(1 << 40, 8) + dat.number(0xc0008000, 4) + b"y"
    path = given(dat.version_6([dat.page(SECOND, dat.event(0, "bprint", 7, 0x10, 0xc08a, tail=tail))]))
    assert cli.rows("events", path)[0]["text"] == "ip=0x10, dma: -3% of 1099511627776 at 0xc0008000, y"
