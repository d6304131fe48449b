"""Writes a trace.dat of version 6 or 7 from records. See trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5)."""

import zlib

PAGE_SIZE = 4096
COMMON = [("unsigned short common_type", 2), ("unsigned char common_flags", 1),
          ("unsigned char common_preempt_count", 1), ("int common_pid", 4)]
EVENTS = {
    "sched_switch": [("char prev_comm[16]", 16), ("pid_t prev_pid", 4), ("int prev_prio", 4), ("long prev_state", 8),
                     ("char next_comm[16]", 16), ("pid_t next_pid", 4), ("int next_prio", 4)],
    "sched_waking": [("char comm[16]", 16), ("pid_t pid", 4), ("int prio", 4), ("int target_cpu", 4)],
    "irq_handler_entry": [("int irq", 4), ("__data_loc char[] name", 4)],
    "irq_handler_exit": [("int irq", 4), ("int ret", 4)],
    "print": [("unsigned long ip", 8), ("char buf[]", 0)],
    "bprint": [("unsigned long ip", 8), ("const char * fmt", 8), ("u32 buf[]", 0)],
}


class TraceDat:
    def __init__(self, order="little", word_size=8, letters='{ 0x01, "S" }, { 0x02, "D" }, { 0x10, "X" }'):
        self.order, self.word_size, self.letters = order, word_size, letters
        self.options, self.printk, self.names = [], b"", b""
        self.clock = b"local"

    def number(self, value, size):
        return (value % (1 << 8 * size)).to_bytes(size, self.order)

    def sized(self, data, size=8):
        return self.number(len(data), size) + data

    def header(self, kind, step):
        return self.number(kind | step << 5 if self.order == "little" else kind << 27 | step, 4)

    def event(self, step, name, tid, *values, flags=0, tail=b""):
        """A record, `step` after the one before. Texts of no fixed size are its tail."""
        values = [list(EVENTS).index(name) + 1, flags, 0, tid, *values]
        data = b"".join(value.ljust(size, b"\0") if isinstance(value, bytes) else self.number(value, size)
                        for value, (_, size) in zip(values, COMMON + EVENTS[name])) + tail
        data += bytes(-len(data) % 4)
        if len(data) <= 112:
            return self.header(len(data) // 4, step) + data
        return self.header(0, step) + self.number(len(data) + 4, 4) + data

    def switch(self, step, previous, state, following):
        return self.event(step, "sched_switch", previous, b"t%d" % previous, previous, 120, state,
                          b"t%d" % following, following, 120)

    def page(self, time, *records, lost=None):
        """`lost` is a count, or True if that is not stored."""
        data = b"".join(records)
        flags = 0 if lost is None else 1 << 31 if lost is True else 3 << 30
        count = self.number(lost, self.word_size) if flags == 3 << 30 else b""
        head = self.number(time, 8) + self.number(len(data) | flags, self.word_size)
        return (head + data + count).ljust(PAGE_SIZE, b"\0")

    def describe(self, name):
        lines, offset = [], 0
        for declaration, size in COMMON + EVENTS[name]:
            lines.append(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};"
                         f"\tsigned:{int('unsigned' not in declaration)};\n")
            offset += size
        return (f"name: {name}\nID: {list(EVENTS).index(name) + 1}\nformat:\n"
                f"{''.join(lines[:4])}\n{''.join(lines[4:])}\n"
                f'print fmt: "%s", __print_flags(REC->prev_state, "|", {self.letters})\n').encode()

    def parts(self):
        page = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\n"
        page += f"\tfield: local_t commit;\toffset:8;\tsize:{self.word_size};\n"
        formats = self.number(len(EVENTS), 4) + b"".join(self.sized(self.describe(name)) for name in EVENTS)
        return [b"header_page\0" + self.sized(page.encode()) + b"header_event\0" + self.sized(b""), self.number(0, 4),
                self.number(1, 4) + b"sched\0" + formats, self.number(0, 4), self.sized(self.printk, 4),
                self.sized(self.names)]

    def start(self, version):
        return b"\x17\x08\x44tracing%d\0%c\x08" % (version, self.order == "big") + self.number(PAGE_SIZE, 4)

    def option(self, kind, data):
        return self.number(kind, 2) + self.sized(data, 4)

    def version_6(self, *buffers):
        """Each buffer is a list with the pages of each CPU, joined."""
        def flyrecord(at, cpus):
            table, offset = b"flyrecord\0", at + PAGE_SIZE
            for pages in cpus:
                table += self.number(offset, 8) + self.number(len(pages), 8)
                offset += len(pages)
            return (table + self.sized(b"x [%s]" % self.clock)).ljust(PAGE_SIZE, b"\0") + b"".join(cpus)

        def head(offsets):
            options = [*self.options, (4, b""), *((3, self.number(offset, 8) + b"instance\0") for offset in offsets)]
            return (self.start(6) + b"".join(self.parts()) + self.number(len(buffers[0]), 4) + b"options  \0"
                    + b"".join(self.option(*each) for each in options) + bytes(2))

        size, body, offsets = len(head([0] * len(buffers[1:]))), b"", []
        for cpus in buffers:
            offsets.append(size + len(body))
            body += flyrecord(offsets[-1], cpus)
        return head(offsets[1:]) + body

    def version_7(self, *buffers, is_packed=True):
        def block(data):
            packed = zlib.compress(data)
            return self.number(len(packed), 4) + self.number(len(data), 4) + packed

        def add_section(kind, data, flags):
            out.extend(self.number(kind, 2) + self.number(flags, 2) + bytes(4) + self.sized(data))
            return len(out) - len(data) - 16

        out = bytearray(self.start(7) + (b"zlib\0" if is_packed else b"none\0") + b"1\0" + bytes(8))
        pointer, options = len(out) - 8, [*self.options, (8, self.number(len(buffers[0]), 4))]
        for kind, part in enumerate(self.parts(), 16):
            options.append((kind, self.number(add_section(kind, block(part) if is_packed else part, is_packed), 8)))
        for cpus in buffers:
            row = self.number(add_section(3, b"", is_packed), 8) + b"\0%s\0" % self.clock
            row += self.number(PAGE_SIZE, 4) + self.number(len(cpus), 4)
            for cpu, pages in enumerate(cpus):
                chunks = [block(pages[at:at + PAGE_SIZE]) for at in range(0, len(pages), PAGE_SIZE)]
                data = self.number(len(chunks), 4) + b"".join(chunks) if is_packed and pages else pages
                row += self.number(cpu, 4) + self.number(len(out), 8)
                row += self.number(max(len(data) - 4 * is_packed, 0), 8)
                out += data
            options.append((3, row))
        start = add_section(0, b"".join(self.option(*each) for each in [*options, (0, bytes(8))]), 0)
        out[pointer:pointer + 8] = self.number(start, 8)
        return bytes(out)


if __name__ == "__main__":  # prints seeds for the fuzzer
    PAGE_SIZE = 256
    for dat in TraceDat(), TraceDat("big", 4):
        dat.printk, dat.names = b'0xc08a : "%s: %d %llu %pS\\n"\n', b"9 saved\n"
        dat.options += [(2, b"CPU: 0\noverrun: 3\n"), (5, b"Linux host 6.1 x86_64"), (1, b"0x10")]
        first = dat.page(1000, dat.switch(0, 0, 0, 7),
                         dat.event(2, "irq_handler_entry", 7, 11, 5 << 16 | 16, tail=b"eth0"),
                         dat.event(1, "sched_waking", 7, b"t8", 8, 120, 0), dat.switch(10, 7, 2, 8))
        second = dat.page(1001, dat.event(0, "print", 9, 0, tail=b"B|9|frame\n"),
                          dat.event(5, "bprint", 9, 0, 0xc08a, tail=b"dma" + bytes(21)), lost=2)
        buffers = [first, b""], [b"", second]
        print(dat.version_6(*buffers).hex(), dat.version_7(*buffers).hex(),
              dat.version_7(*buffers, is_packed=False).hex())
