"""The cache is never the truth. tests/unit/test-cache.c reopens every fixture."""

import mmap
import os
import resource
import shutil
import subprocess
import time
import zipfile
from pathlib import Path

import pytest


class Cache:
    def __init__(self, cli):
        self.cli = cli
        self.folder = Path(os.environ["XDG_CACHE_HOME"]) / "tracelane/traces"

    def files(self, pattern="*"):
        return sorted(self.folder.glob(pattern))

    def read(self, *words, **options):
        """Holds a command against itself without the cache. Returns whether it took the trace from there."""
        time.sleep(0.02)  # a file that has changed within the clock's present tick is not kept
        before = {path: path.stat().st_mtime_ns for path in self.files("*.index")}
        pins = [path.open() for path in before]  # so that a new file cannot pass for one of these
        cached, fresh = self.cli.run(*words, **options), self.cli.run(*words, "--no-cache", **options)
        assert (cached.stdout, cached.stderr) == (fresh.stdout, fresh.stderr)
        is_kept = bool(before) and self.files("*.index") == list(before) and all(
            os.fstat(pin.fileno()).st_nlink for pin in pins)
        for pin in pins:
            pin.close()
        return is_kept


@pytest.fixture
def cache(cli, monkeypatch):
    monkeypatch.setenv("TRACELANE_CACHE", "always")
    return Cache(cli)


@pytest.fixture
def trace(inversion, tmp_path):
    return Path(shutil.copy(inversion, tmp_path))


def test_every_report_is_the_same_from_the_cache(cache, controller, tmp_path):
    (tmp_path / "rules.ini").write_text("[task *]\ndeadline = 1s\n[region *]\nmax-duration = 1s\n")
    assert not cache.read("info", controller)
    for words in (["timing"], ["timing", "--json"], ["findings"], ["findings", "--from", "1s"], ["events"], ["stats"],
                  ["chain"], ["memory"], ["objects"], ["flows"], ["why", "--task", "Filter", "--worst"],
                  ["rules"], ["timing", "--rules", tmp_path / "rules.ini"], ["render", "-o", "-"]) * 2:
        assert cache.read(words[0], controller, *words[1:])
    assert {path.stat().st_mode & 0o777 for path in cache.files()} == {0o600}
    assert cache.folder.stat().st_mode & 0o777 == 0o700


def test_a_small_trace_is_not_kept(cache, monkeypatch, trace):
    monkeypatch.delenv("TRACELANE_CACHE")
    cache.read("timing", trace)
    assert cache.files() == []


def rewrite_in_place(path):
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"High", b"Hugh"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace(path):
    other = Path(shutil.copy2(path, path.with_name("other")))
    rewrite_in_place(other)
    other.replace(path)


@pytest.mark.parametrize("change", [
    rewrite_in_place, replace, lambda path: path.write_bytes(path.read_bytes() + bytes(7)),
    lambda path: os.truncate(path, 3000), lambda path: Path(f"{path}.gaps").write_text("2000\n"),
], ids=["changed", "replaced", "grown", "cut", "gaps"])
def test_a_changed_file_is_read_again(cache, change, trace):
    assert [cache.read("findings", trace) for _ in range(2)] == [False, True]
    change(trace)
    assert [cache.read("findings", trace) for _ in range(2)] == [False, True]
    assert len(cache.files("*.index")) == 1


@pytest.mark.parametrize("source, name, neighbour", [
    ("ctf/linux-6.1-inversion", ".", "note"), ("zephyr/queue.ctf", "queue.ctf", "metadata"),
    ("systemview/freertos11-periodic.SVDat", "freertos11-periodic.SVDat", "SysView_FreeRTOS.txt"),
    ("psf/core-0.psf", "core-0.psf", "core-1.psf")])
def test_a_file_that_the_trace_would_read_may_come_later(cache, fixtures, name, neighbour, source, tmp_path):
    folder = tmp_path / "trace"
    if name == ".":
        shutil.copytree(fixtures / source, folder)
    else:
        folder.mkdir()
        shutil.copy(fixtures / source, folder)
    assert [cache.read("info", folder / name) for _ in range(2)] == [False, True]
    shutil.copy(fixtures / "psf/core-1.psf", folder / neighbour)
    assert not cache.read("info", folder / name)


def test_other_options_names_and_languages_get_their_own(cache, fixtures, locale_env, trace):
    assert not cache.read("timing", trace)
    assert not cache.read("timing", trace, "--frequency", 1000)
    assert not cache.read("findings", trace, env={**os.environ, **locale_env("de_DE")})
    assert cache.read("findings", trace)
    labelled = fixtures / "ftrace/inversion-v6.dat"
    assert [cache.read("findings", labelled, *words) for words in ([], ["--json"])] == [False, True]


