"""The command "export": what each format keeps, and what a failure leaves behind."""

import os
import re
import resource
import shutil
import subprocess
from collections import Counter, defaultdict

import pytest

TRACES = [
    "btf/plain.btf",
    "btf/libbtf-3cores.btf",
    "btf/example-1ms.bin",
    "ctf/kernel-corners",
    "eztrace/mpi-halo",
    "psf/freertos-4.11.1-dropped.psf",
    "psf/freertos-4.6.6-nested-isr.psf",
    "psf/zephyr-4.10.3-smp-64bit.psf",
    "snapshot/snapshot-4.6.6-lifecycle.bin",
    "vads/be32-two-nodes.vlog",
]
KEPT_STATES = ["polling_ns", "interrupted_ns", "ready_ns", "parking_ns", "blocked_ns", "waiting_ns"]
SLICE_BEGIN, SLICE_END, INSTANT, COUNTER = 1, 2, 3, 4


@pytest.fixture
def plain(fixtures):
    return fixtures / "btf" / "plain.btf"


@pytest.fixture
def awkward(tmp_path):
    """Four tasks that run for 1, 2, 3 and 4 ns. Two names become equal once a comma is replaced."""
    path = tmp_path / "awkward.btf"
    names = {0: '"a,b"', 1: "a;b", 3: '"""Größe"" $end\x1b"', 6: "(1)x"}
    lines = [f"{time},Core_0,0,T,{name},0,resume\n" for time, name in names.items()]
    path.write_text("#timeScale ns\n" + "".join(lines) + "10,Core_0,0,T,(1)x,0,preempt\n", encoding="utf-8")
    return path


def export(cli, trace, name, *limits):
    return cli.run("export", trace, "-o", "-", "--output-format", name, *limits).stdout


def middle(stats):
    third = stats["duration_ns"] // 3
    return ["--from", f"{third}ns", "--to", f"{2 * third}ns"]


def times(stats):
    """Of tasks, and of interrupts over all CPUs. Names that repeat are numbered in an export."""
    found = Counter()
    for task in stats["tasks"]:
        kept = (task["running_ns"] + task["syscall_ns"], *(task[key] for key in KEPT_STATES))
        found[re.sub(r" #\d+$", "", task["name"]), kept] += any(kept)
    for isr in stats["isrs"]:
        for key in ("count", "running_ns"):
            found[re.sub(r" \(CPU \d+\)$", "", isr["name"]), key] += isr[key]
    return +found


def decode(data):
    """A protobuf message as the values of each field: integers, or bytes."""
    fields, at = defaultdict(list), 0

    def varint():
        nonlocal at
        start = at
        while data[at] & 0x80:
            at += 1
        at += 1
        return sum((byte & 0x7F) << 7 * i for i, byte in enumerate(data[start:at]))

    while at < len(data):
        field, kind = divmod(varint(), 8)
        value = 8 if kind == 1 else varint()
        if kind != 0:
            value, at = data[at:at + value], at + value
        fields[field].append(value)
    return fields


class Perfetto:
    def __init__(self, data):
        self.threads, self.on_cpu_ns, self.slices, self.events = {}, Counter(), [], []
        self.since, self.open = {}, defaultdict(list)
        self.wakes, self.departures = Counter(), Counter()
        for packet in map(decode, decode(data)[1]):
            for thread in (decode(part) for track in packet[60] for part in decode(track)[4]):
                self.threads[thread[2][0]] = thread[5][0].decode()
            for bundle in map(decode, packet[1]):
                self.add_kernel_event(bundle[1][0], decode(bundle[2][0]))
            for event in map(decode, packet[11]):
                self.add_track_event(packet[8][0], event)
        assert not any(self.open.values())

    def add_kernel_event(self, cpu, event):
        for waking in map(decode, event[20]):
            self.wakes[event[2][0], waking[2][0]] += 1
        for switch in map(decode, event[4]):
            self.departures[switch[2][0], switch[4][0]] += 1
            if switch[2] != [0]:
                self.on_cpu_ns[self.threads[switch[2][0]]] += event[1][0] - self.since[cpu]
            self.since[cpu] = event[1][0]

    def add_track_event(self, time, event):
        self.events.append(event)
        if event[9] == [SLICE_BEGIN]:
            self.open[event[11][0]].append((event[22][0].decode(), event[23][0].decode(), time))
        elif event[9] == [SLICE_END]:
            category, name, start = self.open[event[11][0]].pop()
            self.slices.append((category, name, time - start))

    def instants(self, category):
        return [event for event in self.events if (event[9], event[22]) == ([INSTANT], [category.encode()])]


def read_vcd(text):
    """The changes of each variable, by its path."""
    scopes, paths, changes, time = [], {}, defaultdict(list), 0
    for words in filter(None, (line.split() for line in text.split("\n"))):
        if words[0] == "$scope":
            scopes.append(words[2])
        elif words[0] == "$upscope":
            scopes.pop()
        elif words[0] == "$var":
            paths[words[3]] = ".".join([*scopes[1:], words[4]])
        elif words[0][0] == "#":
            time = int(words[0][1:])
        elif words[0][0] in "01x" and words[0][1:] in paths:
            changes[paths[words[0][1:]]].append((time, words[0][0]))
        elif words[0][0] in "srb" and words[-1] in paths:
            changes[paths[words[-1]]].append((time, words[0][1:]))
    return changes


