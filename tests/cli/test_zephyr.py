"""Zephyr's own stream: the ways to open it, captures of it, and recordings whose firmware measured itself."""

import gzip
import json
import shutil
import struct
from pathlib import Path

import pytest

from waiting import wait_until

SHARED = Path(__file__).resolve().parents[3] / "shared"
needs_shared = pytest.mark.skipif(not (SHARED / "next/zephyr").is_dir(), reason="no recordings lie beside the checkout")
RULES = "[task blink]\ndeadline = 2ms\n"
ALIASES = "".join(f"typealias integer {{ size = {size}; align = 8; {more} }} := {name};\n" for name, size, more in [
    ("u16", 16, ""), ("u32", 32, ""), ("ch", 8, "encoding = ASCII;")])


@pytest.fixture
def zephyr(fixtures):
    return fixtures / "zephyr"


def write_metadata(folder, events):
    (folder / "metadata").write_text(
        f"/* CTF 1.8 */\n{ALIASES}trace {{ major = 1; minor = 8; byte_order = le; }};\n"
        "struct header { u32 timestamp; u16 id; };\nstream { event.header := struct header; };\n"
        + "".join(f"event {{ name = {name}; id = {number}; fields := struct {{ {fields} }}; }};\n"
                  for number, name, fields in events))


def switch(stamp, number, name, more=b""):
    return struct.pack("<IHI20s", stamp, number, 0x20000000 + 256 * name[0], name) + more


def summary(cli, *words, **options):
    info = cli.document("info", *words, **options)
    return info["format"], info["events"], info["gaps"], len(info["warnings"])


def by_name(rows):
    return {row["name"]: row for row in rows}


def test_every_way_to_name_a_stream_gives_the_same(cli, zephyr, tmp_path):
    data = (zephyr / "lifecycle.ctf").read_bytes()
    folder = tmp_path / "build" / "data"
    folder.mkdir(parents=True)
    write_metadata(folder, [(0x11, "thread_switched_in", "u32 thread_id; ch name[20];")])
    (folder / "channel0_0").write_bytes(data)
    (folder / "notes.txt").write_text("recorded on the bench\n" * 500)
    (tmp_path / "packed").write_bytes(gzip.compress(data))
    (tmp_path / "ram.bin").write_bytes(data + bytes(5000))
    for path in folder, folder.parent, folder / "metadata", folder / "channel0_0", "packed", "ram.bin":
        assert summary(cli, tmp_path / path) == ("ctf", 96, 0, 0)
    assert summary(cli, "-", input=data) == summary(cli, folder, "--input-format", "ctf") == ("ctf", 96, 0, 0)
    assert cli.results(folder, RULES) == ["pass"]
    shutil.copy(folder / "channel0_0", folder / "another")
    assert cli.results(folder, RULES) == ["cannot-tell"]


def test_metadata_gives_a_forks_events(cli, tmp_path):
    thread = "u32 thread_id; ch name[20]; u32 stack;"
    write_metadata(tmp_path, [(0x10, "thread_switched_out", thread), (0x11, "thread_switched_in", thread),
                              (0x200, "fifo_put_enter", "u32 id; u32 data;")])
    (tmp_path / "stream").write_bytes(b"".join(
        switch(i * 9000, 0x11, name, b"\1\2\3\4") + struct.pack("<IHII", i * 9000 + 10, 0x200, 0x2000, 4)
        + switch(i * 9000 + 8000, 0x10, name, b"\1\2\3\4") for i, name in enumerate([b"one", b"two"] * 10)))
    assert summary(cli, tmp_path)[1:3] == summary(cli, tmp_path / "stream")[1:3] == (60, 0)
    assert cli.rows("events", tmp_path)[1]["kind"] == "give"


