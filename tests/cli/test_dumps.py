"""Traces as people hand them over: printed by a terminal or a debugger, or inside ITM packets."""

import gzip
import random
import struct
import subprocess

import pytest

STREAM = "psf/freertos-4.11.1-late-start.psf"
RING = "psf/ring-in-a-hog.bin"
BTF = "btf/plain.btf"
RAM = 0x20000000
TOOLS = [
    "xxd", "xxd -g1", "xxd -g4", "xxd -g8 -u", "xxd -g0", "xxd -g3", "xxd -e", "xxd -e -g8", "xxd -e -g2", "xxd -a",
    "xxd -c 32", "xxd -c 8 -g1", "xxd -d", "xxd -o 0x20000000", "xxd -p", "xxd -p -c 256", "xxd -p -c 16",
    "od", "od -b", "od -x", "od -d", "od -v -tx1", "od -Ax -tx1z", "od -Ad -tx4", "od -Ax -tx4z", "od -tx8", "od -to4",
    "od -tu1", "od -Ad -td4", "od -td2", "od -An -v -tx1", "od -An -v -tx4", "od --endian=big -tx4", "od -w32 -tx2",
    "od --endian=big -tx8", "xxd -p -c 8",
    "hexdump", "hexdump -C", "hexdump -Cv", "hexdump -x", "hexdump -d", "hexdump -b",
]


@pytest.fixture
def given(tmp_path):
    def write(data):
        path = tmp_path / "given"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path
    return write


def result(cli, path):
    return cli.text("events", path, "--json"), cli.document("info", path)["warnings"]


def warnings(cli, path):
    return " ".join(warning["message"] for warning in cli.document("info", path)["warnings"])


def assert_nothing_passes(cli, path):
    assert "pass" not in cli.results(path, "[trace]\nforbid = deadlock\n")


def dump(tool, path):
    return subprocess.run([*tool.split(), path], capture_output=True, check=True, text=True).stdout


def convert(kind, path, folder):
    subprocess.check_call(["objcopy", "-I", "binary", "-O", kind, f"--change-addresses={RAM}", path, folder / kind])
    return (folder / kind).read_text()


def print_cells(data, head, cell, size, per_row, order="little"):
    step = size * per_row
    return "".join(head.format(RAM + at, at) + "".join(cell.format(int.from_bytes(data[i:i + size], order))
                                                       for i in range(at, min(at + step, len(data)), size)) + "\n"
                   for at in range(0, len(data), step))


@pytest.mark.parametrize("name", [STREAM, RING, BTF, "systemview/freertos10-inversion.SVDat"])
def test_each_tool_gives_the_clean_trace(cli, fixtures, given, name):
    clean = result(cli, fixtures / name)
    for tool in TOOLS if name in (STREAM, RING) else ["xxd", "xxd -e", "xxd -p", "od", "hexdump", "hexdump -C"]:
        text = f"ada@bench:~$ {tool} trace\n{dump(tool, fixtures / name)}ada@bench:~$ "
        assert result(cli, given(text)) == clean, tool


@pytest.mark.parametrize("before, head, cell, size, per_row, order", [
    ("(gdb) x/wx &RecorderDataPtr\n0x1ffffff0 <RecorderDataPtr>:\t0x20000000\n(gdb) x/3852wx 0x20000000\n",
     "0x{:x} <ring<int>::data+{}>:", "\t0x{:08x}", 4, 4, "little"),
    ("(gdb) x/15408xb p\n", "0x{:x}:", "\t0x{:02x}", 1, 8, "little"),
    ("> mdw 0x20000000 3852\n", "0x{:08x}: ", "{:08x} ", 4, 8, "little"),
    ("> mdw 0x20000000 3852\n", "0x{:08x}: ", "{:08x} ", 4, 8, "big"),
    ("> mdb 0x20000000 15408\n", "0x{:08x}: ", "{:02x} ", 1, 32, "little"),
    ("J-Link>mem 20000000 3c30\n", "{:08X} = ", "{:02X} ", 1, 16, "little"),
    ("J-Link>mem32 20000000 f0c\n", "{:08X} = ", "{:08X} ", 4, 4, "little"),
])
def test_a_debugger_gives_the_clean_trace(cli, fixtures, given, before, head, cell, size, per_row, order):
    lines = print_cells((fixtures / RING).read_bytes(), head, cell, size, per_row, order).splitlines(True)
    lines.insert(23, "--Type <RET> for more, q to quit, c to continue without paging--\n")
    assert result(cli, given(before + "".join(lines) + "> exit\n")) == result(cli, fixtures / RING)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_text_in_any_encoding(cli, fixtures, given, tmp_path, encoding):
    ring = fixtures / RING
    for text in convert("srec", ring, tmp_path), convert("ihex", ring, tmp_path), dump("xxd", ring):
        assert result(cli, given(text.replace("\n", "\r\n").encode(encoding))) == result(cli, ring)


