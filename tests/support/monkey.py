"""Sends seeded random keys, clicks, resizes and drops to the real window, which must neither warn nor hang.

Usage: monkey.py BUILD SECONDS [SEED]. The program sees no real port and no system bus. Dialogs that would let it save
anywhere or connect to anything are dismissed as they open. Every debug server is remembered at a port that the monkey
holds and that refuses connections, so no button offers a server's usual port.
"""

import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from board import Bench
from desktop import Desktop
from hostile import write_btf, write_psf
from waiting import stop
from window import Window

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
PATTERNS = ["psf/*.psf", "btf/*.btf", "btf/*.bin", "snapshot/*.bin", "vads/*.vlog", "eztrace/[cmow]*", "ctf/k*",
            "stored/rules-1.ini", "*/README.md"]
KEYS = """w w s a d f h p n m shift+m shift+n plus minus Left Right Up Down Home End Prior Next bracketleft bracketright
    shift+Left shift+Right alt+Left alt+Right alt+Up alt+Down Tab Tab shift+Tab space Return shift+Return Escape Escape
    BackSpace Delete slash question Menu F9 F10 1 5 period less ampersand percent ctrl+0 ctrl+1 ctrl+2 ctrl+3 ctrl+4
    ctrl+5 ctrl+6 ctrl+7 ctrl+8 ctrl+9 ctrl+a ctrl+b ctrl+c ctrl+e ctrl+f ctrl+g ctrl+i ctrl+j ctrl+l ctrl+z ctrl+Tab
    ctrl+shift+c ctrl+shift+s ctrl+r ctrl+shift+r F5 F8 shift+F8 t e""".split()
SANITIZERS = {
    "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0:handle_abort=1:handle_sigtrap=1",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
    "G_SLICE": "always-malloc",
}


def remember_boards_at(port, home):
    """Several for each server, since its usual port would come back if stray clicks made the dialog forget them all."""
    boards = [f"{{'server': <'{server}'>, 'address': <'127.0.0.1:{port}'>, 'memory': <'0+{size}'>, 'worked': <true>}}"
              for size in (1024, 2048, 3072, 4096) for server in ("openocd", "gdb", "jlink")]
    keyfile = home / ".config/glib-2.0/settings/keyfile"
    keyfile.parent.mkdir(parents=True, exist_ok=True)
    keyfile.write_text(f"[app/tracelane/Tracelane]\nprobe-boards=(1, [{', '.join(boards)}])\n")


