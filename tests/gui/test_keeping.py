"""What outlives the window: bookmarks, the view and pictures. And a trace that changes under it."""

import gzip
import shutil

import pytest

from firmware import Firmware
from waiting import wait_until

LENGTH_NS = 41_965_880
HIGH_Y = 110
NOTE = "<b>late</b> & 100%s"


def test_the_view_the_lanes_and_bookmarks_come_back(launch, inversion, tmp_path):
    window = launch(inversion)
    window.click(window.point(0.3, HIGH_Y))
    window.wait_for_text("High · Blocked")
    window.key("shift+m")
    window.answer(NOTE)
    window.key("f", "h")
    view = window.wait_for_view(lambda start, end: start > 0)
    window.close()

    window = launch(shutil.copy(inversion, tmp_path / "renamed.psf"))
    window.wait_for_view(lambda *now: now == pytest.approx(view, abs=1))
    window.click(window.point(0.3, HIGH_Y))
    window.wait_for_text("Medium · Running")  # in the place of the hidden lane
    window.key("ctrl+b")
    window.wait_for_text(f"{NOTE} · at 5.971 ms")
    window.key("Return")
    window.press("Remove the Bookmark")
    window.wait_for_no_text("Remove the Bookmark")
    window.key("Escape")
    window.wait_for_text("press Shift+M")


def test_bookmarks_follow_a_file_that_grows_and_moves_but_not_its_successor(launch, tmp_path):
    firmware, path = Firmware(), tmp_path / "run.psf"
    stream = firmware.run(300).take()
    path.write_bytes(stream)
    window = launch(path)
    window.view()
    window.click(window.point(0.5, 15))
    window.key("shift+m")
    window.answer("glitch")
    window.key("ctrl+b")
    path.write_bytes(stream := stream + firmware.run(100).take())
    window.wait_for_view(lambda start, end: end > 399e6)
    window.wait_for_text("glitch · at ")
    path.write_bytes(Firmware().run(290).run(210, work_us=200).take())
    window.wait_for_view(lambda start, end: end > 499e6)
    window.wait_for_text("press Shift+M")
    window.close()

    (tmp_path / "moved.gz").write_bytes(gzip.compress(stream + firmware.run(100).take()))
    window = launch(tmp_path / "moved.gz")
    window.view()
    window.key("ctrl+b")
    window.wait_for_text("glitch · at ")


@pytest.mark.parametrize("target, victim", [("trace/eztrace_log/1.evt", "trace"), ("rules.ini", "rules")])
def test_nothing_is_saved_over_what_is_open(launch, fixtures, tmp_path, target, victim):
    shutil.copytree(fixtures / "eztrace" / "otf2-sync", tmp_path / "trace")
    shutil.copy(fixtures / "stored" / "rules-1.ini", tmp_path / "rules.ini")
    before = (tmp_path / target).read_bytes()
    (tmp_path / "link.png").hardlink_to(tmp_path / target)
    window = launch(tmp_path / "trace" / "eztrace_log.otf2", "--rules", tmp_path / "rules.ini")
    window.view()
    window.key("ctrl+shift+s")
    window.replace("Save Picture", tmp_path / "link.png", f"would overwrite the {victim}")
    assert (tmp_path / "link.png").read_bytes() == before


def test_a_capture_is_not_saved_over_another_tabs_trace(launch, bench, inversion, tmp_path):
    other = shutil.copy(inversion, tmp_path / "other.psf")
    board = bench.plug_usb()
    window = launch(other, "--port", board.port)
    board.answer(Firmware().run(300).take())
    window.wait_for_text("FreeRTOS · 1 CPU")
    window.press("Stop")
    window.press("Save As…")
    window.replace("Save Capture", other, "would overwrite the trace")
    assert other.read_bytes() == inversion.read_bytes()


