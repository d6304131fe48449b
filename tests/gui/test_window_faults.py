"""The window when things go away under it, and with text that means something to Pango."""

import os
import re
import subprocess

import pytest

from board import STOP
from firmware import Firmware
from hostile import write_btf, write_psf
from monkey import Monkey
from waiting import wait_until

HIGH_Y = 110


@pytest.fixture
def slow_file(tmp_path):
    """A pipe that has given part of a trace, and stays open."""
    os.mkfifo(tmp_path / "slow")
    pipe = os.open(tmp_path / "slow", os.O_RDWR)
    os.write(pipe, Firmware().run(500).take())
    yield tmp_path / "slow"
    os.close(pipe)


@pytest.fixture
def recording(launch, bench):
    """A window that shows what its board has sent, and is still recording."""
    board = bench.plug_usb()
    window = launch("--port", board.port)
    stream = Firmware().run(300).take()
    board.answer(stream)
    window.wait_for_view(lambda start, end: end > 299e6)
    return board, window, stream


def test_a_tab_closes_and_the_program_quits_in_mid_load(launch, slow_file, inversion):
    window = launch(inversion, slow_file)
    window.wait_for_text("FreeRTOS · 1 CPU")
    window.key("ctrl+w")
    window.wait_for_title(inversion.name)
    subprocess.run([window.process.args[0], slow_file], env=window.env, check=True, timeout=20)
    window.wait_for_text("Reading the Trace…")
    window.close()


@pytest.mark.parametrize("key", ["ctrl+w", "ctrl+q"])
def test_closing_in_mid_capture_stops_the_board_and_keeps_every_byte(recording, tmp_path, key):
    board, window, stream = recording
    window.key(key)
    board.expect(STOP)
    window.close()
    assert [path.read_bytes() for path in tmp_path.glob("Tracelane/*.psf")] == [stream]


@pytest.mark.parametrize("n_later_jobs", [0, 25_000])
def test_a_bookmark_made_in_mid_capture_outlives_a_new_file_and_quitting(launch, bench, tmp_path, n_later_jobs):
    settings = tmp_path / ".config" / "tracelane" / "settings.ini"
    settings.parent.mkdir(parents=True)
    settings.write_text("[overnight]\nmegabytes=1\n")
    board = bench.plug_usb()
    window = launch("--port", board.port)
    firmware = Firmware()
    board.answer(firmware.run(300).take())
    window.wait_for_view(lambda start, end: end > 299e6)
    window.click(window.point(0.5, 15))
    window.key("shift+m")
    window.answer("glitch")
    window.key("End")
    board.send(firmware.run(n_later_jobs).take())
    wait_until(lambda: len(list(tmp_path.glob("Tracelane/*.psf"))) == 1 + (n_later_jobs > 0), "the next file")
    window.close()

    first = min(tmp_path.glob("Tracelane/*.psf"), key=lambda path: len(path.name))
    window = launch(first.rename(tmp_path / "moved"))
    window.view()
    window.key("ctrl+b")
    window.wait_for_text("glitch · at ")


@pytest.mark.parametrize("opener", ["F10", "Menu", "question", "ctrl+g", "ctrl+e", "ctrl+o", "ctrl+shift+s", "about"])
def test_quitting_works_from_any_dialog_or_menu_and_keeps_everything(recording, tmp_path, opener):
    board, window, stream = recording
    window.click(window.point(0.5, 15))
    window.key("shift+m")
    window.answer("glitch")
    if opener == "about":
        window.activate(opener)
    else:
        window.key(opener)
    if opener in ("F10", "Menu"):
        wait_until(lambda: any(node.role == "menu item" for node in window.nodes()), "the menu")
    else:
        window.focus_dialog()
    window.key("ctrl+q")
    board.expect(STOP)
    assert window.process.wait(20) == 0, window.log.read_text()
    assert [path.read_bytes() for path in tmp_path.glob("Tracelane/*.psf")] == [stream]
    assert any("note=glitch" in path.read_text() for path in (tmp_path / ".local/share/tracelane/views").iterdir())


