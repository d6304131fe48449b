"""SystemView recordings, from files and from a board that only talks."""

import shutil

import pytest

from waiting import wait_until

FAST = "[task Fast]\ndeadline = 1300us\n"


@pytest.fixture
def folder(fixtures):
    return fixtures / "systemview"


def warnings(cli, *words):
    return " ".join(warning["message"] for warning in cli.document("info", *words)["warnings"])


def test_a_clean_recording_passes_and_fails_rules(cli, folder):
    path = folder / "freertos11-periodic.SVDat"
    tasks = {task["name"]: task for task in cli.document("timing", path)["tasks"]}
    assert (tasks["Slow"]["instances"], tasks["Slow"]["response_max_ns"]) == (4, 25420800)
    rules = FAST + "[task Slow]\ndeadline = 25ms\n[trace]\nforbid = deadlock\nmax-lost-events = 0\n"
    assert cli.results(path, rules) == ["pass", "fail", "pass", "pass"]


def test_version_10_proves_nothing_about_locks(cli, folder):
    rules = "[task High]\ndeadline = 5ms\n[task Medium]\ndeadline = 30ms\n[trace]\nforbid = priority-inversion\n"
    assert cli.results(folder / "freertos10-inversion.SVDat", rules) == ["cannot-tell", "pass", "cannot-tell"]


def test_the_firmwares_own_events_are_shown(cli, folder):
    path = folder / "freertos11-interrupts.bin"
    stats = cli.document("stats", path)
    counts = {region["name"]: region["count"] for region in stats["regions"]}
    assert counts == {"Blink": 6, "Filter": 49, "Marker 7": 49}
    assert {isr["name"] for isr in stats["isrs"]} == {"Adc", "SysTick", "ISR 25"}
    events = cli.text("events", path)
    for part in "[   42] [42   ] [00042] [k]", "[error] café closed", "len=48", "channel=Error, value=-15":
        assert part in events
    assert "Samples" in cli.text("objects", path)
    assert "Consumer may be leaking" in cli.text("findings", path)


def test_an_overflow_is_counted_and_a_ring_loses_nothing(cli, folder):
    assert cli.document("stats", folder / "freertos10-overflow.bin")["lost_events"] == 69
    assert cli.results(folder / "freertos10-overflow.bin", "[task Fast]\ndeadline = 1s\n") == ["cannot-tell"]
    dump = cli.document("info", folder / "freertos10-ram-dump.bin.gz")
    assert (dump["events"], dump["gaps"], dump["warnings"]) == (1525, 0, [])


def test_description_files_name_calls(cli, folder, tmp_path):
    path = shutil.copy(folder / "zephyr-threads.bin", tmp_path)
    assert "call-35" in cli.text("events", path)
    lines = "# ours\r\nNamedType Lock 0x20000034='the log' *=%x\r\n35 lock which=%Lock\r\n"
    (tmp_path / "SYSVIEW_Zephyr.txt").write_text(lines, encoding="utf-16")
    assert "which=the log" in cli.text("events", path)
    (tmp_path / "other").write_text("35 grab at=%p | %d\n")
    events = cli.text("events", path, "--descriptions", tmp_path / "other")
    assert "at=0x20000034" in events and "end-call grab" in events
    assert "cannot be read" in cli.refusal("events", path, "--descriptions", tmp_path / "missing")


@pytest.fixture
def stream(folder):
    data = (folder / "freertos11-periodic.SVDat").read_bytes()
    return b"SV\6\7" + data[data.index(bytes(10)):]


def test_a_rotated_capture_gives_the_uncut_streams_numbers(night, cli, folder, stream):
    run = night("--rotate-size", 2000)
    run.board.send(stream)
    wait_until(lambda: len(run.files()) >= 5 and run.holds(stream[-28:]), "all the files")
    run.end()
    files = run.files()
    for command in "stats", "timing":
        assert cli.text(command, files[2], "--csv") == cli.text(command, folder / "freertos11-periodic.SVDat", "--csv")
    assert warnings(cli, files[0]) == warnings(cli, files[2], "--alone") == ""
    assert cli.results(files[2], FAST) == cli.results(files[2], FAST, "--alone") == ["pass"]
    files[2].unlink()
    assert cli.results(files[0], FAST) == ["cannot-tell"]
    assert "the middle" in warnings(cli, files[0])


def test_a_stored_capture_opens_whole_and_by_parts(cli, fixtures):
    stored = fixtures / "stored" / "label-1-systemview"
    assert cli.document("info", stored / "run-2.SVDat")["events"] == 430
    names = {task["name"] for task in cli.document("stats", stored / "run-2.SVDat", "--alone")["tasks"]}
    assert names == {"Main", "Low", "Medium", "High"}


@pytest.mark.parametrize("name, words", [("gap", "link went down"), ("silence", "fell silent")])
def test_a_copy_without_its_list_of_gaps_passes_no_rule(cli, fixtures, name, words):
    path = fixtures / "stored" / f"{name}-mark-1.SVDat"
    assert cli.results(path, "[task Medium]\ndeadline = 30ms\n") == ["cannot-tell"]
    assert words in warnings(cli, path)


@pytest.mark.parametrize("is_unplugged", [False, True])
def test_a_capture_marks_what_its_bytes_cannot_show(night, cli, stream, tmp_path, is_unplugged):
    run = night()
    run.send(stream[:-1] if is_unplugged else stream)
    if is_unplugged:
        run.board.unplug()
    run.wait_for_words("Disconnected" if is_unplugged else "Gone Quiet")
    run.end()
    assert cli.results(shutil.copy(run.files()[0], tmp_path), FAST) == ["cannot-tell"]


def test_triggers_fire_live(night, stream):
    run = night("--rules", "rules.ini")
    run.send(stream)
    run.wait_for_words("trigger: Fast, deadline")
    run.end(1)
