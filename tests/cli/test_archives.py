"""Traces in zip, tar, xz, zstd and bzip2."""

import bz2
import gzip
import io
import lzma
import os
import random
import re
import resource
import signal
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from packing import zstd_store
from waiting import wait_until

PACKERS = {"gzip": gzip.compress, "xz": lambda data: lzma.compress(data, preset=0), "zstd": zstd_store,
           "bzip2": lambda data: bz2.compress(data, 1)}
RULES = "[trace]\nmax-lost-events = 0\n"
FIRMWARE_HEX = b":10000000" + b"00" * 16 + b"F0\n:00000001FF\n"


def tar(members, form=tarfile.PAX_FORMAT):
    """Each member is a name with its bytes, or a TarInfo."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=form) as archive:
        for member in members:
            if isinstance(member, tarfile.TarInfo):
                archive.addfile(member)
                continue
            info = tarfile.TarInfo(member[0])
            info.size = len(member[1])
            archive.addfile(info, io.BytesIO(member[1]))
    return out.getvalue()


def special(name, kind, target=""):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, str(target)
    return info


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method, compresslevel=1) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return out.getvalue()


def files_of(folder, prefix=""):
    return [(f"{prefix}{path.relative_to(folder)}", path.read_bytes())
            for path in sorted(folder.rglob("*")) if path.is_file()]


def listed(message):
    return re.findall("“(.*?)”", message)[1:]


@pytest.fixture(autouse=True)
def scratch(monkeypatch, tmp_path):
    """Every test also shows that nothing is left behind."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert list(folder.iterdir()) == []


