"""Long captures: rotation, the ring, triggers, and keeping the computer awake."""

import os
import re
import resource
import shutil
import subprocess

import pytest

from firmware import IDLE, JOB_SIZE, SLOW, Firmware
from night import HEADER, RULES, text_job, text_jobs
from waiting import wait_until

HUNDRED_JOBS = ["--rotate-size", 100 * JOB_SIZE]


def events(cli, *paths):
    rows = [row for path in paths for row in cli.rows("events", path, "--alone")]
    return [(row["time_ns"], row["cpu"], row["task"], row["event"], row["text"]) for row in rows]


@pytest.mark.parametrize("version", [6, 14])
def test_each_file_opens_alone_and_time_goes_on_past_the_timers_wrap(night, cli, tmp_path, version):
    stream = Firmware(version, start_us=2**32 - 150_000).run(450).take()
    (tmp_path / "whole").write_bytes(stream)
    run = night(*HUNDRED_JOBS)
    run.send(stream)
    said = run.end()
    whole = events(cli, tmp_path / "whole")
    assert run.numbers() == [1, 2, 3, 4, 5]
    assert events(cli, *run.files()) == whole
    assert [cli.document("info", path, "--alone")["warnings"] for path in run.files()] == [[]] * 5
    assert said == f"{len(whole)} events over 450.1 ms, with 0 lost, went to the files from “n.psf” to “n-5.psf”.\n"


def test_text_goes_on_past_its_counters_wraps_in_the_scale_that_was_given(night, cli):
    times_us = range(2**32 - 5 * 10**8, 3 * 2**32, 10**8)
    lines = [f"{t % 2**32},Core_0,0,T,A,0,{['resume', 'preempt'][i % 2]}\n" for i, t in enumerate(times_us)]
    run = night("--rotate-size", "1kB", "--time-scale", "us")
    run.send(("#version 2.2.0\n" + "".join(lines)).encode())
    run.end()
    first, *later = run.files()
    found = [row["time_ns"] for row in cli.rows("events", first, "--alone", "--time-scale", "us")]
    assert len(later) > 1
    assert found + [event[0] for event in events(cli, *later)] == [t * 1000 for t in times_us]


def test_text_keeps_its_gap_and_its_clock_across_a_reset(night, cli, bench):
    def lines(start, end):
        return "".join(f"{t},Core_0,0,T,A,0,{['resume', 'preempt'][t % 2]}\n" for t in range(start, end)).encode()

    run = night("--rotate-size", "1kB")
    run.send(HEADER + lines(100, 150))
    run.board.unplug()
    run.wait_for_words("Disconnected")
    run.board = bench.plug_terminal()
    run.wait_for_words("is back")
    run.send(HEADER + lines(100, 200))
    run.end()
    assert [row[0] // 1000 for row in events(cli, *run.files())] == [*range(100, 150), *range(149, 249)]
    assert [len(cli.document("info", path, "--alone")["warnings"]) for path in run.files()] == [0, 1, 0, 0, 0]


@pytest.mark.parametrize("name", ["seam-1.psf", "seam-1.btf"])
def test_the_first_rebuilt_headers_are_read(cli, fixtures, name):
    info = cli.document("stats", fixtures / "stored" / name, "--alone")
    assert (info["start_ns"], info["warnings"]) == (5_000_010_000, [])
    assert "Fast" in [task["name"] for task in info["tasks"]]


def test_files_rotate_by_time(night, cli):
    board, run = Firmware(), night("--rotate-time", "100ms")
    wait_until(lambda: run.send(board.run(5).take()) or len(run.numbers()) >= 3, "a third file")
    run.end()
    assert len(events(cli, *run.files())) == board.count


def test_a_stream_that_cannot_be_cut_stays_whole(night, fixtures):
    stream = (fixtures / "btf" / "plain.btf").read_text().encode("utf-16")
    run = night("--rotate-size", 200)
    run.send(stream)
    assert "warning: This stream cannot be cut safely, so it stays in one file" in run.end()
    assert [path.read_bytes() for path in run.files()] == [stream]


def test_the_ring_deletes_only_its_own_files(night):
    board, run = Firmware(), night(*HUNDRED_JOBS, "--ring", 2)
    (run.folder / "n-3.psf").write_text("an earlier night")
    run.board.send(board.run(150).take())
    wait_until(lambda: run.numbers() == [1, 2, 3], "a second file")
    (run.folder / "n.psf").write_text("put in its place")
    run.send(board.run(500).take())
    run.end()
    assert run.numbers() == [1, 3, 7, 8]
    assert [path.read_text() for path in run.files()[:2]] == ["put in its place", "an earlier night"]


def test_a_full_disk_at_a_seam_keeps_the_bytes_where_they_were(night):
    stream = Firmware().run(3).take()
    run = night("--rotate-size", 180, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (360, 360)))
    run.board.send(stream)
    assert "The disk is full, so recording has stopped. What was written is kept in “n.psf”." in run.end(3, False)
    assert [path.read_bytes() for path in run.files()] == [stream]