@pytest.mark.parametrize("name", TRACES)
def test_btf_keeps_the_times_of_tasks_and_interrupts(cli, fixtures, name):
    for limits in ([], middle(cli.document("info", fixtures / name))):
        before = cli.document("stats", fixtures / name, *limits)
        after = cli.document("stats", "-", input=export(cli, fixtures / name, "btf", *limits))
        assert times(after) == times(before) != {}
        assert after["duration_ns"] == before["to_ns"] - before["from_ns"]
        assert all(before["warnings"] and "was saved from" in warning["message"] for warning in after["warnings"])


def test_btf_keeps_cpus_regions_and_counters(cli, plain):
    before, after = cli.document("stats", plain), cli.document("stats", "-", input=export(cli, plain, "btf"))
    for key in ("regions", "counters", "cpu_times"):
        assert after[key] == before[key]


def test_btf_has_only_the_jobs_that_the_trace_declares(cli, fixtures, plain):
    def jobs(data):
        lines = [line.split(",") for line in data.decode().splitlines() if ",T," in line]
        return [(line[0], *line[4:7]) for line in lines if line[6] in ("activate", "terminate")]

    assert jobs(export(cli, plain, "btf", "--from", "650us")) == [
        ("1650000", "Control", "-1", "terminate"),
        ("1700000", "Logger", "-1", "terminate"),
        ("2000000", "Control", "1", "activate"),
        ("2280000", "Control", "1", "terminate"),
    ]
    assert jobs(export(cli, fixtures / "psf" / "freertos-4.6.6-lifecycle.psf", "btf")) == []


@pytest.mark.parametrize("name", ["freertos-4.6.6-periodic", "zephyr-4.6.6-inversion"])
def test_btf_does_not_turn_start_up_into_a_job(cli, fixtures, name):
    def jobs(*words, **options):
        return {task["name"]: task["instances"] for task in cli.document("timing", *words, **options)["tasks"]}

    trace = fixtures / "psf" / f"{name}.psf"
    before, after = jobs(trace), jobs("-", input=export(cli, trace, "btf"))
    names = {"Fast", "Mid", "Slow", "Medium", "Low"} & set(before)
    assert {name: after[name] for name in names} == {name: before[name] for name in names} != {}


def test_messages_and_intervals_survive(cli, fixtures):
    def messages(*words, **options):
        rows = cli.rows("events", "--messages", *words, **options)
        return [(row["time_ns"], row["task"], row["text"]) for row in rows]

    trace = fixtures / "psf" / "freertos-4.11.1-messages.psf"
    assert messages("-", input=export(cli, trace, "btf")) == messages(trace) != []
    instants = Perfetto(export(cli, trace, "perfetto")).instants("message")
    assert [event[23][0].decode() for event in instants] == [text for _, _, text in messages(trace)]

    trace = fixtures / "psf" / "freertos-4.11.1-intervals.psf"
    regions = cli.document("stats", trace)["regions"]
    after = cli.document("stats", "-", input=export(cli, trace, "btf"))["regions"]
    assert sorted(after, key=str) == sorted(regions, key=str) != []
    slices = Perfetto(export(cli, trace, "perfetto")).slices
    lengths = [length for category, _, length in slices if category == "region"]
    assert (len(lengths), sum(lengths)) == tuple(sum(row[key] for row in regions) for key in ("count", "total_ns"))


def test_awkward_names_stay_apart_and_legible(cli, awkward):
    tasks = cli.document("stats", "-", input=export(cli, awkward, "btf"))["tasks"]
    assert {task["name"]: task["running_ns"] for task in tasks} == {
        "a;b": 1, "a;b #2": 2, "'Größe' $end␛": 3, "_(1)x": 4}
    assert Perfetto(export(cli, awkward, "perfetto")).on_cpu_ns == {
        "a,b": 1, "a;b": 2, '"Größe" $end\x1b': 3, "(1)x": 4}
    changes = read_vcd(export(cli, awkward, "vcd").decode())
    assert changes['tasks."Größe"__end␛.running'] == [(0, "x"), (3, "1"), (6, "0")]
    assert changes["cpus.Core_0.holder"][2] == (3, '"Größe"\\040$end␛')


def test_perfetto_has_cpus_states_regions_and_counters(cli, plain):
    trace = Perfetto(export(cli, plain, "perfetto"))
    assert trace.on_cpu_ns == {"Control": 630_000, "Logger": 640_000, "CanRx": 45_000}
    assert [piece for piece in trace.slices if piece[1] in ("blocked", "Flush")] == [
        ("region", "Flush", 195_000),
        ("region-paused", "Flush", 50_000),
        ("state", "blocked", 200_000),
        ("region-continued", "Flush", 445_000),
    ]
    assert [event[44] for event in trace.events if event[9] == [COUNTER]] == [[bytes.fromhex("0000000000004540")]]
    part = Perfetto(export(cli, plain, "perfetto", "--from", "100us", "--to", "220us"))
    assert part.on_cpu_ns == {"Control": 120_000, "Logger": 105_000, "CanRx": 15_000}


