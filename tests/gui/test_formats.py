"""What the window adds for traces with folders, ranks, regions, arrows and a reader program."""

import os
import re
import signal
import subprocess

from waiting import wait_until


def test_one_rank_offers_its_siblings(launch, fixtures):
    window = launch(next((fixtures / "eztrace" / "mpi-halo").glob("*_rank_0")))
    window.view()
    window.key("ctrl+i")
    window.wait_for_text("70")
    window.press("Open All Ranks")
    window.wait_for_text("280")
    window.wait_for_no_text("Open All Ranks")


def test_skewed_clocks_are_aligned_and_can_be_shown_raw(launch, fixtures):
    window = launch(fixtures / "eztrace" / "otf2-mpi-ring" / "eztrace_log.def")
    aligned = window.view()
    window.press("Show the Raw Clocks")
    window.wait_for_text("Align the Clocks")
    window.wait_for_view(lambda *view: view != aligned)
    window.press("Align the Clocks")
    window.wait_for_text("Show the Raw Clocks")


def test_the_tick_of_raw_records_can_be_set(launch, desktop, fixtures):
    window = launch(fixtures / "btf" / "example-1ms.bin")
    length_ns = window.view()[1]
    window.press("Set the Tick…")
    window.focus_dialog()
    window.key("1", "0", "0", "Return")
    window.wait_for_view(lambda start, end: end == length_ns // 10)


def test_a_missing_time_scale_can_be_set(launch, fixtures, tmp_path):
    lines = (fixtures / "btf" / "plain.btf").read_text().splitlines(keepends=True)
    (tmp_path / "trace.btf").write_text("".join(line for line in lines if not line.startswith("#")))
    window = launch(tmp_path / "trace.btf")
    length_ns = window.view()[1]
    window.press("Set the Time Scale…")
    window.focus_dialog()
    window.key("space")
    wait_until(lambda: "ps" in window.texts(), "the list to open")
    window.key("Down", "Down", "Return")
    wait_until(lambda: "ps" not in window.texts(), "the list to close")
    window.key("Tab", "Tab", "Return")
    window.wait_for_view(lambda start, end: end == length_ns * 1000)


def test_regions_stack_under_their_thread_and_fold_away(launch, fixtures):
    window = launch(fixtures / "eztrace" / "omp-opari_eztrace_log_rank_1")
    first_region_y = 22 + 22 + 22 + 24 + 9
    window.click(window.point(0.2, first_region_y))
    window.wait_for_text("OpenMP Parallel")
    window.key("space", "Down")
    wait_until(lambda: "P#0T#1 · " in window.description(), window.description)


def test_an_arrow_can_be_selected(launch, cli, fixtures):
    trace = fixtures / "eztrace" / "otf2-mpi-ring"
    length_ns = cli.document("info", trace, "--align-clocks")["duration_ns"]
    link = cli.rows("links", trace, "--align-clocks")[0]
    window = launch(trace, "--align-clocks")
    sender_y = 22 + 22 + 12
    window.click(window.point(0.008 + 0.984 * link["offset_ns"] / length_ns, sender_y))
    wait_until(lambda: re.search(r"Message\nFrom: .*\nTo: ", window.description()), window.description)


def test_killing_the_reader_leaves_a_partial_trace_and_a_living_window(launch, build, cli, fixtures, tmp_path):
    trace = fixtures / "eztrace" / "otf2-sync"
    reader = tmp_path / "reader"
    reader.write_text('#!/bin/sh\n"$REAL" "$@" | head -c 3000; echo $$ >"$PID"; exec sleep 60\n')
    reader.chmod(0o755)
    pid = tmp_path / "pid"
    real = build / "decoders" / "child" / "tracelane-reader"
    window = launch(trace, TRACELANE_READER=str(reader), REAL=str(real), PID=str(pid))
    os.kill(int(wait_until(lambda: pid.exists() and pid.read_text(), "the reader")), signal.SIGKILL)

    window.press("1 Warning")
    window.wait_for_text("signal 9")
    window.key("Escape")
    start, end = window.view()
    assert 0 < end - start < cli.document("info", trace)["duration_ns"]
    window.press("Zoom In")
    window.wait_for_view(lambda *view: view != (start, end))


def test_a_dropped_program_names_a_nameless_task(launch, drop, inversion, tmp_path):
    (tmp_path / "trace").write_bytes(inversion.read_bytes().replace(b"High", bytes(4)))
    (tmp_path / "firmware.c").write_text("char _k_thread_obj_urgent[64] = { 1 };")
    link = ["cc", "-nostdlib", "-static", "-Wl,-Tdata=0x20000280,-e0", "firmware.c", "-o", "firmware.elf"]
    subprocess.run(link, cwd=tmp_path, check=True)
    window = launch(tmp_path / "trace")
    window.wait_for_text("Choose the ELF File…")
    with drop(tmp_path / "firmware.elf"):
        window.wait_for_no_text("Choose the ELF File…")
    window.click(window.point(0.5, 110))
    window.wait_for_text("urgent · Blocked")


def test_a_dropped_kernel_folder_opens(launch, drop, cli, fixtures):
    window = launch()
    with drop(fixtures / "ctf" / "kernel-corners"):
        assert window.view() == (0, cli.document("info", fixtures / "ctf" / "kernel-corners")["duration_ns"])


def test_an_inferred_layout_is_shown_and_can_be_overridden(launch, fixtures):
    window = launch(next((fixtures / "vads").glob("*.vlog")))
    window.wait_for_text("inferred")
    window.press("Choose the Layout…")
    window.wait_for_text("Record layout")
    window.focus_dialog()
    window.key("Escape")
    window.wait_for_no_text("Record layout")


def test_a_dropped_trace_dat_lists_its_inversion(launch, drop, fixtures):
    window = launch()
    with drop(fixtures / "ftrace/inversion-v6.dat"):
        window.wait_for_text("Linux · 2 CPUs")
    window.wait_for_rows("Findings", "high waited 198.9 ms for futex 0x4d6440, held by low")
