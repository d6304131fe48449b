"""Regions, the intervals that rules define, and measures of tasks whose activations are not recorded."""

import pytest

from firmware import Firmware

US = 1000


@pytest.fixture
def btf(tmp_path):
    def write(lines, name="trace.btf"):
        (tmp_path / name).write_text("#version 2.2.0\n#timeScale us\n" + "".join(f"{line}\n" for line in lines))
        return tmp_path / name
    return write


def regions(cli, trace, *words):
    return {region["name"]: region for region in cli.document("timing", trace, *words)["regions"]}


def control_jobs(brake_us):
    """Every job takes 1 ms, however that is shared between its two runnables."""
    for job in range(10):
        t = job * 5000
        yield from [f"{t},Alarm,{job},T,Ctl,{job},activate", f"{t},Core_1,0,T,Ctl,{job},start",
                    f"{t},Ctl,{job},R,Brake,{job},start", f"{t + brake_us},Ctl,{job},R,Brake,{job},terminate",
                    f"{t + brake_us},Ctl,{job},R,Log,{job},start", f"{t + 1000},Ctl,{job},R,Log,{job},terminate",
                    f"{t + 1000},Core_1,0,T,Ctl,{job},terminate"]


def test_compare_fails_on_a_runnable_that_grows_within_an_equal_job(cli, btf):
    before, after = btf(control_jobs(200), "before.btf"), btf(control_jobs(800), "after.btf")
    changes = cli.document("compare", before, after, "--threshold", "10%", status=1)["changes"]
    failed = [(c["section"], c["name"], c["measure"], c["after"]) for c in changes if c["result"] == "fail"]
    assert failed == [("region", "Brake", "duration_max", 800 * US), ("region", "Brake", "duration_mean", 800 * US)]
    rules = cli.text("rules", before)
    assert "[region Brake]\nmax-duration = 260 µs\n" in rules
    assert set(cli.results(before, rules)) == {"pass"}
    assert [v["name"] for v in cli.verdicts(after, rules) if v["result"] == "fail"] == ["Brake"]


def test_self_time_leaves_out_nested_runnables_and_preemption(cli, btf):
    trace = btf(["0,Core_1,0,T,Low,0,start", "0,Low,0,R,Outer,0,start", "100,Low,0,R,Inner,0,start",
                 "150,Core_1,0,T,Low,0,preempt", "150,Core_1,0,T,High,0,start", "150,High,0,R,Inner,1,start",
                 "450,High,0,R,Inner,1,terminate", "450,Core_1,0,T,High,0,terminate", "450,Core_1,0,T,Low,0,resume",
                 "500,Low,0,R,Inner,0,terminate", "700,Low,0,R,Outer,0,terminate", "700,Core_1,0,T,Low,0,terminate"])
    found = regions(cli, trace)
    assert [found["Outer"][key] for key in ("count", "duration_max_ns", "self_max_ns")] == [1, 700 * US, 300 * US]
    assert [found["Inner"][key] for key in ("count", "duration_min_ns", "duration_max_offset_ns")] == [
        2, 300 * US, 100 * US]
    split = [(row["task"], row["total_ns"], row["self_total_ns"]) for row in found["Inner"]["tasks"]]
    assert split == [("Low", 400 * US, 100 * US), ("High", 300 * US, 300 * US)]
    assert [row["name"] for row in cli.document("timing", trace, "--by-task", "--task", "High")["regions"]] == ["Inner"]


def test_a_runnable_whose_end_was_left_out_does_not_fail(cli, btf):
    lines = [line for line in control_jobs(200) if not line.startswith("6000,")]
    verdict = cli.verdicts(btf(lines), "[region Log]\nmax-duration = 1ms\n")[0]
    assert (verdict["result"], verdict["value"]) == ("cannot-tell", 800 * US)


def test_freertos_intervals_belong_to_the_task_that_their_note_names(cli, btf):
    def note(t, word, text):
        return f"{t},Core_0,0,STI,interval_{word},0,trigger,{text}"
    trace = btf(["0,Core_0,0,T,[0/0001]A,0,preempt,create pri:1", "0,Core_0,0,T,[0/0002]B,0,preempt,create pri:1",
                 "5,Core_0,0,T,[0/0001]A,0,resume,", note(10, "start", "7 tid:1"), note(20, "start", "7 tid:2"),
                 note(50, "stop", "7 tid:1"), note(90, "stop", "7 tid:2"), note(100, "start", "7 tid:1"),
                 "900,Core_0,0,T,[0/0001]A,0,preempt,"])
    found = regions(cli, trace)["interval 7"]
    assert [(row["task"], row["total_ns"]) for row in found["tasks"]] == [("A", 40 * US), ("B", 70 * US)]
    assert (found["duration_max_ns"], found["duration_at_least_ns"]) == (70 * US, 800 * US)


