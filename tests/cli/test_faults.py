"""When the disk, the input or the reader of the output goes away. No old file is damaged; no part poses as whole."""

import itertools
import os
import signal
import subprocess

import pytest

from firmware import JOB_SIZE, Firmware
from waiting import stop, wait_until

FAILED = "a write was made to fail"
HEADER_SIZE = 72
OLD = b"what was there before"


@pytest.fixture
def trace(fixtures):
    return fixtures / "btf" / "libbtf-3cores.btf"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def failing(build, number, env=None):
    env = {**os.environ, **(env or {}), "FAIL_WRITE": number}
    return {**env, "LD_PRELOAD": f"{build}/tests/support/failing-writes.so {env.get('LD_PRELOAD', '')}"}


@pytest.mark.parametrize("old", [None, OLD])
@pytest.mark.parametrize(
    "command, name", [("export", "a.btf"), ("export", "a.vcd"), ("export", "a.pftrace"), ("render", "a.svg"),
                      ("rules", "a.ini"), ("check", "a.xml")]
)
def test_whichever_write_fails_the_file_is_whole_or_as_it_was(cli, build, trace, fixtures, folder, command, name, old):
    path = folder / name
    flags = ["--rules", fixtures / "stored" / "rules-1.ini", "--junit"] if command == "check" else ["-o"]
    flags = ["--force", *flags] if command == "rules" else flags
    for number in itertools.count(1):
        if old:
            path.write_bytes(old)
        done = subprocess.run([cli.path, command, trace, *flags, path], env=failing(build, f"{number}"),
                              capture_output=True, text=True)
        if FAILED not in done.stderr:
            break
        assert done.returncode == 3 and "No space left" in done.stderr and name in done.stderr
        assert {each.name: each.read_bytes() for each in folder.iterdir()} == ({name: old} if old else {})
    assert number > 4 and list(folder.iterdir()) == [path] and path.read_bytes() != OLD


@pytest.mark.parametrize("lasting", ["", "+"])
def test_whichever_write_of_a_capture_fails_what_came_before_is_kept(cli, build, bench, tmp_path, lasting):
    stream = Firmware().run(60).take()
    (tmp_path / "whole.psf").write_bytes(stream)
    expected = [row["time_ns"] for row in cli.rows("events", tmp_path / "whole.psf")]
    for number in itertools.count(1):
        folder = tmp_path / str(number)
        folder.mkdir()
        board = bench.plug_terminal()
        command = [cli.path, "capture", "--port", board.port, "--listen-only", "-o", "n.psf", "--rotate-size",
                   str(25 * JOB_SIZE)]
        process = subprocess.Popen(command, cwd=folder, env=failing(build, f"{number}{lasting}", bench.env),
                                   stderr=subprocess.PIPE, text=True)

        def holds_all():
            last = folder / "n-3.psf"
            return last.exists() and last.read_bytes().endswith(stream[-28:])

        try:
            wait_until(lambda: process.poll() is not None or (folder / "n.psf").exists(), "the file")
            board.send(stream)
            wait_until(lambda: process.poll() is not None or holds_all(), "the end")
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=20)[1]
        finally:
            stop(process)
            board.unplug()
        files = sorted(folder.glob("*.psf"), key=lambda path: (len(path.name), path.name))
        times = [row["time_ns"] for path in files if path.stat().st_size > HEADER_SIZE
                 for row in cli.rows("events", path, "--alone")]
        assert times == expected[:len(times)], said
        status = process.returncode
        assert (status, times) == (0, expected) or (status == 3 and "disk is full" in said), said
        if FAILED not in said:
            break
    assert number > 6


@pytest.mark.parametrize(
    "words", [["events"], ["intervals", "--json"], ["stats", "--csv"], ["timing"], ["render", "-o", "-"],
              ["export", "-o", "-", "--output-format", "vcd"], ["rules"], ["--help"]]
)
def test_a_closed_pipe_ends_the_command_quietly(cli, trace, words):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([cli.path, words[0], trace, *words[1:]], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert done.returncode == 0 and "pipe" not in done.stderr


def test_a_closed_pipe_does_not_turn_a_failed_check_into_a_pass(cli, fixtures, tmp_path):
    (tmp_path / "rules").write_text("[task Control]\ndeadline = 1us\n")
    reading, writing = os.pipe()
    os.close(reading)
    command = [cli.path, "check", fixtures / "btf" / "plain.btf", "--rules", tmp_path / "rules"]
    assert subprocess.run(command, stdout=writing).returncode == 1
    os.close(writing)


def test_a_home_that_cannot_be_written_is_not_needed(cli, trace, folder):
    env = {"HOME": "/dev/null/home", "TMPDIR": "/dev/null/tmp"}
    assert cli.text("stats", trace, env=env) == cli.text("stats", trace)
    cli.run("render", trace, "-o", folder / "a.png", env=env)


def test_a_cut_ring_of_vads_lacks_its_middle_and_passes_no_rule(cli, fixtures, tmp_path):
    whole = fixtures / "vads" / "le32-wrapped.vlog"
    (tmp_path / "cut.vlog").write_bytes(whole.read_bytes()[:4025])
    rules = "[cpu *]\nmax-load = 99.9%\n"
    assert (cli.results(whole, rules), cli.results(tmp_path / "cut.vlog", rules)) == (["pass"], ["cannot-tell"])
