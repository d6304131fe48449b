"""The files of one capture, or of several cores, as one trace."""

import gzip
import random
import resource
import shutil
import struct
from pathlib import Path

import pytest

from firmware import FAST, IDLE, JOB_SIZE, OTHER, Firmware
from night import HEADER, RULES, text_job, text_jobs
from waiting import wait_until

TEN_JOBS = ["--rotate-size", 10 * JOB_SIZE]


def stream(is_text, n_jobs=100, start_ms=0):
    if is_text:
        return HEADER + text_jobs(start_ms, start_ms + n_jobs)
    return Firmware(14, start_ms * 1000).run(n_jobs).take()


def record(night, data, *words, status=0):
    run = night(*words)
    run.send(data)
    run.end(status)
    return run


def summary(cli, *words):
    info = cli.document("info", *words)
    return info["events"], info["gaps"], info["properties"].get("files", "1").split(",")[0]


def reason(cli, path):
    (verdict,) = cli.verdicts(path, RULES)
    assert verdict["result"] == "cannot-tell"
    return " ".join(warning["message"] for warning in cli.document("info", path)["warnings"])


@pytest.fixture
def stored(fixtures, tmp_path):
    return lambda name: shutil.copytree(fixtures / "stored" / name, tmp_path / name)


@pytest.mark.parametrize("is_text", [False, True])
def test_any_part_or_a_list_of_them_gives_the_uncut_streams_numbers(night, cli, tmp_path, is_text):
    (tmp_path / "uncut").write_bytes(stream(is_text))
    files = record(night, stream(is_text), *TEN_JOBS).files()
    assert len(files) > 8
    for command in "stats", "timing":
        expected = cli.text(command, tmp_path / "uncut", "--csv")
        assert [cli.text(command, *named, "--csv") for named in ([files[0]], [files[4]], files)] == [expected] * 3
    assert cli.results(files[4], RULES + "min-jobs = 99\n") == ["pass", "pass"]
    assert cli.document("info", files[4])["properties"]["files"] == f"{len(files)}, from “n.psf” to “{files[-1].name}”"
    assert sum(summary(cli, path, "--alone")[0] for path in files) == summary(cli, files[0])[0]
    assert cli.results(files[4], RULES, "--alone") == ["pass"]


def test_a_list_that_is_not_one_capture_is_refused(cli, fixtures):
    folder = fixtures / "stored" / "label-1-psf"
    said = cli.refusal("info", *sorted(folder.glob("*.psf")), status=2)
    assert "run-3.psf”: it is not a part of the same recording" in said
    assert "only one file" in cli.refusal("info", "--alone", folder / "run.psf", folder / "run-2.psf", status=2)
    assert summary(cli, folder / "run-2.psf", folder / "run.psf.label") == (330, 1, "5")


@pytest.mark.parametrize("is_text", [False, True])
@pytest.mark.parametrize("index, word", [(0, "first files"), (3, "the middle"), (-1, "last files")])
def test_no_rule_passes_if_a_part_was_not_copied(night, cli, tmp_path, is_text, index, word):
    files = record(night, stream(is_text), *TEN_JOBS).files()
    n_missing = summary(cli, files[index], "--alone")[0]
    expected = (summary(cli, files[0])[0] - n_missing, 1, str(len(files) - 1))
    copies = [shutil.copy(path, tmp_path) for path in files if path != files[index]]
    assert {summary(cli, path) for path in copies} == {expected}
    assert word in reason(cli, copies[0])


def test_a_first_file_by_itself_says_that_it_went_on(night, cli):
    first, *later = record(night, stream(False), *TEN_JOBS).files()
    for path in later:
        path.unlink()
    assert "last files" in reason(cli, first)


def test_renamed_parts_are_still_one_capture(cli, stored):
    folder = stored("label-1-psf")
    for old, new in ("run-2.psf", "z.psf"), ("run-5.psf", "a.psf"):
        (folder / old).rename(folder / new)
    assert summary(cli, folder / "z.psf") == summary(cli, folder / "run.psf") == (330, 1, "5")


