"""Runs each target until it has gone so long without a find. What it learns is kept in the build folder."""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from made_seeds import MAKERS

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
MOST_BYTES = 8192
MOST_SEEDS_OF_A_TEST = 150

# For each target: its fixtures, and the unit tests whose inputs are seeds too.
TARGETS: dict[str, tuple[list[str], str]] = {
    "psf": (["psf/*.psf", "stored/*.psf"], "psf-*"),
    "snapshot": (["snapshot/*.bin"], "classic-*"),
    "hex": ([], "intel-hex"),
    "dumps": ([], ""),
    "btf": (["btf/*.btf", "stored/*.btf"], "btf-*"),
    "parallella": (["btf/*.bin"], "parallella"),
    "litl": (["eztrace/**/*_rank_*"], "litl*"),
    "vads": (["vads/*.vlog"], "vads-*"),
    "systemview": (["systemview/*.bin", "systemview/*.SVDat", "stored/*.SVDat"], "systemview-*"),
    "zephyr": (["zephyr/*.ctf", "stored/label-1-zephyr/*.ctf"], "zephyr-*"),
    "ftrace": (["ftrace/*.txt"], ""),
    "dat": ([], ""),
    "archive": ([], ""),
    "pipe": ([], ""),
    "rtt": (["rtt/*.txt", "psf/core-0.psf"], ""),
    "gdb": ([], ""),
    "tcl": ([], ""),
    "buffers": (["snapshot/*.bin", "psf/*.bin", "systemview/*.bin"], ""),
    "rules": (["stored/rules-*"], ""),
    "bookmarks": (["stored/views-*/*"], ""),
}
ENV = {
    **os.environ,
    "G_SLICE": "always-malloc",
    "G_DEBUG": "fatal-warnings",
    "ASAN_OPTIONS": "quarantine_size_mb=32:malloc_context_size=8:handle_sigtrap=1",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
}


def record(commands: list[list[Path | str]], folder: Path, **env: str) -> list[bytes]:
    """Runs commands that leave their inputs in a folder, and takes those away."""
    folder.mkdir()
    for command in commands:
        subprocess.run(command, env={**os.environ, **env}, capture_output=True, check=True)
    inputs = [path.read_bytes() for path in sorted(folder.iterdir())]
    shutil.rmtree(folder)
    return inputs


def record_frames(build: Path, folder: Path) -> list[bytes]:
    """What the real reader sends, in the form that run_pipe() takes."""
    script = folder.with_suffix(".sh")
    script.write_text(f'#!/bin/sh\n"{build}/decoders/child/tracelane-reader" "$@" | tee "{folder}/$1-$$"\n')
    script.chmod(0o700)
    cli = build / "app/cli/tracelane-cli"
    otf2: list[list[Path | str]] = [[cli, "info", path] for path in FIXTURES.glob("eztrace/otf2-*")]
    ctf: list[list[Path | str]] = [[test] for test in build.glob("tests/unit/test-ctf-*") if test.is_file()]
    ctf.append([cli, "info", FIXTURES / "ctf/kernel-corners"])
    return [mode + frames[frames.index(b"\0", 4) + 1:]
            for mode, commands in ((b"o", otf2), (b"c", ctf))
            for frames in record(commands, folder, TRACELANE_READER=str(script)) if frames]


def list_seeds(target: str, build: Path, folder: Path) -> list[bytes]:
    patterns, tests = TARGETS[target]
    seeds = [path.read_bytes() for pattern in [*patterns, f"finds/{target}-*"] for path in FIXTURES.glob(pattern)]
    for test in filter(Path.is_file, build.glob(f"tests/unit/test-{tests}")):
        seeds += record([[test]], folder, TL_TEST_SEEDS=str(folder))[:MOST_SEEDS_OF_A_TEST]
    if target == "pipe":
        seeds += record_frames(build, folder)
    if target in MAKERS:
        seeds += MAKERS[target](FIXTURES)
    if target == "rules":
        command = [build / "app/cli/tracelane-cli", "rules", FIXTURES / "psf/zephyr-4.6.6-inversion.psf"]
        seeds.append(subprocess.check_output(list(map(str, command))))
    return seeds


def fuzz(target: str, build: Path, fuzz_build: Path, seconds: int) -> bool:
    corpus = fuzz_build / "corpus" / target
    if not corpus.exists():
        corpus.mkdir(parents=True)
        for seed in list_seeds(target, build, fuzz_build / f"seeds-{target}"):
            (corpus / hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed[:MOST_BYTES])
    log = fuzz_build / f"{target}.log"
    # Leaks are looked for at the end: Pango's caches would set off a search after every input. The entropic
    # schedule would spend most of the time on its own bookkeeping.
    flags = [f"-max_total_time={seconds}", f"-max_len={MOST_BYTES}", "-timeout=10", "-malloc_limit_mb=128",
             "-detect_leaks=0", "-entropic=0", f"-artifact_prefix={fuzz_build}/{target}-"]
    with log.open("w") as out:
        command = [str(fuzz_build / "tests/fuzz/fuzzer"), *flags, str(corpus)]
        is_clean = subprocess.call(command, env={**ENV, "TL_FUZZ_TARGET": target}, stderr=out, stdout=out) == 0
    summary = re.findall(r"Done \d+ runs.*", log.read_text(errors="replace"))
    print(f"{target}: {summary[-1]}" if is_clean else f"{target}: A FIND; see {log}", flush=True)
    return is_clean


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("fuzz_build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"by default all: {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_intermixed_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()}")
    with ThreadPoolExecutor(options.jobs) as pool:
        folders = options.build.resolve(), options.fuzz_build.resolve()
        results = list(pool.map(lambda target: fuzz(target, *folders, options.seconds), options.targets or TARGETS))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
