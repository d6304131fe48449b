"""Capturing from boards on pseudo-terminals, through libserialport ("usb") and the plain route ("terminal")."""

import os
import random
import resource
import shutil
import signal
import socket
import subprocess
import tempfile
import termios
import time
from pathlib import Path

import pytest

from board import START, STOP
from waiting import stop, wait_until

EVERY_BYTE = bytes(range(256)) * 40 + random.Random(1).randbytes(300_000)


class Capture:
    def __init__(self, cli, bench, folder, *words, **options):
        self.path = folder / "out.psf"
        self.log = folder / "stderr"
        with self.log.open("w") as log:
            command = [cli.path, "capture", "-o", self.path, *map(str, words)]
            self.process = subprocess.Popen(command, stderr=log, env={**os.environ, **bench.env}, **options)

    def wait_for_size(self, size, path=None):
        path = path or self.path
        wait_until(lambda: path.exists() and path.stat().st_size == size, lambda: f"{size} bytes; {self.said()}")

    def said(self):
        return self.log.read_text()

    def wait_for_words(self, part):
        wait_until(lambda: part in self.said(), lambda: f"{part!r} in {self.said()!r}")

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(20) == 0, self.said()


@pytest.fixture
def capture(cli, bench, tmp_path):
    started = []

    def start(*words, **options):
        started.append(Capture(cli, bench, tmp_path, *words, **options))
        return started[-1]

    yield start
    for each in started:
        stop(each.process)


@pytest.fixture(params=["usb", "terminal"])
def plug(request, bench):
    return bench.plug_usb if request.param == "usb" else bench.plug_terminal


@pytest.fixture
def stream(fixtures):
    return (fixtures / "psf" / "freertos-4.6.6-periodic.psf").read_bytes()


@pytest.mark.parametrize("end", ["interrupt", "kill", "unplug"])
def test_the_file_is_what_was_sent(plug, capture, stream, end):
    board = plug()
    run = capture("--port", board.port)
    board.answer(stream + EVERY_BYTE)
    if end != "interrupt":  # which must take the bytes that are still on their way
        run.wait_for_size(len(stream + EVERY_BYTE))
    if end == "kill":
        run.process.kill()
    elif end == "unplug":
        board.unplug()
        run.wait_for_words("Disconnected")
        run.interrupt()
    else:
        run.interrupt()
        assert board.listen().endswith(STOP)
    assert run.path.read_bytes() == stream + EVERY_BYTE


def test_the_port_is_set_up_as_asked(bench, capture):
    board = bench.plug_usb()
    run = capture("--port", board.port, "--baud", 921600, "--flow", "rts-cts", "--dtr", "off")
    board.expect(STOP)
    input_flags, _, control_flags, *_ = board.mode()
    assert board.baud() == 921600 and control_flags & termios.CRTSCTS and not input_flags & termios.IXON
    assert bench.modem_lines() == {"DTR": "off", "RTS": "on"}
    run.interrupt()

    run = capture("--port", board.port, "--baud", 250000, "--rts", "off", "--force")
    wait_until(lambda: not board.mode()[2] & termios.CRTSCTS, "flow control to go off")
    assert board.baud() == 250000
    assert bench.modem_lines() == {"DTR": "on", "RTS": "off"}


def test_a_port_without_modem_lines_is_recorded(bench, capture):
    bench.env["FAKE_SERIAL_NO_LINES"] = "1"
    board = bench.plug_usb()
    run = capture("--port", board.port, "--baud", 921600)
    board.answer(EVERY_BYTE)
    run.wait_for_size(len(EVERY_BYTE))
    assert board.baud() == 921600 and run.path.read_bytes() == EVERY_BYTE


def test_a_rate_that_the_driver_replaces_is_refused(bench, capture, cli, tmp_path):
    bench.env["FAKE_SERIAL_TOP_BAUD"] = "900000"
    board = bench.plug_usb()
    words = ["capture", "--port", board.port, "--baud", 2000000, "-o", tmp_path / "fast"]
    assert "cannot run at 2000000 baud: its driver chose 900000" in cli.refusal(*words, env={**os.environ, **bench.env})
    capture("--port", board.port, "--baud", 921600)  # near enough
    board.expect(STOP)


