"""The target's side of RTT, played in the RAM of OpenOCD's model; and a TCP port whose server the test plays."""

import socket
import struct

from jtag_model import RAM_ADDRESS
from waiting import TIMEOUT_S, wait_until

BLOCK_OFFSET = 0x100
BLOCK_RANGE = f"{RAM_ADDRESS + BLOCK_OFFSET:#x}+16"
N_CHANNELS = 3
BUFFER_SIZE = 16 << 10


class Channel:
    def __init__(self, ram, block, index, name):
        self.ram, self.descriptor = ram, block + 24 + 24 * index
        self.buffer = 0x8000 + index * (BUFFER_SIZE + 64)
        self.heard = b""
        name_offset = self.buffer + BUFFER_SIZE
        self.rename(name)
        self.store(self.descriptor, RAM_ADDRESS + name_offset, RAM_ADDRESS + self.buffer, BUFFER_SIZE, 0, 0, 0)

    def rename(self, name):
        offset = self.buffer + BUFFER_SIZE
        self.ram[offset:offset + len(name) + 1] = name.encode() + b"\0"

    def store(self, offset, *words):
        """struct.pack_into() would show OpenOCD zeroes first."""
        self.ram[offset:offset + 4 * len(words)] = struct.pack(f"<{len(words)}I", *words)

    def positions(self):
        return struct.unpack_from("<II", self.ram, self.descriptor + 12)

    def send(self, data):
        """Returns once the host has taken it all."""
        while data:
            written = self.positions()[0]
            size = min(len(data), BUFFER_SIZE - written, BUFFER_SIZE - 1)
            self.ram[self.buffer + written:self.buffer + written + size] = data[:size]
            self.store(self.descriptor + 12, (written + size) % BUFFER_SIZE)
            wait_until(lambda: len(set(self.positions())) == 1, "the host to read")
            data = data[size:]

    def listen(self):
        written, read = self.positions()
        self.heard += self.ram[self.buffer + read:self.buffer + written]
        self.store(self.descriptor + 16, written)
        return self.heard

    def expect(self, command):
        wait_until(lambda: command in self.listen(), lambda: self.heard)


class ControlBlock:
    """It begins with the terminal's channels alone."""

    def __init__(self, ram, offset=BLOCK_OFFSET):
        self.ram, self.offset = ram, offset
        self.terminal, self.keyboard = self.add_up(0, "Terminal"), self.add_down(0, "Terminal")
        ram[offset + 16:offset + 24] = struct.pack("<II", N_CHANNELS, N_CHANNELS)
        ram[offset:offset + 16] = b"SEGGER RTT".ljust(16, b"\0")

    def add_up(self, number, name):
        return Channel(self.ram, self.offset, number, name)

    def add_down(self, number, name):
        return Channel(self.ram, self.offset, N_CHANNELS + number, name)


class Port:
    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.settimeout(TIMEOUT_S)
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.clients = []

    def accept(self):
        self.clients.append(self.listener.accept()[0])
        self.clients[-1].settimeout(TIMEOUT_S)
        self.clients[-1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self.clients[-1]

    def close(self):
        for each in self.listener, *self.clients:
            each.close()
