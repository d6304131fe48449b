"""Recordings whose timer misleads, or of which a part is missing."""

import tarfile

import pytest


@pytest.fixture
def folder(fixtures):
    return fixtures / "psf"


def length_us(stats):
    return (stats["end_ns"] - stats["start_ns"]) // 1000


def test_ticks_bridge_losses_longer_than_the_timer(cli, folder):
    stats = cli.document("stats", folder / "systick-slow-uart.psf")
    assert (length_us(stats), stats["lost_events"]) == (10_000_310, 4411)
    assert cli.check(folder / "systick-slow-uart.psf", "[trace]\nmax-lost-events = 5000\n").returncode == 0


def test_a_wrong_frequency_is_named_with_the_right_one(cli, folder):
    trace = folder / "wrong-frequency.psf"
    rules = "[task Fast]\ndeadline = 2ms\n[task Mid]\ndeadline = 1s\n"
    assert cli.results(trace, rules) == ["cannot-tell"] * 2
    assert cli.results(trace, rules, "--frequency", 25000000) == ["pass"] * 2
    [warning] = cli.document("stats", trace)["warnings"]
    assert "--frequency 25000000," in warning["message"]
    stats = cli.document("stats", trace, "--frequency", 25000000)
    assert (length_us(stats), stats["warnings"]) == (119_779, [])


def test_a_stream_in_an_archive_is_the_stream(cli, folder, tmp_path):
    trace = folder / "freertos-4.6.6-periodic.psf"
    with tarfile.open(tmp_path / "trace.tar", "w") as archive:
        archive.add(trace, "trace")
    alone, packed = (cli.document("stats", path) for path in (trace, tmp_path / "trace.tar"))
    assert all(packed[key] == alone[key] for key in ("events", "lost_events", "gaps", "end_ns", "tasks"))


def test_no_rule_passes_with_a_recording_left_out(cli, folder, tmp_path):
    trace, joined = folder / "freertos-4.6.6-periodic.psf", tmp_path / "joined.psf"
    joined.write_bytes(trace.read_bytes() + (folder / "zephyr-4.6.6-inversion.psf").read_bytes())
    assert cli.check(trace, "[task Fast]\ndeadline = 2ms\n").returncode == 0
    assert cli.check(joined, "[task Fast]\ndeadline = 2ms\n").returncode == 4


def test_a_core_without_its_file_is_unknown(cli, folder, tmp_path):
    first, second, joined = tmp_path / "a0.psf", tmp_path / "b1.psf", tmp_path / "joined.psf"
    first.write_bytes((folder / "core-0.psf").read_bytes())
    second.write_bytes((folder / "core-1.psf").read_bytes())
    for instant in cli.document("state", first, "--at", "@0", "--at", "@50000000")["instants"]:
        assert [cpu["state"] == "unknown" for cpu in instant["cpus"]] == [False, True]
    assert cli.check(first, "[trace]\nmax-lost-events = 0\n").returncode == 4
    assert "one core’s file" in cli.refusal("stats", second)

    joined.write_bytes(first.read_bytes() + second.read_bytes())
    stats = cli.document("stats", joined)
    assert (stats["events"], stats["warnings"]) == (609, [])
    assert "70.2%" in cli.text("stats", joined)
    assert cli.check(joined, "[trace]\nmax-lost-events = 0\n").returncode == 0
