"""Settings are kept, and those of the first release are taken over."""

import configparser
import shutil

import pytest

from firmware import Firmware
from waiting import wait_until


def read_settings(home):
    stored = configparser.ConfigParser(interpolation=None)
    stored.read(home / ".config/glib-2.0/settings/keyfile")
    return dict(stored["app/tracelane/Tracelane"]) if stored.sections() else {}


@pytest.fixture
def old_file(tmp_path):
    (tmp_path / ".config/tracelane").mkdir(parents=True)
    return tmp_path / ".config/tracelane/settings.ini"


@pytest.mark.parametrize("name, expected", [
    ("settings-1.ini", {"style": "'dark'", "address": "'/dev/ttyACM1'", "baud": "921600", "flow": "'rts-cts'",
                        "lower-dtr": "true", "lower-rts": "false", "listen-only": "false", "rotate-megabytes": "0"}),
    ("settings-1-window.ini", {"width": "1100", "height": "700", "maximized": "false", "hide-details": "false",
                               "hide-panels": "true", "rotate-megabytes": "0"}),
    ("settings-1-overnight.ini", {"rotate-megabytes": "1", "rotate-minutes": "0", "ring-files": "1",
                                  "trigger-rules": "''", "trigger-message": "'overheat'",
                                  "trigger-on-findings": "false", "stop-on-trigger": "true"}),
])
def test_every_value_of_version_1_is_taken_over(launch, fixtures, old_file, tmp_path, name, expected):
    shutil.copy(fixtures / "stored" / name, old_file)
    launch()
    assert read_settings(tmp_path) == {**expected, "migrated": "true"}


@pytest.mark.parametrize("overnight, megabytes", [
    ("megabytes=100\nfiles=0\nmessage=hot", "0"), ("megabytes=100\nfiles=5", "100"), ("files=5", "100"),
    ("megabytes=250", "250"),
])
def test_the_old_default_size_stays_only_under_a_ring(launch, old_file, tmp_path, overnight, megabytes):
    old_file.write_text(f"[overnight]\n{overnight}\n")
    launch()
    assert read_settings(tmp_path)["rotate-megabytes"] == megabytes


def test_a_damaged_file_gives_what_is_sound(launch, old_file, tmp_path):
    old_file.write_bytes(b"[tracelane]\nstyle=pink\n[window]\nwidth=-5\nheight=700\nmaximized=perhaps\n"
                         b"[record]\naddress=\xff\xfe\nbaud=99999999999\nflow=both\nunfinished=nonsense;\n\0\x01junk")
    launch().wait_for_text("Try a Simulated Board")
    assert read_settings(tmp_path) == {"height": "700", "rotate-megabytes": "0", "migrated": "true"}


def test_a_newer_value_is_not_overwritten_and_the_old_file_is_read_once(launch, old_file, tmp_path):
    window = launch()
    window.activate("style", "light")
    window.close()
    old_file.write_text("[tracelane]\nstyle=dark\n[record]\nbaud=9600\n")
    launch().close()
    old_file.write_text("[record]\nlisten-only=true\n")
    assert launch().action_state("style") == "light"
    assert read_settings(tmp_path)["baud"] == "9600" and "listen-only" not in read_settings(tmp_path)


def test_a_capture_that_the_first_release_left_unfinished_is_offered(launch, old_file, inversion):
    old_file.write_text(f"[record]\nunfinished={inversion.as_uri()};\n")
    window = launch()
    window.press("Open the Capture")
    window.wait_for_text("Zephyr · 1 CPU")


def test_the_dialog_is_stored_only_when_it_is_confirmed(launch, bench, tmp_path):
    board = bench.plug_usb("ttyACM1")
    window = launch()
    window.press("Record a Board…")
    window.wait_for_text("Motor Board")
    window.focus_dialog()
    window.key("Escape")
    window.wait_for_no_text("Motor Board")
    assert read_settings(tmp_path) == {}
    window.press("Record a Board…")
    window.wait_for_text("Motor Board")
    window.press("Start Recording")
    board.answer(Firmware().run(10).take())
    stored = wait_until(lambda: read_settings(tmp_path), "the settings")
    assert stored["address"] == "'/dev/ttyACM1'" and stored.get("rotate-megabytes", "0") == "0"


def test_the_window_works_where_nothing_can_be_stored(launch, bench, tmp_path):
    (tmp_path / ".config").mkdir()
    (tmp_path / ".config/glib-2.0").write_text("not a folder")
    board = bench.plug_usb()
    window = launch()
    window.press("Record a Board…")
    window.wait_for_text("Motor Board")
    window.press("Start Recording")
    board.answer(Firmware().run(300).take())
    window.wait_for_text("Resources")
    window.desktop.xdotool("windowfocus", "--sync", window.id, "key", "F8")
    window.wait_for_no_text("Resources")