def test_it_asks_again_until_a_header_comes_and_wakes_a_board_that_was_reset(plug, capture, cli, stream):
    board = plug()
    run = capture("--port", board.port)
    board.answer(stream[1001:2000])
    board.answer(stream)
    board.expect(START)
    assert STOP not in board.listen()
    board.send(stream)
    run.interrupt()
    once = cli.document("info", "-", input=stream)
    assert [cli.document("info", run.path)[key] for key in ("events", "gaps")] == [2 * once["events"], 1]


def test_listening_sends_nothing(plug, capture, stream):
    board = plug()
    run = capture("--port", board.port, "--listen-only", "--duration", "1s")
    wait_until(run.path.exists, "the port to be opened")
    board.send(stream)
    assert run.process.wait(20) == 0
    assert (board.listen(), run.path.read_bytes()) == (b"", stream)


def cpu_ticks(process):
    return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]))


def test_the_same_board_is_found_under_a_new_name(bench, capture, cli, stream):
    board = bench.plug_usb("ttyACM0")
    run = capture("--port", board.port)
    board.answer(stream[:2002])
    run.wait_for_size(2002)
    board.unplug()
    stranger = bench.plug_usb("ttyACM0", serial="OTHER")
    run.wait_for_words("Disconnected")
    before = cpu_ticks(run.process)
    time.sleep(1)
    assert cpu_ticks(run.process) - before < os.sysconf("SC_CLK_TCK") / 2, "it spins"

    bench.plug_usb("ttyACM1").answer(stream)
    run.wait_for_words("The board is back")
    run.interrupt()
    assert (run.path.read_bytes(), stranger.listen()) == (stream[:2002] + stream, b"")
    assert cli.document("info", run.path)["gaps"] == 1


@pytest.mark.parametrize(
    "ours, other",
    [
        ({"interface": "1.2"}, {"interface": "1.0"}),
        ({"interface": "1.1", "port_number": 0}, {"interface": "1.0", "port_number": 0}),
        ({"port_number": 1}, {"port_number": 0}),
    ],
)
def test_a_device_with_two_ports_is_found_by_its_interface(bench, capture, stream, ours, other):
    console, board = bench.plug_usb("ttyACM0", **other), bench.plug_usb("ttyACM1", **ours)
    run = capture("--port", board.port)
    board.answer(stream)
    run.wait_for_size(len(stream))
    board.unplug()
    run.wait_for_words("Disconnected")
    assert console.listen() == b""
    console.unplug()

    console = bench.plug_usb("ttyACM1", **other)
    bench.plug_usb("ttyACM2", **ours).answer(stream)
    run.wait_for_size(2 * len(stream))
    run.interrupt()
    assert console.listen() == b""


def test_the_twin_of_an_unplugged_board_is_left_alone(bench, capture, stream):
    board, twin = bench.plug_usb("ttyACM0", serial="0001"), bench.plug_usb("ttyACM1", serial="0001")
    run = capture("--port", board.port)
    board.answer(stream)
    run.wait_for_size(len(stream))
    board.unplug()
    run.wait_for_words("Disconnected")
    time.sleep(0.5)  # in which it looks for the board
    bench.plug_usb("ttyACM0", serial="0001").answer(stream)
    assert twin.listen() == b""