def test_a_miss_across_a_seam_keeps_both_files(night, cli):
    board = Firmware().run(297).run(1, work_us=700).run(400)
    run = night("--rotate-size", 5590, "--ring", 1, "--rules", "rules.ini", "--margin", "1ms")
    run.send(board.take())
    said = run.end(1).splitlines()
    miss = "Fast, deadline: 700 µs, against a limit of 500 µs. It was seen at T, and is in “n-3.psf” at @298000000."
    assert said[0].startswith("trigger: Fast, deadline: ")
    assert said[-2:] == ["Triggers fired 1 time.", f"worst: {miss}"]
    assert run.numbers() == [3, 4, 8]
    assert events(cli, run.files()[0])[-1][0] in (298_000_000, 298_010_000)


def test_the_worst_moments_are_stored_with_the_capture_and_go_with_it(night, cli):
    run = night(*HUNDRED_JOBS, "--ring", 1, "--rules", "rules.ini", "--margin", "1ms")
    run.send(Firmware().run(250).run(1, work_us=600).run(200).run(1, work_us=700).run(300).take())
    run.end(1)
    moments = cli.document("info", run.files()[-1])["worst_moments"]
    assert [(each["time_ns"], each["text"][:22]) for each in moments] == [
        (452_000_000, "Fast, deadline: 700 µs"),
        (251_000_000, "Fast, deadline: 600 µs"),
    ]
    assert {452_000_000, 251_000_000} <= {row["time_ns"] for row in cli.rows("events", run.files()[0])}

    (run.folder / "n.psf").write_text("an earlier night")
    shutil.copy(run.folder / "n-3.psf.moments", run.folder / "n.psf.moments")
    run.board.unplug()
    again = night("--force")
    wait_until(lambda: not (run.folder / "n.psf.moments").exists(), "the old moments to go")
    again.end()


def test_the_first_stored_moments_are_read(cli, fixtures):
    said = subprocess.run([cli.path, "info", "moments-1.btf"], cwd=fixtures / "stored", capture_output=True, text=True)
    assert "worst: Fast, deadline: 700 µs, against a limit of 500 µs. It was seen at 2026-03-0" in said.stdout
    assert "is in “moments-1.btf” at @1000000, as the worst of 2." in said.stdout


def test_a_message_keeps_its_margin_and_stops_the_capture(night):
    run = night(*HUNDRED_JOBS, "--ring", 1, "--on-message", "OVERHEAT", "--margin", "120ms", "--stop-on-trigger")
    run.board.send(Firmware().run(50).say("all is well").run(400).say("Motor overheated").run(122).take())
    said = run.end(1, interrupts=False)
    assert "A trigger stopped the recording.\nTriggers fired 1 time.\n" in said
    assert "worst: The board said “Motor overheated”. It was seen at T, and is in “n-5.psf” at @450999000." in said
    assert run.numbers() == [4, 5, 6]


def test_a_finding_is_told_while_the_board_is_silent(night, fixtures):
    run = night("--on-finding", "stack-low,deadlock")
    run.send((fixtures / "psf" / "freertos-4.11.1-deadlock.psf").read_bytes())
    run.wait_for_words("trigger: Deadlock: ")
    assert "Triggers fired 1 time.\nworst: Deadlock: " in run.end(1)


