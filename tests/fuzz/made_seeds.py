"""Inputs for the fuzzer to start from, of kinds that no fixture holds."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path


def make_archives(fixtures: Path) -> list[bytes]:
    stream = (fixtures / "psf/zephyr-4.6.6-inversion.psf").read_bytes()[:2500]
    members = {"a/run.psf": stream, "a/README": b"text\n", "b/run.gz": gzip.compress(stream)}
    seeds = [lzma.compress(stream, preset=0), bz2.compress(stream, 1),
             b"\x28\xb5\x2f\xfd\x00\x38" + (len(stream) << 3 | 1).to_bytes(3, "little") + stream]
    for count in range(1, len(members) + 1):
        chosen = list(members.items())[:count]
        for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
            out = io.BytesIO()
            with zipfile.ZipFile(out, "w", method) as packed:
                for name, data in chosen:
                    packed.writestr(name, data)
            seeds.append(out.getvalue())
        out = io.BytesIO()
        with tarfile.open(fileobj=out, mode="w") as archive:
            for name, data in chosen:
                info = tarfile.TarInfo(name)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
        seeds += [out.getvalue(), gzip.compress(out.getvalue())]
    return seeds


def make_dumps(fixtures: Path) -> list[bytes]:
    """Hex dumps, S-records, ITM packets, and BTF with a terminal's times."""
    stream = (fixtures / "psf/freertos-4.11.1-late-start.psf").read_bytes()[:1600]
    tools = "xxd", "xxd -p", "xxd -e", "od", "od -Ad -tx4z", "hexdump -C"
    seeds = [subprocess.check_output(tool.split(), input=stream) for tool in tools]
    records = [bytes([35]) + at.to_bytes(2, "big") + stream[at:at + 32] for at in range(0, len(stream), 32)]
    seeds.append("".join(f"S1{record.hex()}{~sum(record) & 255:02x}\n" for record in records).encode())
    seeds.append(b"".join(b"\x0b" + stream[at:at + 4] for at in range(0, len(stream), 4)))
    lines = (fixtures / "btf/plain.btf").read_bytes().splitlines(True)
    return [*seeds, b"".join(b"[2024-01-15 10:23:45.123] " + line for line in lines)]


def make_gdb_answers(_: Path) -> list[bytes]:
    memory = [b"00" * 256, b"0*~" * 4 + b"01" * 60, b"OK"]
    visits = ([b"PacketSize=1000", b"T02", b"ENABLE=1", b"S05", *memory],
              [b"", b"", b"O" + b"Open On-Chip Debugger".hex().encode(), b"OK", b"S02", *memory],
              [b"QProgramSignals+", b"T05", b"E01", b"OK"])
    return [b"".join(b"+$%s#%02x" % (body, sum(body) % 256) for body in visit) for visit in visits]


def make_tcl_answers(_: Path) -> list[bytes]:
    words = b"0 " + b" ".join([b"0x47474553", b"0x52205245", b"0x5454", b"0x0"] * 16)
    start = [b"0 Open On-Chip Debugger", b"0 little", b"0 running", b"0 "]
    return [b"\x1a".join([*start, *rest, b"0 ", b""]) for rest in ([words, words], [b"-4 failed to read memory"])]


def make_trace_dats(fixtures: Path) -> list[bytes]:
    """The tests' own writer makes them, with short pages."""
    return [bytes.fromhex(line) for line in subprocess.check_output(
        [sys.executable, fixtures.parent / "support/trace_dat.py"], text=True).split()]


MAKERS = {"dat": make_trace_dats, "archive": make_archives, "dumps": make_dumps,
          "gdb": make_gdb_answers, "tcl": make_tcl_answers}