@pytest.mark.parametrize("words", [TEN_JOBS, []])
def test_an_earlier_capture_of_the_very_same_stream_stays_apart(night, cli, bench, words):
    run = record(night, stream(False), *TEN_JOBS)
    earlier = run.files()[1:]
    run.board.unplug()
    run = night("--force", *words)
    wait_until(lambda: (run.folder / "n.psf").stat().st_size == 0, "the file to be replaced")
    run.board.send(stream(False, 35))
    wait_until(lambda: any(path.read_bytes().endswith(stream(False, 35)[-28:]) for path in run.files()
                           if path not in earlier), "the last bytes")
    run.end()
    assert summary(cli, run.folder / "n.psf")[:2] == (5 + 35 * 4, 0)
    assert summary(cli, earlier[0])[2] == str(len(earlier))


@pytest.mark.parametrize("name, expected", [
    ("parts-1-psf", (330, 1, "5")), ("label-1-psf", (330, 1, "5")), ("parts-1-ring", (142, 1, "3")),
    ("parts-1-btf", (150, 2, "5")), ("parts-2-btf", (150, 2, "5")), ("label-1-btf", (150, 2, "5")),
])
def test_stored_captures_open_whole_but_without_the_file_that_took_a_name(cli, fixtures, name, expected):
    for path in (fixtures / "stored" / name).glob("*f"):
        if path.stem == "run-3":
            assert summary(cli, path)[1:] == (0, "1") and cli.results(path, RULES) == ["pass"]
        else:
            assert summary(cli, path) == expected


@pytest.mark.parametrize("name", ["parts-1-psf", "parts-1-btf", "parts-2-btf", "label-1-psf", "label-1-btf"])
@pytest.mark.parametrize("start_ms", [3, 20, 5000])
def test_another_run_of_the_same_firmware_does_not_get_the_later_parts(cli, stored, name, start_ms):
    folder = stored(name)
    first = folder / f"run.{name[-3:]}"
    first.write_bytes(stream(name.endswith("btf"), 18, start_ms))
    assert summary(cli, first)[2] == "1" and summary(cli, first.with_stem("run-2"))[2] == "4"


def test_an_unrelated_file_with_the_next_name_changes_nothing(cli, tmp_path):
    (tmp_path / "run.psf").write_bytes(Firmware().run(10).take())
    for version in 14, 6:
        (tmp_path / "run-2.psf").write_bytes(Firmware(version, 11_000).run(10).take())
        assert summary(cli, tmp_path / "run.psf") == (45, 0, "1")
        assert cli.results(tmp_path / "run.psf", RULES) == ["pass"]


@pytest.mark.parametrize("words", [TEN_JOBS, []])
def test_a_change_of_firmware_keeps_the_first_recording_from_passing(night, cli, words):
    files = record(night, stream(False, 35) + Firmware(6).run(5).take(), *words).files()
    assert "firmware changed" in reason(cli, files[0])
    assert cli.results(files[-1], RULES) == cli.results(files[0], RULES, "--alone") == ["pass"]


def test_an_old_rotated_capture_that_ends_before_another_firmware_says_so(cli, stored):
    folder = stored("parts-1-psf")
    (folder / "run-7.psf").write_bytes(Firmware(6).run(5).take())
    assert "firmware changed" in reason(cli, folder / "run.psf")


def test_no_output_replaces_a_part(cli, stored):
    folder = stored("label-1-psf")
    for name in "run-6.psf", "run.psf.label":
        words = "export", folder / "run-2.psf", "--output-format", "vcd", "-o", folder / name
        assert "would overwrite the trace" in cli.refusal(*words, status=2)


def test_many_parts_need_few_descriptors(night, cli):
    run = record(night, stream(False, 300), "--rotate-size", JOB_SIZE)
    assert len(run.files()) > 200
    info = cli.document("info", run.files()[100],
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16)))
    assert (info["events"], info["warnings"]) == (5 + 300 * 4, [])


@pytest.mark.parametrize("trouble", ["cable", "reset", "silence"])
def test_a_text_capture_cannot_tell_without_its_list_of_gaps_either(night, cli, bench, tmp_path, trouble):
    run = night()
    run.send(stream(True) + b"100000,Core_0,0,T,Fast,1,acti" * (trouble != "reset"))
    if trouble == "cable":
        run.board.unplug()
        run.wait_for_words("Disconnected")
        run.board = bench.plug_terminal()
        run.wait_for_words("is back")
        run.send(b"0,Core_0,0,T,Fast,1,terminate\n" + text_jobs(5000, 5010))
    elif trouble == "reset":
        run.send(stream(True, 10, 200))
    else:
        run.wait_for_words("Gone Quiet")
    run.end()
    copy = shutil.copy(run.files()[0], tmp_path)
    assert cli.results(copy, RULES) == cli.results(run.files()[0], RULES) == ["cannot-tell"]
    assert cli.text("intervals", copy) == cli.text("intervals", run.files()[0])
    with open(copy, "rb") as pipe:
        cli.run("check", "-", "--rules", run.folder / "rules.ini", status=4, stdin=pipe)


