"""Measures speed and memory on traces that it makes. Each figure stands beside another of the same run."""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import kernelshark
from make_ctf import write_kernel_trace

MILLION = 1_000_000
TINY = 2000
MOST_FOR_PEERS = 10 * MILLION  # and for repeats
SMALL_KINDS = ("vads", "ctf")  # a VADS log may have 2 GiB, and the writer of CTF is slow
SPILL_LIMIT = 1536 << 20

Command = list[object]

os.environ["TRACELANE_CACHE"] = "off"  # for every part that does not ask for it


@dataclass
class Cost:
    cpu_s: float
    peak_bytes: float
    tiny_peak_bytes: float = 0
    wall_s: float = 0


def run(command: Command, before: Callable[[], None] | None = None) -> Cost:
    words = [str(word) for word in command]
    start = time.monotonic()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, preexec_fn=before)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(words)} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, wall_s=time.monotonic() - start)


def measure(commands: list[Command], rounds: int) -> list[Cost]:
    """Medians. The commands take turns, so that whatever else the machine does falls on all alike."""
    costs = zip(*([run(command) for command in commands] for _ in range(rounds)))
    return [Cost(statistics.median(c.cpu_s for c in each), max(c.peak_bytes for c in each),
                 wall_s=statistics.median(c.wall_s for c in each)) for each in costs]


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build, self.scratch = build, scratch
        self.cli = build / "app/cli/tracelane-cli"

    def make(self, kind: str, events: int, tasks: int = 64) -> Path:
        path = self.scratch / f"{events}-{tasks}.{'dat' if kind == 'ftrace' else kind}"
        if kind == "ctf":
            write_kernel_trace(path, events)
        elif kind == "otf2":
            run([self.build / "tests/unit/eztrace/write-otf2", path, "ring", 8, events // 64, 1024, 0])
        else:
            with path.open("wb") as out:
                command = [self.build / "tests/bench/make-trace", kind, events, tasks]
                subprocess.run(list(map(str, command)), stdout=out, check=True)
        return path

    def clear(self) -> None:
        shutil.rmtree(self.scratch)
        self.scratch.mkdir()

    def ours(self, trace: Path) -> Command:
        return [self.cli, "render", trace, "--width", 1920, "-o", self.scratch / "out.png"]

    def peer(self, kind: str, trace: Path, events: int) -> Command | None:
        if kind in ("psf", "btf", "ftrace") and kernelshark.find_library():
            switches = events // 2 if kind == "btf" else events
            return [sys.executable, kernelshark.__file__, self.make("ftrace", switches), switches]
        peers: dict[str, Command] = {
            "otf2": ["otf2-print", trace / "traces.otf2"],
            "litl": ["litl_print", "-f", trace],
            "ctf": ["babeltrace2", trace, "-o", "dummy"],
        }
        return peers[kind] if kind in peers and shutil.which(str(peers[kind][0])) else None

    def load(self, kind: str, events: int, tasks: int = 64, with_peer: bool = True) -> tuple[Cost, float | None]:
        """Tracelane's time beyond that for a tiny trace, its peaks, and how many times as long its peer takes."""
        sizes = (events, TINY)
        traces = [self.make(kind, size, tasks if size == events else 64) for size in sizes]
        commands = [self.ours(trace) for trace in traces]
        if with_peer and events <= MOST_FOR_PEERS:
            commands += filter(None, (self.peer(kind, trace, size) for trace, size in zip(traces, sizes)))
        whole, tiny, *peers = measure(commands, 3 if events <= MOST_FOR_PEERS else 1)
        self.clear()
        cost = Cost(whole.cpu_s - tiny.cpu_s, whole.peak_bytes, tiny.peak_bytes)
        return cost, (peers[0].cpu_s - peers[1].cpu_s) / cost.cpu_s if peers else None


def bench_loads(bench: Bench, sizes: list[int]) -> None:
    print("Load and render. The peers are KernelShark's library, litl_print, otf2-print and babeltrace2.")
    print("format     events  ns/event  bytes/event  x peer's speed  x time, whole peak of the row above")
    for kind in ("psf", "systemview", "zephyr", "btf", "litl", "otf2", "vads", "ctf", "ftrace"):
        last: Cost | None = None
        for events in (size for size in sizes if kind not in SMALL_KINDS or size <= MOST_FOR_PEERS):
            cost, speed = bench.load(kind, events)
            growth = f"{cost.cpu_s / last.cpu_s:.1f}, {cost.peak_bytes / last.peak_bytes:.1f}" if last else ""
            size = (cost.peak_bytes - cost.tiny_peak_bytes) / events
            print(f"{kind:6} {events:10} {cost.cpu_s / events * 1e9:9.0f} {size:12.1f}"
                  f" {f'{speed:.2f}' if speed else '':>15}  {growth}")
            last = cost


def bench_tasks(bench: Bench, events: int) -> None:
    for kind in ("psf", "btf"):
        few, many = (bench.load(kind, events, tasks, with_peer=False)[0] for tasks in (640, 6400))
        print(f"{kind}, {events} events: 6,400 tasks take {many.cpu_s / few.cpu_s:.1f} x the time"
              f" and {many.peak_bytes / few.peak_bytes:.1f} x the memory of 640")


def bench_frames(bench: Bench, sizes: list[int]) -> None:
    print("1920x1080 frames over a sweep of zoom levels, and the analysis at once and at each step of the load")
    print("trace        events  frame ms: mean  worst  x first row: mean  worst  analysis ms  in steps  x at once")
    for kind in ("psf", "psf-jobs"):
        first: list[float] = []
        for events in sizes:
            output = subprocess.check_output([bench.build / "tests/bench/frames", bench.make(kind, events)])
            mean, worst, analysis, growing, steps = row = [float(word) for word in output.split()]
            first = first or row
            print(f"{kind:8} {events:10} {mean:15.1f} {worst:6.1f} {mean / first[0]:18.1f} {worst / first[1]:6.1f}"
                  f" {analysis:12.0f} {steps:9.0f} {growing / analysis:10.1f}")
            bench.clear()


def bench_spill(bench: Bench, events: int) -> None:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (SPILL_LIMIT, SPILL_LIMIT))

    trace = bench.make("psf", events)
    results, costs = [], []
    for before in (None, limit):
        costs.append(run(bench.ours(trace), before))
        stats = subprocess.check_output([bench.cli, "stats", trace, "--json"], preexec_fn=before)
        results.append((stats, (bench.scratch / "out.png").read_bytes()))
    if results[0] != results[1]:
        raise SystemExit("stats or render differ under a limit on memory")
    print(f"{events} switches under ulimit -d of 1.5 GiB: the same stats and picture, in"
          f" {costs[1].cpu_s / costs[0].cpu_s:.1f} x the time and {costs[1].peak_bytes / 2**30:.1f} GiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 10, 100])
    options = parser.parse_args()
    sizes = [millions * MILLION for millions in options.millions]
    with tempfile.TemporaryDirectory(dir=options.build) as scratch:  # /tmp may be in memory
        bench = Bench(options.build, Path(scratch))
        bench_loads(bench, sizes)
        bench_tasks(bench, min(sizes[-1], MOST_FOR_PEERS))
        bench_frames(bench, sizes)
        bench_spill(bench, sizes[-1])


if __name__ == "__main__":
    main()