@pytest.fixture
def save(tmp_path):
    def write(data, name="handed-over"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return write


@pytest.fixture
def stream(inversion):
    return inversion.read_bytes()


def result(cli, *words, **options):
    return cli.document("info", *words, **options), cli.document("stats", *words, **options)


def passes(cli, path, *words):
    return cli.results(path, RULES, *words) == ["pass"]


@pytest.mark.parametrize("packer", PACKERS)
def test_a_packed_stream_or_tar_is_the_clean_file(cli, inversion, stream, save, packer):
    pack, clean = PACKERS[packer], result(cli, inversion)
    for data in pack(stream), pack(stream[:999]) + pack(stream[999:]), pack(tar([("a/run", stream)])):
        assert result(cli, save(data)) == result(cli, "-", input=data) == clean
        assert passes(cli, save(data))


def test_a_packed_stream_needs_no_file(cli, inversion, stream):
    def forbid_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    assert result(cli, "-", input=lzma.compress(stream), preexec_fn=forbid_files) == result(cli, inversion)
    assert "TMPDIR" in cli.refusal("info", "-", input=tar([("run", stream)]), preexec_fn=forbid_files)


@pytest.mark.parametrize("name", ["ctf/linux-6.1-inversion", "eztrace/otf2-sync", "eztrace/mpi-halo", "zephyr/calls",
                                  "zephyr/two-cores"])
def test_a_folder_is_the_clean_folder(cli, fixtures, save, name):
    clean = result(cli, fixtures / name)
    assert result(cli, save(tar(files_of(fixtures / name, "./")))) == clean
    members = files_of(fixtures / name, "día 1/run/")
    members += [(f"{os.path.dirname(path)}/._{os.path.basename(path)}", b"\0\5\26\7") for path, _ in members]
    members += [("__MACOSX/run/._metadata", b"\0\5\26\7"), ("día 1/run/README", b"Recorded on Monday.\n"),
                ("día 1/run/app.elf", Path("/bin/true").read_bytes())]
    assert result(cli, "-", input=zipped(members)) == clean


def test_cores_and_the_files_of_a_capture_are_one_trace(cli, fixtures, save):
    cores = [(name, (fixtures / "psf" / name).read_bytes()) for name in ("core-0.psf", "core-1.psf")]
    assert result(cli, save(zipped(cores))) == result(cli, fixtures / "psf/core-0.psf")
    for name in "label-1-psf", "label-1-btf", "label-1-systemview", "label-1-zephyr", "parts-1-psf":
        members = files_of(fixtures / "stored" / name)
        first = next(path for path, _ in members if path.startswith("run."))
        assert result(cli, save(tar(members)), "--member", first) == result(cli, fixtures / "stored" / name / first)
    archive = save(zipped(files_of(fixtures / "stored/label-1-psf")))
    assert listed(cli.refusal("info", archive)) == ["run-3.psf", "run.psf"]  # the first is an unrelated trace


@pytest.mark.parametrize("name", ["gaps-1.btf", "gaps-2.btf"])
def test_side_files_count(cli, fixtures, save, name):
    members = [(path.name, path.read_bytes()) for path in (fixtures / "stored").glob(f"{name}*")]
    archive = save(tar(members), name)
    assert result(cli, name, cwd=archive.parent) == result(cli, name, cwd=fixtures / "stored")


def test_an_lttng_session_is_one_trace(cli, fixtures, save):
    files = files_of(fixtures / "ctf/linux-6.1-inversion")
    folders = ["a/kernel", "a/ust/uid/0/64-bit", "b/archives/1/kernel", "b/archives/2/kernel", "c"]
    archive = save(tar([(f"{folder}/{name}", data) for folder in folders for name, data in files]))
    assert listed(cli.refusal("info", archive)) == ["a", "b", "c"]


def test_what_lies_beside_the_trace_does_no_harm(cli, inversion, stream, save):
    members = [("README.md", b"# A trace\n"), ("app.elf", Path("/bin/true").read_bytes() + stream),
               ("app.hex", FIRMWARE_HEX), ("app.bin", random.Random(1).randbytes(300_000)), ("empty", b""),
               ("log.gz", gzip.compress(b"booted\n")), ("sheet.xlsx", zipped([("a.xml", b"<a/>")])),
               ("run.psf.gz", gzip.compress(stream)), special("latest", tarfile.SYMTYPE, "run.psf.gz")]
    assert result(cli, save(tar(members))) == result(cli, inversion)
    assert passes(cli, save(tar(members)))
    assert "holds no trace" in cli.refusal("info", save(tar(members[:-3])))
    assert "“app.hex”" in cli.refusal("info", save(tar(members[:3])))
    assert "holds no trace" in cli.refusal("info", save(zipped([])))


def test_several_traces_are_listed_and_chosen(cli, fixtures, inversion, stream, save):
    vads = fixtures / "vads/le32-wrapped.vlog"
    archive = save(zipped([("run-10", stream), ("run-9", vads.read_bytes()),
                           ("old.tar", tar([("a", stream), ("b", vads.read_bytes())])),
                           *files_of(fixtures / "eztrace/otf2-sync", "mpi/")]))
    anchor = next((fixtures / "eztrace/otf2-sync").glob("*.otf2")).name
    assert listed(cli.refusal("info", archive)) == [f"mpi/{anchor}", "old.tar", "run-9", "run-10"]
    assert listed(cli.refusal("info", archive, "--member", "old.tar")) == ["old.tar/a", "old.tar/b"]
    assert "nothing of that name" in cli.refusal("info", archive, "--member", "../../run")
    for member, clean in ("run-10", inversion), ("old.tar/b", vads), ("./mpi/", fixtures / "eztrace/otf2-sync"):
        assert result(cli, archive, "--member", member) == result(cli, clean)


def test_members_stay_inside(cli, inversion, stream, save, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "kept").write_bytes(stream)
    members = [(f"{outside}/absolute", b"x"), ("../../../outside/dots", b"x"), ("..\\..\\..\\outside\\dos", b"x"),
               special("link", tarfile.SYMTYPE, outside), ("link/through", b"x"),
               special("soft", tarfile.SYMTYPE, outside / "kept"), ("soft", b"x"),
               special("hard", tarfile.LNKTYPE, outside / "kept"), ("hard", b"x"),
               special("stolen", tarfile.LNKTYPE, "../../../outside/kept"), special("fifo", tarfile.FIFOTYPE),
               special("device", tarfile.CHRTYPE), ("hard/below", b"x"), ("n" * 300, b"x"), ("run", stream)]
    assert result(cli, save(tar(members))) == result(cli, inversion)
    assert result(cli, save(zipped([each for each in members if isinstance(each, tuple)]))) == result(cli, inversion)
    assert files_of(outside) == [("kept", stream)]


def test_a_repeated_or_missing_file_of_the_trace_is_a_doubt(cli, inversion, stream, save):
    for first in ("run", stream[:2000]), special("run.gaps", tarfile.SYMTYPE, "elsewhere"):
        archive = save(tar([first, ("run", stream)]))
        assert cli.document("info", archive)["events"] == cli.document("info", inversion)["events"]
        assert not passes(cli, archive)
    assert passes(cli, save(tar([("run", stream), special("copy", tarfile.LNKTYPE, "run")])), "--member", "copy")


@pytest.mark.parametrize("kind", [*PACKERS, "tar", "zip", "tar.gz", "tar.xz"])
def test_a_cut_archive_shows_its_start_and_passes_no_rule(cli, controller, save, kind):
    stream = controller.read_bytes()[:400_000]
    data = zipped([("run", stream)]) if kind == "zip" else tar([("run", stream)]) if "tar" in kind else stream
    data = PACKERS.get({"tar.gz": "gzip", "tar.xz": "xz"}.get(kind, kind), bytes)(data)
    whole = cli.document("info", save(stream))["events"]
    info = cli.document("info", save(data[:len(data) * 3 // 4]))
    assert whole * 0.3 < info["events"] < whole and "cut short" in str(info["warnings"])
    assert not passes(cli, save(data[:len(data) * 3 // 4]))
    assert "cut short" in cli.refusal("info", save(data[:520 if kind == "tar" else 20]))


def test_damage_that_leaves_the_trace_whole_passes_no_rule(cli, stream, save):
    def changed(data, offset, size=1):
        return data[:offset] + bytes(size if size > 1 else [data[offset] ^ 1]) + data[offset + size:]

    members = [("run", stream), ("notes", b"text" * 300)]
    in_tar, in_zip = tar(members, tarfile.USTAR_FORMAT), zipped(members, zipfile.ZIP_STORED)
    second, packed = in_tar.index(b"notes\0"), gzip.compress(in_tar)
    assert passes(cli, save(packed + bytes(5000)))
    assert passes(cli, save(in_tar)) and passes(cli, save(in_zip))
    for data in [in_tar[:second], changed(in_tar, second), changed(in_tar, second, 512),
                 changed(packed, len(packed) - 6), bz2.compress(stream) + b"BXh91AY&SY" + bytes(50),
                 in_zip[:in_zip.index(b"PK\1\2")], in_zip[:-5], changed(in_zip, in_zip.index(b"texttext")),
                 changed(in_zip, in_zip.rindex(b"PK\3\4")), changed(in_zip, in_zip.rindex(b"PK\1\2"))]:
        assert re.search("damaged|cut short", str(cli.document("info", save(data))["warnings"]))
        assert not passes(cli, save(data))


def test_an_encrypted_zip_says_so(cli, stream, save):
    data = bytearray(zipped([("run", stream)]))
    data[6] |= 1
    data[data.rindex(b"PK\1\2") + 8] |= 1
    assert "encrypted" in cli.refusal("info", save(data))


def test_limits(cli, stream, save):
    data = bytearray(zipped([("run", stream)]))
    for offset in 22, data.rindex(b"PK\1\2") + 24:
        data[offset:offset + 4] = (1 << 31).to_bytes(4, "little")
    assert "200 times" in cli.refusal("info", save(data))
    links = [special(f"copy{number}", tarfile.LNKTYPE, "zeroes") for number in range(600)]
    assert "200 times" in cli.refusal("info", save(gzip.compress(tar([("zeroes", bytes(1 << 20)), *links]))))
    folder = special("folder", tarfile.DIRTYPE).tobuf()
    assert "65,536" in cli.refusal("info", save(gzip.compress(folder * 1024) * 65))
    for pack in PACKERS["xz"], lambda data: zipped([("inner", data)]):
        assert passes(cli, save(pack(pack(pack(stream)))))
        assert "three times" in cli.refusal("info", save(pack(pack(pack(pack(stream))))))


def test_the_first_file_of_a_capture_does_not_pass_when_packed_alone(cli, fixtures, save):
    for path in (fixtures / "stored/parts-1-psf").glob("*.psf"):
        folder = save(lzma.compress(path.read_bytes()), f"{path.name}.xz").parent
    assert "last files" in str(cli.document("info", folder / "run.psf.xz")["warnings"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_removes_the_folder(cli, stream, scratch, number):
    with subprocess.Popen([cli.path, "info", "-"], stdin=subprocess.PIPE, bufsize=0,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        process.stdin.write(tar([("run", stream)])[:2048])
        wait_until(lambda: list(scratch.rglob("run")), "the first member")
        [folder] = scratch.iterdir()
        assert folder.stat().st_mode & 0o777 == 0o700
        os.utime(folder, (0, 0))
        cli.run("info", "-", input=tar([("run", stream)]))
        assert folder.exists()  # since it is in use
        process.send_signal(number)
        assert process.wait(30) == -number
    assert folder.exists() == (number == signal.SIGKILL)
    cli.run("info", "-", input=tar([("run", stream)]))


def test_the_folder_is_in_the_cache_by_default(cli, stream, tmp_path, monkeypatch):
    monkeypatch.delenv("TMPDIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    cli.run("info", "-", input=tar([("run", stream)]))
    assert list((tmp_path / "cache/tracelane").iterdir()) == []


def test_export_and_compare(cli, inversion, stream, save, tmp_path):
    words = ["--from", "5ms", "--to", "20ms", "-o"]
    cli.run("export", inversion, *words, tmp_path / "clean.psf")
    for data in lzma.compress(stream), zipped([("run", stream), ("README", b"text")]):
        archive = save(data, "handed.psf")
        cli.run("export", archive, *words, tmp_path / "range.psf")
        assert cli.rows("events", tmp_path / "range.psf") == cli.rows("events", tmp_path / "clean.psf")
        assert "overwrite" in cli.refusal("export", archive, *words, archive, status=2)
        assert archive.read_bytes() == data
        assert cli.text("compare", archive, inversion, "--csv") == cli.text("compare", inversion, inversion, "--csv")


def test_a_folder_in_an_archive_cannot_be_cut(cli, fixtures, save, tmp_path):
    archive = save(tar(files_of(fixtures / "ctf/linux-6.1-inversion")))
    assert "another format" in cli.refusal("export", archive, "--to", "1ms", "-o", tmp_path / "range.ctf")
