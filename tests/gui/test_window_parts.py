"""A capture of several files in the window."""

import hashlib
import shutil

from firmware import Firmware
from waiting import wait_until


def record_in_small_files(launch, tmp_path, port, more_settings=""):
    settings = tmp_path / ".config" / "tracelane" / "settings.ini"
    settings.parent.mkdir(parents=True)
    settings.write_text("[overnight]\nmegabytes=1\n" + more_settings)
    return launch("--port", port)


def captures(home):
    return sorted(home.glob("Tracelane/*.psf"), key=lambda path: (len(path.name), path.name))


def test_a_night_of_small_files_is_one_tab_and_one_timeline(launch, replay, cli, bench, tmp_path):
    (tmp_path / "board.psf").write_bytes(Firmware().run(1000).take())
    cli.run("capture", "--port", replay(tmp_path / "board.psf", "--loop"), "-o", tmp_path / "night.psf", "--duration",
            "2s", "--rotate-size", "2kB", env=bench.env)
    files = sorted(tmp_path.glob("night*.psf"))
    info = cli.document("info", *files)
    assert len(files) > 20 and info["warnings"] == []
    window = launch(*files)
    window.wait_for_view(lambda start, end: start == 0 and abs(end - info["duration_ns"]) < 1e6)
    window.key("ctrl+i")
    window.wait_for_text(f"{len(files)}, from “night.psf”")
    window.key("ctrl+w")
    window.wait_for_text("Record a Board…")


def test_dropped_parts_give_one_tab(launch, drop, desktop, fixtures):
    folder = fixtures / "stored" / "label-1-btf"
    window = launch()
    with drop(folder / "run-4.btf", folder / "run-3.btf", folder / "run.btf"):
        window.wait_for_title("run-3.btf")
    desktop.xdotool("windowfocus", "--sync", window.id, "key", "ctrl+w")
    window.wait_for_title("run.btf")
    window.key("ctrl+w")
    window.wait_for_text("Record a Board…")


def test_save_as_saves_every_file_of_every_firmware(launch, bench, tmp_path):
    board = bench.plug_usb()
    window = record_in_small_files(launch, tmp_path, board.port)
    first, second = Firmware(6).run(10).take(), Firmware().run(40_000).take()
    board.answer(first + second)
    wait_until(lambda: any(path.read_bytes().endswith(second[-28:]) for path in captures(tmp_path)[2:]), "all")
    window.wait_for_text("1 CPU · 40 s")
    window.press("Stop")
    window.wait_for_no_text("Recording from")
    window.press("Save As…")
    assert window.save_as("Save Capture", tmp_path / "kept.psf").read_bytes() == second
    assert (tmp_path / "kept-2.psf").read_bytes() == first


def test_a_bookmark_outlasts_the_files_that_a_ring_deletes(launch, bench, tmp_path):
    board = bench.plug_usb()
    window = record_in_small_files(launch, tmp_path, board.port, "files=1\n")
    firmware = Firmware()
    board.answer(firmware.run(20_000).take())
    wait_until(lambda: [path.stem[-2:] for path in captures(tmp_path)] == ["-2"], "the ring to turn")
    window.wait_for_text("Gone Quiet")
    window.click(window.point(0.5, 15))
    window.wait_for_text("CPU 0 · ")
    window.key("shift+m")
    window.answer("glitch")
    window.press("Stop")
    window.wait_for_no_text("Recording from")
    window.press("Save As…")
    window.type_path("Save Capture", "ctrl+a", tmp_path / "kept.psf")
    wait_until(lambda: window.key("Return") or (tmp_path / "kept.psf").exists(), "the copy")
    window.wait_for_text("“kept.psf” has only what is left")
    window.close()

    window = launch(*captures(tmp_path), ADW_DEBUG_COLOR_SCHEME="prefer-dark")
    window.view()
    window.key("ctrl+b")
    window.wait_for_text("glitch · at ")
    window.press("Open This File Alone")
    window.wait_for_no_text("The first files")


def test_a_bookmark_that_the_first_release_kept_for_one_part_shows_in_the_whole(launch, cli, fixtures, tmp_path):
    folder = shutil.copytree(fixtures / "stored" / "parts-1-psf", tmp_path / "old")
    times = [str(row["time_ns"]) for row in cli.rows("events", folder / "run-2.psf", "--alone")]
    key = hashlib.sha256(" ".join([str(len(times)), *times, *times]).encode()).hexdigest()
    views = tmp_path / ".local" / "share" / "tracelane" / "views"
    views.mkdir(parents=True)
    bookmark = f"[bookmark 1]\nstart-ns={times[3]}\nend-ns={times[9]}\nnote=old\n"
    (views / f"{key}.ini").write_text("[view]\nversion=1\n" + bookmark)
    window = launch(folder / "run.psf")
    window.view()
    window.key("ctrl+b")
    window.wait_for_text("old · at ")
