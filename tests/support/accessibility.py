"""Reads widgets as a screen reader does, over the accessibility bus.

A window has hundreds, so each level of the tree is asked for at once. One call at a time, as in pyatspi, takes seconds.
"""

from functools import cached_property
from types import SimpleNamespace

from gi.repository import Gio, GLib

ATSPI = "org.a11y.atspi."
PROPERTIES = "org.freedesktop.DBus.Properties"
ROOT = "/org/a11y/atspi/accessible/root"
WINDOW_COORDINATES = 1
SELECTED_BIT = 23
TIMEOUT_MS = 10_000


def connect(address):
    flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
    return Gio.DBusConnection.new_for_address_sync(address, flags, None, None)


def text_property(name):
    return PROPERTIES, "Get", GLib.Variant("(ss)", (ATSPI + "Accessible", name))


class Node:
    """An object on a bus."""

    def __init__(self, bus, owner, path):
        self.bus, self.owner, self.path = bus, owner, path
        self.name = ""

    def call(self, interface, method, arguments=None):
        return self.bus.call_sync(self.owner, self.path, interface, method, arguments, None, 0, TIMEOUT_MS, None)[0]

    def ask(self, question, gone):
        try:
            return self.call(*question)
        except GLib.Error:
            return gone

    @cached_property
    def role(self):
        return self.ask((ATSPI + "Accessible", "GetRoleName"), "")

    def description(self):
        return self.ask(text_property("Description"), "")

    def box(self):
        box = self.call(ATSPI + "Component", "GetExtents", GLib.Variant("(u)", (WINDOW_COORDINATES,)))
        return SimpleNamespace(**dict(zip(("x", "y", "width", "height"), box)))

    def text(self):
        length = self.ask((PROPERTIES, "Get", GLib.Variant("(ss)", (ATSPI + "Text", "CharacterCount"))), 0)
        return self.ask((ATSPI + "Text", "GetText", GLib.Variant("(ii)", (0, length))), "")

    def set_text(self, text):
        self.call(ATSPI + "EditableText", "SetTextContents", GLib.Variant("(s)", (text,)))

    def press(self):
        self.call(ATSPI + "Action", "DoAction", GLib.Variant("(i)", (0,)))


def ask_all(nodes, interface, method, arguments=None):
    """The answer of each node, or None for one that has gone."""
    answers = {}

    def keep(bus, result, index):
        try:
            answers[index] = bus.call_finish(result)[0]
        except GLib.Error:
            answers[index] = None

    for index, node in enumerate(nodes):
        node.bus.call(node.owner, node.path, interface, method, arguments, None, 0, TIMEOUT_MS, None, keep, index)
    while len(answers) < len(nodes):
        GLib.MainContext.default().iteration(True)
    return [answers[index] for index in range(len(nodes))]


class Accessibility:
    def __init__(self, session_address):
        self.session = connect(session_address)
        self.bus = connect(Node(self.session, "org.a11y.Bus", "/org/a11y/bus").call("org.a11y.Bus", "GetAddress"))
        self.registry = Node(self.bus, ATSPI + "Registry", ROOT)
        self.registry.call(ATSPI + "Accessible", "GetChildren")  # which starts it

    def find_applications(self, pid):
        daemon = Node(self.bus, "org.freedesktop.DBus", "/org/freedesktop/DBus")
        return [
            Node(self.bus, owner, path)
            for owner, path in self.registry.call(ATSPI + "Accessible", "GetChildren")
            if daemon.ask((daemon.owner, "GetConnectionUnixProcessID", GLib.Variant("(s)", (owner,))), None) == pid
        ]

    def walk(self, pid):
        """The nodes of a process in reading order, or none if one went away meanwhile. Tables are not entered."""
        return descend(self.find_applications(pid), lambda node: not node.name.startswith("Table of "))


def descend(level, enters):
    """The nodes of `level` and those below them in reading order, or none if one went away meanwhile."""
    places = {node: () for node in level}
    while level:
        names = ask_all(level, *text_property("Name"))
        if None in names:
            return []
        for node, name in zip(level, names):
            node.name = name
        parents = [node for node in level if enters(node)]
        families = ask_all(parents, ATSPI + "Accessible", "GetChildren")
        if None in families:
            return []
        below = {
            Node(parent.bus, *child): (*places[parent], index)
            for parent, children in zip(parents, families)
            for index, child in enumerate(children)
        }
        places.update(below)
        level = list(below)
    return sorted(places, key=places.get)


def read_table(table):
    """Why a table is empty; or a line for its selected row, and one for each row in or near the view."""
    rows = [node for node in descend([table], lambda node: ": " not in node.name) if ": " in node.name]
    states = ask_all(rows, ATSPI + "Accessible", "GetState")
    selected = [f"Selected: {row.name}" for row, state in zip(rows, states) if state and state[0] >> SELECTED_BIT & 1]
    if description := table.description():
        return description
    return "\n".join(selected + [row.name for row in rows])
