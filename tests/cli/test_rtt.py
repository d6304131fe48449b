"""Recording through the real OpenOCD, a mock of J-Link's RTT port, a connection for each core, and SWO."""

import contextlib
import re
import signal
import socket
import subprocess

import pytest

from board import START, STOP
from debug_servers import connect, link_firmware, read_until
from firmware import Firmware
from jtag_model import RAM_ADDRESS
from rtt import BLOCK_OFFSET, BLOCK_RANGE, ControlBlock, Port
from waiting import TIMEOUT_S, stop, wait_until

BANNER = b"SEGGER J-Link V7.94 - Real time terminal output\r\nSEGGER J-Link V11.0, SN=1\r\nProcess: JLinkExe\r\n"
DEADLINE = "[task Fast]\ndeadline = 500us\n"


class Run:
    def __init__(self, cli, folder, words):
        self.path, self.log = folder / "out.psf", folder / "stderr"
        with self.log.open("w") as log:
            self.process = subprocess.Popen([cli.path, "capture", "-o", self.path, *map(str, words)], stderr=log)

    def expect(self, text):
        wait_until(lambda: text in self.log.read_text(), self.log.read_text)

    def wait_for(self, size):
        wait_until(lambda: self.path.exists() and self.path.stat().st_size >= size, self.log.read_text)

    def wait(self, status):
        assert self.process.wait(TIMEOUT_S) == status, self.log.read_text()

    def end(self, status=0):
        self.process.send_signal(signal.SIGINT)
        self.wait(status)


@pytest.fixture
def capture(cli, tmp_path):
    started = []

    def start(*words):
        started.append(Run(cli, tmp_path, words))
        return started[-1]

    yield start
    for run in started:
        stop(run.process)


@pytest.fixture
def port():
    made = Port()
    yield made
    made.close()


def assert_is_undone(openocd):
    assert openocd.run("catch {rtt channels}") != "0"
    assert openocd.run("rtt polling_interval").strip() == "100 ms"
    assert not {"halt", "reset"} & set(openocd.events())


def list_rtt_ports(openocd):
    return re.findall(r"port (\d+) for rtt", openocd.log())


def is_listening(number):
    """Without connecting, since a port that was given up may be another program's by now."""
    with open("/proc/net/tcp") as table:
        return f"0100007F:{int(number):04X} 00000000:0000 0A" in table.read()


def test_openocd_waits_for_the_block_and_the_channel_and_undoes_its_set_up(capture, openocd, tmp_path):
    elf = link_firmware(tmp_path / "firmware.elf", _SEGGER_RTT=(RAM_ADDRESS + BLOCK_OFFSET, 168))
    run = capture("--openocd", openocd.tcl, "--elf", elf)
    run.expect("no RTT control block at _SEGGER_RTT, 0x20000100")
    block = ControlBlock(openocd.ram)
    run.expect("no RTT channel “TzData”, “SysView”. Those that it has: 0 “Terminal”.")
    other, down, up = block.add_down(2, "Shell"), block.add_down(1, "TzCtrl"), block.add_up(2, "TzData")
    down.expect(START)
    data = bytes(Firmware().run(40).data)
    up.send(data)
    run.wait_for(len(data))
    run.end()
    assert run.path.read_bytes() == data
    wait_until(lambda: down.listen().endswith(STOP), lambda: down.heard)
    assert other.listen() == block.keyboard.listen() == b""
    assert_is_undone(openocd)
    assert len(list_rtt_ports(openocd)) == 2 and not any(map(is_listening, list_rtt_ports(openocd)))


def test_openocd_leaves_the_rtt_of_an_ide_running_and_sends_systemview_bare_commands(capture, cli, openocd, streams):
    block = ControlBlock(openocd.ram)
    up, down = block.add_up(1, "SysView"), block.add_down(1, "SysView")
    block.add_up(2, "Log"), block.add_down(2, "Shell")  # with none unused, OpenOCD itself can list them
    openocd.run(f"rtt setup {RAM_ADDRESS} 1024 {{SEGGER RTT}}; rtt start; rtt polling_interval 20; "
                "rtt server start 0 0")
    with connect("127.0.0.1:" + list_rtt_ports(openocd)[0]) as console:
        run = capture("--openocd", openocd.tcl, "--memory", BLOCK_RANGE)
        down.expect(b"\2\1")
        data = streams["systemview"].read_bytes()[:2000]
        up.send(data)
        run.wait_for(len(data))
        run.end()
        block.terminal.send(b"still here\n")
        assert read_until(console, b"\n") == b"still here\n"
    assert set(down.listen()) == {1, 2} and cli.document("info", run.path)["format"] == "systemview"
    assert openocd.run("rtt polling_interval").strip() == "20 ms"