@pytest.mark.parametrize("kind", ["srec", "ihex", "xxd", "od -v", "hexdump -Cv"])
def test_a_missing_or_damaged_line_is_told(cli, fixtures, given, tmp_path, kind):
    path = fixtures / STREAM
    assert cli.results(path, "[trace]\nforbid = deadlock\n") == ["pass"]
    lines = (convert(kind, path, tmp_path) if kind in ("srec", "ihex") else dump(kind, path)).splitlines(True)
    line = lines[200]
    for other in "", line[:20] + "\n", line[:14] + "?" + line[15:], line[:14] + line[15:]:
        damaged = given("".join([*lines[:200], other, *lines[201:]]))
        assert "Lines of the dump are missing or damaged" in warnings(cli, damaged)
        assert 270 <= len(cli.rows("events", damaged)) < 284
        assert_nothing_passes(cli, damaged)


@pytest.mark.parametrize("kind", ["srec", "ihex"])
def test_records_that_are_cut_at_a_line_pass_no_rule(cli, fixtures, given, kind, tmp_path):
    path = given("".join(convert(kind, fixtures / STREAM, tmp_path).splitlines(True)[:200]))
    assert "last lines of the dump are missing" in warnings(cli, path)
    assert_nothing_passes(cli, path)


def test_the_addresses_place_systemviews_buffer(cli, fixtures, given, tmp_path):
    stream = fixtures / "systemview/zephyr-threads.bin"
    data = stream.read_bytes()
    size = len(data) + 600
    block = b"SEGGER RTT".ljust(16, b"\0") + struct.pack("<8I", 1, 0, 0, RAM + 0x1234 + 48, size, 50, 650, 0)
    ram = block + data[-50:] + bytes(600) + data[:-50] + bytes(2000)
    text = dump(f"xxd -o {RAM + 0x1234}", given(ram))
    assert result(cli, given(text)) == result(cli, stream)


def test_a_digit_that_disagrees_with_the_text_is_told(cli, fixtures, given):
    lines = dump("xxd", fixtures / STREAM).splitlines(True)
    lines[200] = lines[200][:10] + "7a7a" + lines[200][14:]
    assert "missing or damaged" in warnings(cli, given("".join(lines)))


def test_dumps_that_cannot_be_placed_are_refused(cli, fixtures, given):
    lines = dump("xxd -p", fixtures / STREAM).splitlines(True)
    lines[50] = lines[50][2:]
    assert "Line 51 of the dump is damaged" in cli.refusal("info", given("".join(lines)))
    assert "with -v" in cli.refusal("info", given(dump("od -An -tx1", fixtures / RING)))
    assert "two dumps" in cli.refusal("info", given(dump("xxd", fixtures / STREAM) + dump("xxd", fixtures / RING)))
    start = "".join(dump("hexdump -C", fixtures / STREAM).splitlines(True)[:5])
    assert "48 MiB" in cli.refusal("info", given(start + "*\nffffffff00\n"))


def test_a_dump_in_a_log_leaves_the_trace_after_it(cli, fixtures, given):
    for name in BTF, STREAM:
        log = dump("xxd", fixtures / RING).encode() + (fixtures / name).read_bytes()
        assert result(cli, given(log))[0] == result(cli, fixtures / name)[0]


def to_itm(data, port=1, size=4):
    pieces = [data[i:i + size] for i in range(0, len(data) - len(data) % size, size)]
    pieces += [bytes([byte]) for byte in data[len(pieces) * size:]]
    return [bytes([port << 3 | min(len(piece), 3)]) + piece for piece in pieces]


@pytest.mark.parametrize("name, port, size", [(STREAM, 1, 4), (STREAM, 31, 2), (BTF, 0, 1), ("zephyr/queue.ctf", 2, 1),
                                              ("systemview/zephyr-threads.bin", 1, 4)])
def test_itm_among_other_packets(cli, fixtures, given, name, port, size):
    others = [b"\0\0\0\0\0\x80", b"\xc0\x85\x03", b"\x30", b"\x94\x81\x82\x83\x04", b"\x17\x70\x0b\0\x08", b"\x08"]
    others.append(b"".join(to_itm(b"Battery low\n", 0 if port else 5, 1)))
    chance = random.Random(1)
    packets = to_itm((fixtures / name).read_bytes(), port, size)
    mixed = b"".join(chance.choice(others) * (chance.random() < 0.3) + packet for packet in packets)
    for cut_packet in (b"", b"\x13\x13") if name == STREAM else (b"",):
        assert result(cli, given(cut_packet + mixed)) == result(cli, fixtures / name)


