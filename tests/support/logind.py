"""A mock of logind on a private bus, which grants every request not to sleep."""

import os
import select
import subprocess

from gi.repository import Gio, GLib

from accessibility import Node, connect
from waiting import stop


class Logind:
    def __init__(self, address):
        command = ["dbus-daemon", "--session", "--nofork", "--print-address", "--address", address]
        self.daemon = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.daemon.stdout.readline()
        self.requests = {}  # by the far end of each one's lock
        self.holds_answers = False
        self.held_answers = []
        self.bus = connect(address)
        self.bus.add_filter(self.answer)
        name = GLib.Variant("(su)", ("org.freedesktop.login1", 0))
        Node(self.bus, "org.freedesktop.DBus", "/").call("org.freedesktop.DBus", "RequestName", name)

    def answer(self, _connection, message, is_incoming):
        if not is_incoming or message.get_member() != "Inhibit":
            return message
        far, near = os.pipe()
        self.requests[far] = message.get_body().unpack()
        reply = Gio.DBusMessage.new_method_reply(message)
        reply.set_body(GLib.Variant("(h)", (0,)))
        reply.set_unix_fd_list(Gio.UnixFDList.new_from_array([near]))
        self.held_answers.append(reply)
        if not self.holds_answers:
            self.send_held_answers()
        return None

    def send_held_answers(self):
        while self.held_answers:
            self.bus.send_message(self.held_answers.pop(), Gio.DBusSendMessageFlags.NONE)

    def list_held(self):
        return [request for far, request in list(self.requests.items()) if not select.select([far], [], [], 0)[0]]

    def close(self):
        self.bus.close_sync(None)
        stop(self.daemon)
        self.daemon.stdout.close()
        for far in self.requests:
            os.close(far)