def test_openocd_searches_a_range_and_rotates_and_triggers(capture, cli, openocd, tmp_path):
    block = ControlBlock(openocd.ram, 0x2000 + 12)  # across the end of the search's first step
    up = block.add_up(1, "TzData")
    other = block.add_down(1, "Shell")
    (tmp_path / "rules.ini").write_text(DEADLINE)
    run = capture("--openocd", openocd.tcl, "--memory", f"{RAM_ADDRESS + 0x10:#x}+32KiB", "--rotate-size", "1kB",
                  "--rules", tmp_path / "rules.ini")
    up.send(bytes(Firmware().run(30).run(1, work_us=700).run(30).data))
    run.expect("deadline")
    run.end(1)
    assert (tmp_path / "out-2.psf").exists() and cli.results(run.path, DEADLINE) == ["fail"]
    assert other.listen() == b""
    assert_is_undone(openocd)


def test_openocd_is_tidied_up_after_a_failure(capture, openocd, tmp_path):
    run = capture("--openocd", openocd.tcl, "--memory", "0x10000000+64")
    run.expect("Waiting for RTT’s Control Block")
    run.end(3)
    assert not run.path.exists()
    ControlBlock(openocd.ram)
    run.path.write_text("mine")
    run = capture("--openocd", openocd.tcl, "--memory", BLOCK_RANGE, "--channel", "Terminal")
    run.wait(3)
    assert run.path.read_text() == "mine"
    assert_is_undone(openocd)
    assert not any(map(is_listening, list_rtt_ports(openocd)))


def test_openocd_follows_a_channel_that_moves_and_marks_the_gap(capture, cli, openocd):
    block = ControlBlock(openocd.ram)
    run = capture("--openocd", openocd.tcl, "--memory", BLOCK_RANGE)
    data = bytes(Firmware().run(10).data)
    first = block.add_up(1, "TzData")
    first.send(data)
    first.rename("Log")  # setting its positions back too could tear OpenOCD's reading of them
    block.add_up(2, "TzData").send(data)
    run.wait_for(2 * len(data))
    run.end()
    assert run.path.read_bytes() == 2 * data and cli.results(run.path, DEADLINE) == ["cannot-tell"]


@pytest.mark.parametrize("words, text", [
    (["--openocd"], "--elf"), (["--memory", "12", "--openocd"], "is not a range"),
    (["--memory", BLOCK_RANGE, "--jlink"], "--memory does not go"),
    (["--channel", "1", "--tcp"], "--channel does not")])
def test_wrong_usage(cli, port, tmp_path, words, text):
    assert text in cli.refusal("capture", "-o", tmp_path / "out", *words, port.address, status=2)


@pytest.mark.parametrize("words, text", [(["--memory", BLOCK_RANGE, "--openocd"], "No debug server listens"),
                                         (["--jlink"], "J-Link’s RTT port is open only while")])
def test_no_server(cli, tmp_path, words, text):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert text in cli.refusal("capture", "-o", tmp_path / "out", *words, f"127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize("words, greeting, text", [
    (["--memory", BLOCK_RANGE, "--openocd"], BANNER, "does not answer as OpenOCD’s Tcl port"),
    (["--jlink"], b"Open On-Chip Debugger\r\n", "does not greet as J-Link"),
    (["--jlink"], b"SEGGER J-Link" + b"x" * 2000, "does not greet as J-Link"),
    (["--jlink"], b"SEGGER J-Link V7\r\nERROR: in \x1b[2Juse\r\n", "turned the connection down (ERROR: in")],
    ids=["openocd", "telnet", "endless", "busy"])