def test_text_gets_a_marked_gap_and_goes_on_after_a_reset(plug, capture, cli):
    header = b"#version 2.2.0\n#timeScale us\n"
    first = header + b"100,Core_0,0,T,A,0,start\n200,Core_0,0,T,A,0,preempt\n200,Core_0,0,T,B,0,start\n25"
    second = b"0,Core_0,0,T,A,0,resume\n900,Core_0,0,T,A,0,resume\n1000,Core_0,0,T,A,0,preempt\n"
    after_reset = header + b"10,Core_0,0,T,B,0,start\n60,Core_0,0,T,B,0,terminate\n"
    board = plug()
    run = capture("--port", board.port)
    board.answer(first)
    run.wait_for_size(len(first))
    board.unplug()
    run.wait_for_words("Disconnected")
    board = plug()
    board.wait_for_host()
    run.wait_for_words("The board is back")
    board.send(second + after_reset)
    run.interrupt()

    mark = b"\x18\n#tracelaneMark gap\n"
    assert (run.path.read_bytes(), board.listen()) == (first + mark + second + after_reset, b"")
    rows = [(row["task"], row["state"], row["duration_ns"] // 1000) for row in cli.rows("intervals", run.path)]
    assert rows[:4] == [("A", "running", 100), ("A", "unknown", 700), ("A", "running", 100), ("A", "unknown", 50)]
    assert rows[-1] == ("B", "running", 50)


def test_a_capture_of_the_first_release_opens_with_its_gap(cli, fixtures):
    info = cli.document("info", fixtures / "stored" / "gaps-1.btf")
    assert (info["events"], info["gaps"]) == (5, 1)


def test_another_kernel_begins_a_new_file(plug, capture, fixtures, stream, tmp_path):
    other = (fixtures / "psf" / "zephyr-4.6.6-inversion.psf").read_bytes()
    (tmp_path / "out-2.psf").write_text("precious")
    board = plug()
    run = capture("--port", board.port)
    board.answer(stream + other[:700])
    run.wait_for_words("new file")
    board.send(other[700:])
    run.interrupt()
    assert [path.read_bytes() for path in sorted(tmp_path.glob("out*.psf"))] == [b"precious", other, stream]
    assert "holds 96 events" in run.said() and "warning" not in run.said()


def test_nothing_is_overwritten_unasked(bench, capture, tmp_path):
    (tmp_path / "out.psf").write_text("precious")
    run = capture("--port", bench.plug_terminal().port)
    assert run.process.wait(20) == 3 and "--force" in run.said()
    assert run.path.read_text() == "precious"


def test_a_full_disk_stops_the_board_and_keeps_what_was_written(bench, capture, stream):
    board = bench.plug_terminal()
    run = capture("--port", board.port, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)))
    board.answer(stream[:3500])
    assert run.process.wait(20) == 3 and "disk is full" in run.said()
    assert run.path.read_bytes() == stream[:3000] and board.listen().endswith(STOP)


@pytest.mark.parametrize(
    "sent, words",
    [
        (lambda stream: b"", "No Bytes Arrive"),
        (lambda stream: b"*** Booting ***\r\n\x1b[1;32muart:~$ \x1b[m" * 3, "Console Text"),
        (lambda stream: bytes(random.Random(2).choices(b"\x00\x80\xf8\xfe\x78\x1e", k=900)), "Baud Rate"),
        (lambda stream: stream[1001:], "No Header"),
    ],
)
def test_silence_is_explained(plug, capture, stream, sent, words):
    board = plug()
    run = capture("--port", board.port)
    board.answer(sent(stream))
    run.wait_for_words(words)
    assert run.said().count("\n") == 1 + ("give --recorder" in run.said())


def test_a_saturated_line_is_explained(capture, replay, fixtures):
    run = capture("--port", replay(fixtures / "psf" / "freertos-4.6.6-nested-isr.psf", "--loop", "--baud", 115200))
    run.wait_for_words("Saturated")


def test_a_link_that_ignores_the_baud_rate_is_not_called_saturated(cli, bench, replay, fixtures, tmp_path):
    port = replay(fixtures / "psf" / "freertos-4.6.6-periodic.psf", "--loop")
    words = ["capture", "--port", port, "-o", tmp_path / "out.psf", "--duration", "2s"]
    said = cli.run(*words, env={**os.environ, **bench.env}).stderr
    assert b"with 0 lost" in said and b"Saturated" not in said


def test_a_port_in_use_is_left_alone(plug, capture, cli, bench, tmp_path):
    board = plug()
    capture("--port", board.port, "--baud", 9600)
    board.expect(START)
    words = ["capture", "--port", board.port, "-o", tmp_path / "second"]
    assert "is in use" in cli.refusal(*words, env={**os.environ, **bench.env})
    assert board.baud() == 9600 and not (tmp_path / "second").exists()


