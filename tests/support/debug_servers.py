"""Real debug servers. Each picks a free loopback port itself, or is handed one, so none is ever a default port."""

import json
import mmap
import re
import select
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import jtag_model
from jtag_model import RAM_ADDRESS
from waiting import TIMEOUT_S, stop, wait_until


class OpenOcd:
    """OpenOCD on the JTAG model, whose CPU is running. `ram` is the memory at RAM_ADDRESS, to read and to change.
    `tcl` and `gdb` are HOST:PORT."""

    def __init__(self, ram_size=256 << 10):
        self.temporary = tempfile.TemporaryDirectory()  # the path of a socket must be short
        self.folder = folder = Path(self.temporary.name)
        with open(folder / "ram", "w+b") as file:
            file.truncate(ram_size)
            self.ram = mmap.mmap(file.fileno(), 0)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(folder / "jtag"))
            listener.listen()
            words = jtag_model.__file__, str(listener.fileno()), folder / "ram", folder / "events"
            self.model = subprocess.Popen([sys.executable, *words], pass_fds=[listener.fileno()])
        script = ("bindto 127.0.0.1; telnet_port disabled; gdb_port 0; tcl_port 0; adapter driver remote_bitbang; "
                  f"remote_bitbang host {folder}/jtag; remote_bitbang port 0; jtag newtap c cpu -irlen 4; "
                  "dap create d -chain-position c.cpu; target create c.cpu cortex_m -dap d")
        with open(folder / "log", "w") as log:
            self.process = subprocess.Popen(["openocd", "-c", script], stdout=log, stderr=log, cwd=folder)
        try:
            self.tcl, self.gdb = self.find_address("tcl"), self.find_address("gdb")
        except AssertionError:
            self.close()
            raise

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def find_address(self, service):
        return "127.0.0.1:" + wait_until(lambda: re.search(rf"port (\d+) for {service} conn", self.log()), self.log)[1]

    def load(self, data, address=RAM_ADDRESS):
        self.ram[address - RAM_ADDRESS:address - RAM_ADDRESS + len(data)] = data

    def events(self):
        """What has been done to the target: each "halt", "resume", "reset" and "write ADDRESS"."""
        return (self.folder / "events").read_text().splitlines()

    def run(self, command):
        """OpenOCD hangs if one connection ends just as another begins, so this waits until it has seen the end."""
        n_ended = self.log().count("dropped 'tcl'")
        with connect(self.tcl) as connection:
            connection.sendall(command.encode() + b"\x1a")
            result = read_until(connection, b"\x1a")[:-1].decode()
        wait_until(lambda: self.log().count("dropped 'tcl'") > n_ended, self.log)
        return result

    def close(self):
        stop(self.process)
        stop(self.model)
        self.temporary.cleanup()


class Qemu:
    """An emulated Cortex-M3 that spins in a loop, with `data` at RAM_ADDRESS. `gdb` is HOST:PORT."""

    def __init__(self, data):
        self.temporary = tempfile.TemporaryDirectory()
        folder = Path(self.temporary.name)
        (folder / "ram").write_bytes(data)
        (folder / "flash").write_bytes((RAM_ADDRESS + 0x100000).to_bytes(4, "little") + b"\x09\0\0\0\x30\xbf\xfd\xe7")
        ours, theirs = socket.socketpair()
        with socket.create_server(("127.0.0.1", 0)) as listener, theirs:
            self.gdb = f"127.0.0.1:{listener.getsockname()[1]}"
            self.process = subprocess.Popen(
                ["qemu-system-arm", "-M", "mps2-an385", "-display", "none", "-nic", "none", "-serial", "none",
                 "-chardev", f"socket,id=gdb,fd={listener.fileno()},server=on,wait=off,nodelay=on",
                 "-gdb", "chardev:gdb", "-chardev", f"socket,id=qmp,fd={theirs.fileno()}", "-mon", "qmp,mode=control",
                 "-device", f"loader,file={folder}/flash,addr=0,force-raw=on",
                 "-device", f"loader,file={folder}/ram,addr={RAM_ADDRESS},force-raw=on"],
                pass_fds=[listener.fileno(), theirs.fileno()], stderr=subprocess.DEVNULL)
        ours.settimeout(TIMEOUT_S)
        with ours:
            self.monitor = ours.makefile("rw")
        self.run("qmp_capabilities")

    def run(self, command):
        print(json.dumps({"execute": command}), file=self.monitor, flush=True)
        return next(each["return"] for each in map(json.loads, self.monitor) if "return" in each)

    def is_running(self):
        return self.run("query-status")["running"]

    def close(self):
        stop(self.process)
        self.monitor.close()
        self.temporary.cleanup()


class OneVisit:
    """A port whose first connection is handed to `serve`, on a thread."""

    def __init__(self, serve):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.settimeout(TIMEOUT_S)
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.thread = threading.Thread(target=self.accept, args=[serve])
        self.thread.start()

    def accept(self, serve):
        with self.listener.accept()[0] as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            serve(connection)

    def __enter__(self):
        return self.address

    def __exit__(self, *_):
        self.thread.join()
        self.listener.setblocking(False)
        with self.listener:
            assert not select.select([self.listener], [], [], 0)[0], "it connected again"


def link_firmware(path, **symbols):
    """Writes an ELF file of a 32-bit target. Each symbol is an address, or an address and a size."""
    lines = [".data"]
    for name, place in sorted(symbols.items(), key=lambda each: each[1]):
        address, size = place if isinstance(place, tuple) else (place, 4)
        lines += [f".org {address - RAM_ADDRESS}", f".globl {name}", f".type {name}, @object", f".size {name}, {size}",
                  f"{name}: .zero {size}"]
    subprocess.run(["cc", "-m32", "-nostdlib", "-static", f"-Wl,-e0,-Tdata={RAM_ADDRESS:#x}", "-x", "assembler", "-",
                    "-o", path], input="\n".join([*lines, ""]).encode(), check=True)
    return path


def connect(address):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), TIMEOUT_S)


def read_until(connection, ending):
    data = b""
    while not data.endswith(ending):
        byte = connection.recv(1)
        assert byte, data
        data += byte
    return data
