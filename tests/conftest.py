"""Fixtures for the tests that run the built programs. TRACELANE_BUILD names the build folder."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests" / "support"))
os.environ["DBUS_SYSTEM_BUS_ADDRESS"] = "disabled:"  # a capture asks logind, and no test may reach the real one

from board import Bench  # noqa: E402
from command_line import CommandLine  # noqa: E402
from debug_servers import OpenOcd  # noqa: E402
from desktop import Desktop  # noqa: E402
from lid import Lid  # noqa: E402
from logind import Logind  # noqa: E402
from night import RULES, Night  # noqa: E402
from waiting import stop  # noqa: E402


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("TRACELANE_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def fixtures():
    return ROOT / "tests" / "fixtures"


@pytest.fixture(scope="session")
def cli(build):
    return CommandLine(build / "app" / "cli" / "tracelane-cli")


@pytest.fixture(autouse=True)
def data_home(monkeypatch, tmp_path_factory):
    """A capture remembers its board there, and the cache lies beside it. The window has a home of its own."""
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
    return folder


@pytest.fixture
def bench(build, tmp_path):
    made = Bench(build, tmp_path / "bench")
    yield made
    made.close()


@pytest.fixture
def lid(build, bench):
    return Lid(build, bench)


@pytest.fixture
def openocd():
    started = OpenOcd()
    yield started
    started.close()


@pytest.fixture
def logind(bench):
    mock = Logind(bench.env["DBUS_SYSTEM_BUS_ADDRESS"])
    yield mock
    mock.close()


@pytest.fixture(scope="session")
def locale_env(tmp_path_factory):
    """The variables that select a language, whose locale is compiled here since few machines have it."""
    folder = tmp_path_factory.mktemp("locales")

    def make(language):
        name = f"{language}.UTF-8"
        if not (folder / name).exists():
            subprocess.run(["localedef", "-i", language, "-f", "UTF-8", folder / name], check=True)
        return {"LOCPATH": str(folder), "LC_ALL": name}

    return make


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    started = Desktop(tmp_path_factory.mktemp("desktop"))
    yield started
    started.close()


@pytest.fixture
def inversion(fixtures):
    return fixtures / "psf" / "zephyr-4.6.6-inversion.psf"


@pytest.fixture
def streams(fixtures):
    """A recording of each recorder, by its name."""
    return {"percepio": fixtures / "psf/freertos-4.11.1-heap-leak.psf",
            "systemview": fixtures / "systemview/freertos11-periodic.SVDat",
            "zephyr": fixtures / "zephyr/4.3-inversion.ctf"}


@pytest.fixture
def replay(cli, tmp_path):
    """Returns the link to the virtual board."""
    started = []

    def start(*words):
        command = [cli.path, "replay", *map(str, words), "--link", tmp_path / "board"]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        assert started[-1].stdout.readline().strip() == os.readlink(tmp_path / "board")
        return tmp_path / "board"

    yield start
    for process in started:
        stop(process)
        process.stdout.close()
        assert process.returncode == 0 and not (tmp_path / "board").is_symlink()


@pytest.fixture
def controller(fixtures, tmp_path):
    path = tmp_path / "controller.psf"
    path.write_bytes(gzip.decompress((fixtures / "psf" / "controller.psf.gz").read_bytes()))
    return path


@pytest.fixture
def night(cli, bench, tmp_path):
    started = []
    (tmp_path / "night").mkdir()
    (tmp_path / "night" / "rules.ini").write_text(RULES)

    def start(*words, **options):
        started.append(Night(cli, bench, tmp_path / "night", words, **options))
        return started[-1]

    yield start
    for each in started:
        stop(each.process)
