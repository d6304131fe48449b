"""EZTrace’s two formats, the reader program and the command "links", through the command line."""

import gzip
import os
import random
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def traces(fixtures):
    return fixtures / "eztrace"


@pytest.fixture(scope="module")
def has_otf2(cli, traces):
    return b"built without" not in subprocess.run([cli.path, "info", traces / "otf2-sync"], capture_output=True).stderr


@pytest.fixture
def otf2(has_otf2):
    if not has_otf2:
        pytest.skip("built without libotf2")


@pytest.fixture
def sync(otf2, traces, tmp_path):
    """A copy of an OTF2 trace, to damage."""
    return shutil.copytree(traces / "otf2-sync", tmp_path / "sync")


@pytest.fixture
def write_otf2(otf2, build, tmp_path):
    def write(*words):
        subprocess.run([build / "tests/unit/eztrace/write-otf2", tmp_path / "made", *map(str, words)], check=True)
        return tmp_path / "made"

    return write


def warnings(info):
    return " ".join(warning["message"] for warning in info["warnings"])


def cut(path, size):
    path.write_bytes(path.read_bytes()[:size])


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def start_with_reader(cli, trace, tmp_path, script):
    """Runs "info" with a shell script as the reader program, and waits until that has written a pid to $PID."""
    wrapper, pid_file = tmp_path / "reader", tmp_path / "pid"
    reader = Path(cli.path).parents[2] / "decoders/child/tracelane-reader"
    wrapper.write_text(f"#!/bin/sh\nREAL={shlex.quote(str(reader))} PID={shlex.quote(str(pid_file))}\n{script}\n")
    wrapper.chmod(0o700)
    process = subprocess.Popen([cli.path, "info", trace], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                               env={**os.environ, "TRACELANE_READER": str(wrapper)})
    wait_for(lambda: pid_file.exists() and pid_file.read_text().endswith("\n"))
    return process, int(pid_file.read_text())


# LiTL


def test_a_folder_of_ranks(cli, traces):
    stats = cli.document("stats", traces / "mpi-halo")
    assert (stats["format"], stats["events"], stats["warnings"]) == ("litl", 280, [])
    assert [task["process"] for task in stats["tasks"]] == [f"P#{rank}" for rank in range(4) for _ in range(3)]


def test_one_rank_offers_its_siblings(cli, traces, tmp_path):
    folder = shutil.copytree(traces / "mpi-halo", tmp_path / "run")
    shutil.copy(traces / "memory_eztrace_log_rank_1", folder)
    rank = folder / "demo_eztrace_log_rank_2"
    assert "3 more lie in the same folder. (--siblings)" in cli.text("info", rank)
    assert {task["process"] for task in cli.document("stats", rank)["tasks"]} == {"P#2"}
    assert cli.text("stats", rank.name, "--siblings", cwd=folder) == cli.text("stats", traces / "mpi-halo")
    assert "--siblings" not in cli.text("info", folder / "memory_eztrace_log_rank_1")


def test_a_damaged_rank_is_left_out(cli, traces, tmp_path):
    folder = shutil.copytree(traces / "mpi-halo", tmp_path / "run")
    cut(folder / "demo_eztrace_log_rank_1", 100)
    stats = cli.document("stats", folder)
    assert {task["process"] for task in stats["tasks"]} == {"P#0", "P#2", "P#3"}
    assert "“demo_eztrace_log_rank_1” is left out. The LiTL header is truncated" in warnings(stats)


def test_more_ranks_than_descriptors(cli, traces, tmp_path):
    one = traces / "memory_eztrace_log_rank_1"
    for rank in range(300):
        shutil.copy(one, tmp_path / f"a_eztrace_log_rank_{rank}")
    done = subprocess.run(["sh", "-c", 'ulimit -n 200; exec "$@"', "sh", cli.path, "info", tmp_path, "--json"],
                          capture_output=True, check=True)
    assert done.stderr == b""
    assert f'"events":{300 * cli.document("info", one)["events"]},'.encode() in done.stdout.replace(b" ", b"")


def test_litl_from_a_pipe_and_packed(cli, traces):
    path = traces / "omp-opari_eztrace_log_rank_1"
    assert cli.document("stats", "-", input=gzip.compress(path.read_bytes())) == cli.document("stats", path)


# The command "links"


