"""The commands timing, why, findings, check, rules and compare, on real recordings."""

import csv
import io
from xml.etree import ElementTree

import pytest


@pytest.fixture
def psf(fixtures):
    return lambda name: fixtures / "psf" / f"{name}.psf"


def test_timing_gives_jobs_and_defines_its_numbers(cli, psf):
    trace = psf("freertos-4.6.6-periodic")
    tasks = {task["name"]: task for task in cli.document("timing", trace)["tasks"]}
    assert [(tasks[name]["instances"], tasks[name]["response_max_ns"]) for name in ("Fast", "Mid", "Slow")] == [
        (23, 1060160), (11, 2621360), (2, 23235800)]
    assert (tasks["IDLE"]["response_max_ns"], tasks["IDLE"]["response_note"]) == (None, "no whole job")
    assert "Start delay: From being due to first running." in cli.text("timing", trace)
    rows = list(csv.DictReader(io.StringIO(cli.text("timing", trace, "--task", "Mid", "--csv"))))
    assert {row["metric"]: row["mean_ns"] for row in rows}["period"] == "10000000"


def test_timing_of_interrupts_leaves_out_nested_ones(cli, psf):
    adc = cli.document("timing", psf("freertos-4.6.6-nested-isr"), "--task", "Adc")["isrs"][0]
    total = next(isr for isr in cli.document("stats", psf("freertos-4.6.6-nested-isr"))["isrs"] if isr["name"] == "Adc")
    assert (adc["instances"], adc["execution_mean_ns"]) == (total["count"], round(total["running_ns"] / total["count"]))
    assert adc["duration_max_ns"] > adc["execution_max_ns"]


def test_a_trace_without_a_scheduler_says_so(cli, fixtures):
    trace = fixtures / "eztrace" / "memory_eztrace_log_rank_1"
    task = cli.document("timing", trace)["tasks"][0]
    assert task["response_note"] == "not recorded"
    assert "not recorded" in cli.refusal("why", trace, "--task", f"#{task['index']}", "--worst")
    assert "priority-inversion" in cli.document("findings", trace)["not_recorded"]


def test_why_splits_the_worst_job(cli, psf):
    trace = psf("zephyr-4.6.6-inversion")
    job = cli.document("why", trace, "--task", "High", "--worst")
    assert job["parts"][0] == {"cause": "blocked", "by": "Low", "on": "BusLock", "ns": 24276360,
                               "meanwhile": [{"name": "Medium", "ns": 20130600, "label": "Medium"},
                                             {"name": "Low", "ns": 4145760, "label": "Low"}]}
    assert sum(part["ns"] for part in job["parts"]) == job["response_ns"]
    then = cli.document("why", trace, "--task", "High", "--at", "20ms")
    assert {**then, "path": None} == {**job, "path": None}
    assert sum(step["ns"] for step in job["path"]) == job["response_ns"]
    assert sum(step["ns"] for step in then["path"]) == job["parts"][0]["ns"]
    assert cli.document("why", trace, "--task", "High", "--at", "3ms")["in_job"] is False
    assert "either --at or --worst" in cli.refusal("why", trace, "--task", "High", status=2)


@pytest.mark.parametrize("name, expected", [
    ("zephyr-4.6.6-inversion", [("priority-inversion", ["High", "Low", "Medium"])]),
    ("zephyr-4.6.6-inheritance", []),
    ("freertos-4.6.6-periodic", []),
    ("freertos-4.6.6-lifecycle", []),
    ("freertos-4.11.1-deadlock", [("deadlock", ["Right", "Left"])]),
    ("freertos-4.11.1-heap-leak", [("heap-growth", ["Leaker"]), ("allocation-failed", ["Leaker"])]),
    ("freertos-4.11.1-dropped", [("lost-events", [])]),
])
def test_findings(cli, psf, name, expected):
    assert [(found["kind"], found["tasks"]) for found in cli.document("findings", psf(name))["findings"]] == expected


def test_released_rules_still_pass(cli, psf, fixtures):
    done = cli.document("check", psf("freertos-4.6.6-nested-isr"), "--rules", fixtures / "stored" / "rules-1.ini")
    assert [rule["result"] for rule in done["rules"]] == ["pass"] * 13