def test_a_long_run_counts_each_miss_and_loss_once_and_lists_the_worst_first(night):
    board, run = Firmware(), night("--rotate-size", "4MB", "--rules", "rules.ini", "--on-message", "lap")
    for lap in range(20):
        run.board.send(board.run(9_998).drop(2).run(1).run(1, work_us=600 + lap).say("lap").take())
    run.send(board.run(1).take())
    said = run.end(1)
    assert f"{board.count - 40} events over 200 s, with 40 lost" in said
    assert "(20 times, first at byte " in said and "Triggers fired 40 times." in said
    assert re.findall(r"worst: Fast, deadline: (\d+) µs.*“(.*)”.*worst of (\d+)", said) == [
        ("619", "n-3.psf", "6"),
        ("613", "n-2.psf", "7"),
        ("606", "n.psf", "7"),
    ]


@pytest.mark.parametrize("work_us, status", [(100, 4), (700, 1)])
def test_triggers_go_on_after_damage_and_what_they_skipped_is_kept(night, work_us, status):
    damage = b"3.1E+5,Core_0,0,T,Fast,0,start\n"
    run = night("--rotate-size", "10kB", "--ring", 1, "--rules", "rules.ini", "--margin", "1ms")
    run.send(HEADER + text_jobs(0, 300) + damage + text_jobs(311, 400))
    run.wait_for_words("warning: The triggers cannot watch some of the stream, so its files will be kept. The time")
    run.send(text_jobs(400, 900) + text_jobs(900, 901, work_us) + text_jobs(901, 1400))
    said = run.end(status)
    assert ("at @900000000." if status == 1 else "The triggers could not watch all of the stream.") in said
    assert any(damage in path.read_bytes() for path in run.files())
    assert not any(text_jobs(600, 601) in path.read_bytes() for path in run.files())


def test_the_ring_deletes_nothing_that_the_triggers_could_not_read(night):
    stream = b"#version 2.2.0\n#timeScale weeks\n" + text_jobs(0, 300)
    run = night("--rotate-size", "5kB", "--ring", 1, "--rules", "rules.ini")
    run.send(stream[:40])
    run.send(stream[40:])
    run.wait_for_words("warning: The triggers cannot watch")
    run.end(4)
    assert run.numbers() == [*range(1, run.numbers()[-1] + 1)]


@pytest.mark.parametrize(
    "words, kept, why",
    [
        (["--rules", "rules.ini"], [3, 4, 5, 6, 7], "Events were lost"),
        (["--on-message", "never"], [3, 7], "Events were lost"),
        (["--on-finding", "stack-low"], [1, 2, 3, 4, 5, 6, 7], "The trigger on “stack-low” could not be decided."),
        (["--rules", "misspelt.ini"], [1, 2, 3, 4, 5, 6, 7], "no task of that name"),
    ],
)
def test_the_ring_keeps_what_the_triggers_could_not_judge(night, tmp_path, words, kept, why):
    (tmp_path / "night" / "misspelt.ini").write_text(RULES.replace("Fast", "fast"))
    run = night(*HUNDRED_JOBS, "--ring", 1, "--margin", "1ms", *words)
    run.send(Firmware().run(250).drop(4 * ("lost" in why)).run(400).take())
    said = run.end(4)
    assert set(kept) <= set(run.numbers()) and ("--on-message" not in words or run.numbers() == kept)
    assert re.search(f"warning: The ring keeps “n[-\\d]*.psf”.*{why}", said)


@pytest.mark.parametrize("words", [["--rules", "rules.ini"], ["--on-finding", "any"], ["--on-message", "never"]])
def test_the_ring_deletes_what_was_judged(night, words):
    run = night(*HUNDRED_JOBS, "--ring", 1, "--margin", "1ms", *words)
    run.send(Firmware().run(650).take())
    assert "warning" not in run.end(0)
    assert run.numbers() == [7]


@pytest.mark.parametrize("middle, resumes_ms, why", [(b"300000\n", 301, "may have been an event"),
                                                     (b"", 0, "The time jumps")])
def test_the_ring_keeps_garbled_text_and_a_clock_that_started_again(night, middle, resumes_ms, why):
    run = night("--rotate-size", "5kB", "--ring", 1, "--margin", "1ms", "--rules", "rules.ini")
    run.send(HEADER + text_jobs(0, 300))
    wait_until(lambda: run.numbers()[0] > 1, "the ring to turn")
    rest = middle + text_jobs(resumes_ms, resumes_ms + 250)
    run.send(rest)
    assert why in run.end(4)
    kept = b"".join(line for path in run.files() for line in path.read_bytes().splitlines(True) if line[:1] != b"#")
    assert kept.endswith(rest)


