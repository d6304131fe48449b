"""Whose commands a board gets, and that `replay` answers them."""

import os
import signal
import socket
import subprocess

import pytest

from board import START, STOP, SYSTEMVIEW_HELLO, SYSTEMVIEW_START, ZEPHYR_START
from waiting import stop, wait_until

STARTS = {"percepio": START, "systemview": SYSTEMVIEW_START, "zephyr": ZEPHYR_START}
STOPS = {"percepio": STOP, "systemview": b"\2", "zephyr": b"disable\r"}


class Run:
    def __init__(self, cli, bench, folder, words):
        self.path, self.log = folder / "out", folder / "stderr"
        self.path.unlink(missing_ok=True)
        with self.log.open("w") as log:
            command = [cli.path, "capture", "-o", self.path, *map(str, words)]
            self.process = subprocess.Popen(command, stderr=log, env={**os.environ, **bench.env})
        wait_until(self.path.exists, self.log.read_text)

    def end(self, size=0):
        wait_until(lambda: self.path.stat().st_size >= size, f"{size} bytes")
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(20) == 0, self.log.read_text()


@pytest.fixture
def capture(cli, bench, tmp_path):
    started = []

    def start(*words):
        started.append(Run(cli, bench, tmp_path, words))
        return started[-1]

    yield start
    for run in started:
        stop(run.process)


def without_commands_of(recorder, heard):
    for command in STARTS[recorder], STOPS[recorder], SYSTEMVIEW_HELLO * (recorder == "systemview"):
        heard = heard.replace(command, b"")
    return heard


@pytest.mark.parametrize("recorder", STARTS)
def test_a_chosen_recorder_is_started_and_stopped_and_then_remembered(bench, capture, cli, streams, recorder):
    data = streams[recorder].read_bytes()
    for name, words in ("ttyACM0", ["--recorder", recorder]), ("ttyACM1", []):
        board = bench.plug_usb(name)
        run = capture("--port", board.port, *words)
        wait_until(lambda: STARTS[recorder] in board.listen(), lambda: board.heard)
        board.send(data)
        run.end(len(data))
        assert board.listen().endswith(STOPS[recorder]) and without_commands_of(recorder, board.heard) == b""
        assert cli.text("timing", run.path) == cli.text("timing", streams[recorder])
        board.unplug()
    other = bench.plug_usb(serial="C3D4")
    capture("--port", other.port)
    other.expect(START)


@pytest.mark.parametrize("recorder", STARTS)
@pytest.mark.parametrize("chosen", STARTS)
def test_a_board_in_mid_stream_is_recognised_whatever_was_chosen(bench, capture, streams, recorder, chosen):
    board = bench.plug_terminal()
    run = capture("--port", board.port, "--recorder", chosen)
    board.send(streams[recorder].read_bytes()[1501:4000])
    wait_until(lambda: STARTS[recorder] in board.listen(), lambda: board.heard)
    run.end()
    assert without_commands_of(recorder, board.listen()) == b""


def test_a_board_that_streams_by_itself_hears_nothing(bench, capture, streams):
    board = bench.plug_terminal()
    data = streams["zephyr"].read_bytes()
    run = capture("--port", board.port)
    board.send(b"*** Booting Zephyr OS build v4.3.0 ***\r\n" + data)
    run.end(len(data))
    assert board.listen() == b""


def test_a_silent_board_is_told_of_the_other_recorders(bench, capture, cli):
    run = capture("--port", bench.plug_terminal().port)
    wait_until(lambda: "give --recorder systemview|zephyr." in run.log.read_text(), run.log.read_text)
    said = cli.refusal("capture", "--port", "none", "-o", run.path, "--recorder", "other", status=2)
    assert "one of these: percepio, systemview, zephyr." in said


def test_the_stored_list_of_boards_is_read(bench, capture, fixtures, data_home):
    (data_home / "tracelane").mkdir()
    (data_home / "tracelane/boards.ini").write_bytes((fixtures / "stored/boards-1.ini").read_bytes())
    board = bench.plug_usb()
    capture("--port", board.port)
    board.expect(ZEPHYR_START)


@pytest.mark.parametrize("is_bridge", [False, True])
def test_systemview_over_tcp(capture, cli, streams, is_bridge):
    hello = b"SEGGER SystemView V3.32.00".ljust(32, b"\0")
    data = streams["systemview"].read_bytes()
    data = data[data.index(bytes(10)):]
    with socket.create_server(("127.0.0.1", 0)) as server:
        run = capture("--tcp", f"127.0.0.1:{server.getsockname()[1]}", "--recorder", "systemview")
        with server.accept()[0] as peer, peer.makefile("rb") as heard:
            peer.settimeout(20)
            assert heard.read(32) == hello
            peer.sendall(b"" if is_bridge else hello)
            assert heard.read(4) == b"\1\2\1\1"
            if is_bridge:
                assert heard.read(10) == SYSTEMVIEW_HELLO + b"\2" + SYSTEMVIEW_START
            peer.sendall(data)
            run.end(len(data))
            assert heard.read().endswith(b"\2" if is_bridge else b"\1\2")
    assert cli.text("timing", run.path) == cli.text("timing", streams["systemview"])
    assert cli.document("info", run.path)["warnings"] == cli.document("info", streams["systemview"])["warnings"]


@pytest.mark.parametrize("recorder, words", [("systemview", ["--recorder", "systemview"]), ("zephyr", [])])
def test_a_replay_is_recorded_whole_in_several_files(replay, capture, cli, streams, recorder, words):
    run = capture("--port", replay(streams[recorder]), *words, "--rotate-size", "2kB")
    tail = streams[recorder].read_bytes()[-16:]
    wait_until(lambda: any(path.read_bytes().endswith(tail)
                           for path in run.path.parent.glob("out-*") if not path.suffix), "the end")
    run.end()
    assert cli.text("timing", run.path) == cli.text("timing", streams[recorder])


def test_a_folder_s_only_stream_is_replayed(replay, capture, streams, tmp_path):
    data = streams["zephyr"].read_bytes()
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/metadata").write_text("/* CTF 1.8 */\n")
    (tmp_path / "folder/channel0_0").write_bytes(data)
    run = capture("--port", replay(tmp_path / "folder"))
    run.end(len(data))
    assert run.path.read_bytes() == data and "lost" not in run.log.read_text()


def test_a_board_that_was_enabled_is_disabled_also_after_a_reconnection(capture, streams):
    data = streams["zephyr"].read_bytes()
    with socket.create_server(("127.0.0.1", 0)) as server:
        run = capture("--tcp", f"127.0.0.1:{server.getsockname()[1]}", "--recorder", "zephyr")
        with server.accept()[0] as peer:
            assert peer.recv(len(ZEPHYR_START), socket.MSG_WAITALL) == ZEPHYR_START
            peer.sendall(data[:15000])
        with server.accept()[0] as peer, peer.makefile("rb") as heard:
            peer.settimeout(20)
            peer.sendall(data[15000:])
            run.end(len(data))
            assert heard.read().endswith(STOPS["zephyr"])
