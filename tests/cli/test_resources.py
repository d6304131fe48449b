"""The commands "objects" and "memory", against what the controller's firmware measured and against the event log."""

import csv
import io
import random
import re

import pytest

from firmware import Firmware


@pytest.fixture
def controller(fixtures):
    return fixtures / "psf" / "controller.psf.gz"


def by(key, rows):
    return {row[key]: row for row in rows}


def test_the_controller_leaks_22_blocks_and_nearly_fills_a_stack(cli, controller):
    memory = cli.document("memory", controller, "--to", "6s")
    [heap] = memory["heaps"]
    assert (heap["capacity"], heap["peak"], heap["used"], heap["at_least"]) == (24000, 1056, 728, False)
    assert [block["task"] for block in heap["blocks"]] == ["Net"] * 22
    assert (heap["blocks"][0]["bytes"], heap["blocks"][0]["offset_ns"]) == (32, 139_821_560)
    parser = by("task", memory["stacks"])["Parser"]
    assert (parser["least_free_bytes"], parser["least_free"], parser["offset_ns"] // 10**8) == (136, 34, 46)
    assert by("task", cli.document("memory", controller, "--to", "4s")["stacks"])["Parser"]["least_free"] == 174


def test_a_first_free_is_taken_from_the_level_in_the_header(cli, tmp_path):
    malloc, free = 0x38, 0x39
    made = Firmware(6)
    made.data[12:16] = (1000).to_bytes(4, "little")
    made.run(2).play((free, 0x9000, -800 & 0xFFFFFFFF), (malloc, 0x9400, 500))
    (tmp_path / "trace.psf").write_bytes(made.run(2).take())
    [heap] = cli.document("memory", tmp_path / "trace.psf")["heaps"]
    assert (heap["peak"], heap["used"]) == (1000, 700)


def test_a_ring_counts_what_was_allocated_before_it(cli, fixtures):
    [heap] = cli.document("memory", fixtures / "psf" / "controller-crash-ram.bin.gz")["heaps"]
    assert (heap["capacity"], heap["peak"], heap["used"], heap["bytes_not_freed"]) == (24000, 10872, 10872, 400)


def test_a_range_of_the_heap_is_what_the_events_say(cli, controller):
    events = [row for row in cli.rows("events", controller, "--match", "address=") if row["task"] == "Net"]
    chance = random.Random(1)
    for _ in range(8):
        start, end = sorted(chance.choice(events)["offset_ns"] + chance.randint(-1, 1) for _ in range(2))
        blocks, peak = {}, 0
        for event in (event for event in events if event["offset_ns"] <= end):
            address, size = re.fullmatch(r"address=(\w+), bytes=(\d+)", event["text"]).groups()
            blocks.pop(address, None)
            if event["kind"] == "allocate":
                blocks[address] = (event["offset_ns"], int(size))
            used = sum(size for _, size in blocks.values())
            peak = used if event["offset_ns"] < start else max(peak, used)
        [heap] = cli.document("memory", controller, "--from", f"{start}ns", "--to", f"{end}ns")["heaps"]
        assert (heap["peak"], heap["used"]) == (peak, used)
        assert [(block["offset_ns"], block["bytes"]) for block in heap["blocks"]] == sorted(
            block for block in blocks.values() if block[0] >= start)


def test_a_failure_counts_in_its_range_and_for_its_task(cli, fixtures):
    trace = fixtures / "psf" / "freertos-4.11.1-heap-leak.psf"
    leaker = by("task", cli.document("memory", trace)["heap_users"])["Leaker"]
    assert (leaker["blocks_not_freed"], leaker["failed"], leaker["first_failure_offset_ns"]) == (5, 1, 21_649_840)
    for limit in ("--to", "21ms"), ("--from", "22ms"):
        assert cli.document("memory", trace, *limit)["heaps"][0]["failed"] == 0
    [heap] = csv.DictReader(io.StringIO(cli.text("memory", trace, "--csv")))
    assert (heap["name"], heap["capacity"], heap["peak"]) == ("System Heap", "60000", "5160")
    assert cli.text("memory", trace, "--list", "blocks", "--csv").count(",Leaker,") == 5


def test_what_is_not_recorded_is_not_zero(cli, fixtures, controller):
    assert cli.document("memory", fixtures / "psf" / "heap-undeclared.psf")["heaps"][0]["capacity"] is None
    trace = fixtures / "psf" / "freertos-4.11.1-late-start.psf"  # it declares a heap, and has no event about it
    [heap] = cli.document("memory", trace)["heaps"]
    assert [heap[key] for key in ("capacity", "peak", "failed", "blocks")] == [60000, None, None, None]
    assert "not recorded" in cli.text("memory", trace)
    assert "No allocations" in cli.text("memory", fixtures / "btf" / "plain.btf")
    stacks = cli.document("memory", controller, "--from", "1ms", "--to", "2ms")["stacks"]
    assert {(stack["samples"], stack["least_free_bytes"]) for stack in stacks} == {(0, None)}


def test_objects_tell_waits_levels_and_holders(cli, controller):
    objects = by("name", cli.document("objects", controller)["objects"])
    assert [objects["RawQ"][key] for key in ("kind", "level_max", "failed", "waiting")] == ["queue", 2, 0, ["Filter"]]
    assert objects["SpiBus"]["wait_max_ns"] / 1e6 == pytest.approx(21.74, abs=0.06)
    assert (objects["I2cMtx"]["kind"], objects["I2cMtx"]["level_max"]) == ("mutex", None)

    objects = by("name", cli.document("objects", controller, "--from", "1.01s", "--to", "1.02s")["objects"])
    bus = objects["SpiBus"]
    assert (bus["waits"], bus["wait_total_ns"], bus["holder"], bus["waiting"]) == (0, 10_000_000, "Logger", ["Comms"])
    assert (objects["RawQ"]["level_max"], objects["I2cMtx"]["wait_max_ns"]) == (1, None)


@pytest.mark.parametrize("name", ["psf/controller.psf.gz", "psf/freertos-4.11.1-deadlock.psf", "eztrace/otf2-sync",
                                  "ctf/linux-6.1-inversion", "vads/be32-plain.vlog.gz"])
def test_the_waits_of_two_halves_add_up_to_the_whole(cli, fixtures, name):
    def add_up(*limits):
        objects = cli.document("objects", fixtures / name, *limits)["objects"]
        return [sum(row[key] for row in objects) for key in ("waits", "wait_total_ns", "failed")]

    middle = f"{cli.document('info', fixtures / name)['duration_ns'] // 2 + 1}ns"
    assert [a + b for a, b in zip(add_up("--to", middle), add_up("--from", middle))] == add_up()


def test_names_of_objects_and_waiters_stay_text(cli, inversion, tmp_path):
    trace = tmp_path / "names.psf"
    trace.write_bytes(inversion.read_bytes().replace(b"BusLock", b'=1,"\x1b[m').replace(b"High", b"@\x1b,x"))
    words = ["objects", trace, "--to", "15ms"]
    assert by("name", cli.document(*words)["objects"])['=1,"\x1b[m']["waiting"] == ["@\x1b,x"]
    assert by("name", csv.DictReader(io.StringIO(cli.text(*words, "--csv"))))["'=1,\"␛[m"]["waiting"] == "'@␛,x"
    assert "\x1b" not in cli.text(*words)


def test_locks_rank_above_queues_that_consumers_idle_on(cli, controller):
    objects = cli.document("objects", controller)["objects"]
    assert [(row["name"], row["contention_ns"] > 0) for row in objects[:4]] == [
        ("SpiBus", True), ("I2cMtx", True), ("RawQ", False), ("CmdQ", False)]
    assert cli.text("objects", controller).index("SpiBus") < cli.text("objects", controller).index("RawQ")


def test_holds_and_times_in_a_queue_are_what_the_events_say(cli, controller):
    objects = by("name", cli.document("objects", controller)["objects"])

    def times(name, kind):
        return [row["offset_ns"] for row in cli.rows("events", controller, "--match", name) if row["kind"] == kind]

    stays = [take - give for give, take in zip(times("RawQ", "give"), times("RawQ", "take"))]
    assert [objects["RawQ"][key] for key in ("items", "queued_max_ns", "queued_mean_ns", "failed_sends")] == [
        len(stays), max(stays), sum(stays) // len(stays), 0]
    holds = [give - take for take, give in zip(times("I2cMtx", "take"), times("I2cMtx", "give"))]
    assert [objects["I2cMtx"][key] for key in ("holds", "hold_total_ns", "hold_max_ns", "hold_max_task")] == [
        2, sum(holds), max(holds), "Logger"]


def test_the_controllers_temperature_is_a_counter(cli, controller, tmp_path):
    def counters(trace):
        rows = cli.document("stats", trace)["counters"]
        return [(row["name"], row["samples"], row["min"], row["max"]) for row in rows]

    assert counters(controller) == [("Temp", 239, -20, 70)]
    cli.text("export", controller, "-o", tmp_path / "again.btf")
    assert [row for row in counters(tmp_path / "again.btf") if "Temp" in row[0]] == counters(controller)


def test_log_lines_that_hold_numbers_are_no_counters(cli, fixtures):
    assert cli.document("stats", fixtures / "psf" / "freertos-4.11.1-messages.psf")["counters"] == []


def test_a_field_is_plotted_on_request(cli, controller):
    sizes = [int(row["text"].split("bytes=")[1]) for row in cli.rows("events", controller, "--match", "MALLOC")]
    stats = cli.document("stats", controller, "--plot", "MALLOC.bytes", "--plot", "QUEUE_SEND.level,MALLOC.nothing")
    counters = by("name", stats["counters"])
    assert set(counters) == {"Temp", "MALLOC.bytes", "QUEUE_SEND.level"}
    assert [counters["MALLOC.bytes"][key] for key in ("samples", "min", "max", "last")] == [
        len(sizes), min(sizes), max(sizes), sizes[-1]]
    assert "Nothing is plotted for “MALLOC.nothing”" in str(stats["warnings"])