def test_a_miss_does_not_excuse_a_loss_elsewhere(night):
    run = night(*HUNDRED_JOBS, "--ring", 1, "--margin", "1ms", "--rules", "rules.ini")
    run.send(Firmware().run(50).run(1, work_us=700).run(400).drop(4).run(200).take())
    run.end(1)
    assert run.numbers() == [1, 5, 7]


@pytest.mark.parametrize("n_jobs, size", [(600, "5kB"), (135_000, "1MB")])
def test_a_job_that_has_not_ended_keeps_its_files(night, tmp_path, n_jobs, size):
    (tmp_path / "night" / "rules.ini").write_text("[task Slow]\ndeadline = 1000s\n")
    run = night("--rotate-size", size, "--ring", 1, "--margin", "1ms", "--rules", "rules.ini")
    board = Firmware().begin_slow_job().play((0x37, SLOW, 2), (0x7A, 1), (0x37, IDLE, 0), (0x30, SLOW))
    run.send(board.run(n_jobs).take())
    assert "The ring keeps “n.psf”" in run.end(0)
    assert len(run.numbers()) > 3 and run.numbers() == [*range(1, run.numbers()[-1] + 1)]


def send_long(run, stream):
    """A backlog would put the cuts off."""
    for start in range(0, len(stream), 1 << 20):
        run.send(stream[start:][: 1 << 20])


@pytest.mark.parametrize("n_jobs", [300, 140_000])
@pytest.mark.parametrize("excess", [0, 1])
def test_least_rules_are_of_the_whole_recording(night, tmp_path, n_jobs, excess):
    rules = f"[trace]\nmin-duration = {n_jobs + excess}ms\n[task F*]\nmin-jobs = {n_jobs - 1 + excess}\n"
    (tmp_path / "night" / "rules.ini").write_text(rules)
    run = night("--rules", "rules.ini", "--stop-on-trigger", "--margin", "1ms")
    run.send(Firmware().run(n_jobs).take())  # the first run is start-up, and no job
    said = run.end(excess)
    assert said.count("worst: ") == 2 * excess and f"{4 * n_jobs + 5} events" in said


def test_a_task_that_rests_for_long_is_no_doubt(night, tmp_path):
    (tmp_path / "night" / "rules.ini").write_text("[task *]\ndeadline = 2ms\n[task Slow]\ndeadline = 2ms\n")
    run = night("--rules", "rules.ini", "--rotate-size", "1MB", "--ring", 1, "--margin", "1ms")
    board = Firmware().begin_slow_job().play((0x37, SLOW, 2), (0x7A, 1), (0x37, IDLE, 0))
    send_long(run, board.run(140_000).take())
    assert "warning" not in run.end(0)
    assert len(run.numbers()) == 1


def test_a_slow_leak_is_seen(night, tmp_path):
    (tmp_path / "night" / "rules.ini").write_text("[trace]\nforbid = heap-growth\n")
    board, run = Firmware().leak(0x1000), night("--rules", "rules.ini")
    for block in range(1, 4):
        board.run(70_000).leak(0x1000 + 16 * block)
    run.send(board.run(40_000).take())
    assert "Triggers fired 1 time.\nworst: Heap growth: The heap grew steadily, by 48 bytes in 225 s" in run.end(1)


def test_a_very_long_job_is_measured_whole(night, tmp_path):
    (tmp_path / "night" / "rules.ini").write_text("[task Slow]\ndeadline = 139s\n")
    run = night("--rotate-size", "1MB", "--ring", 1, "--margin", "1ms", "--rules", "rules.ini")
    board = Firmware().begin_slow_job().run(140_000).play((0x37, SLOW, 2), (0x7A, 1), (0x37, IDLE, 0))
    send_long(run, board.run(10).take())
    assert re.search("fired 1 time.\nworst: Slow, deadline: 140[.\\d]* s.*“n.psf” at @2040000", run.end(1))


@pytest.mark.parametrize("work_us, status", [(100, 4), (700, 1)])
def test_triggers_go_on_when_their_index_has_no_room(night, work_us, status):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))

    board, run = Firmware(), night("--rotate-size", "500kB", "--rules", "rules.ini", preexec_fn=limit)
    while "The triggers cannot watch" not in run.log.read_text():
        assert board.count < 2_000_000
        run.send(board.run(10_000).take())
    run.send(board.run(2000).run(1, work_us).run(10).take())
    assert f"{board.count} events" in run.end(status)