@pytest.fixture
def cores(fixtures, tmp_path):
    (tmp_path / "cores").mkdir()
    return [Path(shutil.copy(fixtures / "psf" / f"core-{core}.psf", tmp_path / "cores")) for core in (0, 1)]


def test_a_file_for_each_core_opens_from_any_of_them_or_their_folder(cli, cores, tmp_path):
    (tmp_path / "all").write_bytes(b"".join(path.read_bytes() for path in cores))
    expected = cli.text("events", tmp_path / "all")
    for named in [cores[0]], [cores[1]], [cores[0].parent], cores:
        assert cli.text("events", *named) == expected
    shutil.copy(tmp_path / "all", cores[0])
    assert cli.text("events", cores[0]) == expected


def test_a_missing_core_is_a_doubt_and_no_stranger_takes_its_place(cli, cores):
    cores[1].write_bytes(stream(False))
    info = cli.document("info", cores[0])
    assert "files" not in info["properties"] and "events of a core are missing" in info["warnings"][0]["message"]
    assert summary(cli, cores[1]) == (405, 0, "1")


@pytest.mark.parametrize("name", ["label-1-psf", "label-1-btf"])
def test_a_renamed_first_file_finds_its_capture_but_a_longer_copy_does_not(cli, stored, name):
    folder = stored(name)
    old, new, longer = (folder / f"{stem}.{name[-3:]}" for stem in ("run", "first", "saved"))
    expected = summary(cli, old)
    for side in folder.glob(old.name + ".*"):
        side.rename(str(new) + side.suffix) if side.suffix == ".gaps" else side.unlink()
    old.rename(new)
    assert summary(cli, new) == expected
    longer.write_bytes(new.read_bytes() + bytes(8))
    assert summary(cli, longer)[2] == "1"


