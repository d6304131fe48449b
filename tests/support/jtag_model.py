"""A Cortex-M3 as OpenOCD sees it through its remote_bitbang adapter: a JTAG port, one memory access port, and just
enough debug registers to halt and resume. It runs no code.

    jtag_model.py LISTENING_FD RAM_FILE LOG_FILE

RAM is a file, which a test may change at any time. The log has a line for each "halt", "resume", "reset" and
"write ADDRESS" to RAM."""

import contextlib
import mmap
import socket
import sys

RAM_ADDRESS = 0x20000000
CPUID, AIRCR, DHCSR = 0xE000ED00, 0xE000ED0C, 0xE000EDF0
IDCODE, DPACC, APACC = 0xE, 0xA, 0xB
STICKY_ERROR = 1 << 5

# Each state's successors, with TMS low and high.
STATES = {"reset": ("idle", "reset"), "idle": ("idle", "select-dr"),
          "select-dr": ("capture-dr", "select-ir"), "select-ir": ("capture-ir", "reset")}
for r in "dr", "ir":
    STATES |= {f"capture-{r}": (f"shift-{r}", f"exit1-{r}"), f"shift-{r}": (f"shift-{r}", f"exit1-{r}"),
               f"exit1-{r}": (f"pause-{r}", f"update-{r}"), f"pause-{r}": (f"pause-{r}", f"exit2-{r}"),
               f"exit2-{r}": (f"shift-{r}", f"update-{r}"), f"update-{r}": ("idle", "select-dr")}


class Bus:
    """Addresses are those of whole words. One that has no memory raises LookupError."""

    def __init__(self, ram, log):
        self.ram, self.log = ram, log
        self.registers = {CPUID: 0x412FC231, DHCSR: 0}

    def is_halted(self):
        return self.registers[DHCSR] & 3 == 3

    def find(self, address):
        if not 0 <= address - RAM_ADDRESS < len(self.ram):
            raise LookupError(address)
        return address - RAM_ADDRESS

    def read(self, address):
        if address == DHCSR:
            return self.registers[DHCSR] & 15 | 1 << 16 | 1 << (17 if self.is_halted() else 24)
        if address >> 20 == 0xE00:
            return self.registers.get(address, 0)
        offset = self.find(address)
        return int.from_bytes(self.ram[offset:offset + 4], "little")

    def write(self, address, value, lanes):
        if address >> 20 != 0xE00:
            offset = self.find(address)
            self.ram[offset + lanes.start:offset + lanes.stop] = value.to_bytes(4, "little")[lanes]
            print(f"write {address + lanes.start:#x}", file=self.log)
            return
        was_halted = self.is_halted()
        self.registers[address] = value
        if self.is_halted() != was_halted:
            print("resume" if was_halted else "halt", file=self.log)
        if address == AIRCR and value & 5:
            print("reset", file=self.log)


class DebugPort:
    """An access gives its result to the next one."""

    def __init__(self, bus):
        self.bus = bus
        self.result = self.status = self.select = self.control = self.address = 0

    def access_port(self, register, value):
        """`value` is None for a read."""
        if value is None:
            self.result = {4: self.status | (self.status & 0x50000000) << 1, 8: self.select}.get(register, 0)
        elif register == 4:
            self.status = value & ~STICKY_ERROR | self.status & STICKY_ERROR & ~value
        elif register == 8:
            self.select = value

    def access_memory_port(self, register, value):
        register |= self.select & 0xF0
        if self.select >> 24:
            self.result = 0
        elif register == 0xC:
            size = 1 << (self.control & 3)
            self.transfer(self.address, size, value)
            self.address += size if self.control & 0x10 else 0
        elif 0x10 <= register <= 0x1C:
            self.transfer(self.address & ~15 | register & 12, 4, value)
        elif value is None:
            self.result = {0: self.control, 4: self.address, 0xFC: 0x24770011}.get(register, 0)
        elif register == 0:
            self.control = value & ~0x20
        elif register == 4:
            self.address = value

    def transfer(self, address, size, value):
        try:
            if value is None:
                self.result = self.bus.read(address & ~3)
            else:
                self.bus.write(address & ~3, value, slice(address & 3, (address & 3) + size))
        except LookupError:
            self.result = 0
            self.status |= STICKY_ERROR


class Tap:
    def __init__(self, port):
        self.port = port
        self.state, self.instruction = "reset", IDCODE
        self.bits, self.n_bits = 0, 1

    def enter(self, state):
        if state == "reset":
            self.instruction = IDCODE
        elif state == "capture-ir":
            self.bits, self.n_bits = 1, 4
        elif state == "update-ir":
            self.instruction = self.bits
        elif state == "capture-dr":
            access = self.port.result << 3 | 2, 35
            self.bits, self.n_bits = {IDCODE: (0x4BA00477, 32), DPACC: access, APACC: access, 8: access}.get(
                self.instruction, (0, 1))
        elif state == "update-dr" and self.instruction in (DPACC, APACC):
            access = self.port.access_port if self.instruction == DPACC else self.port.access_memory_port
            access((self.bits & 6) << 1, None if self.bits & 1 else self.bits >> 3)

    def clock(self, tms, tdi):
        if self.state in ("shift-dr", "shift-ir"):
            self.bits = self.bits >> 1 | tdi << self.n_bits - 1
        state = STATES[self.state][tms]
        if state != self.state:
            self.state = state
            self.enter(state)


def serve(connection, tap, log):
    was_high = False
    while requests := connection.recv(1 << 16):
        answers = bytearray()
        for request in requests:
            if 48 <= request <= 55:  # "0" to "7": TCK, TMS and TDI
                if request & 4 and not was_high:
                    tap.clock(request >> 1 & 1, request & 1)
                was_high = request & 4
            elif request == 82:  # "R": TDO
                answers.append(48 | tap.bits & 1)
            elif request in b"su":  # the system's reset line
                print("reset", file=log)
        connection.sendall(answers)


def main(listening_fd, ram_path, log_path):
    with open(ram_path, "r+b") as ram, open(log_path, "a", buffering=1) as log:
        connection, _ = socket.socket(fileno=int(listening_fd)).accept()
        with contextlib.suppress(ConnectionError):  # OpenOCD has ended
            serve(connection, Tap(DebugPort(Bus(mmap.mmap(ram.fileno(), 0), log))), log)


if __name__ == "__main__":
    main(*sys.argv[1:])