def test_links(cli, traces):
    halo = traces / "mpi-halo"
    links = cli.rows("links", halo)
    assert len(links) == 24
    assert [link["recv_ns"] for link in links] == sorted(link["recv_ns"] for link in links)
    assert all(link["duration_ns"] == link["recv_ns"] - link["send_ns"] > 0 for link in links)

    assert cli.rows("links", halo, "--task", "P#1T#0") == [x for x in links if "P#1T#0" in (x["from"], x["to"])]
    start, end = links[9]["recv_ns"], links[12]["recv_ns"]
    touching = [link for link in links if link["recv_ns"] >= start and link["send_ns"] <= end]
    assert cli.rows("links", halo, "--from", f"@{start}", "--to", f"@{end}") == touching != links
    assert cli.text("links", halo).split()[:7] == ["From", "To", "Sent", "Received", "Duration", "Tag", "Bytes"]


def test_links_of_a_trace_that_has_none(cli, traces):
    done = cli.run("links", traces / "memory_eztrace_log_rank_1", "--csv")
    assert done.stdout.decode().strip() == "from,to,send_ns,offset_ns,recv_ns,recv_offset_ns,duration_ns,tag,bytes"
    assert b"does not record messages" in done.stderr


# Finding an OTF2 trace


def test_a_missing_library_is_named(cli, traces, has_otf2):
    if has_otf2:
        pytest.skip("built with libotf2")
    assert "needs libotf2" in cli.refusal("info", traces / "otf2-sync")


@pytest.mark.parametrize("part", ["eztrace_log.otf2", "eztrace_log.def", "eztrace_log", "eztrace_log/2.evt"])
def test_any_part_opens_the_trace(cli, sync, part):
    whole = cli.document("stats", sync)
    assert (whole["format"], len(whole["tasks"]), whole["warnings"]) == ("otf2", 4, [])
    assert cli.document("stats", sync / part) == whole
    assert cli.document("stats", Path(part).name, cwd=(sync / part).parent) == whole


@pytest.mark.parametrize("name", ["otf2-sync", "mpi-halo"])
def test_a_neighbour_is_not_the_trace(cli, traces, tmp_path, name):
    notes = shutil.copytree(traces / name, tmp_path / name) / "notes.def"
    notes.write_text("1.5 times slower than last week\n")
    assert "not recognised" in cli.refusal("info", notes)


@pytest.mark.parametrize("left", ["", "eztrace_log/", "eztrace_log/0.def"])
def test_what_a_killed_run_leaves(cli, tmp_path, left):
    (tmp_path / os.path.dirname(left)).mkdir(exist_ok=True)
    (tmp_path / left).touch()
    assert "no OTF2 anchor file" in cli.refusal("info", tmp_path)


def test_another_folder_is_not_claimed(cli, tmp_path):
    (tmp_path / "traces").mkdir()
    (tmp_path / "traces" / "notes").touch()
    assert "folder is not a trace" in cli.refusal("info", tmp_path)


def test_an_anchor_alone(cli, traces):
    assert "Open that folder" in cli.refusal("info", "-", input=(traces / "otf2-sync/eztrace_log.otf2").read_bytes())


# What OTF2’s records mean


def test_corners(cli, write_otf2):
    trace = write_otf2("corners")
    stats = cli.document("stats", trace)
    assert (stats["events"], stats["start_ns"], stats["end_ns"], stats["warnings"]) == (17, 3, 400, [])
    assert [(x["name"], x["running_ns"], x["blocked_ns"]) for x in stats["tasks"]] == [
        ("Rank 0/Main", 297, 100), ("Rank 1/Main", 200, 0)]
    assert {x["name"]: x["total_ns"] for x in stats["regions"]} == {"main": 297, "!$omp barrier": 100}
    assert [(x["name"], x["samples"], x["last"], x["max"]) for x in stats["counters"]] == [
        ("Power", 2, 1.5, 2.5), ("Balance", 2, -3, 4)]
    assert [(x["to"], x["send_ns"], x["recv_ns"], x["tag"], x["bytes"]) for x in cli.rows("links", trace)] == [
        ("Rank 0/Main", 120, 130, 6, 300), ("Rank 1/Main", 110, 200, 5, 200), ("Rank 1/Main", 100, 210, 5, 100)]
    assert [(x["event"], x["kind"], x["object"]) for x in cli.rows("events", trace)[-2:]] == [
        ("ThreadAcquireLock", "take", "mutex 0x9"), ("ThreadAcquireLock", "take", "lock 0x9")]


def test_a_metric_is_scaled_by_its_exponent(cli, write_otf2):
    counters = cli.document("stats", write_otf2("scaled"))["counters"]
    assert [(x["name"], x["last"]) for x in counters] == [("Watts", -1.234), ("Bytes", 3072)]