def test_packets_give_cpus_and_losses(cli, zephyr, tmp_path):
    folder = shutil.copytree(zephyr / "two-cores", tmp_path / "copy", copy_function=shutil.copyfile)
    stats = cli.document("stats", folder / "channel0_1")
    assert stats["cpus"] == 2 and by_name(stats["tasks"])["motor"]["priority"] == 1
    assert summary(cli, folder)[2:] == (0, 0)
    data = bytearray((folder / "channel0_1").read_bytes())
    struct.pack_into("<I", data, struct.unpack_from("<I", data, 28)[0] // 8 + 32, 7)
    (folder / "channel0_1").write_bytes(data)
    assert cli.document("info", folder)["lost_events"] == 7
    (folder / "channel0_0").unlink()
    assert "some CPU is missing" in cli.document("info", folder)["warnings"][0]["message"]


def test_instrumented_functions_nest(cli, zephyr):
    for path in "calls", "calls/stream":
        regions = cli.document("stats", zephyr / path)["regions"]
        assert [(region["count"], region["total_ns"]) for region in regions] == [(20, 12_000_000), (20, 6_000_000)]


def test_a_rotated_capture_equals_the_stream(night, cli, zephyr):
    data = (zephyr / "queue.ctf").read_bytes()
    run = night("--rotate-size", 1500, output="n.ctf")
    run.board.send(data)
    wait_until(lambda: any(path.read_bytes().endswith(data[-40:]) for path in run.folder.glob("*.ctf")), "the end")
    run.end()
    files = sorted(run.folder.glob("*.ctf"))
    assert len(files) > 2
    for command in "stats", "timing", "objects":
        assert cli.text(command, files[1], "--csv") == cli.text(command, zephyr / "queue.ctf", "--csv")
    assert sum(summary(cli, path, "--alone")[1] for path in files) == 304


def test_stored_parts_open_and_a_missing_one_is_a_gap(cli, fixtures, tmp_path):
    folder = shutil.copytree(fixtures / "stored/label-1-zephyr", tmp_path / "copy")
    assert summary(cli, folder / "run-2.ctf") == ("ctf", 304, 0, 0)
    end_ns = cli.document("info", folder / "run.ctf")["end_ns"]
    assert cli.results(folder / "run-2.ctf", "[task steer]\ndeadline = 50ms\n", "--alone") == ["pass"]
    (folder / "run-2.ctf").unlink()
    info = cli.document("info", folder / "run.ctf")
    assert (info["gaps"], info["end_ns"]) == (1, end_ns)
    assert "from the middle of this capture" in info["warnings"][0]["message"]


def test_marks_keep_a_copy_from_passing(cli, fixtures, zephyr, tmp_path):
    marked = (fixtures / "stored/marks-1.ctf").read_bytes()
    assert summary(cli, fixtures / "stored/marks-1.ctf")[1:3] == (96, 1)
    for mark in marked[marked.index(b"tracelane:4 gap") - 6:][:34], marked[-34:]:
        (tmp_path / "copy.ctf").write_bytes((zephyr / "lifecycle.ctf").read_bytes() + mark)
        assert cli.results(tmp_path / "copy.ctf", RULES) == ["cannot-tell"]


@needs_shared
@pytest.mark.parametrize("name", ["4.3-sync", "next-sync"])
def test_jobs_are_those_that_the_firmware_counted(cli, name):
    truth = json.loads((SHARED / "next/zephyr/truth.json").read_text())[name]
    path = SHARED / "next/zephyr" / name
    timing = by_name(cli.document("timing", path)["tasks"])
    for thread, expected in truth["threads"].items():
        if "jobs" in expected:
            assert timing[thread]["instances"] == expected["jobs"]
        if "worst_response_ns" in expected:
            assert abs(timing[thread]["response_max_ns"] - expected["worst_response_ns"]) <= 100_000
    findings = {finding["kind"]: finding for finding in cli.document("findings", path)["findings"]}
    assert findings["priority-inversion"]["tasks"] == ["alarm", "flash_log", "display"]
    assert ("heap-growth" in findings) == (name == "next-sync")
    assert cli.results(path, "[trace]\nforbid = deadlock\n[task report]\ndeadline = 25ms\n") == ["pass", "pass"]


@needs_shared
@pytest.mark.parametrize("name, events, gaps", [
    ("next/zephyr/4.3-overflow", 4554, 7), ("next/zephyr/4.3-console-reset", 5383, 1), ("next/zephyr/3.7-ram", 3682, 0),
    ("next/zephyr/4.4-commands", 18530, 1), ("cases/zephyr-lost-bytes", 1493, 6), ("cases/zephyr-reset", 2266, 1)])
def test_what_is_missing_is_a_gap(cli, name, events, gaps):
    assert summary(cli, SHARED / name)[1:3] == (events, gaps)
