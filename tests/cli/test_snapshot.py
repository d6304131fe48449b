"""Snapshots through the real OpenOCD, QEMU and gdbserver, and through mocks of the servers that need a probe."""

import signal
import socket
import struct
import subprocess
import threading

import pytest

from debug_servers import OneVisit, Qemu, connect, link_firmware, read_until
from gdb_mock import GdbMock, frame
from jtag_model import RAM_ADDRESS
from rtt import BLOCK_OFFSET, ControlBlock
from waiting import TIMEOUT_S, stop, wait_until

BUFFER_OFFSET = 0x40
RING_MARKER = bytes.fromhex("05060708 75767778 f5f6f7f8")
RANGE = f"{RAM_ADDRESS:#x}+32KiB"


@pytest.fixture
def ring(fixtures, tmp_path):
    ram = (fixtures / "psf/ring-in-a-hog.bin").read_bytes()
    (tmp_path / "ring.bin").write_bytes(ram[ram.index(RING_MARKER):])
    return tmp_path / "ring.bin"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.bin"


@pytest.fixture
def elf(tmp_path):
    return link_firmware(tmp_path / "firmware.elf", RecorderDataPtr=RAM_ADDRESS)


@pytest.fixture
def qemu(ring):
    started = Qemu(make_ram(ring.read_bytes()))
    yield started
    started.close()


def make_ram(buffer):
    """The pointer, and then the buffer."""
    return (struct.pack("<I", RAM_ADDRESS + BUFFER_OFFSET).ljust(BUFFER_OFFSET, b"\0") + buffer).ljust(32 << 10, b"\0")


def events(cli, path):
    return cli.text("events", path, "--json"), cli.document("info", path)["warnings"]


def test_qemu_is_left_as_the_user_chose(cli, elf, out, qemu, ring):
    taken = cli.document("snapshot", "--gdb", qemu.gdb, "--elf", elf, "-o", out)
    assert (taken["format"], taken["target"]) == ("psf", "running") and qemu.is_running()
    assert events(cli, out) == events(cli, ring) and taken["events"] == len(cli.rows("events", ring))
    out.unlink()
    assert "is halted" in cli.text("snapshot", "--gdb", qemu.gdb, "--memory", RANGE, "-o", out, "--stay-halted")
    assert not qemu.is_running() and events(cli, out) == events(cli, ring)


def test_qemu_runs_on_after_a_gdb_has_visited_it_and_after_a_failure(cli, out, qemu):
    with connect(qemu.gdb) as gdb:
        gdb.sendall(frame(b"qSupported:multiprocess+") + b"+" + frame(b"D;1"))
        read_until(gdb, frame(b"OK"))
    refusal = cli.refusal("snapshot", "--gdb", qemu.gdb, "--memory", f"{RAM_ADDRESS + 0x10000:#x}+4K", "-o", out)
    assert "no recorder’s buffer from 0x20010000 to 0x20011000" in refusal
    assert qemu.is_running() and not out.exists()


def test_gdbserver_gives_the_ring_of_a_process(cli, out, ring, tmp_path):
    (tmp_path / "program.c").write_text(f"unsigned char ring[] = {{{str(list(ring.read_bytes()))[1:-1]}}};\n"
                                        "void *RecorderDataPtr = ring;\nint main(void) { return 0; }\n")
    program = tmp_path / "program"
    subprocess.run(["cc", "-no-pie", tmp_path / "program.c", "-o", program], check=True)

    def serve(connection):
        subprocess.run(["gdbserver", "-", program], stdin=connection, stdout=connection, stderr=subprocess.DEVNULL,
                       timeout=TIMEOUT_S, check=False)

    with OneVisit(serve) as address:
        assert cli.document("snapshot", "--gdb", address, "--elf", program, "-o", out)["target"] == "running"
    assert events(cli, out) == events(cli, ring)


@pytest.mark.parametrize("flag, port", [("--openocd", "tcl"), ("--gdb", "gdb")])
def test_openocd_halts_reads_and_resumes(cli, elf, fixtures, flag, openocd, out, port):
    buffer = fixtures / "snapshot/snapshot-4.6.6-messages.bin"
    openocd.load(make_ram(buffer.read_bytes()))
    taken = cli.document("snapshot", flag, getattr(openocd, port), "--elf", elf, "-o", out)
    assert (taken["format"], taken["target"]) == ("psf-snapshot", "running")
    assert events(cli, out) == events(cli, buffer) and openocd.events() == ["halt", "resume"]


