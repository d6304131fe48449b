"""A private desktop for window tests: its own X server, session bus and home.

Tests act as a person does, through the pointer and the keyboard, and read the window as a screen reader does.
"""

import os
import subprocess

from accessibility import Accessibility
from waiting import TIMEOUT_S, stop, wait_until


class Desktop:
    def __init__(self, folder):
        runtime = folder / "runtime"
        runtime.mkdir(mode=0o700)
        self.servers = []
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "XDG_RUNTIME_DIR": str(runtime),
            "LANG": "C.UTF-8",
            "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
            "GDK_BACKEND": "x11",
            "GSK_RENDERER": "cairo",
            "GDK_DEBUG": "gl-disable",
            "GDK_DISABLE": "gl,vulkan",  # as later versions of GTK have it
            "GSETTINGS_BACKEND": "memory",
            "GIO_USE_VFS": "local",
            "ADW_DISABLE_PORTAL": "1",
        }
        screen = "-screen 0 1920x1200x24 -nolisten tcp -noreset".split()
        self.env["DISPLAY"] = ":" + self.serve("Xvfb", "-displayfd", "1", *screen)
        self.env["DBUS_SESSION_BUS_ADDRESS"] = self.serve("dbus-daemon", "--session", "--nofork", "--print-address")
        self.accessibility = Accessibility(self.env["DBUS_SESSION_BUS_ADDRESS"])

    def serve(self, *command):
        """Starts a server, and returns the address that it prints."""
        server = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.servers.append(server)
        return server.stdout.readline().strip()

    def close(self):
        for server in reversed(self.servers):
            stop(server)
            server.stdout.close()

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=TIMEOUT_S).stdout

    def find_window(self, *criteria):
        return wait_until(lambda: self.xdotool("search", "--all", "--onlyvisible", *criteria).split(), criteria)[0]

    def drag(self, start, end, button=1, pause_s=0.02):
        self.xdotool("mousemove", *start, "sleep", pause_s, "mousedown", button)
        for step in range(1, 7):
            point = [round(a + (b - a) * step / 6) for a, b in zip(start, end)]
            self.xdotool("sleep", pause_s, "mousemove", *point)
        self.xdotool("sleep", 3 * pause_s, "mouseup", button)
