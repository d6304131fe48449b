import pytest

from desktop import Desktop
from window import Window


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    started = Desktop(tmp_path_factory.mktemp("desktop"))
    yield started
    started.close()


@pytest.fixture
def launch(desktop, build, tmp_path):
    """Starts the program. At the end of the test it must quit cleanly."""
    windows = []

    def start(*arguments, **env):
        windows.append(Window(desktop, build / "app" / "gui" / "tracelane", tmp_path, *arguments, env=env))
        return windows[-1]

    yield start
    for window in windows:
        window.close()


@pytest.fixture
def inversion(fixtures):
    return fixtures / "psf" / "zephyr-4.6.6-inversion.psf"