def test_a_live_view_keeps_its_timeline_past_a_limit_and_the_capture_goes_on(launch, bench, tmp_path):
    board = bench.plug_usb()
    window = launch("--port", board.port)
    lines = [f"{1000 + core},Core_{core},0,T,t{core},0,start\n" for core in range(4200)]
    stream = f"#version 2.2.0\n#timeScale ms\n{''.join(lines)}".encode()
    board.answer(stream)
    window.wait_for_text("4,096 CPUs, which is the limit")
    board.send(rest := b"9000,Core_0,0,T,t0,0,terminate\n")
    wait_until(lambda: stream + rest in [path.read_bytes() for path in tmp_path.glob("Tracelane/*.btf")], "it all")
    assert window.view()[1] > 0
    window.press("Stop")
    window.wait_for_text("Recording ended")
    assert window.view()[1] > 0


def test_a_second_capture_of_a_port_is_refused_and_the_first_goes_on(launch, bench, cli, tmp_path):
    board = bench.plug_usb()
    window = launch("--port", board.port)
    firmware = Firmware()
    first = firmware.run(100).take()
    board.answer(first)
    window.wait_for_text("FreeRTOS · 1 CPU")
    assert "in use" in cli.refusal("capture", "--port", board.port, "-o", tmp_path / "other.psf", env=window.env)
    subprocess.run([window.process.args[0], "--port", board.port], env=window.env, check=True, timeout=20)
    window.wait_for_text("in use")
    window.key("Escape")
    rest = firmware.run(100).take()
    board.send(rest)
    wait_until(lambda: [path.read_bytes() for path in tmp_path.glob("Tracelane/*.psf")] == [first + rest], "it all")
    assert STOP not in board.listen()


def test_a_home_that_cannot_be_written_costs_only_what_would_be_stored(launch, bench, inversion):
    nowhere = {f"XDG_{kind}_HOME": "/dev/null/home" for kind in ("DATA", "CONFIG", "CACHE")}
    window = launch(inversion, HOME="/dev/null/home", G_DEBUG="", **nowhere)
    window.wait_for_text("Findings (1)")
    window.click(window.point(0.3, HIGH_Y))
    window.key("shift+m")
    window.answer("late")
    window.wait_for_text("Not a directory")
    subprocess.run([window.process.args[0], "--port", bench.plug_usb().port], env=window.env, check=True, timeout=20)
    window.wait_for_text("Could not write")
    assert all("recently used" in line for line in window.log.read_text().splitlines() if line)  # GTK's own complaint


@pytest.mark.parametrize("write", [write_psf, write_btf])
def test_names_stay_text_in_every_panel_and_tooltip(launch, desktop, tmp_path, write):
    """Pango warns of bad markup and bad UTF-8, and a warning ends the program."""
    window = launch(write(tmp_path / "<b>&%n\x1b"))
    window.view()
    for key, title in ("ctrl+2", "Timing"), ("ctrl+3", "Events"), ("ctrl+5", "Statistics"):
        window.key(key)
        rows = window.wait_for_rows(title, ";")
        assert not re.search("[\x00-\x1f\u202e]", "".join(rows))
    seen = [window.description()]
    window.key("t", "Down")
    while not all(name in "".join(seen) for name in ("<b>a&amp;", "%n%s%999999d", "שלום")):
        seen.append(wait_until(lambda: (text := window.description()) != seen[-1] and text, lambda: f"more: {seen}"))
        window.key("Down")
    assert "\x1b" not in "".join(seen)
    for row_y in range(10, 260, 48):
        desktop.xdotool("mousemove", *window.point(-0.1, row_y), "sleep", 0.6)


def test_the_monkey_finds_nothing_in_a_short_while(desktop, build, bench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sanitized_build = build.with_name(build.name + "-sanitize")
    assert Monkey(desktop, sanitized_build, bench, tmp_path, seed=1).play(seconds=12) > 5
