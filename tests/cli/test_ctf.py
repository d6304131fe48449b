"""CTF through the command line: finding traces, fields, damage and the reader program."""

import json
import os
import random
import shlex
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "bench"))

import make_ctf  # noqa: E402

PREAMBLE = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; signed = false; } := u8;
typealias integer { size = 32; align = 8; signed = false; } := u32;
typealias integer { size = 64; align = 8; signed = false; } := u64;
trace { major = 1; minor = 8; byte_order = le; };
"""


@pytest.fixture(scope="module")
def corners(fixtures):
    return fixtures / "ctf/kernel-corners"


@pytest.fixture(scope="module")
def reader(build):
    return build / "decoders/child/tracelane-reader"


@pytest.fixture(scope="module")
def has_library(reader):
    return b"libbabeltrace2.so" in reader.read_bytes()


@pytest.fixture
def scratch(has_library, tmp_path, monkeypatch):
    """A folder to make traces in. Whatever happens, no temporary copy may be left behind."""
    if not has_library:
        pytest.skip("built without libbabeltrace2")
    for name in ("temporary", "traces"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    yield tmp_path / "traces"
    assert list((tmp_path / "temporary").iterdir()) == []


@pytest.fixture
def kernel(scratch, corners):
    return shutil.copytree(corners, scratch / "kernel")


@pytest.fixture
def replace_reader(reader, tmp_path, monkeypatch):
    def replace(script):
        path = tmp_path / "reader"
        path.write_text(f"#!/bin/sh\nREAL={shlex.quote(str(reader))}\n{script}\n")
        path.chmod(0o700)
        monkeypatch.setenv("TRACELANE_READER", str(path))

    return replace


def write_bare(folder, classes, events, header="u32 timestamp; u8 id;", tail=b""):
    """A stream without packets, as barectf makes. An event is its class’s name and its bytes; times count from 1."""
    ids = {name: i + 1 for i, name in enumerate(classes)}
    (folder / "metadata").write_text(PREAMBLE + f"stream {{ event.header := struct {{ {header} }}; }};\n" + "".join(
        f'event {{ name = "{name}"; id = {ids[name]}; fields := struct {{ {fields} }}; }};\n'
        for name, fields in classes.items()))
    records = (struct.pack("<IB", i + 1, ids[name]) + payload for i, (name, payload) in enumerate(events))
    (folder / "stream").write_bytes(b"".join(records) + tail)
    return folder


def reads_ctf_2():
    return subprocess.run(["pkg-config", "--atleast-version=2.1", "babeltrace2"]).returncode == 0


def packetize(text, order="<", major=1):
    return b"".join(struct.pack(order + "I20xII3xBB", 0x75D11D57, (37 + len(part)) * 8, 1100 * 8, major, 8)
                    + part.ljust(1100 - 37, b"\0") for part in (text[i:i + 1000] for i in range(0, len(text), 1000)))


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def warnings(info):
    return " ".join(warning["message"] for warning in info["warnings"])


def mutate(chance, sound):
    damaged = bytearray(sound)
    for _ in range(3):
        damaged[chance.randrange(len(sound))] = chance.randrange(256)
    return damaged[:chance.randrange(len(sound))] if chance.random() < 0.3 else damaged


def assert_survives(cli, trace):
    done = subprocess.run([cli.path, "events", trace], capture_output=True, timeout=60)
    assert done.returncode in (0, 3), done.stderr
    assert b"runtime error" not in done.stderr
    return done.stderr.decode()


# Finding traces


def test_a_build_without_the_library_names_it(cli, corners, has_library):
    if has_library:
        pytest.skip("built with libbabeltrace2")
    assert "needs libbabeltrace2, and Tracelane was built without it" in cli.refusal("info", corners)


@pytest.mark.parametrize("part", ["..", ".", "metadata", "channel0_1"])
def test_any_part_opens_the_trace(cli, kernel, part):
    stats = cli.document("stats", part, cwd=kernel)
    assert (stats["format"], stats["events"], stats["lost_events"], stats["cpus"]) == ("ctf", 50, 7, 3)
    assert {row["name"]: row["total_ns"] for row in stats["regions"]} == {"read": 27000, "clone": 5000, "poll": 17000}
    assert stats["properties"]["producer"] == "lttng-modules 2.13"


def test_other_files_are_not_claimed(cli, kernel, scratch):
    (kernel / "README").write_text("Notes\n")
    assert "metadata" not in cli.refusal("info", kernel / "README")
    shutil.rmtree(kernel)
    (scratch / "metadata").write_text("name = a package\n")
    (scratch / "piped").mkdir()
    os.mkfifo(scratch / "piped/metadata")
    assert "not a trace" in cli.refusal("info", scratch)


def test_a_stream_alone_asks_for_its_metadata(cli, kernel):
    (kernel / "metadata").unlink()
    assert "with a file “metadata”" in cli.refusal("info", kernel / "channel0_0")


def test_links_are_followed_once(cli, kernel, scratch):
    (kernel / "up").symlink_to("..")
    (scratch / "again").symlink_to("kernel")
    (scratch / "circle").symlink_to("circle")
    assert cli.document("info", scratch)["events"] == 50


def test_the_search_is_bounded(cli, kernel, scratch):
    shutil.copytree(kernel, scratch.joinpath(*"abcdefghijklmn"))
    info = cli.document("info", scratch)
    assert info["events"] == 50
    assert "too large or too deep" in warnings(info)
    assert "not a trace" in cli.refusal("info", scratch / "a")


def test_rotated_chunks_are_one_trace(cli, scratch, monkeypatch):
    monkeypatch.setattr(make_ctf, "PACKET_SIZE", 4096)
    make_ctf.write_kernel_trace(scratch / "whole", 4001)
    for chunk, part in enumerate([slice(0, 8192), slice(8192, 12288), slice(12288, None)]):
        folder = shutil.copytree(scratch / "whole", scratch / f"session/archives/{chunk}/kernel")
        for stream in folder.glob("channel*"):
            rewrite(stream, lambda data: data[part])
    whole = cli.document("stats", scratch / "whole")
    assert (whole["events"], whole["warnings"], len(whole["tasks"])) == (4001, [], 64)
    assert cli.document("stats", scratch / "session") == whole
    shutil.rmtree(scratch / "session/archives/1")
    assert "Whole packets of events are missing" in warnings(cli.document("info", scratch / "session"))


# Verdicts


def check(cli, trace, rules):
    """The words of each verdict’s line."""
    table = cli.check(trace, rules).stdout.decode().split("\n\n")[0]
    return [" ".join(line.split()) for line in table.splitlines()[1:]]


def test_a_real_inversion_on_a_futex(cli, scratch, fixtures):
    trace = fixtures / "ctf/linux-6.1-inversion"
    rules = "[trace]\nforbid = deadlock\n[task high]\ndeadline = 5ms\n[task pi-high]\ndeadline = 9ms\n"
    deadlock, high, inheriting = check(cli, trace, rules)
    assert deadlock.startswith("Pass")
    assert high.startswith("Fail high deadline 38.096196 ms")
    assert inheriting.startswith("Pass pi-high deadline 8.076688 ms")
    story = "for futex 0x4d6440, held by low, while medium ran for 29.95 ms."
    findings = cli.document("findings", trace)["findings"]
    assert [row["summary"] for row in findings if row["kind"] == "priority-inversion"] == [
        "high waited 37.02 ms " + story]
    assert story in cli.text("why", trace, "--task", "high", "--worst")
    priorities = {task["name"]: task["priority"] for task in cli.document("stats", trace)["tasks"]}
    assert [priorities[name] for name in ("high", "medium", "low", "pi-low", "logger")] == [-31, -21, -11, -11, 20]


@pytest.mark.parametrize("part", [slice(8192, None), slice(0, 8192), slice(0, 8200), slice(0, 100)])
def test_no_rule_passes_where_one_cpu_lacks_a_part(cli, scratch, monkeypatch, tmp_path, part):
    monkeypatch.setattr(make_ctf, "PACKET_SIZE", 4096)
    make_ctf.write_kernel_trace(scratch, 4000)
    for stream in scratch.glob("channel*"):  # as the tracer does when it stops
        data = bytearray(stream.read_bytes())
        struct.pack_into("<Q", data, len(data) - 4096 + 40, 10**9)
        stream.write_bytes(data)
    rules = "[trace]\nmax-lost-events = 0\n"
    assert check(cli, scratch, rules)[0].startswith("Pass")
    rewrite(scratch / "channel0_2", lambda data: data[part])
    assert check(cli, scratch, rules)[0].startswith("Cannot tell")


# Fields


def test_fields_of_every_kind(cli, scratch):
    fields = """integer { size = 8; signed = true; } minus; integer { size = 16; signed = true; base = 16; } hex;
        integer { size = 16; base = 8; } mode; integer { size = 8; base = 2; } bits; string text; string empty;
        floating_point { exp_dig = 11; mant_dig = 53; align = 8; } real;
        enum : u8 { off, on } tag; enum : u8 { known } odd; variant <tag> { u8 off; string on; } choice;
        u8 n; struct { integer { size = 8; signed = true; } a; string b; } list[n];"""
    payload = struct.pack("<bhHB", -3, -2, 0o644, 5) + b"100%s\xff\0\0" + struct.pack("<d", 1.5)
    write_bare(scratch, {"all": fields}, [("all", payload + b"\1\7yes\0\2\xffx\0\2y\0")])
    assert cli.rows("events", scratch)[0]["text"] == (
        "minus=-3, hex=0xfffe, mode=0644, bits=0b101, text=100%s\ufffd, empty=, real=1.5, tag=on (1), odd=7, "
        'choice=yes, n=2, list=[{a=-1, b="x"}, {a=2, b="y"}]')


def test_an_empty_string_is_not_that_of_an_earlier_event(cli, scratch):
    """The library uses an event’s fields again once a batch has passed."""
    fields = "string bare; struct { string inner; } outer; integer { size = 8; encoding = UTF8; } fixed[4];"
    write_bare(scratch, {"a": fields}, [("a", b"old\0" * 3)] * 50 + [("a", bytes(6))] * 50)
    assert {row["text"] for row in cli.rows("events", scratch)[50:]} == {'bare=, outer={inner=""}, fixed='}


def test_fields_of_ctf_2(cli, scratch):
    if not reads_ctf_2():
        pytest.skip("the library does not read CTF 2")

    def fixed(kind, length, **more):
        return {"type": f"fixed-length-{kind}", "length": length, "byte-order": "little-endian", **more}

    def structure(**members):
        return {"type": "structure", "member-classes": [{"name": n, "field-class": c} for n, c in members.items()]}

    clocked = structure(time=fixed("unsigned-integer", 32, roles=["default-clock-timestamp"]))
    payload = structure(flag=fixed("boolean", 8), bits=fixed("bit-array", 8),
                        map=fixed("bit-map", 8, flags={"low": [[0, 0]]}),
                        tag=fixed("unsigned-integer", 8, mappings={"on": [[1, 1]]}),
                        blob={"type": "static-length-blob", "length": 2}, text={"type": "null-terminated-string"})
    fragments = [{"type": "preamble", "version": 2}, {"type": "clock-class", "id": "c", "frequency": 1000},
                 {"type": "data-stream-class", "default-clock-class-id": "c", "packet-context-field-class": clocked,
                  "event-record-header-field-class": clocked},
                 {"type": "event-record-class", "name": "all", "payload-field-class": payload}]
    (scratch / "metadata").write_text("".join(f"\x1e{json.dumps(fragment)}\n" for fragment in fragments))
    (scratch / "stream").write_bytes(struct.pack("<II", 0, 2) + b"\1\5\3\1\xab\xcdyes\0")
    assert [(row["time_ns"], row["text"]) for row in cli.rows("events", scratch)] == [
        (2_000_000, "flag=true, bits=0x5, map=0x3, tag=on (1), blob=abcd, text=yes")]


def test_large_events_are_bounded(cli, scratch):
    classes = {"long": "u8 array[5000]; string first; string second; u8 last;",
               "wide": "".join(f"u8 f{i};" for i in range(300))}
    write_bare(scratch, classes, [("long", bytes(5000) + ("é" * 5000 + "\0").encode() * 2 + b"\7"),
                                  ("wide", bytes(i % 256 for i in range(300)))])
    long, wide = (row["text"] for row in cli.rows("events", scratch))
    assert long.count("…") == 3 and long.endswith("…, last=7") and "\ufffd" not in long
    assert len(long.encode()) < 4200
    assert wide == ", ".join(f"f{i}={i}" for i in range(256))
    assert "more than 256 fields" in warnings(cli.document("info", scratch))


def test_an_enumeration_serves_as_a_number(cli, kernel):
    def times():
        return [(task["name"], task["blocked_ns"], task["ready_ns"]) for task in cli.document("stats", kernel)["tasks"]]

    before = times()
    rewrite(kernel / "metadata", lambda text: text.replace(b"int64_t _prev_state", b"enum : int64_t { R } _prev_state"))
    assert times() == before
    assert "prev_state=R (0)" in cli.text("events", kernel)


def test_functions_are_named_from_the_elf_file(cli, scratch, reader):
    symbols = subprocess.run(["nm", reader], capture_output=True, text=True, check=True).stdout
    main = next(int(line.split()[0], 16) for line in symbols.splitlines() if line.endswith(" T main"))
    load = "lttng_ust_statedump:bin_info"
    enter, leave = "lttng_ust_cyg_profile:func_entry", "lttng_ust_cyg_profile:func_exit"
    base = 0x550000000000
    write_bare(scratch, {load: "u64 baddr; u64 memsz; string path; u8 is_pic;", enter: "u64 addr;", leave: "u8 x;"},
               [(load, struct.pack("<QQ", base, 1 << 30) + b"/bin/tracelane-reader\0\1"),
                (load, struct.pack("<QQ", 2 * base, 1 << 30) + b"/lib/libc.so.6\0\1"),
                (enter, struct.pack("<Q", base + main)), (enter, struct.pack("<Q", 2 * base)),
                (leave, b"\0"), (leave, b"\0")])
    assert "(--elf)" in cli.text("info", scratch)
    done = subprocess.run([cli.path, "events", scratch, "--elf", reader], capture_output=True, text=True)
    if "without libelf" in done.stderr:
        pytest.skip("built without libelf")
    assert "function=main," in done.stdout and "function=0xaa0000000000," in done.stdout


# Damage


def test_a_dumps_zero_tail_is_no_damage(cli, scratch):
    def load(tail):
        write_bare(scratch, {"tick": "u8 count;"}, [("tick", b"\1")] * 3, tail=tail)
        return cli.document("info", scratch / "stream")

    info = load(bytes(100))
    assert (info["events"], len(info["warnings"])) == (3, 0)
    assert "declares no clock" in info["properties"]["clock"]
    for tail in (b"*** Board is ready ***" + bytes(100), bytes(5) + b"more events"):
        info = load(tail)
        assert info["events"] == 3
        assert "its later events are missing" in warnings(info)
    rewrite(scratch / "stream", lambda data: b"*** Board is ready ***" + data)
    assert "“stream” is damaged from its start" in cli.refusal("info", scratch)


def test_repairs_leave_the_files_alone(cli, kernel, scratch):
    rewrite(kernel / "channel0_1", lambda data: data[:-100])
    rewrite(kernel / "metadata", lambda text: text.partition(b"\n")[2])
    (kernel / "README").write_text("Notes\n")
    (kernel / "empty").touch()
    before = contents(scratch)
    info = cli.document("info", scratch)
    assert 25 < info["events"] < 50
    assert len(info["warnings"]) == 3
    assert "“kernel/channel0_1” is cut short" in warnings(info)
    assert "“kernel/metadata” does not name its version" in warnings(info)
    assert "“kernel/README” is not a CTF stream" in warnings(info)
    assert contents(scratch) == before


def test_a_repair_needs_a_temporary_folder(cli, kernel, scratch, monkeypatch):
    (kernel / "README").write_text("Notes\n")
    monkeypatch.setenv("TMPDIR", str(scratch / "absent"))
    assert "a temporary copy could not be made" in cli.refusal("info", kernel)


def test_a_hopeless_trace_is_left_out_or_refused(cli, kernel, scratch):
    broken = shutil.copytree(kernel, scratch / "ust")
    rewrite(broken / "metadata", lambda text: text[:1000])
    info = cli.document("info", scratch)
    assert info["events"] == 50
    assert "“ust/metadata” or the stream files beside it are damaged" in warnings(info)
    assert "That trace is left out" in warnings(info)
    assert "“metadata” or the stream files beside it are damaged" in cli.refusal("info", broken)
    (broken / "metadata").write_bytes(b"")
    assert cli.document("info", scratch)["events"] == 50
    assert "“metadata” or the stream files beside it are damaged" in cli.refusal("info", broken)


@pytest.mark.parametrize("order", "<>")
def test_metadata_in_packets(cli, kernel, order):
    sound = packetize((kernel / "metadata").read_bytes(), order)
    for size, place in [(20, 0), (500, 0), (1110, 1100), (2500, 2200)]:
        (kernel / "metadata").write_bytes(sound[:size])
        assert f"cut short or damaged in its packet at byte {place}." in cli.refusal("info", kernel)
    if order == "<":  # the text’s own
        (kernel / "metadata").write_bytes(sound[:-10])  # only padding is missing
        assert cli.document("info", kernel)["events"] == 50


@pytest.mark.parametrize("wrap", [bytes, lambda text: packetize(text, major=2)])
def test_ctf_2_is_refused_with_the_ways_out(cli, scratch, wrap):
    if reads_ctf_2():
        pytest.skip("the library reads CTF 2")
    (scratch / "metadata").write_bytes(wrap(b'\x1e{"type": "preamble", "version": 2}\n'))
    message = cli.refusal("info", scratch)
    assert "CTF 2" in message and "libbabeltrace2 2.1" in message and "--trace-format=ctf-1.8" in message


def test_a_stream_without_a_clock_is_refused(cli, scratch):
    write_bare(scratch, {"a": "u8 x;"}, [("a", b"\0")], header="u32 counter; u8 id;")
    assert "has no clock" in cli.refusal("info", scratch)


def test_too_many_cpus_end_the_load(cli, scratch):
    write_bare(scratch, {"a": "u64 perf_cpu;"}, [("a", struct.pack("<Q", 1 << 32))])
    assert "more than 4,096 CPUs" in warnings(cli.document("info", scratch))


def test_a_wild_length_does_not_exhaust_memory(cli, scratch):
    write_bare(scratch, {"a": "u32 n; u64 list[n];"}, [("a", bytes(4))] * 9000 + [("a", b"\xff\xff\xff\x7f")])
    info = cli.document("info", scratch)
    assert 5000 < info["events"] <= 9000
    assert len(info["warnings"]) == 1 and "stopped answering" not in warnings(info)


def test_events_of_no_size_do_not_go_on_for_ever(cli, scratch):
    (scratch / "metadata").write_text(
        PREAMBLE + "stream { packet.context := struct { u64 timestamp_begin; }; }; event { name = a; };")
    (scratch / "stream").write_bytes(bytes(16))
    if reads_ctf_2():  # such a library takes the first of them for damage
        assert "damaged from its start" in cli.refusal("info", scratch)
    else:
        assert "its later events are missing" in warnings(cli.document("info", scratch))


def test_mutations(cli, kernel):
    chance = random.Random(1)
    sound = contents(kernel)
    for _ in range(60):
        path = chance.choice(sorted(sound))
        path.write_bytes(mutate(chance, sound[path]))
        assert "makes no sense" not in assert_survives(cli, kernel)
        path.write_bytes(sound[path])


# The reader program


def test_a_killed_reader_leaves_a_partial_trace_and_no_copy(cli, kernel, replace_reader):
    (kernel / "README").write_text("Notes\n")
    replace_reader('case $3 in *tracelane-ctf-*) "$REAL" "$@" | head -c 2500; kill -KILL $$;; esac; exec "$REAL" "$@"')
    info = cli.document("info", kernel)
    assert 0 < info["events"] < 50
    assert "libbabeltrace2 died of signal 9" in warnings(info)


def test_no_frames_do_harm(cli, kernel, reader, replace_reader, tmp_path):
    chance = random.Random(2)
    sound = subprocess.run([reader, "ctf", "1", kernel], capture_output=True).stdout
    replace_reader(f"exec cat {shlex.quote(str(tmp_path / 'frames'))}")
    for _ in range(150):
        (tmp_path / "frames").write_bytes(mutate(chance, sound))
        assert_survives(cli, kernel)