def test_perfetto_joins_each_send_to_its_receive(cli, fixtures):
    trace = fixtures / "eztrace" / "mpi-halo"
    ends = Perfetto(export(cli, trace, "perfetto")).instants("link")
    sent, received = ({flow for event in ends for flow in event[field]} for field in (47, 48))
    assert len(ends) == 2 * len(cli.rows("links", trace)) == 2 * len(sent) > 0
    assert sent == received


def test_perfetto_has_wakers_and_flows(cli, controller):
    trace = Perfetto(export(cli, controller, "perfetto"))
    wakes = {(trace.threads[waker], trace.threads[woken]) for waker, woken in trace.wakes}
    assert {("ADC", "Filter"), ("Filter", "Actuator"), ("Timer or unknown waker", "Control")} <= wakes
    ends = trace.instants("flow")
    sent, received = ({flow for event in ends for flow in event[field]} for field in (47, 48))
    assert sent == received and len(sent) == sum(row["count"] for row in cli.document("flows", controller)["flows"])


def test_perfetto_keeps_the_ids_of_threads_and_uninterruptible_sleep(cli, fixtures):
    path = fixtures / "ctf" / "kernel-corners"
    trace = Perfetto(export(cli, path, "perfetto"))
    ran = [task for task in cli.document("stats", path)["tasks"] if task["running_ns"] > 0 and task["id"] != "0"]
    assert {int(task["id"]) for task in ran} <= set(trace.threads)
    assert all((task["id"], task["name"]) in {(str(tid), name) for tid, name in trace.threads.items()}
               for task in ran if sum(other["id"] == task["id"] for other in ran) == 1)
    assert [trace.threads[thread] for thread, state in trace.departures if state == 2] != []


@pytest.mark.skipif(not shutil.which("vcd2fst"), reason="GTKWave is not installed")
def test_gtkwave_reads_vcd(cli, plain, tmp_path):
    cli.run("export", plain, "-o", tmp_path / "out.vcd", "--to", "1ms")
    subprocess.run(["vcd2fst", "out.vcd", "out.fst"], cwd=tmp_path, check=True)
    changes = read_vcd(subprocess.check_output(["fst2vcd", "out.fst"], cwd=tmp_path, text=True))
    assert changes["tasks.Logger.running"] == [(0, "0"), (10_000, "1"), (205_000, "0"), (255_000, "1"), (700_000, "0")]
    assert changes["tasks.Control.state"][2:4] == [(300_000, "blocked"), (500_000, "ready")]
    assert changes["values.Speed"][-1] == (240_000, "42")


@pytest.mark.parametrize("words, part", [
    ([], "with -o"),
    (["-o", "out.txt"], "does not tell the format"),
    (["-o", "-"], "does not tell the format"),
    (["-o", "out.btf", "--output-format", "xml"], "“xml” is not a format"),
    (["-o", "out.btf", "--from", "1s"], "outside the trace"),
])
def test_wrong_usage_writes_nothing(cli, plain, tmp_path, words, part):
    assert part in cli.refusal("export", plain, *words, status=2, cwd=tmp_path)
    assert os.listdir(tmp_path) == []


def test_a_failed_export_leaves_the_old_file(cli, plain, tmp_path):
    old = tmp_path / "old.btf"
    old.write_text("old")
    for path in (old, tmp_path / "new.btf"):
        assert f"Could not write “{path}”" in cli.refusal(
            "export", plain, "-o", path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert (os.listdir(tmp_path), old.read_text()) == (["old.btf"], "old")


def test_links_and_pipes_stay_what_they_are(cli, plain, tmp_path):
    link, target, pipe = (tmp_path / name for name in ("link.btf", "target", "pipe.btf"))
    link.symlink_to("target")
    cli.run("export", plain, "-o", link)
    target.chmod(0o600)
    cli.run("export", plain, "-o", link)
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o600)

    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        cli.run("export", plain, "-o", pipe)
        assert reader.read() == target.read_bytes() == export(cli, plain, "btf")
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["psf/recorder-error.psf", "psf/wrong-frequency.psf", "ftrace/lost.dat",
                                  "stored/doubt-1.btf"])
def test_btf_passes_no_rule_that_its_trace_could_not(cli, fixtures, name, tmp_path):
    cli.run("export", fixtures / name, "-o", tmp_path / "a.btf", "--output-format", "btf")
    for path in fixtures / name, tmp_path / "a.btf":
        assert cli.results(path, "[task *]\ndeadline = 100s\n") == ["cannot-tell"]
    assert "saved from a trace that lacks events" in str(cli.document("info", tmp_path / "a.btf")["warnings"])
