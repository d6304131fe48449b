"""Suspends the computer, as far as a program on the bench can tell."""

import os
import signal
from contextlib import contextmanager
from pathlib import Path

from waiting import wait_until


def is_frozen(process):
    threads = Path(f"/proc/{process.pid}/task").glob("*/stat")
    try:
        return all(thread.read_text().rpartition(")")[2].split()[0] == "T" for thread in threads)
    except (FileNotFoundError, ProcessLookupError):  # a thread has just ended
        return False


class Lid:
    def __init__(self, build, bench):
        self.clock = bench.root / "slept"
        self.clock.touch()
        bench.env["LD_PRELOAD"] += f":{build / 'tests/support/fake-sleep.so'}"
        bench.env["FAKE_SLEEP_FILE"] = str(self.clock)

    @contextmanager
    def closed(self, process, seconds):
        """What a board sends within the block waits in the kernel until the process wakes."""
        process.send_signal(signal.SIGSTOP)
        try:
            wait_until(lambda: is_frozen(process), "the process to stop")
            yield
            os.truncate(self.clock, self.clock.stat().st_size + seconds)
        finally:
            process.send_signal(signal.SIGCONT)