@pytest.mark.parametrize("n_lost", [0, 1, 3, 40])
def test_an_itm_overflow_is_a_gap_and_invents_nothing(cli, fixtures, given, n_lost):
    packets = to_itm((fixtures / STREAM).read_bytes())
    whole = {(row["time_ns"], row["event"]) for row in cli.rows("events", fixtures / STREAM)}
    for at in range(700, 704):
        path = given(b"".join([*packets[:at], b"\x70", *packets[at + n_lost:]]))
        assert "The ITM overflowed" in warnings(cli, path)
        assert cli.document("info", path)["lost_events"] > 0
        assert {(row["time_ns"], row["event"]) for row in cli.rows("events", path)} < whole
    assert_nothing_passes(cli, path)


def test_tpiu_frames_are_refused_with_the_setting(cli, fixtures, given):
    itm = b"".join(to_itm((fixtures / STREAM).read_bytes()))
    frames = []
    for at in range(0, len(itm) - 14, 14):
        frame = bytearray(b"\x03" + itm[at:at + 14] + b"\0")
        for i in range(2, 15, 2):
            frame[15] |= (frame[i] & 1) << i // 2
            frame[i] &= 0xfe
        frames.append(b"\xff\xff\xff\x7f" * (at % 8 == 0) + frame)
    for data in b"".join(frames), b"".join(frames)[7:], b"\xff\xff\xff\x7f" + itm:
        assert "-formatter 0" in cli.refusal("info", given(data))


@pytest.mark.parametrize("stamp", [
    "[2024-01-15 10:23:45] ", "[2024-01-15 10:23:45.123] ", "Jan 15 10:23:45 ", "Jan  5 10:23:45.123456 ", "00:00:01 ",
    "1705314225.123456 ", "[Mon Jan 15 10:23:45.123 2024] ", "[0 00:00:01.234] ", "[10:23:45:123] ", "10:23:45.123 -> ",
    "[2024-01-15T10:23:45.123] ", "\033[1m[10:23:45.123] \033[0m", "[0.000123 0.000123] ", "2024-01-15 10:23:45,123 ",
])
def test_a_terminal_time_before_each_line(cli, fixtures, given, stamp):
    lines = (fixtures / BTF).read_text().splitlines()
    assert result(cli, given("".join(f"{stamp}{line}\r\n" for line in [*lines, ""]))) == result(cli, fixtures / BTF)


def test_a_second_putty_log_is_a_gap(cli, fixtures, given):
    header = "=~=~=~=~=~=~=~=~=~=~=~= PuTTY log 2024.01.15 10:23:45 =~=~=~=~=~=~=~=~=~=~=~=\n"
    lines = (fixtures / BTF).read_text().splitlines(True)
    assert result(cli, given(header + "".join(lines))) == result(cli, fixtures / BTF)
    assert "began a new log" in warnings(cli, given("".join([header, *lines[:-4], header, *lines[-4:]])))


FIRMWARE = struct.pack("<4I", 0x20005000, 0x08000101, 0x08000141, 0x08000143) + random.Random(2).randbytes(2000)


@pytest.mark.parametrize("data, advice", [
    (b"PERFILE2" + struct.pack("<Q", 104) + bytes(200), "perf data convert --to-ctf"),
    (struct.pack("<2I", 0x54585442, 0xffffffff) + bytes(200), "ThreadX"),
    (bytes(64) + struct.pack(">2I", 0x54585442, 0xffff) + bytes(200), "ThreadX"),
    (b'<?xml version="1.0"?>\n<Trace application="Percepio Tracealyzer"/>\n', "session or project of Tracealyzer"),
    (FIRMWARE, "firmware image"),
    (gzip.compress(b"\x7fELF\1\1\1" + bytes(9) + b"\2\0" + bytes(100)), "ELF program"),
    (b"\x7fELF\1\1\1" + bytes(9) + b"\4\0" + bytes(100), "ELF core"),
    (b"".join(to_itm(b"Hello, world\n" * 20, 0, 1)), "ITM output"),
    (random.Random(3).randbytes(3000), "save the RAM"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_refusal_names_the_file_and_the_next_step(cli, given, data, advice):
    refusal = cli.refusal("info", given(data))
    assert advice in refusal and "before the board starts tracing" not in refusal


def test_firmware_as_text_is_named(cli, given, tmp_path):
    for kind in "srec", "ihex":
        for image in FIRMWARE, FIRMWARE[16:]:
            assert "firmware image" in cli.refusal("info", given(convert(kind, given(image), tmp_path)))


def test_only_a_stream_without_its_start_is_to_be_recorded_again(cli, fixtures, given):
    assert "before the board starts tracing" in cli.refusal("info", given((fixtures / STREAM).read_bytes()[1000:]))


def test_an_elf_core_with_a_buffer_opens(cli, fixtures, given):
    core = b"\x7fELF\1\1\1" + bytes(9) + b"\4\0" + bytes(110) + (fixtures / RING).read_bytes()
    assert result(cli, given(core)) == result(cli, fixtures / RING)
