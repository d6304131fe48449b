"""Recording in the real window."""

import shutil
import termios

import pytest

from board import STOP, ZEPHYR_START
from firmware import Firmware
from waiting import wait_until


@pytest.fixture
def stream(fixtures):
    return (fixtures / "psf" / "freertos-4.6.6-periodic.psf").read_bytes()


def captures(home):
    return sorted((home / "Tracelane").glob("*.psf"), key=lambda path: path.stat().st_mtime_ns)


def test_the_simulated_board_is_followed_until_one_scrolls_back(launch, desktop, cli, tmp_path):
    window = launch()
    window.press("Try a Simulated Board")
    window.wait_for_text("events/s · line")
    window.wait_for_view(lambda start, end: start > 0.5e9)

    window.key("a", "a")
    window.wait_for_text("Follow Live")
    window.click(window.point(0.5, 15))
    window.wait_for_text("CPU 0 · ")
    held = window.view()
    size = captures(tmp_path)[0].stat().st_size
    wait_until(lambda: captures(tmp_path)[0].stat().st_size > size + 100_000, "recording to go on")
    assert window.view() == held
    window.key("End")
    window.wait_for_view(lambda start, end: start > held[1])

    window.key("ctrl+r")
    window.wait_for_text("Saved in ~/Tracelane")
    info = cli.document("info", captures(tmp_path)[0])
    assert info["warnings"] == []
    window.key("ctrl+0")
    window.wait_for_view(lambda *view: view == (0, info["duration_ns"]))

    window.press("Save As…")
    desktop.xdotool("windowfocus", "--sync", desktop.find_window("--name", "^Save Capture$"), "sleep", 0.5)
    desktop.xdotool("key", "ctrl+a", "type", tmp_path / "kept.psf")
    wait_until(lambda: desktop.xdotool("sleep", 0.5, "key", "Return") or (tmp_path / "kept.psf").exists(), "the copy")
    assert (tmp_path / "kept.psf").read_bytes() == captures(tmp_path)[0].read_bytes()


def test_the_dialog_follows_plugging(launch, bench, stream):
    window = launch()
    window.press("Record a Board…")
    window.wait_for_text("Plug a board in")
    gone = bench.plug_usb("ttyACM0", "S0", "First Board")
    window.wait_for_text("/dev/ttyACM0 · S0")
    gone.unplug()
    board = bench.plug_usb("ttyACM1", "S1", "<b>Second & Last")
    window.wait_for_no_text("First Board")
    window.wait_for_text("<b>Second & Last")
    window.press("Start Recording")
    board.answer(stream)
    window.wait_for_text("FreeRTOS · 1 CPU")
    window.close()
    board.expect(STOP)


def test_settings_of_the_first_release_are_used(launch, bench, fixtures, tmp_path):
    (tmp_path / ".config/tracelane").mkdir(parents=True)
    shutil.copy(fixtures / "stored" / "settings-1.ini", tmp_path / ".config/tracelane/settings.ini")
    bench.plug_usb("ttyACM0", "S0")
    board = bench.plug_usb("ttyACM1", "S1")
    window = launch()
    window.press("Record a Board…")
    window.wait_for_text("/dev/ttyACM1 · S1")
    window.press("Start Recording")
    board.expect(STOP)
    assert board.baud() == 921600 and board.mode()[2] & termios.CRTSCTS
    assert bench.modem_lines()["DTR"] == "off"


def test_trouble_is_explained_and_the_recording_goes_on(launch, bench, stream, inversion, tmp_path):
    board = bench.plug_terminal()
    window = launch("--port", board.port)
    window.wait_for_text("No Bytes Arrive")
    board.send(b"login: \r\n" * 5)
    window.wait_for_text("The Port Carries Console Text")
    board.send(stream)
    window.wait_for_text("FreeRTOS · 1 CPU")

    board.unplug()
    window.wait_for_text("The Board Is Disconnected")
    bench.plug_terminal().answer(inversion.read_bytes())
    window.wait_for_text("Zephyr · 1 CPU")
    assert {path.read_bytes() for path in captures(tmp_path)} == {b"login: \r\n" * 5 + stream, inversion.read_bytes()}
    window.key("ctrl+Tab")
    window.wait_for_text("went on in a new tab")


