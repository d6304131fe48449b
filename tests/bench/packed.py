"""Holds reading a packed trace against unpacking it with the usual tool and then reading it, in CPU time."""

import sys
import tempfile
from pathlib import Path

from files import MILLION, Bench, Command, measure, run

ROUNDS = 3

# The commands that pack the file $1 as $2, and that unpack $2 again.
KINDS = {
    "gzip": ("gzip -1 <$1 >$2", "gzip -d <$2 >out/$1"),
    "xz": ("xz -0 <$1 >$2", "xz -d <$2 >out/$1"),
    "zstd": ("zstd <$1 >$2", "zstd -d <$2 >out/$1"),
    "bzip2": ("bzip2 -1 <$1 >$2", "bzip2 -d <$2 >out/$1"),
    "zip": ("zip -1 $2 $1", "unzip -o $2 -d out"),
    "tar": ("tar cf $2 $1", "tar xf $2 -C out"),
    "tar.gz": ("tar cf - $1 | gzip -1 >$2", "tar xf $2 -C out"),
    "tar.zst": ("tar caf $2 $1", "tar xf $2 -C out"),
}


def shell(script: str, trace: Path, packed: Path) -> Command:
    return ["sh", "-c", f'cd "$0" && {script}', trace.parent, trace.name, packed.name]


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        bench = Bench(Path(sys.argv[1]), Path(folder))
        trace = bench.make("psf", 5 * MILLION)
        (bench.scratch / "out").mkdir()
        print(f"A PSF stream of {trace.stat().st_size / MILLION:.0f} MB")
        for kind, (pack, unpack) in KINDS.items():
            packed = bench.scratch / f"packed.{kind}"
            run(shell(pack, trace, packed))
            commands = [[bench.cli, "info", packed], shell(unpack, trace, packed), [bench.cli, "info", trace]]
            ours, unpacking, reading = (cost.cpu_s for cost in measure(commands, ROUNDS))
            print(f"{kind:8} {ours:.2f} s, against {unpacking:.2f} s to unpack and {reading:.2f} s to read: "
                  f"{ours / (unpacking + reading):.2f} times")


if __name__ == "__main__":
    main()
