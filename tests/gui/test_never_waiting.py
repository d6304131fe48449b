"""The window acts while a drive or a service does not answer. They answer only after that, so no clock is needed."""

import shutil
from contextlib import contextmanager

import pytest

from board import STOP
from firmware import Firmware
from waiting import wait_until

SAMPLE = "FreeRTOS · 1 CPU · 6.405 s"


@pytest.fixture
def start(launch, build, bench, tmp_path):
    preload = f"{build}/tests/support/stalled-drive.so {bench.env['LD_PRELOAD']}"
    return lambda *arguments: launch(*arguments, LD_PRELOAD=preload, STALLED_DRIVE=str(tmp_path / "stalled"))


@pytest.fixture
def stalled(tmp_path):
    @contextmanager
    def stall(folder):
        (tmp_path / "stalled").symlink_to(folder)
        try:
            yield
        finally:
            (tmp_path / "stalled").unlink()

    return stall


def open_sample(window):
    window.activate("open-sample", path="/window/1")
    window.wait_for_text(SAMPLE)


@pytest.mark.parametrize("key", ["ctrl+w", "ctrl+q"])
def test_a_capture_with_a_backlog_closes_at_once_and_keeps_every_byte(start, stalled, desktop, bench, tmp_path, key):
    board, firmware = bench.plug_usb(), Firmware()
    window = start("--port", board.port)
    first, backlog = firmware.run(300).take(), firmware.run(3000).take()
    board.answer(first)
    window.wait_for_view(lambda start, end: end > 299e6)
    with stalled(tmp_path / "Tracelane"):
        board.send(backlog)
        window.key(key)
        board.expect(STOP)
        if key == "ctrl+w":
            open_sample(window)
        else:
            wait_until(lambda: not desktop.xdotool("search", "--onlyvisible", "--pid", window.process.pid), "it to go")
            assert window.process.poll() is None
    window.close()
    assert [path.read_bytes() for path in tmp_path.glob("Tracelane/*.psf")] == [first + backlog]
    assert list(tmp_path.glob(".local/share/tracelane/unfinished/*")) == []


def test_a_recording_starts_once_its_folder_answers(start, stalled, tmp_path):
    window = start()
    with stalled(tmp_path / "Tracelane"):
        window.press("Try a Simulated Board")
        open_sample(window)
    window.wait_for_text("events/s · line")


def test_a_recent_trace_on_a_stalled_drive_holds_nothing_up(start, stalled, fixtures, tmp_path):
    (tmp_path / "drive").mkdir()
    trace = shutil.copy(fixtures / "psf" / "freertos-4.6.6-periodic.psf", tmp_path / "drive" / "far.psf")
    window = start(trace)
    window.view()
    window.close()
    with stalled(tmp_path / "drive"):
        window = start(trace)
        window.wait_for_text("Reading the Trace…")
        open_sample(window)
        window.key("ctrl+w")
    window.wait_for_text("FreeRTOS · 1 CPU")


def test_the_record_dialog_opens_before_the_ports_are_listed(start, stalled, bench):
    bench.plug_usb(product="Slow Board")
    window = start()
    with stalled("/sys/class/tty"):
        window.press("Record a Board…")
        window.wait_for_text("Baud rate")
        assert "Slow Board" not in window.texts()
    window.wait_for_text("Slow Board")


def test_a_board_is_recorded_while_logind_has_not_answered(logind, launch):
    logind.holds_answers = True
    window = launch()
    window.press("Try a Simulated Board")
    wait_until(lambda: logind.held_answers, "the request")
    window.wait_for_text("events/s · line")
    logind.send_held_answers()
    window.press("Stop")
    window.wait_for_text("Recording ended")
    wait_until(lambda: logind.list_held() == [], "the lock to be let go")