def test_no_permission_names_the_group(bench, cli):
    board = bench.plug_terminal()
    os.chmod(board.terminal, 0)
    with tempfile.TemporaryDirectory() as folder:  # root may open anything, so it becomes nobody
        os.chmod(folder, 0o777)
        command = [shutil.copy(cli.path, folder), "capture", "--port", board.terminal, "-o", f"{folder}/out"]
        done = subprocess.run(command, capture_output=True, text=True, user=65534 if os.getuid() == 0 else None)
    assert done.returncode == 3 and f"usermod -aG {Path(board.terminal).group()} " in done.stderr


def test_tcp_reconnects(capture, cli, stream):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(20)
        run = capture("--tcp", f"127.0.0.1:{server.getsockname()[1]}")
        for n_connections in (1, 2):
            with server.accept()[0] as connection:
                assert connection.recv(16, socket.MSG_WAITALL) == STOP + START
                connection.sendall(stream)
                run.wait_for_size(n_connections * len(stream))
        run.interrupt()
    assert run.path.read_bytes() == 2 * stream


@pytest.mark.parametrize("header", [b"#version 2.2.0\n#timeScale us\n", b""])
def test_a_short_text_trace_is_not_called_console_text(bench, capture, header):
    board = bench.plug_terminal()
    run = capture("--port", board.port)
    board.answer(header + b"".join(b"%d,Core_0,0,T,A,%d,activate\n" % (i, i) for i in range(400)))
    run.wait_for_words("Gone Quiet")
    run.interrupt()
    assert "Console Text" not in run.said()
    assert ("without a time scale" in run.said()) == (not header)


@pytest.mark.parametrize("is_first", [True, False])
def test_it_asks_again_after_a_damaged_header(bench, capture, cli, stream, is_first):
    board = bench.plug_terminal()
    run = capture("--port", board.port)
    board.answer((b"" if is_first else stream) + stream[:9] + stream[10:])
    if not is_first:  # it is tracing, so it ignores "start"
        board.expect(START)
        board.send(2 * stream[1001:])
    board.answer(stream)
    run.interrupt()
    assert "header is damaged" in run.said() and "new file" not in run.said()
    once = cli.document("info", "-", input=stream)["events"]
    assert cli.document("info", run.path)["events"] == (once if is_first else 2 * once)


@pytest.mark.parametrize("end", ["duration", "interrupt", "reads late"])
def test_a_stalled_reader_neither_holds_the_capture_nor_loses_it(bench, capture, stream, tmp_path, monkeypatch, end):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    board = bench.plug_terminal()
    words = [] if end == "interrupt" else ["--duration", "2s"]
    run = capture("--port", board.port, "-o", "-", *words, stdout=subprocess.PIPE)
    sent = stream + EVERY_BYTE
    board.answer(sent)
    if end == "interrupt":
        run.process.terminate()
    with run.process.stdout as output:
        if end == "reads late":
            run.wait_for_words("holds")
            assert (output.read(), run.process.wait(20)) == (sent, 0)
            assert not list(tmp_path.glob("tracelane-*"))
        else:
            assert run.process.wait(20) == 3
            (kept,) = tmp_path.glob("tracelane-*/capture")
            assert kept.read_bytes() == sent and str(kept.parent) in run.said()
            assert f"first {len(output.read())} bytes" in run.said()


@pytest.mark.parametrize("is_text", [False, True])
def test_a_gap_on_standard_output_is_marked_or_else_warned_of(bench, capture, stream, is_text):
    board = bench.plug_terminal()
    run = capture("--port", board.port, "-o", "-", stdout=subprocess.PIPE)
    sent = b"#version 2.2.0\n#timeScale us\n100,Core_0,0,T,A,0,start\n" if is_text else stream
    board.answer(sent)
    with run.process.stdout as output:
        assert output.read(len(sent)) == sent
        board.unplug()
        run.wait_for_words("Disconnected")
        run.interrupt()
        assert output.read() == b"#tracelaneMark gap\n#tracelaneMark silence\n" * is_text
    assert ("cannot mark that gap" in run.said()) != is_text