def test_a_deleted_file_and_a_silent_board_are_told_of(launch, bench, cli, tmp_path):
    board, firmware = bench.plug_terminal(), Firmware()
    window = launch("--port", board.port)
    first, second = firmware.run(100).take(), firmware.run(200).take()
    board.answer(first)
    window.wait_for_text("FreeRTOS · 1 CPU")
    shutil.rmtree(tmp_path / "Tracelane")
    window.wait_for_text("All its bytes are kept in a new file")
    board.send(second)
    window.wait_for_view(lambda start, end: end > 0.29e9)
    window.wait_for_text("The Board Has Gone Quiet")
    window.press("Stop")
    window.wait_for_text("The board fell silent for at least")
    window.wait_for_text("All its bytes are kept in a new file")
    assert [path.read_bytes() for path in captures(tmp_path)] == [first + second]
    assert "fell silent" in str(cli.document("info", captures(tmp_path)[0])["warnings"])


def test_a_port_that_cannot_be_opened_gets_a_page(launch, tmp_path):
    window = launch("--port", tmp_path / "absent")
    window.wait_for_text("There is no port")
    window.wait_for_text("Record Again…")
    assert captures(tmp_path) == []


def test_after_a_crash_the_capture_is_offered_once(launch, bench, stream, tmp_path):
    board = bench.plug_terminal()
    window = launch("--port", board.port)
    board.answer(stream)
    window.wait_for_text("FreeRTOS · 1 CPU")
    wait_until(lambda: list(tmp_path.glob(".local/share/tracelane/unfinished/*")), "the capture to be noted")
    window.process.kill()
    window.process.wait()

    window = launch()
    window.press("Open the Capture")
    window.wait_for_text("FreeRTOS · 1 CPU")
    window.close()
    window = launch()
    window.wait_for_text("Recent Traces")
    assert "Open the Capture" not in window.texts()


def test_one_tab_follows_a_ring_until_a_trigger_stops_it(launch, desktop, bench, fixtures, tmp_path):
    (tmp_path / ".config/tracelane").mkdir(parents=True)
    shutil.copy(fixtures / "stored" / "settings-1-overnight.ini", tmp_path / ".config/tracelane/settings.ini")
    board, firmware = bench.plug_usb(), Firmware()
    window = launch()
    window.press("Record a Board…")
    window.wait_for_text("Only the last file is kept. A trigger stops the recording.")
    window.wait_for_text("Motor Board")
    window.press("Start Recording")
    board.answer(firmware.run(52_000).take())
    wait_until(lambda: "-3.psf" in window.title(), window.title)
    desktop.xdotool("windowfocus", "--sync", window.id)
    window.key("ctrl+0")
    window.wait_for_view(lambda start, end: end - start > 51e9)  # also what the ring has deleted
    window.wait_for_text("The Board Has Gone Quiet")
    window.click(window.point(0.9, 15))
    window.wait_for_text("CPU 0 · ")
    window.key("shift+m")
    window.answer("glitch")
    board.send(firmware.say("Motor overheated").run(5_002).take())
    window.wait_for_text("A trigger stopped the recording")
    window.wait_for_text("The board said “Motor overheated”.")
    wait_until(lambda: "-4.psf" in window.title(), window.title)
    assert sorted(path.name[-6:] for path in captures(tmp_path)) == ["-3.psf", "-4.psf"]

    window.wait_for_text("The first files of this capture are missing")
    window.press("Worst Moments")
    desktop.xdotool("sleep", 0.5, "key", "Return")
    window.wait_for_view(lambda start, end: end - start < 0.1e9)
    window.close()

    window = launch(captures(tmp_path)[-1])
    window.wait_for_text("Triggers fired while this was recorded.")
    window.key("ctrl+0")
    whole = window.wait_for_view(lambda start, end: end - start > 20e9)
    window.press("Worst Moments")
    window.wait_for_text("The board said “Motor overheated”.")
    desktop.xdotool("sleep", 0.5, "key", "Return")
    window.wait_for_view(lambda start, end: 4.9e9 < whole[1] - start < 5.1e9 and end - start < 0.1e9)
    window.key("ctrl+b")
    window.wait_for_text("glitch · at ")


