"""Recordings that show only a part of the truth, or show it in an unusual way."""

import pytest

from firmware import FAST, IDLE, LOCKS, SLOW, Firmware

HEAP_RULES = "[trace]\nforbid = heap-growth; allocation-failed\n"


@pytest.fixture
def psf(fixtures):
    return fixtures / "psf"


@pytest.fixture
def save(tmp_path):
    def write(board, name="trace"):
        (tmp_path / name).write_bytes(board.take())
        return tmp_path / name
    return write


@pytest.mark.parametrize("name, rules, results", [
    ("ring-in-a-hog.bin", "[task Crunch]\nmax-load = 50%\n", ["cannot-tell"]),
    ("heap-undeclared.psf", HEAP_RULES, ["fail", "fail"]),
    ("zephyr-k-malloc.psf", HEAP_RULES, ["fail", "fail"]),
    ("scheduling-only.psf", "[trace]\nforbid = deadlock\n", ["cannot-tell"]),
    ("scheduling-only.psf", HEAP_RULES, ["cannot-tell", "cannot-tell"]),
    ("recorder-error.psf", "[task Ctl]\ndeadline = 1ms\n", ["cannot-tell"]),
    ("recorder-error.psf", "[task Ctl]\ndeadline = 100us\n", ["fail"]),
])
def test_verdicts(cli, psf, name, rules, results):
    assert cli.results(psf / name, rules) == results


def test_the_recorders_error_is_a_warning(cli, psf):
    assert "Exceeded ISR nesting" in cli.document("info", psf / "recorder-error.psf")["warnings"][0]["message"]


def test_a_renamed_idle_task_idles(cli, psf):
    assert cli.document("stats", psf / "idle-renamed.psf")["cpu_times"][0]["idle_ns"] == 181_505_000


def test_a_rendezvous_is_part_of_a_job(cli, fixtures):
    [verdict] = cli.verdicts(fixtures / "vads" / "be32-plain.vlog.gz", "[task task 3]\ndeadline = 1ms\n")
    assert verdict["result"] == "fail" and verdict["value"] >= 2_593_000


def test_a_job_that_the_end_cuts_off_is_the_worst(cli, save):
    board = Firmware().run(5).begin_slow_job().run(30)
    trace = save(board)
    [slow] = cli.document("timing", trace, "--task", "Slow")["tasks"]
    assert (slow["response_max_ns"], slow["response_at_least_ns"]) == (None, 30_100_000)
    assert "≥ 30.1 ms" in cli.text("timing", trace)
    [verdict] = cli.verdicts(trace, "[task Slow]\ndeadline = 30ms\n")
    assert (verdict["result"], verdict["value"], verdict["at_least"]) == ("fail", 30_100_000, True)
    assert cli.document("why", trace, "--task", "Slow", "--worst")["whole"] is False


def test_a_job_that_is_cut_off_fails_a_comparison(cli, save):
    before = save(Firmware().run(20), "before")
    board = Firmware().run(20).play((0x30, FAST), (0x37, FAST, 3))
    after = save(board.say("still at work"), "after")
    changes = cli.document("compare", before, after, "--threshold", "10%", status=1)["changes"]
    assert {(change["measure"], change["after_at_least"]) for change in changes if change["result"] == "fail"} == {
        ("response_max", True), ("execution_max", True)}


def test_a_board_that_stops_misses_its_duration_and_jobs(cli, save):
    rules = "[trace]\nmin-duration = {}ms\n[task Fast]\nmin-jobs = {}\n"
    trace = save(Firmware().run(100))
    assert cli.results(trace, rules.format(100, 99)) == ["pass", "pass"]
    assert cli.results(trace, rules.format(101, 101)) == ["fail", "fail"]


def test_a_star_names_tasks_but_not_the_idle_one(cli, save):
    trace = save(Firmware().run(20))
    assert cli.results(trace, "[task *]\nmax-load = 10%\n[task F*t]\nmax-load = 5%\n[task G*]\nmax-load = 5%\n") == [
        "pass", "fail", "cannot-tell"]


def test_an_irregular_task_that_overruns_is_no_pass(cli, save):
    board = Firmware()
    for i in range(30):
        board.now_us += i * 137 % 400
        board.run(1, 1800 if i == 20 else 100)
        board.now_us += 1800 * (i == 20)
    assert cli.results(save(board), "[trace]\nforbid = missed-period\n") == ["cannot-tell"]


def test_a_wait_for_a_lock_from_before_the_recording_is_no_rest(cli, save):
    """Slow's wait is not recorded. That Fast wakes it by giving a mutex shows that its job began long before."""
    board = Firmware().play((0x13, LOCKS[0], 0))
    board.event(0x03, SLOW, text=b"Slow")
    board.run(10).play((0x30, FAST), (0x37, FAST, 3), (0x52, LOCKS[0]), (0x30, SLOW), (0x7A, 1), (0x37, SLOW, 2),
                       (0x62, LOCKS[0], 5), (0x52, LOCKS[0]), (0x7A, 1), (0x37, IDLE, 0))
    board.play((0x30, SLOW), (0x37, SLOW, 2), (0x7A, 1), (0x37, IDLE, 0))
    assert cli.results(save(board), "[task Slow]\ndeadline = 1ms\n[task Slow]\ndeadline = 1s\n") == [
        "cannot-tell", "pass"]


def test_a_semaphore_may_have_been_taken_before_the_recording(cli, save):
    board = Firmware()
    board.event(0x03, SLOW, text=b"Slow")
    board.run(3).play((0x30, SLOW), (0x37, SLOW, 2), (0x67, LOCKS[0], 0xFFFFFFFF, 0), (0x37, IDLE, 0)).run(10)
    assert cli.results(save(board), "[task Slow]\ndeadline = 5ms\n") == ["cannot-tell"]


@pytest.mark.parametrize("name", [
    "psf/freertos-4.6.6-lifecycle.psf", "psf/freertos-4.6.6-nested-isr.psf", "psf/freertos-4.11.1-messages.psf",
    "psf/zephyr-4.10.3-smp-64bit.psf", "psf/controller.psf.gz", "psf/controller-crash-ram.bin.gz",
    "btf/libbtf-3cores.btf", "ctf/linux-6.1-inversion", "vads/be32-plain.vlog.gz"])
def test_a_whole_recording_passes_the_rules_made_from_it(cli, fixtures, name):
    assert set(cli.results(fixtures / name, cli.text("rules", fixtures / name))) == {"pass"}