def test_a_change_of_firmware_is_no_pass(night, fixtures):
    run = night("--on-message", "never")
    run.send(Firmware().run(20).take() + (fixtures / "psf" / "freertos-4.6.6-periodic.psf").read_bytes())
    assert "The firmware changed" in run.end(4)


def test_a_job_that_never_ends_is_told_as_a_bound(night, tmp_path):
    (tmp_path / "night" / "rules.ini").write_text("[task Sl*]\ndeadline = 5ms\n")
    run = night("--rules", "rules.ini")
    run.send(Firmware().begin_slow_job().run(20).take())
    assert "worst: Slow, deadline: ≥ 20.1 ms" in run.end(1)


def test_no_trigger_fires_or_passes_on_a_guessed_time_scale(night):
    run = night("--rotate-size", "5kB", "--ring", 1, "--margin", "1us", "--rules", "rules.ini")
    run.send(b"#version 2.2.0\n" + text_jobs(0, 300, 700))
    assert "The ring keeps “n.psf”" in run.end(4)


@pytest.mark.parametrize("words", [["--on-finding", "activation-lost"], ["--rules", "rules.ini"]])
def test_a_refused_activation_is_a_trigger(night, tmp_path, words):
    (tmp_path / "night" / "rules.ini").write_text("[trace]\nforbid = missed-period\n")
    run = night(*words)
    run.send(HEADER + text_jobs(0, 20) + b"19500,Core_0,0,T,Fast,-1,mtalimitexceeded\n" + text_jobs(20, 40))
    assert "Triggers fired 1 time.\nworst: Lost activation: " in run.end(1)


PERIOD_RULES = "[task Fast]\nperiod = 1ms\n"


def check(cli, run, status):
    done = subprocess.run([cli.path, "check", "n.psf", "--rules", "rules.ini"], cwd=run.folder, capture_output=True)
    assert done.returncode == status, done
    return (done.stdout + done.stderr).decode()


@pytest.mark.parametrize("is_text", [False, True])
@pytest.mark.parametrize("end", ["stop", "kill", "unplug", "go on", "halt"])
def test_a_board_that_falls_silent_is_no_pass(night, cli, tmp_path, is_text, end):
    (tmp_path / "night" / "rules.ini").write_text(RULES if end == "go on" else PERIOD_RULES)
    board, run = Firmware(), night("--rules", "rules.ini")
    sent = HEADER + text_jobs(0, 100) if is_text else board.run(100).take()
    run.send(sent)
    if end == "unplug":
        run.board.unplug()
    run.wait_for_words("Disconnected" if end == "unplug" else "Gone Quiet")
    if end in ("go on", "halt"):  # with a clock that has run on, or has stood still
        start_ms = 100 if end == "halt" else 600_000
        board.now_us = start_ms * 1000
        rest = text_jobs(start_ms, start_ms + 100) if is_text else board.run(100).take()
        run.send(rest)
        sent += rest
    if end == "kill":
        run.process.kill()
    else:
        said = run.end(0 if end == "go on" else 4)
        assert ("so what it did then is not known" in said) == (end != "go on")
    assert ("so what it did then is not known" in check(cli, run, 0 if end == "go on" else 4)) == (end != "go on")
    assert re.sub(rb"#tracelaneMark .*\n", b"", (run.folder / "n.psf").read_bytes()) == sent


@pytest.mark.parametrize("noise", [bytes(8), b"HardFault\r\n"])
def test_noise_from_a_board_that_has_crashed_is_no_sign_of_life(night, cli, tmp_path, noise):
    (tmp_path / "night" / "rules.ini").write_text(PERIOD_RULES)
    run = night("--rules", "rules.ini")
    run.send(Firmware().run(100).take())
    wait_until(lambda: run.board.send(noise) or (run.folder / "n.psf.gaps").exists(), "a silence")
    run.board.send(noise)
    assert "fell silent" in run.end(4) and "fell silent" in check(cli, run, 4)