def test_text_gets_its_own_suffix(launch, bench, tmp_path):
    board = bench.plug_terminal()
    window = launch("--port", board.port)
    board.wait_for_host()
    lines = [f"{t},Core_0,0,T,A,0,{['resume', 'preempt'][t // 1000 % 2]}\n" for t in range(0, 100_000, 1000)]
    board.send(("#version 2.2.0\n#timeScale us\n" + "".join(lines)).encode())
    window.wait_for_text("1 CPU")
    window.press("Stop")
    window.wait_for_text("1 CPU · 99 ms")
    assert {path.name.partition(".")[2] for path in (tmp_path / "Tracelane").iterdir()} == {"btf", "btf.gaps"}


def test_the_window_says_when_the_triggers_skip_some_of_the_stream(launch, bench, fixtures, tmp_path):
    (tmp_path / ".config/tracelane").mkdir(parents=True)
    shutil.copy(fixtures / "stored" / "settings-1-overnight.ini", tmp_path / ".config/tracelane/settings.ini")
    board = bench.plug_terminal()
    window = launch("--port", board.port)
    board.wait_for_host()
    board.send((fixtures / "btf" / "plain.btf").read_bytes() + b"90000,Core_0,0,T,Logger,1,start\n")
    window.wait_for_text("2 CPUs")
    board.send(b"3.1E+5,Core_0,0,T,Logger,1,start\n" * 2)
    window.wait_for_text("The triggers cannot watch some of the stream")


def test_sleep_is_inhibited_for_as_long_as_it_records(logind, launch):
    window = launch()
    window.press("Try a Simulated Board")
    window.wait_for_text("events/s · line")
    assert wait_until(logind.list_held, "the lock") == [("sleep", "Tracelane", "A board is being recorded.", "block")]
    window.press("Stop")
    wait_until(lambda: logind.list_held() == [], "the lock to be let go")


def test_the_window_says_that_the_computer_slept(lid, launch, bench):
    board, firmware = bench.plug_terminal(), Firmware()
    window = launch("--port", board.port)
    board.answer(firmware.run(100).take())
    window.wait_for_text("1 CPU")
    with lid.closed(window.process, 90):
        board.send(firmware.run(10).take())
    window.wait_for_text("The computer slept for 90 s, which leaves a gap in the capture.")
    window.press("Stop")
    window.wait_for_text("Saved in")
    window.wait_for_text("The computer slept for 90 s")


def test_the_controller_gives_its_own_values_live(launch, replay, controller, tmp_path):
    rules = tmp_path / "rules.ini"
    rules.write_text("[task Comms]\ndeadline = 5ms\n")
    window = launch("--port", replay(controller), "--rules", rules)
    window.view()
    window.key("ctrl+1")
    window.wait_for_rows("Findings", "Comms waited 21.7 ms for SpiBus", "That made Control 6.117 ms late.")
    window.key("ctrl+8")
    window.wait_for_rows("Rules", "Fail; Name: Comms; Rule: deadline; Value: 22.08328 ms")
    window.close()


def test_one_click_starts_a_board_with_another_recorder_and_the_next_time_none(launch, replay, streams, tmp_path):
    link = replay(streams["systemview"])
    window = launch("--port", link)
    window.wait_for_text("Sending the start command of Percepio TraceRecorder")
    window.press("SEGGER SystemView")
    window.wait_for_text("FreeRTOS · 1 CPU")
    window.press("Stop")
    window.wait_for_text("Recording ended")
    assert len(list(tmp_path.glob("Tracelane/*.SVDat"))) == 1
    window.close()
    launch("--port", link).wait_for_text("FreeRTOS · 1 CPU")


def test_zephyrs_own_stream_needs_no_click_and_shows_its_inversion_live(launch, replay, streams):
    window = launch("--port", replay(streams["zephyr"]))
    window.wait_for_text("Zephyr · 1 CPU")
    window.key("ctrl+1")
    window.wait_for_rows("Findings", "alarm", "flash_log")
    window.wait_for_text("Recording from")


def test_the_recorder_that_is_chosen_in_the_dialog_is_the_only_one_that_the_board_hears(launch, bench):
    board = bench.plug_usb()
    window = launch()
    window.press("Record a Board…")
    window.wait_for_text("/dev/ttyACM0 · A1B2")
    window.focus_dialog()
    window.key("alt+r")
    window.wait_for_text("SEGGER SystemView")
    window.key("End", "Return")
    window.wait_for_no_text("SEGGER SystemView")
    window.press("Start Recording")
    wait_until(lambda: len(board.listen()) >= len(ZEPHYR_START), "a command")
    assert board.heard.startswith(ZEPHYR_START)
