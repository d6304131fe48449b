"""Boards that a test plays by hand, on pseudo-terminals of its own."""

import fcntl
import os
import select
import struct
import termios

from waiting import wait_until

START = bytes([1, 1, 0, 0, 0, 0, 0xFD, 0xFF])
STOP = bytes([1, 0, 0, 0, 0, 0, 0xFE, 0xFF])
SYSTEMVIEW_HELLO = b"SV\0\0"
SYSTEMVIEW_START = SYSTEMVIEW_HELLO + b"\1"
ZEPHYR_START = b"\renable\r"


class Board:
    """The terminal starts cooked, with XON on, as a real port does: the product has to make it raw."""

    def __init__(self):
        self.master, self.slave = os.openpty()
        self.terminal = os.ttyname(self.slave)
        self.heard = b""
        self.nodes = []

    def mode(self):
        return termios.tcgetattr(self.slave)

    def baud(self):
        """libserialport sets high rates by number, which only this call shows."""
        tcgets2 = 0x802C542A
        return struct.unpack("=36xII", fcntl.ioctl(self.slave, tcgets2, bytes(44)))[1]

    def wait_for_host(self):
        wait_until(lambda: not self.mode()[3] & termios.ICANON, "the port to be opened")

    def listen(self):
        while select.select([self.master], [], [], 0)[0]:
            self.heard += os.read(self.master, 4096)
        return self.heard

    def expect(self, command):
        wait_until(lambda: command in self.listen(), lambda: f"{command.hex()} in {self.heard.hex()}")
        self.heard = self.heard.split(command, 1)[1]

    def answer(self, data):
        """Behaves as an idle recorder does."""
        self.expect(STOP)
        self.expect(START)
        self.send(data)

    def send(self, data):
        view = memoryview(data)
        while view:
            view = view[os.write(self.master, view):]

    def unplug(self):
        for node in self.nodes:
            node.unlink()
        self.nodes = []
        if self.master is not None:
            os.close(self.master)
            os.close(self.slave)
        self.master = None


class Bench:
    """With `env`, a program sees the USB boards of this bench and no real port, and no system bus."""

    def __init__(self, build, root):
        self.root = root
        self.boards = []
        (root / "dev").mkdir(parents=True)
        (root / "sys/class/tty").mkdir(parents=True)
        self.env = {"LD_PRELOAD": str(build / "tests/support/fake-serial.so"), "FAKE_SERIAL_ROOT": str(root)}
        self.env["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={root}/bus"  # nothing is there unless a test starts it

    def plug_terminal(self):
        """A bare pseudo-terminal behind a link, which is the same for every such board."""
        board = Board()
        self.boards.append(board)
        board.port = self.root / "link"
        board.port.symlink_to(board.terminal)
        board.nodes = [board.port]
        return board

    def plug_usb(self, name="ttyACM0", serial="A1B2", product="Motor Board", interface="1.0", port_number=None):
        board = Board()
        self.boards.append(board)
        device = self.root / f"sys/devices/usb1/1-{len(self.boards)}"
        tty = device / f"{device.name}:{interface}" / ("" if port_number is None else name) / "tty" / name
        tty.mkdir(parents=True)
        (tty / "device").symlink_to("../..")
        if port_number is not None:  # as an adapter's driver lays it out
            (tty / "device/port_number").write_text(f"{port_number}\n")
        facts = {"busnum": 1, "devnum": len(self.boards), "idVendor": "2fe3", "idProduct": "0100"}
        for key, value in {**facts, "product": product, "manufacturer": "Maker", "serial": serial}.items():
            (device / key).write_text(f"{value}\n")
        board.port = f"/dev/{name}"
        board.nodes = [self.root / "sys/class/tty" / name, self.root / "dev" / name]
        board.nodes[0].symlink_to(os.path.relpath(tty, board.nodes[0].parent))
        board.nodes[1].symlink_to(board.terminal)
        return board

    def modem_lines(self):
        return dict(line.split("=") for line in (self.root / "lines").read_text().split())

    def close(self):
        for board in self.boards:
            board.unplug()