def test_check_tells_fail_from_cannot_tell_and_writes_junit(cli, psf, tmp_path):
    trace, rules, report = psf("freertos-4.6.6-periodic"), tmp_path / "rules.ini", tmp_path / "report.xml"
    rules.write_text("[task <b>&\"\x1b]\ndeadline = 1s\n[task Mid]\ndeadline = 3ms\n")
    cli.run("check", trace, "--rules", rules, status=4)
    rules.write_text(rules.read_text() + "[task Fast]\ndeadline = 1.06ms\n")
    line = cli.text("check", trace, "--rules", rules, "--junit", report, status=1).splitlines()[3]
    assert line.split()[:9] == "Fail Fast deadline 1.06016 ms 1.06 ms 61.400600 ms".split()
    suite = ElementTree.parse(report).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [(case.get("classname"), case[0].tag) for case in suite] == [
        ('task <b>&"␛', "error"), ("task Mid", "system-out"), ("task Fast", "failure")]

    rules.write_text("[trace]\n\nforbidd = deadlock\n")
    assert "Line 3" in cli.refusal("check", trace, "--rules", rules, status=2)
    assert "No such file" in cli.refusal("check", trace, "--rules", tmp_path / "none")


def test_first_rules_from_a_good_trace_catch_the_inversion(cli, psf, tmp_path):
    good = tmp_path / "good.psf"
    good.write_bytes(psf("zephyr-4.6.6-inheritance").read_bytes())
    cli.run("rules", good, "-o", tmp_path / "rules.ini")
    cli.run("check", good, "--rules", tmp_path / "rules.ini")
    done = cli.document("check", psf("zephyr-4.6.6-inversion"), "--rules", tmp_path / "rules.ini", status=1)
    assert [(rule["name"], rule["rule"]) for rule in done["rules"] if rule["result"] == "fail"] == [
        (None, "forbid priority-inversion"), ("High", "deadline")]
    assert "overwrite the trace" in cli.refusal("rules", good, "-o", good, "--force", status=2)


def test_rules_are_not_overwritten_unasked(cli, psf, tmp_path):
    trace, rules, text = psf("freertos-4.6.6-periodic"), tmp_path / "rules.ini", "[task Mid]\ndeadline = 3ms\n"
    rules.write_text(text)
    assert "--force" in cli.refusal("rules", trace, "-o", rules)
    assert b"overwrite the rules" in cli.run("check", trace, "--rules", rules, "--junit", rules, status=2).stderr
    assert rules.read_text() == text


def test_a_garbled_line_is_never_a_pass(cli, fixtures, tmp_path):
    rules, text = tmp_path / "rules.ini", (fixtures / "btf" / "plain.btf").read_bytes()
    rules.write_text("[task Control]\ndeadline = 1s\n")
    cli.run("check", "-", "--rules", rules, input=text + b"console: all is well\n")
    cli.run("check", "-", "--rules", rules, input=text + b"9000,Core_0,0,T,Con\n", status=4)


def test_a_time_outside_the_trace_is_named(cli, psf):
    trace = psf("freertos-4.6.6-periodic")
    assert "outside the trace" in cli.refusal("why", trace, "--task", "Fast", "--at", "9s", status=2)
    assert b"outside the trace" in cli.run("state", trace, "--at", "9s").stderr


def test_compare_fails_only_with_a_threshold(cli, psf):
    good, bad = psf("zephyr-4.6.6-inheritance"), psf("zephyr-4.6.6-inversion")
    assert "Priority inversion" in cli.text("compare", good, bad)
    changes = cli.document("compare", good, bad, "--threshold", "10%", status=1)["changes"]
    assert [(change["name"], change["measure"]) for change in changes if change["result"] == "fail"] == [
        ("High", "response_max"), ("High", "response_mean")]
    cli.run("compare", good, bad, "--threshold", "10%", "--threshold", "30ms")
    assert "missing from the later" in cli.text("compare", good, psf("freertos-4.11.1-deadlock"), "--threshold", "1s",
                                                status=4)
