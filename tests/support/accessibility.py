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
        """The nodes of a process in reading order, or none if one went away meanwhile."""
        places = {node: () for node in self.find_applications(pid)}
        level = list(places)
        while level:
            families = ask_all(level, ATSPI + "Accessible", "GetChildren")
            if None in families:
                return []
            below = {
                Node(self.bus, *child): (*places[parent], index)
                for parent, children in zip(level, families)
                for index, child in enumerate(children)
            }
            places.update(below)
            level = list(below)
        nodes = sorted(places, key=places.get)
        names = ask_all(nodes, *text_property("Name"))
        for node, name in zip(nodes, names):
            node.name = name
        return [] if None in names else nodes
