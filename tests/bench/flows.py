"""Measures the commands that follow data, on pipelines of three stages, and on ten times as many."""

import argparse
import tempfile
from pathlib import Path

from files import Command, measure
from firmware import IDLE, Firmware

N_ITEMS = 200  # through each pipeline
READY, SWITCH, DELAY, SEND, RECEIVE, BLOCK = 0x30, 0x37, 0x7A, 0x50, 0x60, 0x66
RULES = "[chain First]\npath = A0 > B0 > C0\nmax-latency = 1s\n[queue *]\nmax-level = 8\n"


def write_pipelines(path: Path, count: int) -> int:
    """Returns the number of events."""
    board = Firmware()
    rounds = []
    for i in range(count):
        a, b, c, first, second = range(0x21000000 + i * 0x500, 0x21000000 + (i + 1) * 0x500, 0x100)
        board.create(a, f"A{i}").create(b, f"B{i}").create(c, f"C{i}").play((0x11, first, 8), (0x11, second, 8))
        rounds.append([(READY, a), (SWITCH, a, 2), (SEND, first, 1), (READY, b), (DELAY, 1),
                       (SWITCH, b, 2), (RECEIVE, first, 9, 0), (SEND, second, 1), (READY, c), (BLOCK, first, 9, 0),
                       (SWITCH, c, 2), (RECEIVE, second, 9, 0), (BLOCK, second, 9, 0), (SWITCH, IDLE, 0)])
    with path.open("wb") as out:
        for _ in range(N_ITEMS):
            for events in rounds:
                board.play(*events)
            out.write(board.take())
    return int(board.count)


def list_commands(cli: Path, trace: Path) -> dict[str, Command]:
    return {
        "info": [cli, "info", trace],
        "flows": [cli, "flows", trace],
        "chain": [cli, "chain", trace],
        "why": [cli, "why", trace, "--task", "C0", "--worst"],
        "check": [cli, "check", trace, "--rules", trace.with_name("rules.ini")],
        "objects": [cli, "objects", trace],
        "findings": [cli, "findings", trace],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    build = parser.parse_args().build
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        (Path(scratch) / "rules.ini").write_text(RULES)
        traces = [Path(scratch) / f"{count}.psf" for count in (200, 2000)]
        few, many = (write_pipelines(trace, int(trace.stem)) for trace in traces)
        print(f"2,000 pipelines with {many} events, against 200 with {few}")
        print("command   x time  x memory  x time of info")
        small, large = (list_commands(build / "app/cli/tracelane-cli", trace) for trace in traces)
        costs = {name: measure([small[name], large[name]], 3) for name in small}
        for name, (before, after) in costs.items():
            print(f"{name:9} {after.cpu_s / before.cpu_s:6.1f} {after.peak_bytes / before.peak_bytes:9.1f}"
                  f" {after.cpu_s / costs['info'][1].cpu_s:15.1f}")


if __name__ == "__main__":
    main()