def test_openocd_does_not_resume_what_an_ide_has_halted(cli, openocd, out, ring):
    openocd.load(make_ram(ring.read_bytes()))
    openocd.run("halt")
    assert cli.document("snapshot", "--openocd", openocd.tcl, "--memory", RANGE, "-o", out)["target"] == "halted"
    assert events(cli, out) == events(cli, ring) and openocd.events() == ["halt"]


@pytest.mark.parametrize("flag, port", [("--openocd", "tcl"), ("--gdb", "gdb")])
def test_a_failed_read_is_not_taken_for_zeros(cli, flag, openocd, out, port):
    refusal = cli.refusal("snapshot", flag, getattr(openocd, port), "--memory", "0x10000000+256", "-o", out)
    assert "could not read the target’s memory at 0x10000000" in refusal
    assert not out.exists() and openocd.events() == ["halt", "resume"]


def test_the_wrong_port_of_openocd_and_one_that_an_ide_holds(cli, elf, openocd, out):
    with connect(openocd.gdb) as ide:
        ide.sendall(b"+" + frame(b"qSupported"))
        read_until(ide, b"#")
        assert "an IDE or gdb holds" in cli.refusal("snapshot", "--gdb", openocd.gdb, "--elf", elf, "-o", out)
        assert "OpenOCD’s Tcl port" in cli.refusal("snapshot", "--openocd", openocd.gdb, "--elf", elf, "-o", out)


def test_a_gdb_port_that_is_taken_for_the_tcl_port_leaves_the_target_running(cli, elf, openocd, out, qemu):
    for address in openocd.gdb, qemu.gdb:
        assert "now runs again" in cli.refusal("snapshot", "--openocd", address, "--elf", elf, "-o", out)
    assert openocd.events() == ["halt", "resume"] and qemu.is_running()


def test_a_range_with_two_buffers_is_refused(cli, out, ring):
    with OneVisit(GdbMock(2 * make_ram(ring.read_bytes()))) as address:
        refusal = cli.refusal("snapshot", "--gdb", address, "--memory", f"{RAM_ADDRESS:#x}+64K", "-o", out)
    assert "at 0x20000040 and another at 0x20008040" in refusal and not out.exists()


def test_systemview_gives_what_no_host_has_read(cli, fixtures, out, tmp_path):
    stream = fixtures / "systemview/zephyr-threads.bin"
    data, size, read = stream.read_bytes(), 1 << 20, (1 << 20) - 1000
    ram = bytearray(2 << 20)
    up = ControlBlock(ram).add_up(1, "SysView")
    up.store(up.descriptor + 4, RAM_ADDRESS + size, size, len(data) - 1000, read)
    ram[size + read:], ram[size:size + len(data) - 1000] = data[:1000], data[1000:]
    elf = link_firmware(tmp_path / "firmware.elf", _SEGGER_RTT=RAM_ADDRESS + BLOCK_OFFSET)
    for words in ("--elf", elf), ("--memory", RANGE):
        with OneVisit(GdbMock(ram)) as address:
            assert cli.document("snapshot", "--gdb", address, *words, "-o", out)["format"] == "systemview"
        assert events(cli, out) == events(cli, stream)
        out.unlink()


@pytest.mark.parametrize("room", [500, 0])
def test_zephyr_gives_its_array_and_tells_if_it_is_full(cli, fixtures, out, room, tmp_path):
    stream = fixtures / "zephyr/queue.ctf"
    ram = stream.read_bytes() + bytes(room)
    elf = link_firmware(tmp_path / "firmware.elf", ram_tracing=(RAM_ADDRESS, len(ram)))
    with OneVisit(GdbMock(ram)) as address:
        assert (b"was full" in cli.run("snapshot", "--gdb", address, "--elf", elf, "-o", out).stderr) == (room == 0)
    assert events(cli, out) == events(cli, stream)


