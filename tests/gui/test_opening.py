"""The ways a trace gets into the window, and what it says when one does not."""

import os
import shutil
import subprocess

from waiting import wait_until


def test_the_welcome_page_opens_the_sample_and_remembers_it(launch):
    window = launch()
    window.press("Try a Sample")
    window.wait_for_text("FreeRTOS · 1 CPU · 6.405 s")
    window.key("ctrl+w")
    window.wait_for_text("Recent Traces")
    window.wait_for_text("controller.psf")


def test_the_chooser_opens_a_file_without_extension(launch, desktop, inversion, tmp_path):
    window = launch()
    window.key("ctrl+o")
    window.type_path("Open Trace$", "ctrl+l", shutil.copy(inversion, tmp_path / "dump"))
    wait_until(lambda: desktop.xdotool("sleep", 0.5, "key", "Return") or window.title() == "dump", "the file")
    assert window.view() == (0, 41_965_880)


def test_files_dropped_from_another_process_get_a_tab_each(launch, desktop, drop, fixtures, inversion, tmp_path):
    window = launch()
    first = shutil.copy(inversion, tmp_path / "é & <b>.psf")
    second = fixtures / "psf" / "freertos-4.6.6-periodic.psf"
    with drop(first, second):
        window.wait_for_text("FreeRTOS · 1 CPU")
    desktop.xdotool("windowfocus", "--sync", window.id, "key", "ctrl+w")
    window.wait_for_title("é & <b>.psf")
    window.wait_for_text("Zephyr · 1 CPU")


def test_a_second_launch_opens_in_the_running_window_at_a_time(launch, build, inversion):
    window = launch()
    command = [build / "app" / "gui" / "tracelane", inversion.name, "--at", "20ms"]
    subprocess.run(command, env=window.env, cwd=inversion.parent, check=True, timeout=20)
    window.wait_for_view(lambda start, end: 18e6 < start < 20e6 < end < 22e6)


def test_a_bad_file_gets_a_page_that_says_why(launch, fixtures, inversion, tmp_path):
    path = shutil.copy(fixtures / "psf" / "refused-version.psf", tmp_path / "<i>.psf")
    window = launch(path)
    window.wait_for_text("Could Not Read “<i>.psf”")
    window.wait_for_text("version 15")
    window.key("w", "f", "Escape", "ctrl+l")

    shutil.copy(inversion, path)
    window.press("Try Again")
    window.wait_for_text("Zephyr · 1 CPU")


def test_a_missing_clock_is_asked_for(launch, desktop, inversion, tmp_path):
    data = bytearray(inversion.read_bytes())
    data[36:40] = bytes(4)
    (tmp_path / "no-clock.psf").write_bytes(data)
    window = launch(tmp_path / "no-clock.psf")
    window.wait_for_text("Timer frequency in Hz")
    window.focus_dialog()
    desktop.xdotool("type", "50000000")
    window.key("Return")
    assert window.view() == (0, 41_965_880 // 2)


def test_warnings_are_reachable_and_lead_to_the_gap(launch, fixtures):
    window = launch(fixtures / "psf" / "freertos-4.11.1-dropped.psf")
    window.press("1 Warning")
    window.wait_for_text("first at byte")
    window.press("Go to the Next Gap")
    wait_until(lambda: "Events Lost" in window.description(), "the gap to be selected")
    window.key("Escape")


def test_the_timeline_fills_in_while_loading_and_cancel_keeps_it(launch, fixtures, tmp_path):
    os.mkfifo(tmp_path / "slow")
    window = launch(tmp_path / "slow")
    window.wait_for_text("Reading the Trace…")
    with open(tmp_path / "slow", "wb", buffering=0) as pipe:
        pipe.write((fixtures / "psf" / "freertos-4.6.6-periodic.psf").read_bytes()[:3000])
        window.wait_for_view(lambda start, end: end > 10e6)
        window.press("Cancel Loading")
        window.press("1 Warning")
        window.wait_for_text("Loading was cancelled")
    window.key("Escape")
