"""Zooming, moving, selecting and measuring, as the pointer and the keys do them."""

import subprocess

import pytest

from waiting import wait_until

LENGTH_NS = 41_965_880
HIGH_Y, MEDIUM_Y = 110, 134  # below the CPU, a heading and two more urgent tasks


@pytest.fixture
def window(launch, inversion):
    started = launch(inversion)
    assert started.view() == (0, LENGTH_NS)
    return started


def time_at(view, place):
    return view[0] + place * (view[1] - view[0])


def test_the_wheel_zooms_about_the_pointer_down_to_nanoseconds(window, desktop):
    desktop.xdotool("mousemove", *window.point(0.25, MEDIUM_Y), "keydown", "ctrl", "click", "--repeat", 3, 4)
    first = window.wait_for_view(lambda start, end: end - start < LENGTH_NS / 2.5)
    assert time_at(first, 0.25) == pytest.approx(LENGTH_NS / 4, rel=0.03)

    desktop.xdotool("click", "--repeat", 60, "--delay", 10, 4, "keyup", "ctrl")
    last = window.wait_for_view(lambda start, end: end - start <= 11)
    assert last[0] == pytest.approx(time_at(first, 0.25), rel=0.01)
    window.key("ctrl+0")
    window.wait_for_view(lambda *view: view == (0, LENGTH_NS))


def test_keys_and_drags_move_the_view(window, desktop):
    window.key("w", "w", "plus")
    zoomed = window.wait_for_view(lambda start, end: end - start < LENGTH_NS / 3)
    window.key("d")
    moved = window.wait_for_view(lambda start, end: start > zoomed[0])
    desktop.drag(window.point(0.3, 300), window.point(0.8, 300), button=2)
    window.wait_for_view(lambda start, end: start == pytest.approx(time_at(moved, -0.5), rel=0.02))
    window.key("End")
    window.wait_for_view(lambda start, end: start > 0 and end == LENGTH_NS)
    window.key("Home")
    window.wait_for_view(lambda start, end: start == 0 and end < LENGTH_NS / 3)
    window.key(*["alt+Left"] * 8)
    window.wait_for_view(lambda *view: view == (0, LENGTH_NS))


def test_a_click_shows_what_high_waits_for(window, cli, inversion):
    rows = cli.rows("intervals", inversion, "--task", "High")
    wait = max(rows, key=lambda row: row["duration_ns"])
    window.click(window.point(0.5, HIGH_Y))
    window.wait_for_text("High · Blocked")
    assert {"BusLock", f"{wait['duration_ns'] / 1e6} ms"} <= set(window.texts())

    window.key("Down")
    window.wait_for_text("Medium · Running")
    window.key("Right")
    window.wait_for_text("Medium · Blocked")
    window.key("Up", "Escape")
    window.wait_for_text("Busiest")


def test_a_double_click_frames_the_bar(window):
    window.click(window.point(0.5, MEDIUM_Y), "--repeat", 2, "--delay", 60)
    window.wait_for_view(lambda start, end: 4e6 < start < 6.9e6 and 27e6 < end < 30e6)
    window.wait_for_text("Medium · Running")


def test_a_drag_measures_and_snaps_to_edges(window, desktop, cli, inversion):
    runs = [row for row in cli.rows("intervals", inversion, "--task", "Medium") if row["state"] == "running"]
    run = max(runs, key=lambda row: row["duration_ns"])
    start, end = (0.008 + 0.984 * ns / LENGTH_NS for ns in (run["offset_ns"], run["offset_ns"] + run["duration_ns"]))
    desktop.drag(window.point(start + 0.003, MEDIUM_Y), window.point(end - 0.003, MEDIUM_Y))
    window.wait_for_text("Measured Range")
    window.wait_for_text(f"{run['duration_ns'] / 1e6} ms")
    window.wait_for_text("· 100%")


def test_a_tooltip_names_the_bar(window, desktop):
    x, y = window.point(0.4, MEDIUM_Y)
    desktop.xdotool("mousemove", x, y, "sleep", 0.1, "mousemove", x + 1, y)
    window.wait_for_text("Medium · Running\nExecuting on a CPU")


def test_letters_typed_in_the_filter_do_not_zoom(window):
    window.key("ctrl+l")
    window.key("l", "o", "w", "Return")

    def first_task_is_low():
        window.click(window.point(0.5, 64), "--delay", 500)
        return "Low · Ready" in window.description()

    wait_until(first_task_is_low, "the filter")
    assert window.view() == (0, LENGTH_NS)


@pytest.mark.parametrize("scheme, running", [("prefer-light", "1E7452"), ("prefer-dark", "8BCF95")])
def test_the_timeline_follows_the_style(launch, inversion, tmp_path, scheme, running):
    window = launch(inversion, ADW_DEBUG_COLOR_SCHEME=scheme)
    pixel = "%[hex:p{{{},{}}}]".format(*window.point(0.5, MEDIUM_Y))

    def is_drawn():
        picture = window.screenshot(tmp_path / "window.png")
        return subprocess.check_output(["convert", picture, "-depth", "8", "-format", pixel, "info:"], text=True)

    wait_until(lambda: is_drawn().startswith(running), is_drawn)


def test_the_shortcuts_window_opens(window):
    window.key("question")
    window.wait_for_text("Zoom to the selection")
    window.focus_dialog()
    window.key("Escape")
    window.wait_for_no_text("Zoom to the selection")