class Monkey:
    def __init__(self, desktop, build, bench, home, seed):
        self.desktop, self.build, self.random = desktop, build, random.Random(seed)
        copy = Path(shutil.copytree(FIXTURES, home / "fixtures"))
        self.files = sorted(path for pattern in PATTERNS for path in copy.glob(pattern))
        self.files += [write_psf(home / "hostile.psf"), write_btf(home / "hostile.btf")]
        self.size = 1280, 800
        self.done, self.source = [], None
        self.closed_port = socket.socket()
        self.closed_port.bind(("127.0.0.1", 0))
        remember_boards_at(self.closed_port.getsockname()[1], home)
        first = copy / "psf/zephyr-4.6.6-inversion.psf"
        self.window = Window(desktop, build / "app/gui/tracelane", home, first, env={**bench.env, **SANITIZERS})
        self.app = self.window.application()

    def act(self, *words):
        self.done.append(" ".join(map(str, words)))
        self.desktop.xdotool(*words)

    def place(self):
        """Anywhere but on the button that closes the window."""
        x, y = (self.random.randrange(12, side - 12) for side in self.size)
        return (x, y) if y > 60 or x < self.size[0] - 70 else (x - 70, y)

    def press_keys(self):
        self.act("key", self.random.choice(KEYS))

    def click(self):
        button, times = self.random.choice([(1, 1), (1, 1), (1, 1), (1, 2), (2, 1), (3, 1), (4, 5), (5, 5)])
        words = ["click", "--repeat", times, "--delay", 20, button]
        if held := self.random.choice(["ctrl", "shift", "", "", ""]):
            words = ["keydown", held, *words, "keyup", held]
        self.act("mousemove", *self.place(), *words)

    def drag(self):
        start, end = self.place(), self.place()
        self.done.append(f"drag {start} {end}")
        self.desktop.drag((start[0], max(start[1], 110)), end, self.random.choice([1, 1, 2]), pause_s=0.01)

    def resize(self):
        self.size = self.random.randrange(360, 1400), self.random.randrange(300, 1000)
        self.act("windowsize", self.window.id, *self.size, "windowmove", self.window.id, 0, 0)

    def drop(self):
        paths = self.random.sample(self.files, self.random.choice([1, 1, 2]))
        self.done.append(f"drop {paths}")
        self.end_drop()
        self.source = subprocess.Popen([self.build / "tests/gui/drag-source", *paths], env=self.window.env)
        self.desktop.xdotool("windowmove", "--sync", self.desktop.find_window("--pid", self.source.pid), 1500, 300)
        self.desktop.drag((1600, 430), self.place(), pause_s=0.08)

    def end_drop(self):
        """The source lives until the next drop, since the window may take a while to ask it for the files."""
        if self.source is not None:
            for _ in range(5):
                time.sleep(0.2)
                self.settle()
            stop(self.source)

    def close_tab(self):
        """With no tab left the key would close the window, so one is opened first."""
        command = [self.window.process.args[0], self.random.choice(self.files)]
        self.done.append(f"open {command[1]}")
        subprocess.run(command, env=self.window.env, timeout=60, check=False)
        if self.random.random() < 0.7:
            self.act("key", "ctrl+w")

    def list_dialogs(self):
        found = self.desktop.xdotool("search", "--all", "--onlyvisible", "--pid", self.window.process.pid).split()
        return [each for each in found if each != self.window.id]

    def settle(self):
        """Waits for the main loop. A question gets an answer now and then; any other dialog is dismissed."""
        for attempt in range(20):
            self.app.call("org.gtk.Actions", "List")
            dialogs = self.list_dialogs()
            names = {each: self.desktop.xdotool("getwindowname", each).strip() for each in dialogs}
            dialogs = [each for each in dialogs if names[each] != "tracelane"]  # popovers and tooltips
            if not dialogs:
                return
            self.act("windowfocus", dialogs[-1], "sleep", 0.1)
            if attempt == 0 and names[dialogs[-1]] == "" and self.random.random() < 0.7:
                self.act("type", self.random.choice(["3ms", "1000", "<b>&%n", "@-9223372036854775808"]))
                self.act("key", "Return")
            else:
                self.act("key", "Escape")
            self.act("sleep", 0.2, "windowfocus", self.window.id)
        raise AssertionError(f"a dialog does not close: {names}")

    def play(self, seconds):
        moves = {self.press_keys: 50, self.click: 35, self.drag: 8, self.resize: 3, self.drop: 1, self.close_tab: 2}
        end = time.monotonic() + seconds
        try:
            self.drop()
            while time.monotonic() < end:
                self.desktop.xdotool("windowfocus", self.window.id)
                self.random.choices(list(moves), moves.values())[0]()
                self.settle()
            self.act("key", self.random.choice(["F10", "Menu", "question", "ctrl+e", "ctrl+g", "ctrl+o"]))
            self.window.close()
        except BaseException:
            print(*self.done[-30:], self.window.log.read_text(), sep="\n")
            raise
        finally:
            for process in filter(None, (self.window.process, self.source)):
                stop(process)
            self.closed_port.close()
        return len(self.done)


def main():
    build, seconds = Path(sys.argv[1]).resolve(), int(sys.argv[2])
    seed = int(sys.argv[3]) if len(sys.argv) > 3 else random.randrange(10**6)
    print(f"seed {seed}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        desktop, bench = Desktop(Path(folder)), Bench(build, Path(folder) / "bench")
        try:
            print(f"{Monkey(desktop, build, bench, Path(folder), seed).play(seconds)} moves, and no fault")
        finally:
            desktop.close()


if __name__ == "__main__":
    main()
