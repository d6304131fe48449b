"""Measures what the cache and the second core are worth, and a search."""

import os
import sys
import tempfile
from pathlib import Path

from files import MILLION, Bench, Command, measure

NEEDLES = ("no such text", "987654", "1, priority=11")


def bench_reopening(bench: Bench) -> None:
    print("`timing` of 30 million events. The first run writes the cache.")
    print("trace     first s  wall/CPU  second/first  without the cache: s  wall/CPU  x one core's speed")
    for kind in ("psf", "psf-jobs", "btf", "ftrace"):
        timing: Command = [bench.cli, "timing", bench.make(kind, 30 * MILLION)]
        cached: Command = ["env", "-u", "TRACELANE_CACHE", *timing]
        os.sync()
        clear: Command = [bench.cli, "cache", "--clear"]
        plain, single, _, first, second = measure(
            [timing, ["env", "TRACELANE_THREADS=1", *timing], clear, cached, cached], 3)
        print(f"{kind:8} {first.wall_s:8.1f} {first.wall_s / first.cpu_s:9.2f} {second.wall_s / first.wall_s:13.3f}"
              f" {plain.wall_s:21.1f} {plain.wall_s / plain.cpu_s:9.2f} {single.wall_s / plain.wall_s:19.2f}")
        bench.clear()


def bench_search(bench: Bench) -> None:
    for kind in ("psf", "psf-jobs", "btf", "ftrace"):
        trace = bench.make(kind, 10 * MILLION)
        searches: list[Command] = [[bench.cli, "events", trace, "--match", needle] for needle in NEEDLES]
        load, timing, *found = measure([[bench.cli, "info", trace], [bench.cli, "timing", trace], *searches], 3)
        search_s = max(cost.wall_s for cost in found) - load.wall_s
        print(f"{kind}: a search that finds nothing takes {search_s / timing.wall_s:.2f} x a load and analysis")
        bench.clear()


def bench_lttng(bench: Bench) -> None:
    trace = bench.make("ctf", 10 * MILLION)
    ours, peer = measure([[bench.cli, "info", trace], ["babeltrace2", trace, "-o", "dummy"]], 5)
    print(f"LTTng: {peer.wall_s / ours.wall_s:.2f} x the speed of `babeltrace2 -o dummy` in wall time,"
          f" and {peer.cpu_s / ours.cpu_s:.2f} x in CPU time")


def main() -> None:
    build = Path(sys.argv[1])
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        os.environ["XDG_CACHE_HOME"] = os.environ["XDG_CONFIG_HOME"] = str(Path(scratch).resolve() / "home")
        bench = Bench(build, Path(scratch))
        bench_reopening(bench)
        bench_search(bench)
        bench_lttng(bench)


if __name__ == "__main__":
    main()
