"""Measures a live capture in the real window under Xvfb, from a board on a pseudo-terminal."""

import ctypes
import hashlib
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from board import Bench
from desktop import Desktop
from waiting import wait_until
from window import Window

FLOOD_BYTES_PER_S = 10_000_000
FLOOD_S = 60
QUIET_S = 20
PROBES = 30
RECORD_SIZE = 16
CORES_OFFSET = 12
RUNNING = 0x1E7452


def cpu_s(process):
    return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def recording(desktop, build):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        bench = Bench(build, home / "bench")
        board = bench.plug_usb()
        link = ["--port", board.port, "--baud", 921600]  # a slower line's warning would move the probed lane
        window = Window(desktop, build / "app/gui/tracelane", home, *link, env=bench.env)
        board.answer(b"")
        try:
            yield board, window, next((home / "Tracelane").iterdir())
        finally:
            window.close()
            bench.close()


def flood(desktop, build):
    total = FLOOD_BYTES_PER_S * FLOOD_S
    with tempfile.TemporaryFile() as source, recording(desktop, build) as (board, window, capture):
        subprocess.run([build / "tests/bench/make-trace", "psf", str(total // RECORD_SIZE)], stdout=source, check=True)
        source.seek(0)
        sent = hashlib.sha256()
        start = time.monotonic()
        while piece := source.read(FLOOD_BYTES_PER_S // 200):
            board.send(piece)
            sent.update(piece)
            time.sleep(max(0, start + source.tell() / FLOOD_BYTES_PER_S - time.monotonic()))
        taken_s = time.monotonic() - start
        shown_ns = window.view()[1]
        wait_until(lambda: capture.stat().st_size == source.tell(), "the last bytes")
        with capture.open("rb") as kept:
            is_whole = hashlib.file_digest(kept, "sha256").digest() == sent.digest()
        window.key("ctrl+r")
        window.wait_for_text("Saved in")
        print(
            f"Flood: {total / taken_s / 1e6:.2f} MB/s for {taken_s:.1f} s, {total / taken_s / 1.2e6:.1f} x a 12 Mbaud"
            f" line; the file is {'whole' if is_whole else 'NOT WHOLE'}; at the last byte the window showed"
            f" {shown_ns / window.view()[1]:.1%} of the trace; {cpu_s(window.process) / taken_s:.2f} cores"
        )
        return is_whole


class Screen:
    def __init__(self, name):
        self.x = ctypes.CDLL("libX11.so.6")
        self.x.XOpenDisplay.restype = self.x.XGetImage.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.x.XOpenDisplay(name.encode()))
        self.root = self.x.XDefaultRootWindow(self.display)

    def pixel(self, x, y):
        z_pixmap, all_planes = 2, ctypes.c_ulong(0xFFFFFF)
        image = ctypes.c_void_p(self.x.XGetImage(self.display, self.root, x, y, 1, 1, all_planes, z_pixmap))
        color = self.x.XGetPixel(image, 0, 0) & 0xFFFFFF
        self.x.XDestroyImage(image)
        return color


class Ticker:
    """A board with one event a millisecond, which runs its first task or its second."""

    def __init__(self, board, build):
        self.board = board
        self.count = 0
        header = bytearray(subprocess.check_output([build / "tests/bench/make-trace", "psf", "0"]))
        header[CORES_OFFSET] = 1
        board.send(header)
        self.start = time.monotonic()

    def run(self, task, until):
        while not until():
            now_us = int((time.monotonic() - self.start) * 1e6)
            self.count += 1
            self.board.send(struct.pack("<HHIII", 0x2037, self.count & 0xFFFF, now_us, 0x20001000 + 128 * task, 1))
            time.sleep(0.001)


def after(seconds):
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


def latency_and_quiet(desktop, build):
    with recording(desktop, build) as (board, window, _):
        ticker = Ticker(board, build)
        ticker.run(0, after(0.3))
        ticker.run(1, after(1.5))
        edge = window.point(0.989, 24 + 30 + 24 + 12)
        screen = Screen(desktop.env["DISPLAY"])
        delays_ms = []
        for _ in range(PROBES):
            ticker.run(1, after(0.2))
            too_late = after(2)
            ticker.run(1, lambda: screen.pixel(*edge) != RUNNING or too_late())
            assert not too_late(), "the probe is not on the first task's live edge"
            start, too_late = time.monotonic(), after(2)
            ticker.run(0, lambda: screen.pixel(*edge) == RUNNING or too_late())
            delays_ms.append((time.monotonic() - start) * 1e3)
        print(f"Event to pixel at 1 kHz: median {statistics.median(delays_ms):.0f} ms, worst {max(delays_ms):.0f} ms")

        time.sleep(2)
        before = cpu_s(window.process)
        time.sleep(QUIET_S)
        print(f"Quiet link: {(cpu_s(window.process) - before) / QUIET_S:.2%} of a core")


def main():
    build = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        desktop = Desktop(Path(folder))
        try:
            latency_and_quiet(desktop, build)
            return 0 if flood(desktop, build) else 1
        finally:
            desktop.close()


if __name__ == "__main__":
    sys.exit(main())