def test_a_lane_is_moved_by_key_and_by_its_name(launch, inversion, desktop):
    window = launch(inversion)
    window.click(window.point(0.3, HIGH_Y))
    window.wait_for_text("High · Blocked")
    window.key("alt+Down")
    window.click(window.point(0.5, HIGH_Y))  # elsewhere, or it would be a double click
    window.wait_for_text("Medium · Running")
    desktop.drag(window.point(-0.1, HIGH_Y), window.point(-0.1, HIGH_Y + 30))
    window.click(window.point(0.4, HIGH_Y))
    window.wait_for_text("High · Blocked")


@pytest.mark.parametrize("folder", ["views-1", "views-2"])
def test_views_of_each_version_open(launch, inversion, fixtures, tmp_path, folder):
    shutil.copytree(fixtures / "stored" / folder, tmp_path / ".local" / "share" / "tracelane" / "views")
    window = launch(inversion)
    window.wait_for_view(lambda *view: view == (5_000_000, 35_000_000))
    window.click(window.point(0.3, 36))
    window.wait_for_text("High · Blocked")  # which is pinned
    window.key("ctrl+b")
    window.wait_for_text("High is late · at ")


def test_going_to_a_time_can_be_undone_and_redone(launch, inversion):
    window = launch(inversion)
    window.view()
    window.key(*["w"] * 8)
    before = window.wait_for_view(lambda start, end: end - start < LENGTH_NS / 20)
    window.key("ctrl+g")
    window.answer("3ms")
    after = window.wait_for_view(lambda start, end: start < 3_000_000 < end)
    window.key("alt+Left")
    window.wait_for_view(lambda start, end: start >= before[0] - 10**6 or end - start > LENGTH_NS / 20)
    window.key("alt+Right")
    window.wait_for_view(lambda *view: view == after)


def test_the_view_is_saved_as_a_picture(launch, inversion, tmp_path):
    window = launch(inversion)
    window.view()
    for name, mark in (("view.png", b"\x89PNG"), ("view.svg", b"<svg"), ("view.pdf", b"%PDF")):
        window.key("ctrl+shift+s")
        assert mark in window.save_as("Save Picture", tmp_path / name).read_bytes()[:100]


def test_a_file_that_changes_is_read_again(launch, inversion, fixtures, tmp_path):
    path = shutil.copy(inversion, tmp_path / "trace.psf")
    window = launch(path)
    window.wait_for_text("Findings (1)")
    window.key("ctrl+3")
    window.wait_for_text("96 events")
    window.key("ctrl+5")
    window.wait_for_rows("Statistics", "Name: Medium")
    shutil.copy(fixtures / "psf" / "freertos-4.6.6-periodic.psf", path)
    wait_until(lambda: "Name: Slow" in str(window.wait_for_rows("Statistics")), "the new trace")
    window.key("ctrl+3")
    window.wait_for_no_text("96 events")


def test_the_size_the_panels_and_the_style_come_back(launch, desktop, inversion, tmp_path):
    def size():
        return desktop.xdotool("getwindowgeometry", window.id).split()[-1]

    window = launch(inversion)
    window.wait_for_text("Findings (1)")
    desktop.xdotool("windowsize", "--sync", window.id, 1100, 700)
    window.key("F8")
    window.wait_for_no_text("Findings (1)")
    window.activate("style", "dark")
    window.close()

    window = launch(inversion)
    window.view()
    wait_until(lambda: size() == "1100x700", size)
    assert "Statistics" not in window.texts()
    assert window.action_state("style") == "dark"
    window.activate("about")
    window.wait_for_text("0.1.0")
    window.focus_dialog()
    window.key("Escape")


def test_the_window_of_settings_version_1_comes_back(launch, desktop, inversion, fixtures, tmp_path):
    (tmp_path / ".config/tracelane").mkdir(parents=True)
    shutil.copy(fixtures / "stored" / "settings-1-window.ini", tmp_path / ".config/tracelane/settings.ini")
    window = launch(inversion)
    window.view()
    assert desktop.xdotool("getwindowgeometry", window.id).split()[-1] == "1100x700"
    assert "Statistics" not in window.texts()
