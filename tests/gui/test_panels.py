"""The tables under the timeline, and the selection that they share with it."""

import csv
import re

import pytest

from waiting import wait_until
from window import nanoseconds

LENGTH_NS = 41_965_880
AT_THE_END = 6
PINNED_Y, HIGH_Y = 34, 110


@pytest.fixture
def window(launch, inversion):
    started = launch(inversion)
    started.wait_for_text("Findings (1)")
    started.key("ctrl+3", "t")
    started.wait_for_rows("Events", "TRACE_START")
    return started


def column(rows, title):
    return [match[1] for row in rows if (match := re.search(rf"(?:^|; ){title}: ([^;]*)", row))]


def test_events_are_listed_searched_and_stepped_through(window):
    window.wait_for_text("96 events")
    window.wait_for_rows("Events", "Time: 0.305040 ms; Since Previous: 289.3 µs; CPU: 0; Event: THREAD_INIT")
    window.key("ctrl+f")
    window.type("buslock")
    window.wait_for_no_text("96 events")
    rows = window.wait_for_rows("Events", "BusLock")
    assert all("BusLock" in row for row in rows)
    window.key("Return", "Return")
    window.wait_for_rows("Events", f"Selected: {rows[1]}")
    window.key("shift+Return")
    window.wait_for_rows("Events", f"Selected: {rows[0]}")
    window.type("!")
    window.wait_for_rows("Events", "Nothing matches")


def test_a_wait_leads_to_its_object_its_waker_and_its_events(window):
    window.click(window.point(0.3, HIGH_Y))
    for text in ("High · Blocked", "Held by", "Woken by"):
        window.wait_for_text(text)
    window.key("bracketleft")
    window.wait_for_text("Low · ")
    window.key("e")
    window.wait_for_text("Only Low")
    assert all("Low" in row for row in window.wait_for_rows("Events", "Task: Low"))


def test_log_lines_are_listed_with_their_task(launch, fixtures):
    window = launch(fixtures / "psf" / "freertos-4.11.1-messages.psf")
    window.view()
    window.key("ctrl+4")
    window.wait_for_rows("Log Lines", "Task: Talker")
    window.key("ctrl+f")
    window.type("tick 3")
    window.wait_for_text("1 log line")
    assert column(window.wait_for_rows("Log Lines", "tick 3"), "Text") == ["tick 3"]


def test_statistics_add_up_and_follow_a_dragged_range(window, desktop, tmp_path, cli, inversion):
    window.key("ctrl+5")
    window.wait_for_rows("Statistics", "Name: Medium; Share: 48.7%; Time: 20.17 ms; Kind: Task; Switches: 2")
    desktop.drag(window.point(0.3, HIGH_Y), window.point(0.5, HIGH_Y))
    (row,) = window.wait_for_rows("Statistics", "Name: Medium; Share: 100%; Time: 8.")
    assert nanoseconds(column([row], "Time")[0]) == pytest.approx(LENGTH_NS / 5, rel=0.05)
    window.key("Escape")
    window.wait_for_rows("Statistics", "Share: 48.7%")

    window.press("Save the Table as CSV…")
    with window.save_as("Save Table", tmp_path / "cpu.csv").open() as file:
        header, *rows = csv.reader(file)
    assert sum(int(row[2]) for row in rows) == LENGTH_NS, header
    assert {"Idle", "Unknown"} < {row[0] for row in rows}
    printed = csv.reader(cli.text("stats", inversion, "--list", "cpu_shares", "--csv").splitlines())
    assert sorted(printed) == sorted([header, *rows])


def test_a_deadlock_shows_in_objects_and_last_states(launch, fixtures):
    window = launch(fixtures / "psf" / "freertos-4.11.1-deadlock.psf")
    window.view()
    window.key("ctrl+6")
    window.wait_for_rows("Objects", "Held By: Left; Still Waiting: Right", "Held By: Right; Still Waiting: Left")
    window.wait_for_rows("Objects", "Name: LockB; Contention: 34.98 ms; Kind: Mutex; Waited: 34.98 ms; Waits: 1")
    window.key("ctrl+5")
    window.choose("What to List", AT_THE_END)
    window.wait_for_rows("Statistics", "Waits For: LockB; Held By: Right", "Waits For: LockA; Held By: Left")


def test_a_lock_leads_to_the_lane_of_its_holders(window):
    window.key("ctrl+6")
    window.wait_for_rows("Objects", "Name: BusLock")
    window.key("Down", "t", "p")
    window.click(window.point(0.3, PINNED_Y))
    window.wait_for_text("A lock that is held")
    assert "Held by: Low" in window.description()


def test_tasks_that_ended_are_said_to_have(launch, fixtures):
    window = launch(fixtures / "psf" / "freertos-4.6.6-lifecycle.psf")
    window.view()
    window.key("ctrl+5")
    window.choose("What to List", AT_THE_END)
    window.wait_for_rows("Statistics", "State: Ended")


def test_memory_names_the_task_that_leaks(launch, fixtures):
    window = launch(fixtures / "psf" / "freertos-4.11.1-heap-leak.psf")
    window.view()
    window.key("ctrl+7")
    rows = window.wait_for_rows("Memory", "Allocated By: All; Peak Bytes: 5160", "First Failure: 21.649840 ms")
    assert "Blocks Not Freed: 5; Bytes Not Freed: 240; Failed: 1" in next(row for row in rows if "Leaker" in row)
    window.press("Blocks Not Freed")
    window.wait_for_rows("Memory", "Heap: System Heap; Allocated By: Start-up or no task; Bytes: ")


def test_the_tightest_stack_comes_first(launch, fixtures):
    window = launch(fixtures / "snapshot" / "snapshot-4.6.6-lifecycle.bin")
    window.view()
    window.key("ctrl+7")
    window.press("Stacks")
    rows = window.wait_for_rows("Memory", "Least Free Bytes")
    assert rows[0] == "Task: Boss; Least Free Bytes: 840; In Words: 210; Seen At: 23.096680 ms; Samples: 1"


def test_properties_tell_the_producer_and_the_warnings(launch, fixtures):
    window = launch(fixtures / "psf" / "damaged-lost-byte.psf")
    window.view()
    window.key("ctrl+i")
    for text in "Percepio TraceRecorder", "25 MHz", "Warning (":
        window.wait_for_text(text)


def test_tables_follow_a_live_capture(launch):
    window = launch()
    window.press("Try a Simulated Board")
    window.view()
    window.key("ctrl+3")
    first = window.wait_for_rows("Events", "Time: ")
    wait_until(lambda: window.wait_for_rows("Events", "Time: ") != first, "newer events")
    window.key("ctrl+5")
    first = window.wait_for_rows("Statistics", "Kind: Task")
    wait_until(lambda: window.wait_for_rows("Statistics", "Kind: Task") != first, "newer statistics")


def test_a_point_is_never_both_a_decimal_sign_and_a_separator(launch, locale_env, fixtures, cli):
    trace = fixtures / "btf" / "libbtf-3cores.btf"
    n_events = cli.document("info", trace)["events"]
    assert n_events > 1000
    window = launch(trace, **locale_env("de_DE"))
    window.wait_for_text("Größte Last")
    window.key("ctrl+i")
    window.wait_for_text("Format")
    assert str(n_events) in window.texts()