def test_a_wrong_server(capture, port, words, greeting, text):
    run = capture(*words, port.address)
    port.accept().sendall(greeting)
    run.wait(3)
    assert text in run.log.read_text() and "\x1b" not in run.log.read_text() and not run.path.exists()


def test_jlink_is_told_the_channel_first_and_its_banner_is_skipped_each_time(capture, cli, port):
    run = capture("--jlink", port.address, "--channel", 2)
    data = bytes(Firmware().run(10).data)
    request = b"$$SEGGER_TELNET_ConfigStr=RTTCh;2$$"
    first = port.accept()
    assert first.recv(100) == request
    for byte in BANNER:
        first.sendall(bytes([byte]))
    assert read_until(first, START) == STOP + START
    first.sendall(data)
    first.close()
    port.accept().sendall(BANNER + data)
    run.wait_for(2 * len(data))
    run.end()
    assert read_until(port.clients[1], STOP) == request + STOP
    assert run.path.read_bytes() == 2 * data and cli.results(run.path, DEADLINE) == ["cannot-tell"]


@pytest.fixture
def cores(fixtures):
    """The first has the header."""
    return [(fixtures / "psf" / f"core-{core}.psf").read_bytes() for core in range(2)]


def send_in_turns(links, streams):
    for offset in range(0, max(map(len, streams)), 333):
        for link, stream in zip(links, streams):
            link.sendall(stream[offset:offset + 333])


def test_a_board_that_waits_for_a_connection_for_each_core_gets_them(capture, cli, cores, fixtures, port):
    run = capture("--tcp", port.address)
    links = [port.accept(), port.accept()]
    assert read_until(links[0], START) == STOP + START
    send_in_turns(links, cores[::-1])  # the header comes on the second, after records on the first
    run.wait_for(len(b"".join(cores)))
    run.end()
    assert links[0].recv(100) == STOP
    assert cli.text("events", run.path) == cli.text("events", fixtures / "psf/core-0.psf")
    assert "warning" not in run.log.read_text()


def test_the_header_asks_for_the_other_connections_and_the_files_rotate(capture, cli, cores, fixtures, port, tmp_path):
    run = capture("--tcp", port.address, "--listen-only", "--rotate-size", "4kB")
    first = port.accept()
    first.sendall(cores[0][:3001])
    send_in_turns([port.accept(), first], [cores[1], cores[0][3001:]])
    wait_until((tmp_path / "out-2.psf").exists, run.log.read_text)
    run.end()
    assert cli.text("events", run.path) == cli.text("events", fixtures / "psf/core-0.psf")


@pytest.mark.parametrize("is_per_core", [False, True])
def test_a_bridge_that_tells_every_client_the_same_is_recorded_once(capture, cores, port, is_per_core):
    data = b"".join(cores) if is_per_core else bytes(Firmware().run(10).data)
    run = capture("--tcp", port.address, "--listen-only")
    first, second = port.accept(), port.accept()
    first.sendall(data)
    with contextlib.suppress(ConnectionError):  # the capture may have dropped it as a spare already
        second.sendall(data)
    run.wait_for(len(data))
    run.end()
    assert run.path.read_bytes() == data


def test_a_core_whose_connection_is_turned_down_lets_no_rule_pass(capture, cli, cores, port):
    run = capture("--tcp", port.address, "--listen-only")
    port.accept().sendall(cores[0])
    port.accept().close()
    run.wait_for(len(cores[0]))
    run.end()
    assert cli.results(run.path, "[trace]\nmax-lost-events = 0\n") == ["cannot-tell"]


def test_swo_is_recorded_unchanged_and_judged_but_not_cut(capture, cli, port, tmp_path):
    data = Firmware().run(30).run(1, work_us=700).run(300).data
    packets = b"".join(b"\x0b" + data[offset:offset + 4] for offset in range(0, len(data), 4))
    (tmp_path / "rules.ini").write_text(DEADLINE)
    run = capture("--tcp", port.address, "--listen-only", "--rotate-size", "1kB", "--rules", tmp_path / "rules.ini")
    port.accept().sendall(packets)
    run.expect("cannot be cut safely")
    run.expect("deadline")
    run.wait_for(len(packets))
    run.end(1)
    assert run.path.read_bytes() == packets and cli.results(run.path, DEADLINE) == ["fail"]