def test_a_board_that_is_stopped_by_us_passes(night, cli, tmp_path):
    (tmp_path / "night" / "rules.ini").write_text(PERIOD_RULES)
    run = night("--rules", "rules.ini")
    run.send(Firmware().run(100).take())
    assert "warning" not in run.end(0) + check(cli, run, 0)
    assert not list(run.folder.glob("*.gaps"))


def test_a_stored_silence_is_read(cli, fixtures):
    info = cli.document("info", fixtures / "stored" / "gaps-2.btf")
    assert (info["events"], info["gaps"]) == (5, 1)
    assert "silent for at least 4.9 s" in str(info["warnings"]) and "was disconnected" in str(info["warnings"])


@pytest.mark.parametrize(
    "harm, home",
    [
        (lambda path: path.unlink(), "out/n.psf"),
        (lambda path: path.rename(path.with_name("moved")), "out/n.psf"),
        (lambda path: (path.parent.parent / "rules.ini").rename(path), "out/n-rescued.psf"),
        (lambda path: shutil.rmtree(path.parent), "out/n.psf"),
    ],
)
@pytest.mark.parametrize("is_at_end", [False, True])
def test_a_file_that_is_taken_away_is_rescued(cli, bench, night, tmp_path, harm, home, is_at_end):
    (tmp_path / "night" / "out").mkdir()
    board, run = Firmware(), night("--on-message", "hi", output="out/n.psf")
    sent = board.run(50).say("hi").run(50).take()
    run.board.send(sent)
    run.wait_for_words("trigger:")
    harm(run.folder / "out/n.psf")
    if not is_at_end:
        run.wait_for_words("All its bytes")
        rest = board.run(100).take()
        run.board.send(rest)
        sent += rest
    said = run.end(1)
    assert f"was deleted, moved or replaced. All its bytes are kept in a new file, “{home}”" in said
    assert f"“{home}” holds" in said and re.search(f"worst: .*“{home}”", said)
    assert (run.folder / home).read_bytes() == sent
    assert "rescued" not in home or (run.folder / "out/n.psf").read_text() == RULES


