"""Tests wait for what they expect, never for a fixed time."""

import os
import subprocess
import time

TIMEOUT_S = int(os.environ.get("TRACELANE_TEST_TIMEOUT", 30))


def wait_until(condition, what):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + TIMEOUT_S
    while True:
        value = condition()
        if value:
            return value
        assert time.monotonic() < deadline, f"timed out waiting for {what() if callable(what) else what}"
        time.sleep(0.05)


def stop(process):
    process.terminate()
    try:
        process.wait(TIMEOUT_S)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
