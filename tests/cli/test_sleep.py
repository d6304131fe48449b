"""A computer that sleeps during a capture."""

import os
import re
import signal
import socket
import subprocess
import time

import pytest

from command_line import STATUSES
from firmware import Firmware
from night import HEADER, RULES, text_jobs
from waiting import stop, wait_until

MARK = b"#tracelaneMark gap\n"
NEWS = "warning: The computer slept for 90 s, which leaves a gap in the capture. Closing a laptop’s lid"
DOUBT = "The computer slept for 90 s during the capture"
REMARK = "The triggers cannot tell what happened while the computer slept."
UNDECIDED = STATUSES["cannot-tell"]


def side_lines(path):
    return path.with_name(path.name + ".gaps").read_text().splitlines()[1:]


def send(run, data):
    path = run.folder / "n.btf"
    run.board.send(data)
    wait_until(lambda: path.read_bytes().endswith(data), "the bytes")


def test_a_sleep_is_a_gap_and_neither_a_silence_nor_a_hit(lid, night, cli):
    run = night("--rules", "rules.ini", "--on-finding", "any", "--stop-on-trigger", output="n.btf")
    path = run.folder / "n.btf"
    before = HEADER + text_jobs(0, 100) + b"100000,Core_0,0,T,Fast,7,activate\n100010,Core_0,0,T,Fast,7,start\n"
    after = b"90000000,Core_0,0,T,Fast,7,terminate\n" + text_jobs(90_001, 90_100)
    send(run, before)
    with lid.closed(run.process, 90):
        time.sleep(1.5)  # programs stay frozen for longer than the computer sleeps
    run.wait_for_words(NEWS)
    send(run, after)
    said = run.end(UNDECIDED)
    assert "trigger:" not in said and "silent" not in said and DOUBT in said and REMARK in said
    assert path.read_bytes() == before + MARK + after
    assert side_lines(path) == [str(len(before + MARK)), f"slept {len(before + MARK)} 90000000000"]
    info = cli.document("info", path)
    assert info["gaps"] == 1 and DOUBT in str(info["warnings"]) and f"holds {info['events']} events" in said
    assert cli.results(path, RULES) == ["cannot-tell"]


@pytest.mark.parametrize("waiting_ms", [100, 90_000], ids=["from before the sleep", "from after it"])
def test_bytes_that_waited_in_the_kernel_lie_between_two_gaps(lid, night, cli, waiting_ms):
    def end(ms):
        return f"{ms * 1000},Core_0,0,T,Fast,7,terminate\n".encode()

    def begin(ms):
        return f"{ms * 1000 - 90},Core_0,0,T,Fast,7,activate\n{ms * 1000 - 80},Core_0,0,T,Fast,7,start\n".encode()

    run = night("--rules", "rules.ini", output="n.btf")
    path = run.folder / "n.btf"
    before = HEADER + text_jobs(0, 99) + begin(100)
    waiting = end(waiting_ms) + text_jobs(waiting_ms + 1, waiting_ms + 60) + begin(waiting_ms + 61)
    after = end(90_061) + text_jobs(90_062, 90_100)
    assert len(waiting) > 4096, "a terminal gives more than that in several reads"
    send(run, before)
    with lid.closed(run.process, 90):
        run.board.send(waiting)
    wait_until(lambda: path.read_bytes().count(MARK) == 2, "both marks")
    send(run, after)
    assert "trigger:" not in run.end(UNDECIDED)
    assert path.read_bytes() == before + MARK + waiting + MARK + after
    assert side_lines(path)[:2] == [str(len(before + MARK)), str(len(before + MARK + waiting + MARK))]
    assert cli.results(path, RULES) == ["cannot-tell"]


def test_no_rule_passes_though_the_stream_counts_no_loss(lid, night, cli):
    run = night("--rules", "rules.ini")
    board = Firmware()
    sent = board.run(100).take()
    run.send(sent)
    with lid.closed(run.process, 90):
        pass
    wait_until((run.folder / "n.psf.gaps").exists, "the sleep to be stored, in case the capture is killed")
    rest = board.run(100).take()
    run.send(rest)
    assert REMARK in run.end(UNDECIDED)
    assert run.files()[0].read_bytes() == sent + rest
    assert cli.results(run.files()[0], RULES) == ["cannot-tell"]
    (run.folder / "n.psf.gaps").unlink()
    assert cli.results(run.files()[0], RULES) == ["pass"]