def test_files_go_on_elsewhere_if_their_folder_cannot_come_back(night, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    board, run = Firmware(), night(*HUNDRED_JOBS)
    run.send(board.run(150).take())
    wait_until(lambda: run.numbers() == [1, 2], "a second file")
    first = events(cli, run.files()[0])
    shutil.rmtree(run.folder)  # the working directory
    run.wait_for_words("All its bytes")
    run.folder = tmp_path / "data/tracelane/captures"
    run.send(board.run(100).take())
    said = run.end()
    assert run.numbers() == [2, 3] and str(run.files()[0]) in said and "1 finished file" in said
    assert len(first) + len(events(cli, *run.files())) == board.count


def test_a_file_that_is_overwritten_is_not_written_to_again(night):
    board, run = Firmware(), night()
    run.send(board.run(50).take())
    (run.folder / "n.psf").write_text("precious")
    run.board.send(board.run(1).take())
    said = run.end(3, interrupts=False)
    assert "Another program has written into “n.psf”" in said and "holds 2" not in said
    assert (run.folder / "n.psf").read_text() == "precious"


@pytest.mark.parametrize(
    "rules, time_ns", [("[task Slow]\ndeadline = 3s\n", 2_040_000), ("[task Fast]\nmax-load = 5%\n", 0)]
)
def test_the_ring_holds_the_start_of_what_may_yet_be_a_miss(night, tmp_path, rules, time_ns):
    (tmp_path / "night" / "rules.ini").write_text(rules)
    board = Firmware().begin_slow_job()
    run = night("--rotate-size", "20kB", "--ring", 1, "--rules", "rules.ini", "--margin", "1ms", "--on-message", "hi")
    run.send(board.run(2900).say("hi").run(1).take())
    run.wait_for_words("trigger: The board said")
    run.send(board.run(500).take())
    assert f"is in “n.psf” at @{time_ns}." in run.end(1)
    assert run.numbers()[:3] == [1, 2, 3]


def test_last_words_are_told_once_and_stay_in_the_file_that_was_named(night):
    board = Firmware().run(50)
    run = night("--rotate-size", len(board.data), "--on-message", "panic")
    run.send(board.say("panic").take())
    run.wait_for_words("trigger: The board said “panic”.")
    run.send(board.run(5).take())
    said = run.end(1)
    assert "Triggers fired 1 time." in said and "is in “n.psf” at @50999000." in said
    assert [b"panic" in path.read_bytes() for path in run.files()] == [True, False]


@pytest.mark.parametrize("words", [[], ["--rotate-size", "1kB"]])
def test_a_job_whose_end_is_only_late_in_coming_is_no_miss(night, tmp_path, words):
    (tmp_path / "night" / "rules.ini").write_text(RULES + RULES.replace("Fast", "Late"))
    *beginning, ending = text_job("Late", 1, 10_000)
    run = night("--rules", "rules.ini", *words)
    run.send(HEADER + text_jobs(0, 10) + b"".join(beginning) + text_jobs(11, 12, 700) + text_jobs(12, 60))
    run.wait_for_words("trigger: Fast")
    run.send(ending + text_jobs(60, 120))
    said = run.end(1)
    assert "Triggers fired 1 time.\nworst: Fast" in said and "360 events" in said and "warning" not in said


def test_a_lock_cycle_that_times_out_is_no_deadlock(night):
    board, run = Firmware(), night("--on-finding", "deadlock", "--on-message", "hi")
    run.send(board.run(5).close_lock_cycle().run(3).say("hi").run(1).take())
    run.wait_for_words("trigger: The board said")
    run.send(board.time_out_lock_cycle().run(5).take())
    assert "Deadlock" not in run.end(1)


def test_a_lock_cycle_that_lasts_is_told_while_other_tasks_run(night):
    board, run = Firmware().run(5).close_lock_cycle(), night("--on-finding", "deadlock")
    wait_until(lambda: run.send(board.run(500).take()) or "trigger: Deadlock" in run.log.read_text(), "a deadlock")
    assert "Triggers fired 1 time." in run.end(1)


def test_hits_name_their_own_files(night):
    board, words = Firmware().run(1000), [f"m{number:03}." for number in range(100)]
    for word in words:
        board.run(60).say(word)
    run = night("--rotate-size", "20kB", *[f"--on-message={word}" for word in words])
    send_long(run, board.run(100).take())
    homes = re.findall(r"worst: The board said “(.*?)”.*“(.*)”", run.end(1))
    assert [word for word, name in homes if word.encode() in (run.folder / name).read_bytes()] == words


@pytest.mark.parametrize(
    "rules, n_dropped, status, words",
    [
        (RULES, 0, 0, "No trigger fired."),
        (RULES, 1, 4, "The rule in line 2 could not be decided. Events were lost"),
        (RULES.replace("Fast", "Gone"), 0, 4, "The trace has no task of that name."),
        ("[task Fast]\nmax-load = 5%\n", 0, 1, "worst: Fast, max-load: "),
        ("[trace]\nmax-lost-events = 2\n", 3, 1, "worst: max-lost-events: 3, against a limit of 2."),
    ],
)
def test_the_status_tells_pass_fail_and_cannot_tell_apart(night, tmp_path, rules, n_dropped, status, words):
    (tmp_path / "night" / "rules.ini").write_text(rules)
    run = night("--rules", "rules.ini")
    run.send(Firmware().run(20).drop(n_dropped).run(20).take())
    assert words in run.end(status)


@pytest.mark.parametrize(
    "words, part",
    [
        ("--rotate-size big", "is not a size"),
        ("--rotate-time 0", "is not a duration"),
        ("--ring 3", "--ring needs"),
        ("--rotate-size 1MB -o -", "Standard output cannot be rotated"),
        ("--on-finding gremlins", "is no kind of finding"),
        ("--stop-on-trigger", "Give a trigger"),
    ],
)
def test_a_wrong_plan_is_refused(cli, bench, tmp_path, words, part):
    command = ["capture", "--port", tmp_path / "none", "-o", tmp_path / "out", *words.split()]
    assert part in cli.refusal(*command, status=2, env={**os.environ, **bench.env})


def test_sleep_is_inhibited_for_as_long_as_it_records(logind, night):
    run = night("--on-message", "hello")
    run.send(Firmware().say("hello").run(1).take())
    run.wait_for_words("trigger:")
    assert wait_until(logind.list_held, "the lock") == [("sleep", "Tracelane", "A board is being recorded.", "block")]
    run.end(1)
    wait_until(lambda: logind.list_held() == [], "the lock to be let go")
