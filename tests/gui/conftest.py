import pytest

from desktop import Desktop
from window import Window


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    started = Desktop(tmp_path_factory.mktemp("desktop"))
    yield started
    started.close()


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
def inversion(fixtures):
    return fixtures / "psf" / "zephyr-4.6.6-inversion.psf"