def lose_events_in_a_sleep(lid, run):
    board = Firmware()
    run.send(board.run(100).take())
    with lid.closed(run.process, 90):
        board.run(100).take()
    run.wait_for_words(NEWS)
    run.send(board.run(3000).take())
    return board


def test_only_a_loss_outside_the_sleep_is_a_hit(lid, night):
    run = night("--on-finding", "lost-events")
    board = lose_events_in_a_sleep(lid, run)
    board.run(1).take()
    run.send(board.run(100).take())
    assert "Triggers fired 1 time." in run.end(1)


def test_a_rule_on_lost_events_does_not_fire_but_ends_as_a_check_does(lid, night, cli, tmp_path):
    rules = "[trace]\nmax-lost-events = 0\n"
    (tmp_path / "night" / "rules.ini").write_text(rules)
    run = night("--rules", "rules.ini", "--stop-on-trigger")
    lose_events_in_a_sleep(lid, run)
    said = run.end(1)
    assert "trigger:" not in said and "lost while the computer slept break the rule in line 2" in said
    assert cli.results(run.files()[0], rules) == ["fail"]


def test_each_sleep_stays_with_its_file_of_a_rotated_capture(lid, night, cli):
    run = night("--rotate-size", "20kB")
    board = Firmware()
    for seconds in 90, 7:
        run.send(board.run(1000).take())
        with lid.closed(run.process, seconds):
            pass
        run.wait_for_words(f"slept for {seconds} s")
    run.send(board.run(1000).take())
    run.end()
    lists = [re.findall(r"slept \d+ (\d+)", path.read_text()) for path in run.folder.glob("*.gaps")]
    assert sorted(lists) == [["7000000000"], ["90000000000"]]
    warnings = str(cli.document("info", run.files()[0])["warnings"])
    assert DOUBT in warnings and "slept for 7 s" in warnings


def test_a_sleep_while_the_board_is_away_adds_no_second_gap(lid, night):
    run = night(output="n.btf")
    sent = HEADER + text_jobs(0, 100)
    send(run, sent)
    run.board.unplug()
    run.wait_for_words("Disconnected")
    with lid.closed(run.process, 90):
        pass
    run.wait_for_words(NEWS)
    run.end()
    assert side_lines(run.folder / "n.btf").count(str(len(sent + MARK))) == 1
    assert (run.folder / "n.btf").read_bytes().count(MARK) == 1


@pytest.mark.parametrize("recorder", ["percepio", "systemview", "zephyr"])
def test_each_recorder_over_tcp_reopens_as_it_was_seen(lid, bench, cli, streams, tmp_path, recorder):
    stream = streams[recorder].read_bytes()
    pieces = [stream[len(stream) * i // 3:len(stream) * (i + 1) // 3] for i in range(3)]
    path, log = tmp_path / "out", tmp_path / "stderr"
    with socket.create_server(("127.0.0.1", 0)) as server, log.open("w") as errors:
        server.settimeout(20)
        command = [cli.path, "capture", "--tcp", f"127.0.0.1:{server.getsockname()[1]}", "--listen-only", "-o", path]
        process = subprocess.Popen([*command, "--recorder", recorder], stderr=errors, env={**os.environ, **bench.env})
        try:
            with server.accept()[0] as link:
                link.sendall(pieces[0])
                wait_until(lambda: path.exists() and path.read_bytes() == pieces[0], log.read_text)
                with lid.closed(process, 90):
                    link.sendall(pieces[1])
                side = tmp_path / "out.gaps"
                wait_until(lambda: side.exists() and len(side_lines(path)) >= 3, "both gaps and the sleep")
                link.sendall(pieces[2])
                process.send_signal(signal.SIGINT)
                assert process.wait(20) == 0
        finally:
            stop(process)
    starts = [0, *map(int, side_lines(path)[:2])]
    assert [path.read_bytes()[start:start + len(piece)] for start, piece in zip(starts, pieces)] == pieces
    info = cli.document("info", path)
    assert NEWS in log.read_text() and f"holds {info['events']} events" in log.read_text()
    assert DOUBT in str(info["warnings"]) and all(each["message"] in log.read_text() for each in info["warnings"])


def test_a_stored_sleep_is_read(cli, fixtures):
    info = cli.document("info", fixtures / "stored" / "gaps-2-slept.btf")
    assert info["gaps"] == 1 and DOUBT in str(info["warnings"])
