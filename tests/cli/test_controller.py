"""A controller whose firmware measured itself. Each test names what was planted, and what the firmware found."""

import pytest


@pytest.fixture
def trace(fixtures):
    return fixtures / "psf" / "controller.psf.gz"


def by_name(rows):
    return {row["name"]: row for row in rows}


def findings(cli, trace, kind):
    return [finding for finding in cli.document("findings", trace)["findings"] if finding["kind"] == kind]


def test_a_first_job_counts_with_its_inversion(cli, trace):
    """At 1 s Comms waits 21.74 ms for SpiBus, in a job of 22.08 ms. At 1.5 s inheritance keeps it to 2.10 ms."""
    [verdict] = cli.verdicts(trace, "[task Comms]\ndeadline = 5ms\n")
    assert (verdict["result"], verdict["value"], verdict["at_least"], verdict["misses"]) == ("fail", 22083280, False, 1)
    [inversion] = findings(cli, trace, "priority-inversion")
    assert (inversion["count"], inversion["tasks"]) == (1, ["Comms", "Logger", "Crunch"])
    for rank, lock, wait_ms in (1, "SpiBus", 21.74), (2, "I2cMtx", 2.10):
        parts = cli.document("why", trace, "--task", "Comms", "--worst", "--rank", rank)["parts"]
        assert (parts[0]["on"], parts[0]["ns"] / 1e6) == (lock, pytest.approx(wait_ms, abs=0.06))


def test_an_only_job_counts_and_activations_run_on(cli, trace):
    """At 2 s Radio works for 12 ms. Control is 9.29 ms late, and does two activations of 1 ms in a row."""
    tasks = by_name(cli.document("timing", trace)["tasks"])
    assert (tasks["Radio"]["instances"], tasks["Radio"]["execution_max_ns"] // 1000000) == (1, 12)
    control = tasks["Control"]
    assert control["start_delay_max_ns"] / 1e6 == pytest.approx(9.29, abs=0.02)
    assert (control["ran_on"], round(control["execution_max_ns"] / 1e6, 2)) == (1, 2.04)
    assert "ran on" in control["execution_note"]
    assert cli.results(trace, "[task Control]\nmax-execution = 1.1ms\n[task Control]\nmax-execution = 1ms\n") == [
        "pass", "fail"]


def test_a_suspended_scheduler_counts_in_the_response(cli, trace):
    """At 3 s Logger suspends the scheduler for 9 ms, and Control is 6.16 ms late."""
    why = cli.document("why", trace, "--task", "Control", "--at", "3.02s")
    parts = {part["cause"]: part for part in why["parts"]}
    assert parts["held"]["by"] == "Logger"
    assert (why["response_ns"] - parts["own"]["ns"]) / 1e6 == pytest.approx(6.16, abs=0.02)
    assert sum(part["ns"] for part in why["parts"]) == why["response_ns"]


def test_both_holds_name_their_culprit(cli, trace):
    """At 4 s Logger also masks interrupts for 6 ms, which costs five ticks."""
    holds = findings(cli, trace, "scheduler-held")
    assert [(hold["tasks"], hold["count"], hold["offset_ns"] // 10**8) for hold in holds] == [
        (["Control", "Logger"], 2, 30)]
    later = cli.document("findings", trace, "--from", "3.9s", "--to", "4.1s")["findings"]
    assert [hold["offset_ns"] // 10**8 for hold in later if hold["kind"] == "scheduler-held"] == [40]
    [verdict] = cli.verdicts(trace, "[task Control]\ndeadline = 5ms\n")
    assert (verdict["result"], verdict["misses"]) == ("fail", 3)


def test_what_held_passes(cli, trace):
    rules = "[trace]\nforbid = deadlock\nmin-duration = 6s\n[task *]\ndeadline = 24ms\n[task Control]\nmin-jobs = 667\n"
    assert cli.results(trace, rules) == ["pass"] * 4
    assert cli.results(trace, rules.replace("6s", "7s").replace("24", "23").replace("667", "700")) == [
        "pass", "fail", "fail", "fail"]


def test_its_ram_names_the_tasks_that_did_not_run(cli, fixtures):
    tasks = by_name(cli.document("stats", fixtures / "psf" / "controller-crash-ram.bin.gz")["tasks"])
    assert len(tasks) == 11
    assert (tasks["Radio"]["running_ns"], tasks["Radio"]["priority"]) == (0, 7)


def test_loads_over_a_slow_link_are_of_the_known_time(cli, fixtures):
    """81% of the time is lost. In the rest the CPU is 93% busy, and Control takes 10.2%."""
    trace = fixtures / "psf" / "controller-slow-uart.psf.gz"
    stats = cli.document("stats", trace)
    [cpu] = stats["cpu_times"]
    assert (cpu["load_ppb"] // 10**7, cpu["known_ppb"] // 10**7) == (93, 18)
    assert by_name(stats["tasks"])["Control"]["load_ppb"] / 1e7 == pytest.approx(10.2, abs=0.1)
    assert "~93.1%" in cli.text("stats", trace)
    assert cli.results(trace, "[task Control]\nmax-load = 5%\n[task TzCtrl]\nmax-load = 5%\n") == [
        "cannot-tell", "fail"]
