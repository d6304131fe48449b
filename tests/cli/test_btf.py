"""BTF whose scale is not named, whose counter wraps, or which lacks events: no rule may pass on a guess."""

import random
import re

import pytest

PASSED, FAILED, CANNOT_TELL = 0, 1, 4


def jobs(count, start=0, period=5000, task="Ctl", core="Core_0"):
    """Events as (time, the rest of the line). Each job takes 500 units, but the last takes 3000."""
    for job in range(count):
        time = start + job * period
        yield time, f"S,0,T,{task},{job},activate"
        yield time + 10, f"{core},0,T,{task},{job},start"
        yield time + (3000 if job == count - 1 else 500), f"{core},0,T,{task},{job},terminate"


def text(events, bits=64, header="#timeScale us\n"):
    return header + "".join(f"{time % 2**bits},{rest}\n" for time, rest in events)


def warnings(document):
    return " ".join(warning["message"] for warning in document["warnings"])


@pytest.fixture
def write(tmp_path):
    def write(content):
        (tmp_path / "trace.btf").write_text(content)
        return tmp_path / "trace.btf"

    return write


@pytest.fixture
def check(cli):
    return lambda *words: cli.check(*words).returncode


# The scale


def test_no_rule_passes_on_an_assumed_scale(cli, write, check):
    trace = write(text(jobs(20), header=""))
    assert "--time-scale" in warnings(cli.document("info", trace))
    assert check(trace, "[task Ctl]\ndeadline = 2ms\n") == CANNOT_TELL
    assert check(trace, "[task Ctl]\ndeadline = 2ms\n", "--time-scale", "us") == FAILED
    assert check(trace, "[task Ctl]\ndeadline = 2ms\n", "--time-scale", "ns") == PASSED


def test_a_given_scale_replaces_a_strange_or_a_wrong_one(cli, write):
    trace = write(text(jobs(2), header="#timeScale ticks\n"))
    assert "--time-scale" in cli.refusal("info", trace)
    assert cli.document("info", trace, "--time-scale", "ms")["duration_ns"] == 8000 * 10**6
    info = cli.document("info", write(text(jobs(2))), "--time-scale", "ns")
    assert info["duration_ns"] == 8000 and "names another" in warnings(info)


def test_no_rule_passes_on_an_assumed_tick(fixtures, check):
    trace = fixtures / "btf/example-1ms.bin"
    assert check(trace, "[task Task5ms0]\nmax-execution = 5ms\n") == CANNOT_TELL
    assert check(trace, "[task Task5ms0]\nmax-execution = 5ms\n", "--tick-us", "1000") == PASSED


# Wraps


def test_a_job_across_a_wrap_fails(cli, write, check):
    trace = write(text(jobs(200, 2**32 - 199 * 5000 - 1000), 32))
    assert cli.document("info", trace)["duration_ns"] == 998 * 10**6
    assert check(trace, "[task Ctl]\ndeadline = 2ms\n") == FAILED
    assert check(trace, "[task Ctl]\ndeadline = 3ms\n") == PASSED


