"""Measures the memory of the command line over a long capture, from a board on a pseudo-terminal."""

import os
import signal
import subprocess
import sys
import tempfile
import time
import tty
from pathlib import Path

N_EVENTS = 30_000_000
RECORD_SIZE = 16
BYTES_PER_S = 24_000_000
N_SAMPLES = 5
RULES = "[trace]\nforbid = deadlock\n[task worker-1]\nmax-load = 50%\n[task worker-*]\ndeadline = 10s\n"
PLANS: dict[str, list[str]] = {
    "one file": [],
    "one file, rules": ["--rules", "rules.ini"],
    "ring of 3, rules": ["--rotate-size", "20MB", "--ring", "3", "--rules", "rules.ini"],
}


def peak_mb(pid: int) -> int:
    """The resident set rises and falls as the index lets go of its pages, so its peak shows best whether it grows."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 // 10**6


def play(build: Path, board: int, pid: int) -> list[int]:
    peaks: list[int] = []
    n_sent, start = 0, time.monotonic()
    with subprocess.Popen([build / "tests/bench/make-trace", "psf", str(N_EVENTS)], stdout=subprocess.PIPE) as source:
        assert source.stdout is not None
        while piece := source.stdout.read(1 << 16):
            n_sent += len(piece)
            while piece:
                piece = piece[os.write(board, piece):]
            time.sleep(max(0, start + n_sent / BYTES_PER_S - time.monotonic()))
            if n_sent >= (len(peaks) + 1) * N_EVENTS * RECORD_SIZE // N_SAMPLES:
                peaks.append(peak_mb(pid))
    return peaks


def measure(build: Path, folder: Path, title: str) -> bool:
    (folder / "rules.ini").write_text(RULES)
    board, port = os.openpty()
    tty.setraw(port)
    command = [str(build / "app/cli/tracelane-cli"), "capture", "--port", os.ttyname(port), "--listen-only", "-o", "n"]
    env = {**os.environ, "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}
    with subprocess.Popen(command + PLANS[title], cwd=folder, env=env, stderr=subprocess.PIPE, text=True) as capture:
        try:
            while not (folder / "n").exists() and capture.poll() is None:
                time.sleep(0.01)
            peaks = play(build, board, capture.pid)
            ticks = sum(map(int, Path(f"/proc/{capture.pid}/stat").read_text().split()[13:15]))
        finally:
            capture.send_signal(signal.SIGINT)
        said = capture.communicate()[1]
    os.close(board)
    os.close(port)
    is_whole = f"{N_EVENTS} events" in said and "with 0 lost" in said
    print(
        f"Night, {title}: peak MB after each {N_EVENTS // N_SAMPLES:,} events {peaks};"
        f" {ticks / os.sysconf('SC_CLK_TCK') / N_EVENTS * 1e9:.0f} ns of CPU an event;"
        f" {'all events counted' if is_whole else 'NOT WHOLE: ' + said}"
    )
    return is_whole


def main() -> int:
    results = []
    for title in PLANS:
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(Path(sys.argv[1]).resolve(), Path(folder), title))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
