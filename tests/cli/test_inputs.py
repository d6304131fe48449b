"""No output replaces or spoils anything that the command reads."""

import os
import shutil
import subprocess

import pytest

from firmware import JOB_SIZE, Firmware
from waiting import stop, wait_until

RULES = "[trace]\nforbid = deadlock\n"
WRITERS = {
    "export": ["export", "--output-format", "btf", "-o"],
    "render": ["render", "--output-format", "svg", "-o"],
    "rules": ["rules", "--force", "-o"],
    "check": ["check", "--rules", "rules.ini", "--junit"],
    "compare": ["compare", "other.btf", "--threshold", "10%", "--junit"],
}
RANK = "ranks/demo_eztrace_log_rank_"


@pytest.fixture
def home(fixtures, tmp_path, monkeypatch):
    shutil.copytree(fixtures / "eztrace" / "otf2-sync", tmp_path / "otf2")
    shutil.copytree(fixtures / "eztrace" / "mpi-calls", tmp_path / "ranks")
    kernel = shutil.copytree(fixtures / "ctf" / "kernel-corners", tmp_path / "session" / "kernel")
    (kernel / "index").mkdir()
    (kernel / "index" / "channel0_0.idx").write_bytes(b"")
    for name in "gaps-1.btf", "gaps-1.btf.gaps":
        shutil.copy(fixtures / "stored" / name, tmp_path)
    shutil.copy(fixtures / "btf" / "plain.btf", tmp_path / "other.btf")
    for name in "core-0.psf", "core-1.psf":
        shutil.copy(fixtures / "psf" / name, tmp_path)
    (tmp_path / "rules.ini").write_text(RULES)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def assert_refused(cli, home, part, *words, **options):
    before = contents(home)
    assert part in cli.refusal(*words, status=2, **options)
    assert contents(home) == before


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    "source, output",
    [
        ("gaps-1.btf", "gaps-1.btf"),
        ("gaps-1.btf", "gaps-1.btf.gaps"),
        ("otf2/eztrace_log.otf2", "otf2/eztrace_log/1.evt"),
        ("otf2/eztrace_log/0.evt", "otf2/eztrace_log.otf2"),
        ("otf2/eztrace_log", "otf2/eztrace_log.def"),
        ("otf2", "otf2/eztrace_log/2.def"),
        ("session", "session/kernel/channel0_1"),
        ("session/kernel/channel0_0", "session/kernel/metadata"),
        ("session/kernel/metadata", "session/kernel/index/channel0_0.idx"),
        (RANK + "0", RANK + "1"),
        ("core-0.psf", "core-1.psf"),
    ],
)
def test_no_file_of_the_trace_is_replaced_under_any_name(cli, home, writer, source, output):
    os.symlink(output, "soft")
    os.link(output, "hard")
    for name in output, "soft", "hard":
        assert_refused(cli, home, "overwrite the trace", *WRITERS[writer], name, source)


def test_the_report_on_a_core_without_a_header_spares_the_core_with_it(cli, home):
    before = contents(home)
    assert subprocess.run([cli.path, *WRITERS["check"], "core-0.psf", "core-1.psf"], capture_output=True).returncode > 1
    assert contents(home) == before


def test_a_member_that_is_a_link_keeps_its_target(cli, home):
    os.rename("session/kernel/channel0_1", "elsewhere")
    os.symlink(home / "elsewhere", "session/kernel/channel0_1")
    assert_refused(cli, home, "overwrite the trace", *WRITERS["export"], "elsewhere", "session")


def test_the_baseline_the_rules_and_standard_input_are_kept(cli, home):
    assert_refused(cli, home, "overwrite the trace", *WRITERS["compare"], "other.btf", "gaps-1.btf")
    assert_refused(cli, home, "overwrite the rules", *WRITERS["check"], "rules.ini", "other.btf")
    for words in WRITERS.values():
        with open("gaps-1.btf") as source:
            assert_refused(cli, home, "overwrite the trace", *words, "gaps-1.btf", "-", stdin=source)


@pytest.mark.parametrize("writer", WRITERS)
def test_the_elf_file_is_kept(cli, home, writer):
    shutil.copy(shutil.which("true"), "program")
    assert_refused(cli, home, "overwrite the ELF file", *WRITERS[writer], "program", "other.btf", "--elf", "program")


@pytest.mark.parametrize("flag, name, output", [("--elf", "in", "in"), ("--rules", "in", "in"),
                                                ("--rules", "out.gaps", "out")])
def test_a_capture_keeps_what_it_reads(cli, home, flag, name, output):
    shutil.copy(shutil.which("true") if flag == "--elf" else "rules.ini", name)
    assert_refused(cli, home, "would overwrite", "capture", "--port", home / "no-port", flag, name, "--force",
                   "-o", output)


def test_a_capture_rotates_past_what_it_reads(cli, bench, home):
    shutil.copy("rules.ini", "n-2.psf")
    board, stream = bench.plug_terminal(), Firmware().run(60).take()
    words = ["--port", board.port, "--listen-only", "--rules", "n-2.psf", "--force",
             "--rotate-size", str(40 * JOB_SIZE)]
    process = subprocess.Popen([cli.path, "capture", *words, "-o", "n.psf"], env=bench.env, stderr=subprocess.DEVNULL)
    try:
        wait_until((home / "n.psf").exists, "the file")
        board.send(stream)
        wait_until((home / "n-3.psf").exists, "the next file")
    finally:
        stop(process)
    assert (home / "n-2.psf").read_text() == RULES


def test_standard_output_is_not_appended_to_the_trace(cli, home):
    before = contents(home)
    with open("other.btf", "a") as out:
        assert subprocess.run([cli.path, "stats", "other.btf"], stdout=out, stderr=subprocess.DEVNULL).returncode == 2
    assert contents(home) == before


@pytest.mark.parametrize(
    "source, output",
    [("session", "session/kernel/out.btf"), ("otf2", "otf2/a.otf2"), (RANK + "0", RANK + "2"), ("session", "link")],
)
def test_no_new_file_becomes_part_of_the_trace(cli, home, source, output):
    os.symlink("session/kernel/new", "link")
    assert_refused(cli, home, "part of the trace", *WRITERS["export"], output, source)


@pytest.mark.parametrize(
    "source, output", [("session", "session/out.btf"), ("otf2", "otf2/out.btf"), (RANK + "0", RANK + "0.btf")]
)
def test_any_other_new_file_leaves_the_trace_as_it_was(cli, home, source, output):
    before = cli.document("stats", source)
    cli.run(*WRITERS["export"], output, source)
    assert cli.document("stats", source) == before and cli.document("info", output)["events"] > 0


@pytest.mark.parametrize("data, looks", [
    (b"*** Booting Zephyr OS ***\nuart:~$ help\n", "plain text"),
    (b"7z\xbc\xaf\x27\x1c" + bytes(range(256)) * 20000, "7-zip"),
    (b"%PDF-1.4\n" + bytes(range(256)), "pdf"),
], ids=["text", "7z", "pdf"])
def test_what_is_no_trace_is_named(cli, tmp_path, data, looks):
    (tmp_path / "trace").write_bytes(data)
    assert looks in cli.refusal("info", tmp_path / "trace").lower().partition("it looks like this:")[2]