@pytest.mark.parametrize("bits, period", [(16, 5000), (24, 10**6), (31, 10**8), (32, 10**8), (32, 9 * 10**8)])
def test_any_number_of_wraps_with_lines_a_little_out_of_order(cli, write, bits, period):
    chance = random.Random(bits)
    for _ in range(8):
        start = 2**bits - chance.randrange(2, 5) * period - chance.choice([5, 100, 505, period // 2])
        events = sorted([*jobs(100, start, period), *jobs(100, start + 7, period, "Other", "Core_1")])
        lagging = sorted(events, key=lambda event: event[0] + 200 * ("Other" in event[1]))
        wanted = [time * 1000 for time, _ in events]
        assert [row["time_ns"] for row in cli.rows("events", write(text(lagging, bits)))] == wanted
    assert [row["time_ns"] for row in cli.rows("events", "-", input=text(lagging, bits).encode())] == wanted


def test_a_trace_may_begin_at_a_wrap(cli, write):
    events = [*jobs(3, 2**32 - 5)]
    assert cli.document("info", write(text(events, 32)))["duration_ns"] == 13 * 10**6
    assert cli.document("info", write(text([events[1], events[0], *events[2:]], 32)))["duration_ns"] == 13 * 10**6


@pytest.mark.parametrize("count, period", [(13, 5000), (40, 10**8), (42, 10**8)])
def test_one_core_after_the_other_is_no_wrap(cli, write, count, period):
    events = [*jobs(count, 0, period), *jobs(count, 0, period, "Other", "Core_1")]
    info = cli.document("info", write(text(events)))
    assert (info["end_ns"], info["warnings"]) == (events[-1][0] * 1000, [])


@pytest.mark.parametrize("starts, words", [((2**32 - 10**9, 0), "not clear whether"),
                                           ((2**32 - 20000, 2**32 + 2**31), "hide a whole turn")])
def test_a_doubtful_jump_passes_no_rule(cli, write, check, starts, words):
    trace = write(text([*jobs(10, starts[0]), *jobs(10, starts[1], task="Late")], 32))
    assert words in warnings(cli.document("info", trace))
    assert check(trace, "[task Ctl]\ndeadline = 1s\n") == CANNOT_TELL


def test_a_stored_seam_carries_the_counter_on(cli, fixtures):
    times = [row["time_ns"] for row in cli.rows("events", fixtures / "stored/seam-2.btf")]
    assert times == [(2 * 2**32 + time) * 1000 + 7 for time in (-3, 5, 500)]


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize("times", ["restart", "wrap"])
def test_no_verdict_on_two_mixed_runs_of_a_clock(cli, write, check, times, numbered):
    events = ([*jobs(20), *jobs(20, 3500)] if times == "restart" else
              [(time % 10**6, rest) for time, rest in jobs(25, period=101000)])
    trace = write(text(events) if numbered else re.sub(r"Ctl,\d+", "Ctl,0", text(events)))
    assert "not clear whether" in warnings(cli.document("info", trace))
    for rule in ["max-load = 2%", "max-load = 15%", "max-load = 90%", "period = 101ms", "deadline = 1s"]:
        assert check(trace, f"[task Ctl]\n{rule}\n") == CANNOT_TELL, rule
    assert check(trace, "[trace]\nforbid = missed-period\n") == CANNOT_TELL


def test_a_wrap_inside_the_last_job_passes_no_rule(write, check):
    trace = write(text((time % 10**6, rest) for time, rest in jobs(20, 904000)))
    assert check(trace, "[task Ctl]\ndeadline = 2ms\n") == CANNOT_TELL


def test_numbered_jobs_in_any_order_are_sorted(cli, write, check):
    events = [*jobs(30), *jobs(30, 7, task="Other", core="Core_1")]
    random.Random(1).shuffle(events)
    assert cli.document("info", write(text(events)))["warnings"] == []
    assert check(write(text(events)), "[task Ctl]\ndeadline = 3ms\n") == PASSED


def test_a_task_on_one_core_after_the_other_is_sorted(cli, write):
    lines = text([*jobs(10, 0, 10000), *jobs(10, 5000, 10000, core="Core_1")])
    assert cli.document("info", write(re.sub(r"Ctl,\d+", "Ctl,0", lines)))["warnings"] == []


# Damage


def damage_a_job(damage):
    """The jobs have no numbers, which would give the loss away."""
    lines = re.sub(r"Ctl,\d+", "Ctl,0", text(jobs(10))).splitlines(keepends=True)
    return "".join([*lines[:13], *map(damage, lines[13:16]), *lines[16:]])


@pytest.mark.parametrize("damage", [
    lambda line: line[:3] + "\n", lambda line: line[:7] + "\n", lambda line: line[-4:], lambda line: line[-9:],
    lambda line: line[6:-10] + "\n", lambda line: "x\x01~\n", lambda line: "\ufffd~\n",
    lambda line: line[:2] + "Battery low\n", lambda line: line[:-3] + "\n", lambda line: line[:-3] + "%" + line[-2:],
    lambda line: line.replace(",T,", ",U,"), lambda line: line[:12], lambda line: line[:-1]])
def test_no_rule_passes_over_garbled_lines(write, check, damage):
    assert check(write(damage_a_job(damage)), "[task Ctl]\ndeadline = 3ms\n") == CANNOT_TELL


@pytest.mark.parametrize("other", ["Warning: battery low", "28 events sent.", "done.", "-----", "Sensor, error",
                                   "\x1b[32mOK\x1b[0m", "12:00:01 25 °C", "20000,,0,C,,0,idle",
                                   "20000,Core_0,0,T,Ctl,0,checkpoint,1,2"])
def test_other_output_leaves_a_pass(write, check, other):
    assert check(write(damage_a_job(lambda line: f"{other}\n{line}")), "[task Ctl]\ndeadline = 3ms\n") == PASSED


def test_cut_first_and_last_lines_leave_a_pass(write, check):
    trace = write("0,T,Ctl,7,terminate\n" + text(jobs(10), header="") + "50000,S,0,T,C")
    assert check(trace, "[task Ctl]\ndeadline = 3ms\n", "--time-scale", "us") == PASSED


@pytest.mark.parametrize("lost", [1, 5, 18])
def test_a_number_that_is_left_out_is_a_lost_job(cli, write, check, lost):
    events = sorted([*jobs(20), *jobs(20, 7, task="Other", core="Core_1")])
    trace = write(text(event for event in events if f",Ctl,{lost}," not in event[1]))
    assert "leave some out" in warnings(cli.document("info", trace))
    assert check(trace, "[task Ctl]\ndeadline = 3ms\n") == CANNOT_TELL


@pytest.mark.parametrize("number", [lambda job: job, lambda job: job * 2, lambda job: 0, lambda job: job % 2 * 2])
def test_other_ways_to_number_are_no_loss(cli, write, number):
    """Every tenth job is another task's."""
    events = [(time, re.sub(r"Ctl,(\d+)", lambda x: f"{'AB'[x[1][-1] == '9']},{number(int(x[1]))}", rest))
              for time, rest in jobs(60)]
    assert cli.document("info", write(text(events)))["warnings"] == []


# Activations


@pytest.mark.parametrize("target", ["I,Rx", "T,Ctl"])
def test_a_refusal_is_a_lost_activation_in_an_export_too(cli, write, check, tmp_path, target):
    trace = write(text([*jobs(3), (19000, "Core_0,0,I,Rx,0,start"), (20000, f"S,0,{target},3,mtalimitexceeded")]))
    cli.run("export", trace, "-o", tmp_path / "export.btf")
    for each in trace, tmp_path / "export.btf":
        assert check(each, "[trace]\nforbid = activation-lost\n") == FAILED


@pytest.mark.parametrize("announces", [False, True])
@pytest.mark.parametrize("word", ["mtalimitexceeded", "mtalimitexceded", "MPALimitExceeded"])
def test_a_refused_activation_is_no_job(cli, write, check, word, announces):
    events = [event for event in jobs(6) if ",Ctl,3," not in event[1]]
    refusal = [(10100, "S,0,T,Ctl,3,activate")] * announces + [(10100, f"S,0,T,Ctl,3,{word}")]
    trace = write(text(sorted(events + refusal, key=lambda event: event[0])))
    assert [(x["object"], x["time_ns"]) for x in cli.rows("events", trace) if x["kind"] == "job-refused"] == [
        ("Ctl", 10100000)]
    assert cli.document("timing", trace)["tasks"][0]["instances"] == 5
    assert cli.document("info", trace)["warnings"] == []
    assert check(trace, "[task Ctl]\nmax-execution = 3ms\n") == PASSED


def test_a_job_that_was_queued_before_the_trace_displaces_none(cli, write):
    lines = [(0, "S,0,T,A,6,activate"), (10, "C,0,T,A,5,start"), (20, "C,0,T,A,5,terminate"), (20, "C,0,T,A,6,start"),
             (30, "C,0,T,A,6,terminate")]
    trace = write(text(lines))
    assert cli.document("timing", trace)["tasks"][0]["response_max_ns"] == 30000
    assert cli.document("info", trace)["warnings"] == []


# Kinds of event that are missing

ROUND = [(0, "S,0,T,Low,{},activate"), (10, "C,0,T,Low,{},start"), (100, "S,0,T,High,{},activate"),
         (110, "C,0,T,Low,{},preempt"), (110, "C,0,T,High,{},start"), (150, "C,0,T,High,{},wait"),
         (150, "C,0,T,High,{},release"), (150, "C,0,T,High,{},resume"), (200, "C,0,T,High,{},terminate"),
         (200, "C,0,T,Low,{},resume"), (900, "C,0,T,Low,{},terminate")]


@pytest.mark.parametrize("missing", ["", "activate", "start", "preempt resume", "resume", "terminate"])
def test_no_verdict_contradicts_the_truth_when_a_kind_is_missing(write, check, missing):
    trace = write(text((job * 2000 + time, rest.format(job)) for job in range(10) for time, rest in ROUND
                       if rest.rpartition(",")[2] not in missing.split()))
    for rule, truth in [("max-execution = 700us", FAILED), ("max-execution = 800us", PASSED),
                        ("deadline = 895us", FAILED), ("deadline = 900us", PASSED),
                        ("max-load = 30%", FAILED), ("max-load = 50%", PASSED)]:
        assert check(trace, f"[task Low]\n{rule}\n") in (truth, CANNOT_TELL if missing else truth), rule


def test_a_gap_before_the_format_is_known_is_a_gap(cli, write):
    first, *rest = jobs(5)
    trace = write(text([first, *rest], header=""))
    trace.with_suffix(".btf.gaps").write_text(f"tracelane-gaps 1\n{len(text([first], header=''))}\n")
    assert "link was down" in warnings(cli.document("info", trace))


def test_no_rule_passes_on_an_incomplete_dump(write, check):
    assert check(write(text(jobs(5)) + "#truncated true\n"), "[task Ctl]\ndeadline = 1s\n") == CANNOT_TELL


def test_a_priority_may_come_long_before_its_task(cli, tmp_path):
    notes = [f"0,{name},0,STI,Tracelane:Priority,0,trigger,{rank} larger-first" for rank, name in enumerate("ABC", 1)]
    runs = [f"{time + i * 20},Core_0,0,T,{name},0,{verb}" for i, name in enumerate("ABC")
            for time, verb in ((70000, "start"), (70010, "terminate"))]
    (tmp_path / "a.btf").write_text("\n".join(["#version 2.2.0", "#timeScale us", *notes, *runs, ""]))
    assert [task["priority"] for task in cli.document("stats", tmp_path / "a.btf")["tasks"]] == [1, 2, 3]
