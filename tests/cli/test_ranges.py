"""--from and --to in timing, findings, check and compare; and what compare and rules make of chains and resources."""

import gzip

import pytest

from firmware import Firmware


@pytest.fixture
def controller(fixtures):
    return fixtures / "psf" / "controller.psf.gz"


def test_a_job_that_begins_in_the_range_counts_whole(cli, controller):
    whole = cli.document("timing", controller, "--task", "Comms")["tasks"][0]
    at = f"@{whole['response_max_time_ns']}"
    part = cli.document("timing", controller, "--task", "Comms", "--from", at, "--to", at)["tasks"][0]
    assert (part["instances"], part["response_max_ns"]) == (1, whole["response_max_ns"])
    later = f"@{whole['response_max_time_ns'] + 1}"
    rule = "[task Comms]\ndeadline = 5ms\n[trace]\nforbid = priority-inversion\n"
    assert cli.results(controller, rule, "--from", at) == ["fail", "fail"]
    assert cli.results(controller, rule, "--from", later)[0] == "pass"
    assert cli.results(controller, rule, "--from", "1.4s") == ["pass", "pass"]


def test_the_parts_of_a_trace_add_up(cli, controller):
    def counts(*words):
        document = cli.document("timing", controller, *words)
        return [row[key] for row in document["tasks"] + document["isrs"] for key in row if key.endswith("_count")]
    assert [a + b for a, b in zip(counts("--to", "3s"), counts("--from", "3.000000001s"))] == counts()


def test_findings_are_those_with_a_place_in_the_range(cli, controller):
    findings = cli.document("findings", controller, "--from", "2.9s", "--to", "3.5s")["findings"]
    assert [(row["kind"], row["count"]) for row in findings] == [("scheduler-held", 1), ("heap-growth", 1)]
    held = cli.document("findings", controller, "--from", "3.9s", "--to", "4.5s")["findings"]
    assert all(3.9e9 < row["offset_ns"] < 4.5e9 for row in held if row["kind"] == "scheduler-held")


def test_a_load_is_of_the_range(cli, controller):
    rule = "[task Radio]\nmax-load = 5%\n"
    assert cli.results(controller, rule) == ["pass"]
    assert cli.results(controller, rule, "--from", "2s", "--to", "2.1s") == ["fail"]


def test_a_loss_outside_the_range_does_not_stop_a_pass(cli, tmp_path):
    trace = tmp_path / "lossy.psf"
    trace.write_bytes(Firmware().run(50).drop(3).run(50).take())
    rules = "[trace]\nmax-lost-events = 0\n[task Fast]\ndeadline = 2ms\nperiod = 1ms\n"
    assert cli.results(trace, rules) == ["fail", "cannot-tell", "cannot-tell"]
    assert cli.results(trace, rules, "--to", "40ms") == cli.results(trace, rules, "--from", "60ms") == ["pass"] * 3
    assert cli.results(trace, rules, "--from", "40ms", "--to", "60ms") == ["fail", "cannot-tell", "cannot-tell"]
    assert cli.document("compare", trace, trace, "--threshold", "1%", "--to", "40ms")["result"] == "pass"
    cli.run("compare", trace, trace, "--threshold", "1%", status=4)


def test_compare_covers_chains_queues_heaps_and_stacks(cli, controller, tmp_path):
    early = tmp_path / "early.psf"
    early.write_bytes(gzip.decompress(controller.read_bytes())[:100_000])
    changes = cli.document("compare", early, controller, "--threshold", "10%", status=1)["changes"]
    found = {(row["section"], row["name"], row["measure"]): row for row in changes}
    chain = found["chain", "ADC > Filter > Actuator", "latency_max"]
    assert chain["result"] == "fail" and abs(chain["after"] - 11_443_000) < 50_000
    listed = [found[key] for key in [("queue", "RawQ", "level_max"), ("heap", "System Heap", "peak"),
                                     ("task", "Parser", "least_free_stack")]]
    assert [(row["unit"], row["result"]) for row in listed] == [("count", "pass"), ("bytes", "pass"), ("bytes", "pass")]
    assert (listed[0]["after"], listed[2]["after"]) == (2, 34 * 4)


def test_proposed_rules_cover_chains_and_resources_and_pass(cli, controller, fixtures):
    dump = fixtures / "psf" / "controller-crash-ram.bin.gz"  # which knows the heap's level
    verdicts = [verdict for trace in (controller, dump) for verdict in cli.verdicts(trace, cli.text("rules", trace))]
    assert {verdict["result"] for verdict in verdicts} == {"pass"}
    assert {"max-latency", "max-level", "max-used", "min-free-stack"} < {verdict["rule"] for verdict in verdicts}


def test_a_star_in_a_path_must_match_one_task(cli, controller):
    rules = "".join(f"[chain {path}]\nmax-latency = 12ms\n" for path in ("AD* > Fil* > *tor", "ADC > * > Actuator"))
    assert cli.results(controller, rules) == ["pass", "cannot-tell"]