def test_a_recorded_interval_without_its_stop_is_at_least(cli, fixtures, tmp_path):
    whole = fixtures / "psf" / "freertos-4.11.1-intervals.psf"
    frame = regions(cli, whole)["Frame"]
    assert (frame["count"], frame["duration_max_ns"], frame["duration_max_offset_ns"]) == (8, 1800400, 607360)
    data, cut = whole.read_bytes(), tmp_path / "cut.psf"
    for size in range(len(data) // 8, len(data), 8):  # up to where the first Filter has stopped, within the first Frame
        cut.write_bytes(data[:size])
        if regions(cli, cut).get("Filter", {}).get("count"):
            break
    frame = regions(cli, cut)["Frame"]
    assert frame["count"] == 0 and frame["duration_at_least_ns"] >= 821480


ERASE = "[interval Erase]\nfrom = erase\nto = erase done\n"


@pytest.fixture
def psf(tmp_path):
    def write(board):
        (tmp_path / "board.psf").write_bytes(board.take())
        return tmp_path / "board.psf"
    return write


def test_an_interval_of_the_rules_is_a_region(cli, psf, tmp_path):
    board = Firmware().run(5).say("erase done")
    for n_jobs in (3, 7):
        board.say("Erase page").run(n_jobs).say("erase done").run(2)
    trace = psf(board)
    times = [row["time_ns"] for row in cli.rows("events", trace) if "rase" in row["text"]]
    (tmp_path / "rules.ini").write_text(ERASE)
    found = regions(cli, trace, "--rules", tmp_path / "rules.ini")["Erase"]
    assert [found[key] for key in ("count", "duration_min_ns", "duration_max_ns", "duration_max_time_ns")] == [
        2, times[2] - times[1], times[4] - times[3], times[3]]
    assert cli.results(trace, ERASE + "max-duration = 9ms\n[region E*]\nmax-duration = 5ms\n") == ["pass", "fail"]
    assert cli.results(trace, ERASE + '[interval No]\nfrom = "#1 " # none\nto = erase\n') == ["pass", "cannot-tell"]


def test_an_interval_without_its_end_is_at_least_and_one_across_a_loss_proves_nothing(cli, psf):
    rule = ERASE + "max-duration = 10ms\n"
    verdict = cli.verdicts(psf(Firmware().run(5).say("erase").run(20)), rule)[0]
    assert (verdict["result"], verdict["at_least"], verdict["section"]) == ("fail", True, "interval")
    lossy = Firmware().run(5).say("erase").run(2).drop(9).run(20).say("erase done")
    assert cli.results(psf(lossy), rule) == ["cannot-tell"]


@pytest.mark.parametrize("text, words", [
    ("[interval A]\nfrom = a\nmax-duration = 1ms\n", "Line 1: An interval needs both"),
    ("[interval A]\nfrom = a\nto =\n", "Line 3: An interval has one text"),
    ("[region A]\nfrom = a\n", "This section takes: max-duration."),
])
def test_a_wrong_interval_is_refused(cli, fixtures, text, words):
    done = cli.check(fixtures / "btf" / "plain.btf", text)
    assert done.returncode == 2 and words in done.stderr.decode()


def test_an_interval_is_a_trigger_before_it_ends(night, tmp_path):
    (tmp_path / "night" / "rules.ini").write_text(ERASE + "max-duration = 10ms\n")
    run = night("--rules", "rules.ini")
    run.send(Firmware().run(5).say("erase").run(3).say("erase done").run(50).say("erase").run(3000).take())
    run.wait_for_words("trigger: Erase, max-duration: ≥")
    assert "Triggers fired 1 time." in run.end(1)


def test_without_activations_the_period_is_from_start_to_start(cli, fixtures):
    trace = fixtures / "btf" / "example-1ms.btf"
    task = cli.document("timing", trace, "--task", "Task5ms0")["tasks"][0]
    assert [task[f"period_{key}"] for key in ("min_ns", "max_ns", "note")] == [
        5000 * US, 5000 * US, "from start to start"]
    assert cli.results(trace, "[task Task5ms0]\nperiod = 5ms\n[task Task5ms0]\nperiod = 1ms\n") == ["cannot-tell"] * 2


def test_a_task_without_activations_has_its_longest_wait_for_a_cpu(cli, btf):
    switches = [(0, "start"), (100, "preempt"), (400, "resume"), (500, "preempt"),
                (1200, "resume"), (1300, "terminate")]
    task = cli.document("timing", btf(f"{t},Core_1,0,T,Loop,0,{event}" for t, event in switches))["tasks"][0]
    assert [task[f"cpu_wait_{key}"] for key in ("count", "max_ns", "max_offset_ns")] == [2, 700 * US, 500 * US]