@pytest.mark.parametrize("answers, most_read, last", [
    ({}, None, b"c"),
    ({b"qSupported": b""}, 100, b"c"),  # st-util
    ({b"qRcmd": b"Black Magic Probe".hex().encode(), b"?": b"W00", b"vAttach;1": b"T05", b"D": b"OK"}, None, b"D"),
], ids=["probe-rs", "short-answers", "black-magic"])
def test_other_servers_are_only_read_and_left_running(answers, cli, elf, last, most_read, out, ring):
    mock = GdbMock(make_ram(ring.read_bytes()), answers, most_read)
    with OneVisit(mock) as address:
        assert cli.document("snapshot", "--gdb", address, "--elf", elf, "-o", out)["target"] == "running"
    assert events(cli, out) == events(cli, ring) and mock.requests[-1] == last
    assert {request[:1] for request in mock.requests} <= {b"q", b"?", b"m", b"v", last}


def run_on(mock):
    mock.ram[BUFFER_OFFSET + 8000] = len(mock.requests) % 251
    return mock.read(mock.requests[-1])


@pytest.mark.parametrize("change, answers, text", [
    (lambda ram: bytes(4) + ram[4:], {}, "has not started"),
    (lambda ram: ram[:4] + bytes(len(ram) - 4), {}, "no recorder’s buffer at the symbol “RecorderDataPtr”"),
    (lambda ram: ram.replace(b"\x0a\x0b\x0c\x0d\x71", b"\0\0\0\0\0"), {}, "lacks its end marker"),
    (lambda ram: ram[:9000], {}, "could not read"),
    (bytes, {b"m": run_on}, "torn"),
    (bytes, {b"m": b"0" * 300000}, "does not answer as a GDB server"),
    (bytes, {b"?": b"W00"}, "has no target"),
], ids=["unset", "elsewhere", "unended", "unreadable", "torn", "endless", "no-target"])
def test_what_is_not_whole_is_told_and_not_saved(answers, change, cli, elf, out, ring, text):
    mock = GdbMock(change(make_ram(ring.read_bytes())), answers)
    out.write_text("mine")
    with OneVisit(mock) as address:
        assert text in cli.refusal("snapshot", "--gdb", address, "--elf", elf, "-o", out)
    assert out.read_text() == "mine" and mock.requests[-1] == b"c"


def test_ctrl_c_resumes_the_target(cli, elf, out, ring):
    is_reading, may_go_on = threading.Event(), threading.Event()

    def read_slowly(mock):
        is_reading.set()
        may_go_on.wait(0.2)
        return mock.read(mock.requests[-1])

    mock = GdbMock(make_ram(ring.read_bytes()), {b"m": read_slowly})
    with OneVisit(mock) as address:
        process = subprocess.Popen([cli.path, "snapshot", "--gdb", address, "--elf", elf, "-o", out],
                                   stderr=subprocess.PIPE, text=True)
        try:
            wait_until(is_reading.is_set, "a read")
            process.send_signal(signal.SIGINT)
            assert "cancelled" in process.communicate(timeout=TIMEOUT_S)[1] and process.returncode == 3
        finally:
            stop(process)
    assert mock.requests[-1] == b"c" and not out.exists()


def test_nothing_is_halted_for_a_snapshot_that_cannot_work(cli, elf, out, tmp_path):
    other = link_firmware(tmp_path / "other.elf", counter=RAM_ADDRESS)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server = "snapshot", "--gdb", f"127.0.0.1:{deaf.getsockname()[1]}"
        assert "No debug server listens" in cli.refusal(*server, "--elf", elf, "-o", out)
        assert "has no symbol of a recorder’s buffer" in cli.refusal(*server, "--elf", other, "-o", out)
        assert "Could not write" in cli.refusal(*server, "--elf", elf, "-o", tmp_path / "missing" / "out.bin")
        assert "is not a range" in cli.refusal(*server, "--memory", "0x2000+1GiB", "-o", out, status=2)
        assert "--elf or --memory" in cli.refusal(*server, "-o", out, status=2)
        before = elf.read_bytes()
        cli.refusal(*server, "--elf", elf, "-o", elf, status=2)
        assert elf.read_bytes() == before
