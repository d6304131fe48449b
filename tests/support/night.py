"""A running `capture`, and the lines of a board that prints BTF."""

import os
import re
import signal
import subprocess

from waiting import wait_until

RULES = "[task Fast]\ndeadline = 500us\n"
HEADER = b"#version 2.2.0\n#timeScale us\n"


class Night:
    """A capture that only listens to a board on a pseudo-terminal."""

    def __init__(self, cli, bench, folder, words, output="n.psf", **options):
        self.bench, self.folder, self.log = bench, folder, folder.parent / "stderr"
        self.board = bench.plug_terminal()
        command = [cli.path, "capture", "--port", self.board.port, "--listen-only", "-o", output, *map(str, words)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log, cwd=folder, env={**os.environ, **bench.env}, **options)
        wait_until((folder / output).exists, self.log.read_text)

    def numbers(self):
        return sorted(int(path.stem[2:] or 1) for path in self.folder.glob("n*.psf"))

    def files(self):
        return [self.folder / ("n.psf" if number == 1 else f"n-{number}.psf") for number in self.numbers()]

    def send(self, data):
        self.board.send(data)
        wait_until(lambda: self.holds(data[-28:]), "the last bytes")

    def holds(self, tail):
        try:
            return self.files()[-1].read_bytes().endswith(tail)
        except (FileNotFoundError, IndexError):
            return False

    def wait_for_words(self, part):
        wait_until(lambda: part in self.log.read_text(), lambda: f"{part!r} in {self.log.read_text()!r}")

    def end(self, status=0, interrupts=True):
        if interrupts:
            self.process.send_signal(signal.SIGINT)
        assert self.process.wait(20) == status, self.log.read_text()
        return re.sub(r"seen at [-\d]+ [:\d]+", "seen at T", self.log.read_text()).replace("tracelane-cli: ", "")


def text_job(task, core, start_us, work_us=100):
    steps = (0, "activate"), (10, "start"), (work_us, "terminate")
    return [f"{start_us + us},Core_{core},0,T,{task},{start_us},{step}\n".encode() for us, step in steps]


def text_jobs(start_ms, end_ms, work_us=100):
    return b"".join(line for ms in range(start_ms, end_ms) for line in text_job("Fast", 0, ms * 1000, work_us))
