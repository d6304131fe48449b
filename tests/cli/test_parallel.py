"""The findings on parallel programs, on recordings whose faults were planted."""

import pytest

CANNOT_TELL = 4
KINDS = {"late-sender", "imbalance", "lock-contention"}


@pytest.fixture
def traces(fixtures):
    return fixtures / "eztrace"


def found(cli, *words):
    return {row["kind"]: row for row in cli.document("findings", *words)["findings"] if row["kind"] in KINDS}


def forbid(cli, trace, kind, tmp_path, status):
    rules = tmp_path / "rules.ini"
    rules.write_text(f"[trace]\nforbid = {kind}\n")
    return cli.text("check", trace, "--rules", rules, status=status)


def test_rank_2_keeps_rank_3_waiting_and_holds_up_all(cli, traces):
    findings = found(cli, traces / "mpi-late-sender")
    assert {kind: row["tasks"] for kind, row in findings.items()} == {
        "late-sender": ["P#3T#0", "P#2T#0"], "imbalance": ["P#2T#0"]}
    late = findings["late-sender"]
    assert late["count"] == 10 and 34e6 < late["end_ns"] - late["start_ns"] < 36e6


def test_imbalance_shows_without_messages_or_agreeing_clocks(cli, traces, tmp_path):
    for words in [], ["--raw-clocks"]:
        findings = found(cli, traces / "mpi-skewed-clocks", *words)
        assert {kind: row["tasks"] for kind, row in findings.items()} == {"imbalance": ["P#2T#0"]}
    assert "not in the trace" in forbid(cli, traces / "mpi-skewed-clocks", "late-sender", tmp_path, CANNOT_TELL)


@pytest.mark.parametrize("name", ["mpi-calls", "mpi-halo", "otf2-mpi-ring", "otf2-sync", "openmp-no-waits",
                                  "omp-opari_eztrace_log_rank_1", "colours_eztrace_log_rank_1"])
def test_ordinary_waiting_is_no_finding(cli, traces, name):
    assert found(cli, traces / name) == {}


def test_a_pass_needs_the_waits_to_be_recorded(cli, traces, inversion, tmp_path):
    forbid(cli, traces / "mpi-halo", "late-sender; imbalance", tmp_path, 0)
    for kind in KINDS:
        forbid(cli, traces / "openmp-no-waits", kind, tmp_path, CANNOT_TELL)
    assert KINDS & set(cli.document("findings", inversion)["not_recorded"]) == {"late-sender", "imbalance"}


@pytest.mark.parametrize("name", ["mpi-late-sender", "mpi-halo", "otf2-sync"])
def test_proposed_rules_pass_on_their_own_trace(cli, traces, name, tmp_path):
    rules = tmp_path / "rules.ini"
    rules.write_text(cli.text("rules", traces / name))
    assert cli.run("check", traces / name, "--rules", rules).returncode == 0


def test_an_openmp_critical_section_is_a_lock(cli, traces):
    objects = cli.document("objects", traces / "omp-opari_eztrace_log_rank_1")["objects"]
    [section] = [row for row in objects if row["is_lock"]]
    assert (section["name"], section["holds"]) == ("OpenMP critical section (P#0)", 6)
    assert section["hold_total_ns"] / 1e6 == pytest.approx(24.45, abs=0.01)
