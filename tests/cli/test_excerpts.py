"""A range saved in the trace's own format, and the findings that a range keeps in any format that Tracelane reads."""

import gzip
import re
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


def test_a_stored_range_opens_as_a_whole_trace(cli, fixtures):
    stored = fixtures / "stored" / "range-1.psf"
    original = cli.rows("events", fixtures / "psf" / "freertos-4.6.6-periodic.psf", "--from", "40ms", "--to", "70ms")
    assert {row["time_ns"] for row in original} <= {row["time_ns"] for row in cli.rows("events", stored)}
    assert cli.results(stored, "[task Fast]\ndeadline = 5ms\n") == ["pass"]


ORIGINALS = {"psf": "psf/freertos-4.11.1-heap-leak.psf", "btf": "btf/example-1ms.btf",
             "SVDat": "systemview/freertos11-interrupts.bin", "ctf": "zephyr/lifecycle.ctf"}
NOTE, SHOWN_NOTE = "<b>Größe</b>, #1", "<td>&lt;b&gt;Größe&lt;/b&gt;, #1</td>"


def store_bookmarks(data_home, edits):
    """Writes the view of no events, with which every trace begins. A note of None is a removal."""
    view = data_home / "tracelane" / "views" / "0-0-0.ini"
    view.parent.mkdir(parents=True, exist_ok=True)
    view.write_text("[view]\nversion=2\n" + "".join(
        f"[bookmark {i}]\nstart-ns={time}\nend-ns={time}\n" + (f"note={note}\n" if note else "removed=true\n")
        for i, (time, note) in enumerate(edits)))
    return view


def report(cli, trace):
    return cli.text("report", trace, "-o", "-")


@pytest.mark.parametrize("name", [*ORIGINALS.values(), "psf/zephyr-4.10.3-smp-64bit.psf", "psf/heap-undeclared.psf"])
@pytest.mark.parametrize("from_start", [False, True])
def test_bookmarks_travel_with_a_range_until_they_are_deleted(cli, fixtures, data_home, tmp_path, name, from_start):
    trace, part, again = fixtures / name, tmp_path / "part", tmp_path / "again"
    limits = middle(cli, trace)[2 * from_start:]
    time = int(limits[-1][1:])
    cli.run("export", trace, "-o", tmp_path / "bare", "--output-format", "own", *limits)
    view = store_bookmarks(data_home, [(time, NOTE), (time + 1, "Outside")])
    cli.run("export", trace, "-o", part, "--output-format", "own", *limits)
    view.unlink()
    assert (tmp_path / "part.label").exists() == from_start
    assert SHOWN_NOTE in report(cli, part) and "Outside" not in report(cli, part)
    assert events(cli, part) == events(cli, tmp_path / "bare")
    assert warnings(cli, part) == warnings(cli, tmp_path / "bare")
    cli.run("export", part, "-o", again, "--output-format", "own")
    assert SHOWN_NOTE in report(cli, again) and warnings(cli, again) == warnings(cli, part)

    store_bookmarks(data_home, [(time, None)])
    cli.run("export", part, "-o", again, "--output-format", "own")
    assert SHOWN_NOTE not in report(cli, part)
    view.unlink()
    assert SHOWN_NOTE not in report(cli, again)


@pytest.mark.parametrize("name", ORIGINALS.values())
def test_bookmarks_past_the_limit_are_told(cli, fixtures, data_home, tmp_path, name):
    limits = middle(cli, fixtures / name)
    view = store_bookmarks(data_home, [(int(limits[1][1:]) + i, f"Note{i}." + "x" * 950) for i in range(40)])
    done = cli.run("export", fixtures / name, "-o", tmp_path / "part", "--output-format", "own", *limits)
    view.unlink()
    page = cli.text("report", "-", "-o", "-", input=gzip.compress((tmp_path / "part").read_bytes()))
    assert b"Could not save the bookmarks" in done.stderr and "Note31." in page and "Note32." not in page


def levels(cli, trace, *limits):
    return [(heap["name"], heap["used"], heap["peak"], heap["capacity"], heap["at_least"])
            for heap in cli.document("memory", trace, *limits)["heaps"]]


@pytest.mark.parametrize("name", ["psf/controller.psf.gz", "psf/freertos-4.6.6-lifecycle.psf", ORIGINALS["psf"],
                                  "psf/freertos-4.6.6-periodic.psf", "psf/heap-undeclared.psf",
                                  "psf/zephyr-k-malloc.psf", ORIGINALS["SVDat"]])
def test_a_heap_goes_on_from_its_level_at_the_cut(cli, fixtures, tmp_path, name):
    whole = trace = fixtures / name
    roomy = "[heap *]\nmax-used = 20000\n"
    for part in tmp_path / "part", tmp_path / "again":
        limits = middle(cli, trace)
        cli.run("export", trace, "-o", part, "--output-format", "own", *limits)
        assert levels(cli, part, *limits) == levels(cli, whole, *limits) != []
        assert cli.results(part, roomy) == cli.results(whole, roomy)
        assert cli.results(part, f"[heap *]\nmax-used = {levels(cli, whole, *limits)[0][2] - 1}\n") == ["fail"]
        trace = part


@pytest.mark.parametrize("extension", ORIGINALS)
def test_stored_notes_open(cli, fixtures, extension):
    stored, original = fixtures / "stored" / f"notes-1.{extension}", fixtures / ORIGINALS[extension]
    limits = middle(cli, original)
    assert SHOWN_NOTE in report(cli, stored)
    assert levels(cli, stored, *limits) == levels(cli, original, *limits)


def test_damaged_notes_are_told_and_prove_no_level(cli, fixtures, tmp_path):
    stored, rule = fixtures / "stored" / "notes-1.psf", "[heap *]\nmax-used = 20000\n"
    data = bytearray(stored.read_bytes())
    data[re.search(rb"1:[0-9a-f]{8}", data).end()] ^= 1
    (tmp_path / "part.psf").write_bytes(data)
    assert any("is damaged" in message for message in warnings(cli, tmp_path / "part.psf"))
    assert (cli.results(stored, rule), cli.results(tmp_path / "part.psf", rule)) == (["pass"], ["cannot-tell"])