@pytest.mark.parametrize("old, new", [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_parts_whose_line_ends_were_converted_are_still_one_capture(night, cli, old, new, mark):
    files = record(night, stream(True).replace(b"\n", old), *TEN_JOBS).files()
    expected = summary(cli, files[0])
    for path in files:
        path.write_bytes(mark + path.read_bytes().replace(old, new))
    assert summary(cli, files[0]) == summary(cli, files[3]) == expected
    files[2].unlink()
    assert "the middle" in reason(cli, files[0])


def test_the_packed_first_file_of_an_old_capture_does_not_pass(cli, stored):
    folder = stored("parts-1-psf")
    for path in folder.glob("*.psf"):
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    assert "last files" in reason(cli, folder / "run.psf.gz")


def test_an_old_text_capture_does_not_pass_if_its_clock_wrapped_in_a_missing_file(cli, tmp_path):
    (tmp_path / "n.btf").write_bytes(HEADER + text_jobs(30, 50))
    (tmp_path / "n-3.btf").write_bytes(HEADER + b"#tracelaneSeam 1 0\n" + text_jobs(5, 20))
    assert "may be a later part" in reason(cli, tmp_path / "n.btf")


@pytest.mark.parametrize("index", [0, -1])
def test_a_capture_without_its_ends_is_not_too_short(night, cli, index):
    files = record(night, stream(False), *TEN_JOBS).files()
    files[index].unlink()
    assert cli.results(files[3], "[trace]\nmin-duration = 99ms\n") == ["cannot-tell"]


def chunks_of_two_cores(is_for_each_core=False):
    """Every job takes 100 µs. It may be made ready on the other core, and each core sends when it likes."""
    dice = random.Random(1)
    sent, waiting, counts = [], [b"", b""], [0, 0]

    def event(core, time_us, code, *words, text=b""):
        counts[core] += 1
        payload = struct.pack(f"<{len(words)}I", *words) + text.ljust(len(text) + -len(text) % 4, b"\0")
        waiting[core] += struct.pack("<HHI", len(payload) << 10 | code, core << 12 | counts[core], time_us) + payload

    for task, name, priority in (IDLE, b"IDLE0", 0), (OTHER, b"IDLE1", 0), (FAST, b"Fast", 3):
        event(0, 0, 3, task, text=name)
        event(0, 0, 0x10, task, priority)
    idles = IDLE, OTHER
    for core in 0, 1:
        event(core, 1 + core, 0x37, idles[core], 0)
    for job in range(1, 600):
        core, start_us = dice.randrange(2), job * 1000
        event(dice.randrange(2), start_us, 0x30, FAST)
        event(core, start_us + 10, 0x37, FAST, 3)
        event(core, start_us + 99, 0x7A, 1)
        event(core, start_us + 100, 0x37, idles[core], 0)
        for core in 0, 1:
            if job == 599 or not is_for_each_core and (job == 1 or dice.random() < 0.1):
                sent.append(waiting[core])
                waiting[core] = b""
    header = struct.pack("<IHHIIII8s10I", 0x50534600, 14, 0x1AA1, 0, 2 | (2 if is_for_each_core else 3) << 8, 0, 0,
                         b"FreeRTOS", 1, 0, 10**6, 0, 1000, 0, 0, 0, 16, 3)
    return [header + sent[0], *sent[1:]]


def test_cores_that_send_apart_fail_no_rule_beside_a_missing_file(night, cli, tmp_path):
    files = record(night, b"".join(chunks_of_two_cores()), "--rotate-size", "4kB").files()
    assert len(files) > 6 and cli.results(files[0], RULES) == ["pass"]
    for path in files:
        assert cli.results(path, RULES, "--alone") != ["fail"]
        path.rename(tmp_path / "away")
        assert cli.results(next(other for other in files if other != path), RULES) == ["cannot-tell"]
        (tmp_path / "away").rename(path)


@pytest.mark.parametrize("core", [0, 1])
def test_a_cores_file_that_is_cut_short_leaves_a_gap(cli, tmp_path, core):
    whole = chunks_of_two_cores(True)
    paths = [tmp_path / "trace0.psf", tmp_path / "trace1.psf"]
    for path, data in zip(paths, whole):
        path.write_bytes(data)
    assert cli.results(paths[0], RULES) == ["pass"]
    for size in range(3000, 3020, 2):
        paths[core].write_bytes(whole[core][:size])
        assert cli.results(paths[0], RULES) == ["cannot-tell"] and summary(cli, paths[0])[1] == 1


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_wide_text_capture_marks_its_silence_too(night, cli, tmp_path, encoding):
    run = night()
    run.send(stream(True).decode().encode(encoding))
    run.wait_for_words("Gone Quiet")
    run.end()
    assert "fell silent" in reason(cli, shutil.copy(run.files()[0], tmp_path))


@pytest.mark.parametrize("tail", [text_jobs(100, 110, 700), text_jobs(100, 110, 700).decode().encode("utf-16-be"),
                                  text_jobs(100, 110, 700).decode().encode("utf-16-le")[1:]], ids=["8", "be", "odd"])
def test_a_wide_text_whose_end_cannot_be_read_does_not_pass(cli, tmp_path, tail):
    (tmp_path / "wide.btf").write_bytes(stream(True).decode().encode("utf-16") + tail)
    assert "end of the file cannot be read" in reason(cli, tmp_path / "wide.btf")


def test_the_ring_keeps_the_file_into_which_a_late_job_came(night):
    late_job = b"".join(text_job("Fast", 1, 2_700_500, 700))
    run = record(night, stream(True, 3000) + late_job + text_jobs(3000, 7000), "--rules", "rules.ini",
                 "--rotate-size", "20kB", "--ring", 2, "--margin", "100ms", status=1)
    assert any(b"Core_1" in path.read_bytes() for path in run.files())
    assert len(run.files()) < 15


@pytest.mark.parametrize("remains", [lambda path: path.touch(), lambda path: path.symlink_to("nowhere")],
                         ids=["empty", "dangling"])
def test_what_is_left_of_a_part_does_not_pass_for_an_unrelated_file(cli, fixtures, remains, tmp_path):
    folder = shutil.copytree(fixtures / "stored/parts-1-btf", tmp_path / "parts")
    (folder / "run-4.btf").unlink()
    expected = cli.document("info", folder / "run.btf")
    remains(folder / "run-4.btf")
    assert cli.document("info", folder / "run.btf") == expected and "are missing" in str(expected["warnings"])