def test_undefined_numbers_are_minus_one(cli, write_otf2):
    texts = {row["event"]: row["text"] for row in cli.rows("events", write_otf2("corners"))}
    assert "remote=-1," in texts["RmaRequestLock"] and texts["ThreadEnd"].endswith("sequence=-1")


def test_attributes_give_locks_and_allocations(cli, traces, otf2):
    events = cli.rows("events", traces / "otf2-sync", "--task", "P#0T#1", "--match", "pthread_mutex")
    assert [event["kind"] for event in events[:4]] == ["wait", "take", "give", "region-leave"]
    assert len({event["object"] for event in events[:3]}) == 1
    events = cli.rows("events", traces / "otf2-memory", "--match", "realloc")
    assert [event["kind"] for event in events[:2]] == ["free", "allocate"]


def test_locations_beyond_the_open_ones_are_merged_too(cli, write_otf2):
    trace = write_otf2("ring", 12, 700, 16384, 0)
    stats = cli.document("stats", trace)
    assert (stats["events"], stats["warnings"]) == (12 * 700 * 8, [])
    assert {task["blocked_ns"] for task in stats["tasks"]} == {700 * 500}
    links = cli.rows("links", trace)
    assert len(links) == 12 * 700
    assert all((x["send_ns"], x["duration_ns"]) == (x["bytes"] * 1000 + 100, 400) for x in links)


def test_clocks_align_at_a_barrier(cli, traces, otf2):
    ring = traces / "otf2-mpi-ring"
    assert sum(link["duration_ns"] < 0 for link in cli.rows("links", ring, "--raw-clocks")) == 6
    assert "before it was sent" in warnings(cli.document("info", ring, "--raw-clocks"))
    assert "(--align-clocks)" in cli.text("info", ring, "--raw-clocks")

    info = cli.document("info", ring, "--align-clocks")
    assert info["warnings"] == []
    assert "first barrier" in info["properties"]["clock"]
    assert [0 <= link["duration_ns"] < 100000 for link in cli.rows("links", ring)] == [True] * 9
    assert cli.rows("links", ring, "--raw-clocks", "--align-clocks") == cli.rows("links", ring)


def test_clocks_align_by_messages_alone(cli, write_otf2):
    trace = write_otf2("ring", 4, 5, 256, 1000000)
    assert min(link["duration_ns"] for link in cli.rows("links", trace, "--raw-clocks")) == 400 - 3000000
    assert {link["duration_ns"] for link in cli.rows("links", trace)} == {0, 1600}
    assert "going by their messages" in cli.document("info", trace)["properties"]["clock"]


def test_a_barrier_alone_shows_eztraces_own_zeros(cli, traces, otf2):
    trace = traces / "mpi-skewed-clocks"
    assert "that of P#0 was 47.32 ms behind" in warnings(cli.document("info", trace))
    assert "(--raw-clocks)" in cli.text("info", trace)
    assert len({event["time_ns"] for event in cli.rows("events", trace, "--match", "MpiCollectiveEnd")}) == 1
    assert "collective calls show" in warnings(cli.document("info", trace, "--raw-clocks"))


def test_aligned_ranks_keep_their_own_times(cli, traces, otf2):
    trace = traces / "mpi-late-sender"
    assert all(link["duration_ns"] >= 0 for link in cli.rows("links", trace))
    aligned, raw = (cli.document("stats", trace, *more) for more in ([], ["--raw-clocks"]))
    assert aligned["events"] == raw["events"] == 440
    assert {x["name"]: x["blocked_ns"] for x in aligned["tasks"]} == {x["name"]: x["blocked_ns"] for x in raw["tasks"]}


def test_clocks_that_agree_are_left_alone(cli, traces):
    assert cli.document("stats", traces / "mpi-halo") == cli.document("stats", traces / "mpi-halo", "--raw-clocks")


def test_a_cancelled_send_is_no_message(cli, traces, otf2):
    assert [(x["bytes"], x["duration_ns"]) for x in cli.rows("links", traces / "otf2-cancelled-send")] == [(222, 1000)]


def test_samplers_are_no_threads(cli, traces, otf2):
    stats = cli.document("stats", traces / "otf2-samplers")
    assert [task["name"] for task in stats["tasks"]] == ["Thread 0"]
    assert [(x["name"], x["owner"], x["samples"]) for x in stats["counters"]] == [
        ("pkg_power", "Process", 50), ("dram_power", "Process", 50), ("fan", "Process", 50)]


def test_a_rate_that_is_not_stated_can_be_given(cli, write_otf2):
    trace = write_otf2("paused")
    assert "--frequency" in warnings(cli.document("info", trace))
    info = cli.document("info", trace, "--frequency", "1000")
    assert info["duration_ns"] == 30 * 10**6
    assert warnings(info) == "The program switched its recording off for a time, so events are missing."


