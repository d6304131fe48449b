"""Recorded names, labels and the user's own names; and the recorder's task."""

import csv
import io
import shutil

import pytest


@pytest.fixture
def kernel(fixtures):
    return fixtures / "ctf" / "linux-6.1-inversion"


def store_names(data_home, names):
    """Writes the view of no events, with which every trace begins."""
    view = data_home / "tracelane" / "views" / "0-0-0.ini"
    view.parent.mkdir(parents=True)
    view.write_text("[view]\nversion=3\n[names]\n" + names)


def first_column(text):
    return [line.split("  ")[0] for line in text.splitlines() if line[:1].strip()]


def test_people_get_the_label_and_scripts_both(cli, kernel):
    labels = {row["name"]: row["label"] for row in cli.document("stats", kernel)["isrs"]}
    assert labels["softirq 9"] == "RCU" and labels["softirq 1"] == "TIMER"
    names = first_column(cli.text("stats", kernel))
    assert "RCU" in names and "softirq 9" not in names
    rows = list(csv.reader(io.StringIO(cli.text("timing", kernel, "--task", "RCU", "--csv"))))
    assert (rows[0][-1], rows[1][-1], rows[1][rows[0].index("name")]) == ("label", "RCU", "softirq 9")
    assert "softirq_9" in cli.text("export", kernel, "--output-format", "btf", "-o", "-").replace(" ", "_")
    assert "[isr softirq 9]" in cli.text("rules", kernel)


def test_a_rule_takes_either_name(cli, kernel):
    rules = "".join(f"[isr {name}]\nmax-duration = 1ns\n" for name in ("softirq 9", "RCU", "RC*"))
    verdicts = cli.verdicts(kernel, rules)
    assert {(row["result"], row["value"], row["misses"]) for row in verdicts} == {
        ("fail", verdicts[0]["value"], verdicts[0]["misses"])}


def test_an_unnamed_object_goes_by_its_kind(cli, fixtures):
    trace = fixtures / "zephyr" / "4.3-inversion.ctf"
    assert "for semaphore 0x20000138, held by" in cli.text("findings", trace)
    assert cli.document("findings", trace)["findings"][0]["objects"] == ["0x20000138"]
    assert {row["name"]: row["label"] for row in cli.document("objects", trace)["objects"]} == {
        "0x20000138": "semaphore 0x20000138", "0x200000f4": "mutex 0x200000f4", "0x2000010c": "queue 0x2000010c",
        "0x200000a0": "timer 0x200000a0"}


@pytest.mark.parametrize("text", ["=0x20000138", "=semaphore 0x20000138"])
def test_an_interval_finds_the_same_events_for_people_and_scripts(cli, fixtures, text):
    trace = fixtures / "zephyr" / "4.3-inversion.ctf"
    rules = f"[interval Use]\nfrom = {text}\nto = thread_switched_in\nmax-duration = 1ns\n"
    assert cli.results(trace, rules) == ["fail"] and cli.check(trace, rules).returncode == 1


def test_namesakes_are_told_apart(cli, kernel):
    names = first_column(cli.text("stats", kernel))
    assert {"demo (135)", "demo (136)", "logger"} <= set(names) and "demo" not in names


def test_the_recorder_comes_last_and_raises_no_finding(cli, controller):
    assert first_column(cli.text("timing", controller).split("\n\n")[0])[-1] == "TzCtrl (recorder)"
    findings = cli.document("findings", controller)["findings"]
    assert not any("TzCtrl" in finding["tasks"] for finding in findings)
    assert [finding["count"] for finding in findings if finding["kind"] == "scheduler-held"] == [2]
    assert cli.results(controller, "[task TzCtrl]\ndeadline = 10ms\n") == ["fail"]


def test_a_name_from_the_window_serves_rules_and_leaves_scripts_alone(cli, fixtures, inversion, data_home):
    before = cli.document("findings", inversion)
    shutil.copytree(fixtures / "stored" / "views-3", data_home / "tracelane" / "views")
    assert "Brake <b>& waited" in cli.text("findings", inversion)
    assert cli.document("findings", inversion) == before
    assert cli.results(inversion, "[task High]\ndeadline = 1ms\n[task Brake <b>&]\ndeadline = 1ms\n") == ["fail"] * 2


def test_a_path_takes_own_names_but_recorded_ones_first(cli, controller, data_home):
    ids = {row["name"]: row["id"] for row in cli.document("stats", controller)["tasks"]}
    store_names(data_home, f"task::{ids['Filter']}:1=Sieve\ntask::{ids['Net']}:1=Actuator\nnonsense=1\n")
    chains = cli.document("chain", controller, "--path", "ADC > Filter > Actuator")["chains"]
    assert chains[0]["count"] > 0
    shown = cli.text("chain", controller, "--path", "ADC > Sieve > Actuator")
    assert "ADC > Sieve" in shown and "Filter" not in shown
    assert [row["name"] for row in cli.document("timing", controller, "--task", "Actuator")["tasks"]] == ["Actuator"]