@pytest.mark.parametrize("words", [[], ["--force"]])
def test_the_output_must_be_a_regular_file(bench, capture, tmp_path, words):
    os.mkfifo(tmp_path / "out.psf")
    run = capture("--port", bench.plug_terminal().port, *words)
    assert run.process.wait(20) == 3 and "regular file" in run.said()


def test_ports_have_their_usb_names(bench, cli):
    bench.plug_usb("ttyACM10", "S10", "Ten")
    bench.plug_usb("ttyACM2", "S2", "Two")
    ports = cli.document("ports", env={**os.environ, **bench.env})["ports"]
    assert [(port["device"], port["product"], port["serial_number"], port["usb_id"]) for port in ports] == [
        ("/dev/ttyACM2", "Two", "S2", "2fe3:0100"),
        ("/dev/ttyACM10", "Ten", "S10", "2fe3:0100"),
    ]


@pytest.mark.parametrize("name", ["psf/damaged-lost-byte.psf", "btf/plain.btf"])
def test_a_replay_arrives_unchanged_on_standard_output(cli, replay, fixtures, name):
    port = replay(fixtures / name)
    captured = cli.run("capture", "--port", port, "-o", "-", "--duration", "2s").stdout
    assert captured.removesuffix(b"#tracelaneMark silence\n") == (fixtures / name).read_bytes()


def test_the_controllers_miss_fires_a_trigger_and_stays_in_the_ring(cli, capture, replay, controller, tmp_path):
    (tmp_path / "rules.ini").write_text("[task Comms]\ndeadline = 5ms\n")
    words = ["--rotate-size", "20kB", "--ring", 2, "--margin", "10ms", "--rules", tmp_path / "rules.ini"]
    run = capture("--port", replay(controller), *words, "--on-finding", "scheduler-held")
    run.wait_for_words("Gone Quiet")
    run.process.send_signal(signal.SIGINT)
    assert run.process.wait(20) == 1
    worst = [line for line in run.said().splitlines() if "worst: " in line]
    assert "Comms, deadline: 22.08328 ms" in worst[0] and "out-3.psf” at @2019053960" in worst[0]
    assert len(worst) == 3 and all("Scheduler held: " in line for line in worst[1:])
    assert (tmp_path / "out-3.psf").exists() and not run.path.exists()


def test_the_controller_gives_the_same_answers_live(cli, capture, replay, controller):
    run = capture("--port", replay(controller))
    run.wait_for_words("Gone Quiet")
    run.interrupt()
    assert run.path.read_bytes() == controller.read_bytes()
    for command in "timing", "findings":
        live, filed = ({**cli.document(command, path), "warnings": None} for path in (run.path, controller))
        assert live == filed


def test_a_loop_has_no_seam_and_never_outruns_its_time(cli, capture, replay, fixtures):
    began = time.monotonic()
    run = capture("--port", replay(fixtures / "psf" / "freertos-4.6.6-periodic.psf", "--loop"))
    wait_until(lambda: run.path.exists() and run.path.stat().st_size > 30_000, "several laps")
    run.interrupt()
    info = cli.document("info", run.path)
    assert info["warnings"] == [] and 0.6e9 < info["duration_ns"] < (time.monotonic() - began) * 1e9


@pytest.mark.parametrize(
    "words, status, part",
    [
        (["capture", "-o", "out"], 2, "--port"),
        (["capture", "--port", "x"], 2, "-o"),
        (["capture", "--port", "x", "-o", "out", "--flow", "both"], 2, "rts-cts"),
        (["capture", "--port", "absent", "-o", "out"], 3, "no port absent"),
        (["capture", "--port", ".", "-o", "out"], 3, "not a serial port"),
        (["capture", "--tcp", "no-port-given", "-o", "out"], 3, "HOST:PORT"),
        (["replay", __file__], 3, "not recognised"),
    ],
)
def test_each_failure_says_why_and_leaves_no_file(cli, tmp_path, words, status, part):
    assert part in cli.refusal(*words, status=status, cwd=tmp_path)
    assert not (tmp_path / "out").exists()
