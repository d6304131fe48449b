"""The GDB servers that cannot run without their probes, as their sources and manuals describe them."""

import re

from jtag_model import RAM_ADDRESS


def frame(body):
    return b"$%s#%02x" % (body, sum(body) % 256)


class GdbMock:
    """`answers` go before the usual ones. Each is a body, None for no answer, or a function of the mock."""

    def __init__(self, ram, answers=None, most_read=None):
        self.ram, self.most_read = bytearray(ram), most_read
        self.answers = {b"qSupported": b"PacketSize=400", b"?": b"S05", b"c": None, **(answers or {})}
        self.requests = []

    def read(self, request):
        address, size = (int(each, 16) for each in request[1:].split(b","))
        offset = address - RAM_ADDRESS
        if not 0 <= offset <= len(self.ram) - size:
            return b"E01"
        return self.ram[offset:offset + min(size, self.most_read or size)].hex().encode()

    def answer(self, request):
        self.requests.append(request)
        for start, answer in self.answers.items():
            if request.startswith(start):
                return answer(self) if callable(answer) else answer
        return self.read(request) if request.startswith(b"m") else b""

    def __call__(self, connection):
        received = b""
        try:
            while more := connection.recv(4096):
                received += more
                while match := re.search(rb"\$([^#]*)#..", received):
                    received = received[match.end():]
                    answer = self.answer(match[1])
                    connection.sendall(b"+" + (frame(answer) if answer is not None else b""))
        except ConnectionError:
            pass