# Verdicts


def test_waits_that_are_not_recorded_give_no_load_and_no_verdict(cli, traces, otf2):
    trace = traces / "openmp-no-waits"
    assert "waits are not recorded" in warnings(cli.document("info", trace))
    assert "%" not in cli.text("stats", trace)
    for rules in ("[task P#0T#1]\nmax-load = 50%", "[task P#0T#1]\ndeadline = 1s", "[trace]\nforbid = deadlock"):
        assert cli.check(trace, rules).returncode == 4
    assert cli.document("info", traces / "omp-opari_eztrace_log_rank_1")["warnings"] == []


def test_no_rule_passes_without_a_rank(cli, traces):
    rank = traces / "mpi-halo/demo_eztrace_log_rank_2"
    rules = "[task P#2T#0]\nmax-load = 100%"
    assert cli.check(rank, rules).returncode == 4
    assert cli.check(rank, rules, "--siblings").returncode == 0


def test_no_rule_passes_without_a_thread(cli, sync):
    rules = "[trace]\nforbid = deadlock"
    assert cli.check(sync, rules).returncode == 0
    (sync / "eztrace_log/3.evt").unlink()
    assert cli.check(sync, rules).returncode == 4


# Damage


@pytest.mark.parametrize("part, words", [("eztrace_log.otf2", "anchor file is damaged"),
                                         ("eztrace_log.def", "The definitions")])
def test_damage_that_refuses(cli, sync, part, words):
    cut(sync / part, 30)
    message = cli.refusal("info", sync)
    assert words in message
    assert message.count("\n") == 1  # nothing of what libotf2 prints


def test_damaged_locations_are_left_out(cli, sync):
    cut(sync / "eztrace_log/1.evt", 200)
    (sync / "eztrace_log/3.evt").unlink()
    (sync / "eztrace_log/0.def").unlink()
    stats = cli.document("stats", sync)
    assert [task["name"] for task in stats["tasks"]] == ["P#0T#0", "P#0T#2"]
    assert "cut short or damaged. The first such thread is “P#0T#1”" in warnings(stats)
    assert "is missing. The first such thread is “P#0T#3”" in warnings(stats)
    assert "own definitions" in warnings(stats)
    shutil.rmtree(sync / "eztrace_log")
    assert "No events could be read" in cli.refusal("info", sync)


def test_a_cut_that_looks_whole_still_ends(cli, write_otf2):
    trace = write_otf2("ring", 2, 8000, 256, 0)
    events = trace / "traces/0.evt"
    events.write_bytes(events.read_bytes()[:600000] + b"\x02\x01")
    assert 8000 * 8 < cli.document("info", trace)["events"] <= 8000 * 8 + 600002


def test_mutations(cli, sync):
    chance = random.Random(1)
    files = sorted(path for path in sync.rglob("*.*") if path.stat().st_size > 100)
    for _ in range(40):
        path = chance.choice(files)
        sound = path.read_bytes()
        damaged = bytearray(sound)
        for _ in range(3):
            damaged[chance.randrange(len(sound) - 2)] = chance.randrange(256)
        path.write_bytes(damaged)
        done = subprocess.run([cli.path, "events", sync], capture_output=True, timeout=60)
        assert done.returncode in (0, 3), done.stderr
        assert b"makes no sense" not in done.stderr
        path.write_bytes(sound)


# The reader program


def test_killing_the_reader_leaves_a_partial_trace(cli, sync, tmp_path):
    process, pid = start_with_reader(cli, sync, tmp_path, '"$REAL" "$@" | head -c 3000; echo $$ >"$PID"; exec sleep 60')
    os.kill(pid, signal.SIGKILL)
    output, errors = process.communicate(timeout=30)
    assert process.returncode == 0
    assert "died of signal 9" in errors and "only the first part" in errors
    assert 0 < int(output.partition("Events")[2].split()[0]) < cli.document("info", sync)["events"]


def test_the_reader_dies_with_its_parent(cli, sync, tmp_path):
    pipe = tmp_path / "stuck.otf2"
    os.mkfifo(pipe)  # libotf2 waits for ever to read this
    script = f'echo $$ >"$PID"; exec "$REAL" otf2 {shlex.quote(str(pipe))}'
    process, pid = start_with_reader(cli, sync, tmp_path, script)
    with open(pipe, "wb"):
        assert is_running(pid)
        process.kill()
        process.communicate()
        wait_for(lambda: not is_running(pid))
