"""The window acts while a file, a lock or the rest of its trace keeps it waiting."""

import fcntl
import os

from firmware import Firmware
from waiting import wait_until

HIGH_Y = 110


def test_a_bookmark_outlives_a_window_that_never_got_the_lock(launch, inversion, tmp_path):
    views = tmp_path / ".local" / "share" / "tracelane" / "views"
    views.mkdir(parents=True)
    lock = os.open(views, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    window = launch(inversion)
    window.click(window.point(0.3, HIGH_Y))
    window.wait_for_text("High · Blocked")
    window.key("shift+m")
    window.answer("first")
    wait_until(lambda: any(views.glob("draft-*.ini")), "a draft")
    window.key("period", "shift+m")
    window.answer("second")
    window.close()
    os.close(lock)

    window = launch(inversion)
    window.view()
    window.key("ctrl+b")
    window.wait_for_text("first · at ")
    window.wait_for_text("second · at ")
    wait_until(lambda: not any(views.glob("draft-*.ini")), "the draft to be merged")


def test_rules_that_are_slow_to_read_come_when_they_come(launch, inversion, tmp_path):
    os.mkfifo(rules := tmp_path / "rules.ini")
    window = launch(inversion, "--rules", rules)
    window.click(window.point(0.3, HIGH_Y))
    window.wait_for_text("High · Blocked")
    rules.write_text("[task High]\ndeadline = 1ms\n")
    window.wait_for_text("Rules (1)")


def test_a_picture_that_is_slow_to_write_is_finished_before_the_program_exits(launch, inversion, tmp_path):
    os.mkfifo(picture := tmp_path / "slow.svg")
    window = launch(inversion)
    window.view()
    window.key("ctrl+shift+s")
    window.type_path("Save Picture", "ctrl+a", picture)
    wait_until(lambda: not window.confirm_dialog(), "the dialogs to close")
    window.desktop.xdotool("windowfocus", "--sync", window.id)
    window.click(window.point(0.3, HIGH_Y))
    window.wait_for_text("High · Blocked")
    window.key("ctrl+q")
    assert picture.read_text().rstrip().endswith("</svg>")
    assert window.process.wait(20) == 0


def test_verdicts_come_while_a_trace_loads(launch, tmp_path):
    os.mkfifo(path := tmp_path / "slow.psf")
    (tmp_path / "rules.ini").write_text("[task *]\ndeadline = 1us\n")
    firmware = Firmware()
    window = launch(path, "--rules", tmp_path / "rules.ini")
    with path.open("wb", buffering=0) as pipe:
        wait_until(lambda: pipe.write(firmware.run(500).take()) and "So far" in window.texts(), "early results")
        window.wait_for_rows("Rules", "Result: Fail")
    window.wait_for_no_text("So far")
    window.wait_for_rows("Rules", "Result: Fail")
