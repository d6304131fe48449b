import subprocess
from contextlib import contextmanager

import pytest

from waiting import stop
from window import Window


@pytest.fixture
def launch(desktop, build, bench, tmp_path):
    """Starts the program, which sees the bench's ports and no real one. At the end it must quit cleanly."""
    windows = []

    def start(*arguments, **env):
        program = build / "app" / "gui" / "tracelane"
        windows.append(Window(desktop, program, tmp_path, *arguments, env={**bench.env, **env}))
        return windows[-1]

    yield start
    for window in windows:
        window.close()


@pytest.fixture
def drop(desktop, build):
    """Drags files from a second process onto the window. That process lives until the block ends."""

    @contextmanager
    def drag(*paths):
        source = subprocess.Popen([build / "tests" / "gui" / "drag-source", *paths], env=desktop.env)
        try:
            desktop.xdotool("windowmove", "--sync", desktop.find_window("--pid", source.pid), 1500, 300, "sleep", 0.5)
            desktop.drag((1600, 430), (700, 400), pause_s=0.15)
            yield
        finally:
            stop(source)

    return drag
