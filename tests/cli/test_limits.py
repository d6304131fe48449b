"""Input is read up to a limit, and input made to be slow is not. Each run has a cap on memory and on CPU time.

The caps are many times what a run needs, and far less than a quadratic one would.
"""

import gzip
import os
import random
import resource
import shutil
import struct
import zlib
from collections import Counter

import pytest

from firmware import FAST, LOCKS, SLOW, Firmware

HEADER = "#version 2.2.0\n#timeScale ns\n"
JOB = "1,Core_0,0,T,A,0,activate\n2,Core_0,0,T,A,0,start\n3,Core_0,0,T,A,0,terminate\n"
MILLION = 1_000_000
LATEST_NS = 2**62 - 1


def capped(megabytes=300, seconds=20):
    def apply():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    return {"preexec_fn": apply}


@pytest.fixture
def trace(tmp_path, monkeypatch):
    """Writes pieces of text or bytes to a file, which is removed afterwards."""
    path = tmp_path / "trace"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def write(*pieces):
        path.write_bytes(b"".join(piece.encode() if isinstance(piece, str) else piece for piece in pieces))
        return path

    yield write
    path.unlink(missing_ok=True)


@pytest.fixture(scope="module")
def noise():
    return random.Random(9).randbytes(100 * MILLION)


@pytest.fixture
def stream(fixtures):
    return (fixtures / "psf" / "freertos-4.6.6-periodic.psf").read_bytes()


def lines(template, count):
    return "".join(template.format(i) + "\n" for i in range(count))


def warnings(info):
    return " ".join(warning["message"] for warning in info["warnings"])


def assert_only_a_part(cli, path, limit, **options):
    """Returns the number of events. A rule that the part keeps must not pass."""
    rules = path.with_name("rules.ini")
    rules.write_text("[task A]\ndeadline = 1s\n")
    done = cli.run("check", path, "--rules", rules, status=4, **options)
    assert limit in done.stderr.decode()
    return cli.document("info", path, **options)["events"]


def test_a_trace_is_read_up_to_the_limit_on_tasks(cli, trace):
    path = trace(HEADER, JOB, lines("1{0:07},Core_0,0,T,t{0},0,activate", 1_100_000))
    info = cli.document("info", path, **capped(1800))
    assert "1,048,576" in warnings(info) and 1_048_000 < info["events"] < 1_100_000


def test_a_trace_is_read_up_to_the_limit_on_cpus(cli, trace):
    path = trace(HEADER, JOB, lines("1{0:07},Core_{0},0,T,t{0},0,start", 5000))
    assert assert_only_a_part(cli, path, "4,096", **capped()) > 4096


def test_a_trace_is_read_up_to_the_limit_on_unpacking(cli, trace):
    blank_lines = gzip.compress((b" " * 1023 + b"\n") * 8192)
    path = trace(gzip.compress(gzip.compress((HEADER + JOB).encode()) + blank_lines * 100))
    assert assert_only_a_part(cli, path, "200 times", **capped(80)) == 3


def test_a_cut_gzip_passes_no_rule_that_the_whole_passes(cli, trace, tmp_path):
    packed = gzip.compress((HEADER + JOB).encode())
    assert assert_only_a_part(cli, trace(packed[:-4]), "cut short") == 3
    cli.run("check", trace(packed), "--rules", tmp_path / "rules.ini")


def test_a_read_error_passes_no_rule(cli, tmp_path):
    """A pseudo-terminal whose other end is closed gives what it holds, and then an error."""
    (tmp_path / "rules.ini").write_text("[task A]\ndeadline = 1s\n")
    source, other_end = os.openpty()
    os.write(other_end, (HEADER + JOB).encode())
    os.close(other_end)
    with open(source) as stdin:
        assert "Reading failed" in cli.refusal("check", "-", "--rules", tmp_path / "rules.ini", status=4, stdin=stdin)


def test_a_reader_that_dies_passes_no_rule(cli, build, fixtures, tmp_path):
    folder = shutil.copytree(fixtures / "ctf" / "kernel-corners", tmp_path / "trace")
    reader = tmp_path / "reader"
    reader.write_text(f'#!/bin/sh\n"{build}/decoders/child/tracelane-reader" "$@" | head -c -1\n')
    reader.chmod(0o700)
    rules = tmp_path / "rules.ini"
    rules.write_text("[trace]\nforbid = starvation\n")
    done = cli.run("check", folder, "--rules", rules, status=4, env={"TRACELANE_READER": str(reader)})
    assert b"only the first part" in done.stderr


def test_a_long_name_is_cut(cli, trace):
    stats = cli.document("stats", trace(HEADER, f"1,Core_0,0,T,{'é' * 1500},0,start\n"), **capped())
    assert [task["name"] for task in stats["tasks"]] == ["é" * 512]