def test_an_archive_is_kept_and_inputs_stay_safe(cache, cli, tmp_path, trace):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(trace, "a.psf")
    assert [cache.read("stats", tmp_path / "a.zip") for _ in range(2)] == [False, True]
    folder = Path(shutil.copytree(Path(__file__).parent.parent / "fixtures/ctf/linux-6.1-inversion", tmp_path / "ctf"))
    assert [cache.read("info", folder) for _ in range(2)] == [False, True]
    assert "part of the trace" in cli.refusal("render", folder, "-o", next(folder.rglob("metadata")).with_name("a.png"),
                                              status=2)


def flip(path):
    before = path.stat()
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("harm", [flip, Path.unlink, lambda path: os.truncate(path, path.stat().st_size // 2),
                                  lambda path: os.truncate(path, 0), lambda path: (path.unlink(), os.mkfifo(path))],
                         ids=["flipped", "gone", "cut", "empty", "pipe"])
def test_a_damaged_cache_is_a_plain_reload(cache, cli, harm, trace):
    cache.read("findings", trace)
    expected = [cli.text(command, trace) for command in ("findings", "timing", "intervals")]
    assert len(cache.files()) == 5
    for index in range(5):
        time.sleep(0.02)
        harm(cache.files()[index])
        assert [cli.text(command, trace) for command in ("findings", "timing", "intervals")] == expected
        assert cache.read("findings", trace)


def test_an_index_that_was_only_touched_is_checked_and_used(cache, trace):
    cache.read("info", trace)
    cache.files("*.index")[0].touch()
    assert cache.read("events", trace)


def test_a_disk_that_takes_no_more_leaves_nothing(cache, controller):
    cache.read("info", controller, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)))
    assert cache.files() == []


def test_the_longest_unused_goes_first(cache, cli, controller, tmp_path):
    traces = [shutil.copy(controller, tmp_path / name) for name in "abc"]
    cache.read("info", traces[0])
    limit = cli.document("cache")["bytes"] * 29 // 10
    cli.run("cache", "--limit", limit)
    for index in 1, 0, 2:
        cache.read("info", traces[index])
    assert cli.document("cache")["traces"] == 2 and cli.document("cache")["bytes"] <= limit
    assert [cache.read("info", traces[index]) for index in (0, 2, 1)] == [True, True, False]


def test_it_can_be_cleared_and_turned_off(cache, cli, fixtures, trace):
    cache.read("timing", trace)
    assert "holds 1 trace" in cli.text("cache") and cli.document("cache", "--clear")["bytes"] == 0
    cache.read("timing", trace)
    assert not cli.document("cache", "--off")["on"]
    cache.read("timing", trace)
    assert cache.files() == []
    settings = Path(os.environ["XDG_CONFIG_HOME"]) / "tracelane/cache.ini"
    shutil.copy(fixtures / "stored/cache-1.ini", settings)
    assert [cli.document("cache")[key] for key in ("on", "limit_bytes")] == [False, 5_000_000_000]
    cli.run("cache", "--on")
    assert [cache.read("timing", trace) for _ in range(2)] == [False, True]


@pytest.fixture(scope="module")
def large(build, tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "jobs.psf"
    with path.open("wb") as out:
        subprocess.run([build / "tests/bench/make-trace", "psf-jobs", "3000000", "8"], stdout=out, check=True)
    yield path
    path.unlink()


def test_any_number_of_cores_and_of_programs_agree(cache, cli, large):
    expected = cli.text("timing", large, "--json", "--no-cache", env={**os.environ, "TRACELANE_THREADS": "1"})
    runs = [subprocess.Popen([cli.path, "timing", large, "--json"], stdout=subprocess.PIPE, text=True,
                             env={**os.environ, "TRACELANE_THREADS": str(count)}) for count in (2, 3, 7)]
    assert [run.communicate(timeout=60)[0] for run in runs] == [expected] * 3
    assert cli.text("timing", large, "--json") == expected


def test_a_kill_while_it_is_written_is_a_plain_reload(cache, cli, large):
    with subprocess.Popen([cli.path, "timing", large], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not cache.files("*.index"):
            time.sleep(0.001)
        process.kill()
    cache.read("stats", large)
    assert cache.read("stats", large)


def test_a_file_that_a_program_could_write_unseen_is_not_kept(cache, trace):
    with trace.open("r+b") as file, mmap.mmap(file.fileno(), 0):
        file.close()
        cache.read("info", trace)
    assert cache.files() == []
