"""Measures speed and memory on traces that it makes. Each figure stands beside another of the same run."""

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from make_ctf import write_kernel_trace

ROUNDS = 3
KERNEL_EVENTS = 1_000_000
TINY = 2000
FORMATS = ("psf", "btf")


@dataclass
class Cost:
    cpu_s: float
    wall_s: float
    peak_bytes: int


def measure(*command: object) -> Cost:
    """The cheapest of a few runs, which is the one that the rest of the machine disturbed least."""
    costs = []
    for _ in range(ROUNDS):
        start = time.monotonic()
        process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"{command} failed")
        costs.append(Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - start, usage.ru_maxrss * 1024))
    return min(costs, key=lambda cost: cost.cpu_s)


def make_trace(build: Path, kind: str, switches: int, path: Path) -> Path:
    with path.open("wb") as out:
        subprocess.run([build / "tests/bench/make-trace", kind, str(switches)], stdout=out, check=True)
    return path


def bench_files(build: Path, scratch: Path, switches: int) -> None:
    print("Load and render, less the cost of a tiny trace; then 1920x1080 frames over a sweep of zoom levels")
    print("format   switches  ns/switch  bytes/switch  x sha256sum  frame ms: mean  worst")
    for kind in FORMATS:
        render = [build / "app/cli/tracelane-cli", "render", "--width", 1920, "-o", scratch / "out.png"]
        base = measure(*render, make_trace(build, kind, TINY, scratch / "trace"))
        for size in (switches // 10, switches):
            trace = make_trace(build, kind, size, scratch / "trace")
            cost = measure(*render, trace)
            cpu_s = cost.cpu_s - base.cpu_s
            frames = subprocess.check_output([build / "tests/bench/frames", trace], text=True).split()
            print(
                f"{kind:6} {size:10} {cpu_s / size * 1e9:10.0f} {(cost.peak_bytes - base.peak_bytes) / size:13.1f}"
                f" {cpu_s / measure('sha256sum', trace).cpu_s:12.1f} {frames[0]:>15} {frames[1]:>6}"
            )


def bench_kernel_trace(build: Path, folder: Path) -> None:
    write_kernel_trace(folder, KERNEL_EVENTS)
    ours = measure(build / "app/cli/tracelane-cli", "stats", folder)
    peer = measure("babeltrace2", folder, "-o", "dummy")
    print(
        f"A kernel trace of {KERNEL_EVENTS} events: stats takes {ours.wall_s:.2f} s of wall time,"
        f" {ours.wall_s / peer.wall_s:.2f} x babeltrace2 -o dummy"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--switches", type=int, default=4_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench_files(options.build, Path(scratch), options.switches)
        bench_kernel_trace(options.build, Path(scratch, "kernel"))


if __name__ == "__main__":
    main()