@pytest.mark.parametrize("start", [HEADER + "1,Core_0,0,T,A,0,start\n", ":020000040000FA\n:"])
def test_a_file_that_is_one_line_is_not_held(cli, trace, start):
    path = trace(start, b"12,A" * (25 * MILLION))
    if start.startswith("#"):
        assert "longer than 64 KiB" in warnings(cli.document("info", path, **capped(80)))
    else:
        assert "holds no data" in cli.refusal("info", path, **capped(80))


def test_a_million_regions_that_never_close(cli, trace, tmp_path):
    path = trace(HEADER, "0,Core_0,0,T,A,0,start\n", lines("{0},A,0,R,Step,{0},start", MILLION))
    assert "nested" in warnings(cli.document("stats", path, **capped()))
    cli.run("render", path, "-o", tmp_path / "out.png", "--width", 320, **capped())


def test_a_stream_is_taken_up_again_after_100_mb_of_noise(cli, trace, stream, noise):
    n_events = cli.document("info", trace(stream))["events"]
    info = cli.document("info", trace(stream[:3000], noise, stream[3000:]), **capped(80))
    assert n_events - 3 <= info["events"] <= n_events and info["warnings"]


def test_noise_alone_is_refused(cli, trace, noise):
    assert "not recognised" in cli.refusal("info", trace(noise), **capped(80))


@pytest.mark.parametrize("name", ["psf", "psf-snapshot", "btf", "btf-parallella", "litl", "vads"])
def test_noise_is_refused_whatever_it_is_said_to_be(cli, trace, noise, name):
    assert cli.refusal("info", trace(noise[:20 * MILLION]), "--input-format", name, **capped()).endswith(".\n")


@pytest.mark.parametrize("sizes", [(2**31, 16, 3), (1, 2**31, 3), (1, 16, 2**31)], ids=["entries", "name", "states"])
def test_a_table_larger_than_any_board_is_refused(cli, trace, sizes):
    stream = Firmware().run(10).take()
    path = trace(stream[:60], struct.pack("<3I", *sizes), stream[72:])
    assert "header" in cli.refusal("info", path, **capped(80))


def test_a_file_that_unpacks_without_end_is_refused(cli, trace):
    packer = zlib.compressobj(wbits=31)
    member = packer.compress(bytes(8 << 20)) + packer.flush()
    assert "200 times" in cli.refusal("info", trace(gzip.compress(member * 2000)), **capped(80))


def test_a_rules_file_has_a_limit(cli, trace, stream):
    assert "4 MiB" in cli.refusal("check", trace(stream), "--rules", "/dev/zero", status=2, **capped(80))


@pytest.mark.parametrize(
    "first, last", [(0, LATEST_NS - 1), (LATEST_NS - 9, LATEST_NS - 1), (0, 2**63 - 1), (5, 2**64)]
)
def test_times_near_the_ends_give_no_negative_totals(cli, trace, tmp_path, first, last):
    def each(time, event):
        return lines(f"{time},Core_{{0}},0,T,A,{{0}},{event}\n{time},A,{{0}},R,Step,{{0}},{event}", 4)

    path = trace(HEADER, each(first, "activate"), each(first, "start"), each(last, "terminate"))
    for command in ("stats", "timing", "findings"):
        assert ": -" not in cli.text(command, path, "--json", **capped()).replace('":-', '": -')
    for command, name in (("render", "out.svg"), ("export", "out.vcd"), ("export", "out.pftrace")):
        cli.run(command, path, "-o", tmp_path / name, **capped())


def test_objects_may_be_created_and_deleted_without_end(cli, trace):
    board = Firmware()
    for _ in range(1_100_000):
        board.event(0x12, 0x20003000, 0)
        board.event(0x22, 0x20003000, 0)
    info = cli.document("info", trace(board.take()), **capped())
    assert (info["events"], info["warnings"]) == (2_200_005, [])


def test_many_waiters_and_starved_tasks_are_analysed_in_linear_time(cli, trace):
    """Thousands wait for one mutex or for the CPU, while its holder is preempted tens of thousands of times."""
    board = Firmware().create(SLOW, "Slow")
    board.play((0x13, LOCKS[0], 0), (0x30, SLOW), (0x37, SLOW, 1), (0x62, LOCKS[0], 5))
    for i in range(3000):
        waiter, starved = 0x30000000 + 16 * i, 0x40000000 + 16 * i
        board.play((0x10, starved, 1), (0x30, starved), (0x10, waiter, 9), (0x30, waiter), (0x37, waiter, 9),
                   (0x68, LOCKS[0], 5), (0x37, SLOW, 1))
    for _ in range(40_000):
        board.play((0x30, FAST), (0x37, FAST, 3), (0x7A, 1), (0x37, SLOW, 1))
    found = cli.document("findings", trace(board.take()), **capped(seconds=10))["findings"]
    assert Counter(finding["kind"] for finding in found) == {"starvation": 3000, "priority-inversion": 3000}
