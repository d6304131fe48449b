"""Snapshots and RTT in the real window, and the choice of an archive's trace. No test presses a button beside a
server's usual address."""

import contextlib
import shutil
import zipfile

import pytest
from gi.repository import GLib

from board import START
from debug_servers import OneVisit, Qemu, link_firmware
from firmware import Firmware
from gdb_mock import GdbMock
from jtag_model import RAM_ADDRESS
from rtt import BLOCK_OFFSET, ControlBlock
from waiting import wait_until

OPENOCD, GDB, JLINK = "OpenOCD’s Tcl port", "A GDB server, such as QEMU", "J-Link’s RTT port"


@pytest.fixture
def qemu(fixtures):
    buffer = (fixtures / "snapshot/snapshot-4.6.6-messages.bin").read_bytes()
    started = Qemu((RAM_ADDRESS + 4).to_bytes(4, "little") + buffer)
    yield started
    started.close()


def connect(window, server, address, elf, button):
    for each in OPENOCD, GDB, JLINK:
        window.fill(each, address if each == server else "")
    window.press("Choose… The firmware’s ELF file")
    window.open_from("Open the ELF File", elf, f"{elf.name} · ")
    for node in [node for node in window.nodes() if node.role == "button" and node.name == button][-2:]:
        with contextlib.suppress(GLib.Error):  # of the dialog's two, only the one beside an address is sensitive
            node.press()


def test_a_snapshot_opens_and_the_next_takes_one_key(cli, desktop, fixtures, launch, qemu, tmp_path):
    window = launch()
    window.press("Take a Snapshot…")
    connect(window, GDB, qemu.gdb, link_firmware(tmp_path / "motor.elf", RecorderDataPtr=RAM_ADDRESS), "Snapshot")
    window.wait_for_text("FreeRTOS · 1 CPU")
    desktop.xdotool("windowfocus", "--sync", window.id, "key", "ctrl+shift+r")
    saved = wait_until(lambda: (found := list(tmp_path.glob("Tracelane/*.bin")))[1:] and found, "a second snapshot")
    window.wait_for_no_text("Taking a Snapshot")
    assert {path.read_bytes() for path in saved} == {(fixtures / "snapshot/snapshot-4.6.6-messages.bin").read_bytes()}
    assert qemu.is_running()


def test_a_recorder_that_has_not_started_is_named(launch, tmp_path):
    window = launch()
    window.press("Take a Snapshot…")
    with OneVisit(GdbMock(bytes(64))) as address:
        connect(window, GDB, address, link_firmware(tmp_path / "motor.elf", RecorderDataPtr=RAM_ADDRESS), "Snapshot")
        window.wait_for_text("The Recorder Has Not Started")
    window.press("Close")
    assert not list(tmp_path.glob("Tracelane/*"))


def test_rtt_is_recorded_through_openocd(desktop, launch, openocd, tmp_path):
    window = launch()
    window.press("Use a Debug Probe…")
    elf = link_firmware(tmp_path / "motor.elf", _SEGGER_RTT=RAM_ADDRESS + BLOCK_OFFSET)
    connect(window, OPENOCD, openocd.tcl, elf, "Record")
    window.wait_for_text("Waiting for RTT’s Control Block")
    block = ControlBlock(openocd.ram)
    down, up = block.add_down(1, "TzCtrl"), block.add_up(1, "TzData")
    down.expect(START)
    data = bytes(Firmware().run(40).data)
    up.send(data)
    window.wait_for_text("FreeRTOS · 1 CPU")
    desktop.xdotool("windowfocus", "--sync", window.id, "key", "ctrl+r")
    window.wait_for_text("Saved in ~/Tracelane")
    assert [path.read_bytes() for path in tmp_path.glob("Tracelane/*.psf")] == [data]
    assert openocd.run("catch {rtt channels}") != "0" and "halt" not in openocd.events()


@pytest.mark.parametrize("name, button, texts", [
    ("keyfile-1", "Record a Board…", ["board.invalid:7777"]),
    ("keyfile-probe-boards-1", "Use a Debug Probe…", ["motor.elf · GDB bench.invalid:7001", "bench.invalid:7002",
                                                      "bench.invalid:7003"])])
def test_stored_boards_fill_the_dialog(button, fixtures, launch, name, texts, tmp_path):
    keyfile = tmp_path / ".config/glib-2.0/settings/keyfile"
    keyfile.parent.mkdir(parents=True)
    shutil.copy(fixtures / "stored" / name, keyfile)
    window = launch()
    window.press(button)
    wait_until(lambda: set(texts) <= {*window.texts(), *window.typed()}, lambda: window.texts() + window.typed())
    window.focus_dialog()
    window.key("Escape")


def test_an_archive_of_several_traces_asks_which(fixtures, launch, tmp_path):
    with zipfile.ZipFile(tmp_path / "runs.zip", "w") as archive:
        archive.write(fixtures / "btf/plain.btf", "1.btf")
        archive.write(fixtures / "psf/zephyr-4.6.6-inversion.psf", "<b>.psf")
    window = launch(tmp_path / "runs.zip")
    window.wait_for_text("Which Trace?")
    window.focus_dialog()
    window.key("Down", "Return")
    window.wait_for_text("This is “<b>.psf”, one of several traces in the archive.")
    window.wait_for_text("Zephyr · 1 CPU")
