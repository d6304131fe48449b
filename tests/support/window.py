"""The real tracelane window on a Desktop, with every warning fatal."""

import re
import signal
import subprocess
from decimal import Decimal

from gi.repository import GLib

from accessibility import Node, descend, read_table
from waiting import stop, wait_until

APP_ID = "app.tracelane.Tracelane"
UNITS_NS = {"ns": 1, "µs": 10**3, "ms": 10**6, "s": 10**9}
DURATION = r"[\d.]+ (?:ns|µs|ms|s)"
RULER_HEIGHT = 28
FRAME_WIDTH = 5  # without a compositor, GTK draws a solid frame


def nanoseconds(text):
    number, unit = text.split()
    return int(Decimal(number) * UNITS_NS[unit])


class Window:
    def __init__(self, desktop, program, home, *arguments, env=None):
        self.desktop = desktop
        self.log = home / "stderr"
        settings = home / ".config" / "gtk-4.0" / "settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("[Settings]\ngtk-font-name=Cantarell 11\ngtk-xft-dpi=98304\ngtk-enable-animations=0\n")
        self.env = {**desktop.env, "HOME": str(home), "G_DEBUG": "fatal-warnings", **(env or {})}
        with self.log.open("w") as log:
            self.process = subprocess.Popen([program, *map(str, arguments)], env=self.env, stderr=log)
        self.id = desktop.find_window("--pid", self.process.pid)
        desktop.xdotool("windowmove", self.id, 0, 0, "windowfocus", "--sync", self.id, "mousemove", 1900, 1190)

    def close(self):
        """Quits as a user would, and fails if the program had stopped or complains."""
        try:
            if self.process.poll() == -signal.SIGKILL:  # the test did that
                return
            if self.process.poll() is None:
                self.desktop.xdotool("windowfocus", self.id, "key", "ctrl+q")
            assert self.process.wait(20) == 0, self.log.read_text()
        finally:
            stop(self.process)

    def nodes(self):
        """Every widget that is on screen. A walk during which one went away is made again."""

        def look():
            assert self.process.poll() is None, self.log.read_text()
            return self.desktop.accessibility.walk(self.process.pid)

        return wait_until(look, "the widgets to stand still")

    def texts(self):
        return [node.name for node in self.nodes() if node.name]

    def wait_for_text(self, part):
        def look():
            return next((text for text in self.texts() if part in text), None)

        return wait_until(look, lambda: f"{part!r} among {self.texts()}")

    def wait_for_no_text(self, part):
        wait_until(lambda: not any(part in text for text in self.texts()), f"{part!r} to go")

    def find(self, name, *roles):
        def look():
            return [node for node in self.nodes() if node.name == name and (not roles or node.role in roles)]

        return wait_until(look, lambda: f"{name!r} among {self.texts()}")[0]

    def box(self, name, *roles):
        """On screen. Versions of GTK differ in where they put the origin."""

        def look():
            box = self.find(name, *roles).box()
            return box if box.width > 0 else None

        box = wait_until(look, f"the size of {name!r}")
        frame = self.nodes()[1].box()
        box.x += FRAME_WIDTH - frame.x
        box.y += FRAME_WIDTH - frame.y
        return box

    def press(self, name):
        def look():  # GTK 4.8 names a button by its label twice, first with the mnemonic's underscore
            named = [each for each in self.nodes() if each.name.replace("_", "") in (name, f"{name} {name}")]
            return [node for node in named if "button" in node.role]

        wait_until(look, lambda: f"the button {name!r} among {self.texts()}")[-1].press()

    def application(self):
        return Node(self.desktop.accessibility.session, APP_ID, "/" + APP_ID.replace(".", "/"))

    def activate(self, action, *texts, path=""):
        arguments = GLib.Variant("(sava{sv})", (action, [GLib.Variant("s", text) for text in texts], {}))
        app = self.application()
        app.bus.call_sync(app.owner, app.path + path, "org.gtk.Actions", "Activate", arguments, None, 0, -1, None)

    def action_state(self, action):
        return self.application().call("org.gtk.Actions", "Describe", GLib.Variant("(s)", (action,)))[2][0]

    def key(self, *keys):
        self.desktop.xdotool("key", "--delay", 15, *keys)

    def focus_dialog(self):
        """There is no window manager to do it."""

        def look():
            return set(self.desktop.xdotool("search", "--onlyvisible", "--pid", self.process.pid).split()) - {self.id}

        self.desktop.xdotool("windowfocus", "--sync", max(wait_until(look, "a dialog")), "sleep", 0.2)

    def title(self):
        return self.desktop.xdotool("getwindowname", self.id).strip()

    def wait_for_title(self, title):
        wait_until(lambda: self.title() == title, lambda: f"the title {title!r}, not {self.title()!r}")

    def description(self):
        return self.find("Timeline").description()

    def wait_for_rows(self, title, *parts):
        """Waits until a table shows all of `parts`. Returns its rows in and near view as a screen reader gets them."""
        table = self.find(f"Table of {title}")

        def look():
            text = read_table(table)
            return text if all(part in text for part in parts) else None

        text = wait_until(look, lambda: f"{parts} in {read_table(table)!r}")
        return [row for row in text.splitlines() if not row.startswith("Selected: ")]

    def cell(self, title, text):
        """The middle, on screen, of a table's first cell or column title with that text."""
        table = self.find(f"Table of {title}")
        nodes = wait_until(lambda: [node for node in descend([table], bool) if node.name == text], text)
        box, frame = nodes[0].box(), self.nodes()[1].box()
        return box.x + box.width // 2 + FRAME_WIDTH - frame.x, box.y + box.height // 2 + FRAME_WIDTH - frame.y

    def choose(self, name, position):
        """Picks from the drop-down of that name, counting from 0."""
        box = self.box(name)
        self.click((box.x + box.width // 2, box.y + box.height // 2))
        self.desktop.xdotool("sleep", 0.5)
        self.key("Home", *["Down"] * position, "Return")

    def type(self, text):
        self.desktop.xdotool("type", "--delay", 15, text)

    def fill(self, name, text):
        self.find(name, "text box").set_text(text)
        assert self.find(name, "text box").text() == text

    def typed(self):
        return [node.text() for node in self.nodes() if node.role == "text box"]

    def answer(self, text):
        """Types into the dialog that is opening, and confirms it."""
        self.focus_dialog()
        self.type(text)
        self.key("Return")
        self.desktop.xdotool("sleep", 0.5, "windowfocus", "--sync", self.id, "sleep", 0.2)

    def type_path(self, title, key, path):
        self.desktop.xdotool("windowfocus", "--sync", self.desktop.find_window("--name", f"^{title}"), "sleep", 0.5)
        self.desktop.xdotool("key", key, "type", path)
        self.key("shift+End", "Delete")  # what the chooser's completion left behind the cursor

    def open_from(self, title, path, text):
        """Chooses a file in the dialog that is opening, until the window shows `text`."""
        self.type_path(title, "ctrl+l", path)
        wait_until(lambda: self.desktop.xdotool("sleep", 0.5, "key", "Return") or text in "".join(self.texts()), text)
        self.desktop.xdotool("windowfocus", "--sync", self.id)

    def save_as(self, title, path):
        self.type_path(title, "ctrl+a", path)
        wait_until(lambda: self.desktop.xdotool("sleep", 0.5, "key", "Return") or path.exists(), path.name)
        self.wait_for_text(f"Saved as “{path.name}”")
        self.desktop.xdotool("windowfocus", "--sync", self.id)
        return path

    def confirm_dialog(self):
        """Presses Return in the topmost dialog. Returns whether there was one."""
        top = max(self.desktop.xdotool("search", "--onlyvisible", "--pid", self.process.pid).split())
        if top != self.id:
            self.desktop.xdotool("windowfocus", top, "sleep", 0.2, "key", "Return", "sleep", 0.5)
        return top != self.id

    def replace(self, title, path, text):
        """Chooses a file that exists, and agrees to replace it, until the window shows `text`."""

        def confirm():
            self.confirm_dialog()
            return text in "".join(self.texts())

        self.type_path(title, "ctrl+a", path)
        wait_until(confirm, text)

    def view(self):
        """The offsets in nanoseconds at the timeline's two edges."""
        match = wait_until(lambda: re.match(rf"Showing ({DURATION}) to ({DURATION})", self.description()), "a view")
        return nanoseconds(match[1]), nanoseconds(match[2])

    def wait_for_view(self, condition):
        return wait_until(lambda: condition(*(view := self.view())) and view, lambda: f"another view: {self.view()}")

    def point(self, place, row_y):
        """On screen: `place` of the way across the lanes, and `row_y` below the ruler. Names must be short."""
        box = self.box("Timeline")
        names_width = 190
        x = box.x + names_width + place * (box.width - names_width)
        return round(x), box.y + RULER_HEIGHT + row_y

    def click(self, point, *options):
        self.desktop.xdotool("mousemove", *point, "click", *options, 1)

    def screenshot(self, path, whole_screen=False):
        subprocess.run(["import", "-window", "root" if whole_screen else self.id, path], env=self.env, check=True)
        return path
