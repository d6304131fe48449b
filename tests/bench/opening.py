"""Opens large traces in the real window under Xvfb, and measures the first picture and the main loop's stalls.

A stall is the longest wait for the answer to a call that the main loop must serve, asked again as soon as it comes.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from gi.repository import GLib

from board import Bench
from desktop import Desktop
from files import Bench as Traces
from live import Screen
from window import Window

HEADING = 0xEBEBEB
HEADING_POINTS = (600, 138), (600, 264)  # the second is below two notices and a single CPU
SEARCH_S = 5
# The largest is last, since freeing its memory and its file stalls whatever a virtual machine runs next.
TRACES = [("btf", 10), ("litl", 10), ("otf2", 10), ("ctf", 1), ("vads", 1), ("psf-jobs", 1), ("psf-jobs", 10),
          ("psf-jobs", 100)]


class Probe:
    def __init__(self, desktop, window):
        self.app = window.application()
        self.screen = Screen(desktop.env["DISPLAY"])
        self.threads = Path(f"/proc/{window.process.pid}/task")

    def first_picture_ms(self, path):
        start = time.monotonic()
        arguments = GLib.Variant("(asa{sv})", ([path.resolve().as_uri()], {}))
        self.app.bus.call(self.app.owner, self.app.path, "org.freedesktop.Application", "Open", arguments, None, 0, -1)
        while all(self.screen.pixel(*point) != HEADING for point in HEADING_POINTS):
            assert time.monotonic() < start + 120, "no picture came"
            time.sleep(0.003)
        return (time.monotonic() - start) * 1e3

    def worst_stall_ms(self, goes_on):
        worst = 0
        while goes_on():
            start = time.monotonic()
            self.app.call("org.gtk.Actions", "List")
            worst = max(worst, time.monotonic() - start)
            time.sleep(0.003)
        return worst * 1e3

    def read_threads(self, name):
        try:
            return [(thread / name).read_text() for thread in self.threads.iterdir()]
        except OSError:  # one has just ended
            return self.read_threads(name)

    def is_loading(self):
        return "load\n" in self.read_threads("comm")

    def is_analysing(self):
        return any("(pool-tracelane) R" in status for status in self.read_threads("stat"))


def measure(desktop, build, home, path):
    bench = Bench(build, home / "bench")
    window = Window(desktop, build / "app/gui/tracelane", home, env={**bench.env, "TRACELANE_CACHE": "off"})
    try:
        time.sleep(2)
        probe = Probe(desktop, window)
        first_ms = probe.first_picture_ms(path)
        loading_ms = probe.worst_stall_ms(probe.is_loading)
        settled = time.monotonic() + 0.5
        analysing_ms = probe.worst_stall_ms(lambda: time.monotonic() < settled or probe.is_analysing())
        window.key("ctrl+f")
        window.type("worker-7")
        end = time.monotonic() + SEARCH_S
        return first_ms, loading_ms, analysing_ms, probe.worst_stall_ms(lambda: time.monotonic() < end)
    finally:
        window.close()
        bench.close()


def main():
    build = Path(sys.argv[1]).resolve()
    print("trace        events  first picture ms  longest stall ms: loading  analysing  searching")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory(dir=build) as scratch:
        traces = Traces(build, Path(scratch))
        desktop = Desktop(Path(folder))
        try:
            for kind, millions in TRACES:
                trace = traces.make(kind, millions * 10**6)
                os.sync()  # or the disk would still be busy with it
                figures = measure(desktop, build, Path(tempfile.mkdtemp(dir=folder)), trace)
                traces.clear()
                print("{:8} {:10} {:17.0f} {:26.0f} {:10.0f} {:10.0f}".format(kind, millions * 10**6, *figures))
        finally:
            desktop.close()


if __name__ == "__main__":
    main()
