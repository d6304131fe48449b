"""A range saved in the trace's own format, and the findings that a range keeps in any format that Tracelane reads."""

import gzip
import shutil

import pytest

PASSING = "[trace]\nmax-lost-events = 0\n"


def events(cli, trace, *limits):
    return [(row["time_ns"], row["event"]) for row in cli.rows("events", trace, *limits)]


def middle(cli, trace):
    info = cli.document("info", trace)
    start, third = info["start_ns"], info["duration_ns"] // 3
    return ["--from", f"@{start + third}", "--to", f"@{start + 2 * third}"]


def warnings(cli, *words, **options):
    return [warning["message"] for warning in cli.document("info", *words, **options)["warnings"]]


@pytest.mark.parametrize("name", ["psf/controller.psf.gz", "psf/freertos-4.6.6-periodic.psf", "btf/libbtf-3cores.btf",
                                  "psf/zephyr-4.10.3-smp-64bit.psf", "stored/label-1-psf/run-3.psf"])
def test_a_range_opens_alone_with_the_same_events_on_the_same_clock(cli, fixtures, tmp_path, name):
    trace, part = fixtures / name, tmp_path / "part"
    limits = middle(cli, trace)
    cli.run("export", trace, "-o", part, "--output-format", "own", *limits)
    assert events(cli, part, *limits) == events(cli, trace, *limits) != []
    assert len(events(cli, part)) < len(events(cli, trace))
    assert not any("files of this capture" in message for message in warnings(cli, part))


def test_a_range_is_whole_when_packed_piped_or_cut_again(cli, controller, tmp_path):
    part, again = tmp_path / "controller-2.psf", tmp_path / "again.psf"
    cli.run("export", controller, "-o", part, "--from", "2s", "--to", "3s")
    assert "Files" not in cli.text("info", controller) + cli.text("info", part)
    assert cli.results(part, PASSING) == ["pass"]
    assert warnings(cli, "-", input=gzip.compress(part.read_bytes())) == []
    cli.run("export", part, "-o", again, "--to", "10ms")
    assert (warnings(cli, again), events(cli, again)[0]) == ([], events(cli, part)[0])


@pytest.mark.parametrize("extension", ["psf", "btf"])
@pytest.mark.parametrize("name, kind", [("zephyr-4.6.6-inversion.psf", "priority-inversion"),
                                        ("controller.psf.gz", "priority-inversion"),
                                        ("freertos-4.11.1-deadlock.psf", "deadlock")])
def test_just_the_stretch_of_a_finding_keeps_it(cli, fixtures, tmp_path, name, kind, extension):
    def find(trace):
        return [finding for finding in cli.document("findings", trace)["findings"] if finding["kind"] == kind]

    trace, part = fixtures / "psf" / name, tmp_path / f"part.{extension}"
    [finding] = find(trace)
    cli.run("export", trace, "-o", part, "--from", f"@{finding['start_ns']}", "--to", f"@{finding['end_ns']}")
    assert [(kept["start_ns"], kept["summary"]) for kept in find(part)] == [(finding["start_ns"], finding["summary"])]


def test_btf_makes_no_inversion_of_inheritance(cli, fixtures, tmp_path):
    cli.run("export", fixtures / "psf" / "zephyr-4.6.6-inheritance.psf", "-o", tmp_path / "all.btf")
    assert cli.results(tmp_path / "all.btf", "[trace]\nforbid = priority-inversion\n") == ["pass"]


def test_a_finding_that_needs_more_history_is_told(cli, controller, tmp_path):
    finding = next(each for each in cli.document("findings", controller)["findings"] if each["kind"] == "missed-period")
    done = cli.run("export", controller, "-o", tmp_path / "part.psf",
                   "--from", f"@{finding['start_ns']}", "--to", f"@{finding['end_ns']}")
    assert "too short to show “Missed period”" in done.stderr.decode()


@pytest.mark.parametrize("limits", [["--from", "2s", "--to", "3s"], ["--to", "1s"]])
def test_no_rule_passes_on_a_range_of_a_trace_on_which_none_does(cli, controller, tmp_path, limits):
    (tmp_path / "controller.psf.gaps").write_text("tracelane-gaps 2\nsilent 4096 4900000000\n")
    cli.run("export", controller, "-o", tmp_path / "part.psf", *limits)
    assert cli.results(controller, PASSING) == cli.results(tmp_path / "part.psf", PASSING) == ["cannot-tell"]


def test_a_dropped_link_stays_where_it_was(cli, tmp_path):
    lines = ["#version 2.2.0\n#timeScale ns\n"]
    lines += [f"{time}0,Core_0,0,T,A,0,{'preempt' if time % 2 else 'resume'}\n" for time in range(100)]
    trace, part = tmp_path / "run.btf", tmp_path / "part.btf"
    trace.write_text("".join(lines))
    (tmp_path / "run.btf.gaps").write_text(f"tracelane-gaps 2\n{len(''.join(lines[:51]))}\n")
    words = ["--output-format", "own", "--from", "400ns", "--to", "600ns"]
    cli.run("export", trace, "-o", part, *words)
    losses = [[(each["start_ns"], each["end_ns"]) for each in cli.document("findings", path)["findings"]]
              for path in (trace, part)]
    assert losses[0] == losses[1] != []
    assert "second file" in cli.refusal("export", trace, "-o", "-", *words)


def test_what_is_no_stream_is_refused(cli, fixtures, inversion, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    shutil.copy(fixtures / "btf" / "plain.btf", tmp_path)
    assert "End the name with .btf" in cli.refusal("export", tmp_path / "plain.btf", "-o", out / "a.psf", status=2)
    assert "Only a stream" in cli.refusal("export", "-", "-o", out / "a.psf", status=2, input=inversion.read_bytes())
    assert "cannot be cut" in cli.refusal("export", fixtures / "psf" / "ring-in-a-hog.bin", "-o", out / "a.psf")
    assert list(out.iterdir()) == []
