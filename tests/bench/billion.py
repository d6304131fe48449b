"""Opens a billion events in the real window twice, zooms and searches. It needs 65 GB of free disk.

A second argument is another number of millions.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from board import Bench
from desktop import Desktop
from files import Bench as Traces
from opening import SEARCH_S, Probe
from window import Window

QUIET_S = 1


def wait_until_settled(probe):
    """Returns when it last loaded or analysed, and the longest stall until then."""
    busy_at = time.monotonic()

    def goes_on():
        nonlocal busy_at
        if probe.is_loading() or probe.is_analysing():
            busy_at = time.monotonic()
        return time.monotonic() < busy_at + QUIET_S

    stall_ms = probe.worst_stall_ms(goes_on)
    return busy_at, stall_ms


def while_typing(probe, window, *keys):
    with subprocess.Popen(["xdotool", "key", "--delay", "150", *keys], env=window.env) as typing:
        return probe.worst_stall_ms(lambda: typing.poll() is None)


def visit(desktop, build, home, path, title):
    bench = Bench(build, Path(tempfile.mkdtemp(dir=home)))
    window = Window(desktop, build / "app/gui/tracelane", home, env=bench.env)
    try:
        time.sleep(2)
        probe = Probe(desktop, window)
        start = time.monotonic()
        first_ms = probe.first_picture_ms(path)
        settled_at, opening_ms = wait_until_settled(probe)
        while "cache\n" in probe.read_threads("comm"):
            time.sleep(0.2)
        zooming_ms = while_typing(probe, window, *["w"] * 40, *["d"] * 10, *["s"] * 40)
        window.key("ctrl+f")
        window.type("worker-7")
        end = time.monotonic() + SEARCH_S
        searching_ms = probe.worst_stall_ms(lambda: time.monotonic() < end)
        print(f"{title:24} {first_ms:9.0f} {settled_at - start:11.2f} {opening_ms:26.0f} {zooming_ms:8.0f}"
              f" {searching_ms:10.0f}")
        return settled_at - start
    finally:
        window.close()
        bench.close()


def drop_from_memory(path):
    with path.open() as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def main():
    build = Path(sys.argv[1]).resolve()
    millions = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory(dir=build) as scratch:
        home = Path(scratch)
        trace = Traces(build, home).make("psf-jobs", millions * 10**6)
        os.sync()
        desktop = Desktop(Path(folder))
        try:
            print("                         picture ms  findings s  longest stall ms: opening  zooming  searching")
            first_s = visit(desktop, build, home, trace, "first")
            again_s = visit(desktop, build, home, trace, "second")
            third_s = visit(desktop, build, home, trace, "third")
            index = next(home.glob(".cache/tracelane/traces/*.index"))
            sweep = [build / "tests/bench/frames", trace, "--cached"]
            frames = [subprocess.check_output(sweep, text=True, env={**desktop.env, "HOME": str(home)}).split()
                      for _ in range(2)]
            drop_from_memory(index)
            cold_s = visit(desktop, build, home, trace, "again, all from the disk")
        finally:
            desktop.close()
        print("Over the first time:", ", ".join(f"{each / first_s:.4f}" for each in (again_s, third_s, cold_s)))
        print(f"The index has {index.stat().st_size / 1e9:.1f} GB.")
        print("Mean and worst frame in ms: {} and {}; once in memory {} and {}".format(*frames[0], *frames[1]))


if __name__ == "__main__":
    main()
