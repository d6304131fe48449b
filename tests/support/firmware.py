"""Writes the stream of a small FreeRTOS board, whose timer counts microseconds."""

import struct

IDLE, FAST = 0x20001000, 0x20001080
SLOW, OTHER = 0x20002000, 0x20002080
LOCKS = 0x20003000, 0x20003080
PERIOD_US = 1000
JOB_SIZE = 56


class Firmware:
    """Each millisecond, Fast runs one job of four events. Format 6 is one of those with the clock in an event."""

    def __init__(self, version=14, start_us=0):
        self.data = bytearray(struct.pack("<IHHI", 0x50534600, version, 0x1AA1, 0))
        self.count = 0
        self.now_us = start_us
        if version >= 13:
            self.data += struct.pack("<III8s10I", 1, 0, 0, b"FreeRTOS", 1, 0, 10**6, 0, 1000, 0, 0, 0, 16, 3)
        else:
            self.data += struct.pack("<I4H2H", 0, 20, 0, 8, 0, 0, 0)
            self.event(0x01, 0, 2, 1)
            self.event(0x02, 10**6, 1000, 1, 0)
        for task, name, priority in (IDLE, b"IDLE", 0), (FAST, b"Fast", 3):
            self.event(0x03, task, text=name)
            self.event(0x10, task, priority)
        self.event(0x37, IDLE, 0)

    def event(self, code, *words, text=b"", after_us=0):
        payload = struct.pack(f"<{len(words)}I", *words) + text + bytes(-len(text) % 4)
        self.count += 1
        head = (len(payload) // 4 << 12 | code, self.count & 0xFFFF, (self.now_us + after_us) & 0xFFFFFFFF)
        self.data += struct.pack("<HHI", *head) + payload

    def run(self, n_jobs, work_us=100):
        for _ in range(n_jobs):
            self.now_us += PERIOD_US
            self.event(0x30, FAST)
            self.event(0x37, FAST, 3, after_us=10)
            self.event(0x7A, 1, after_us=work_us - 1)
            self.event(0x37, IDLE, 0, after_us=work_us)
        return self

    def say(self, text):
        self.event(0x91, 0, text=text.encode(), after_us=PERIOD_US - 1)
        return self

    def play(self, *events):
        """Each is a code and its words. They come 10 µs apart, after Fast's job."""
        self.now_us += PERIOD_US
        for each in events:
            self.now_us += 10
            self.event(*each)
        return self

    def create(self, task, name):
        self.now_us += PERIOD_US
        self.event(0x03, task, text=name.encode())
        self.event(0x10, task, 2)
        return self

    def begin_slow_job(self):
        """Slow becomes ready, and never gets to run."""
        self.create(SLOW, "Slow")
        return self.play((0x37, SLOW, 2), (0x7A, 1), (0x37, IDLE, 0), (0x30, SLOW))

    def close_lock_cycle(self):
        self.create(SLOW, "Slow").create(OTHER, "Other").play(*[(0x13, lock, 0) for lock in LOCKS])
        self.play((0x30, SLOW), (0x37, SLOW, 2), (0x62, LOCKS[0], 5))
        self.play((0x30, OTHER), (0x37, OTHER, 2), (0x62, LOCKS[1], 5), (0x68, LOCKS[0], 5))
        return self.play((0x37, SLOW, 2), (0x68, LOCKS[1], 5), (0x37, IDLE, 0))

    def time_out_lock_cycle(self):
        self.play((0x30, OTHER), (0x37, OTHER, 2), (0x65, LOCKS[0], 5), (0x52, LOCKS[1]), (0x30, SLOW), (0x7A, 100))
        self.play((0x37, SLOW, 2), (0x62, LOCKS[1], 5), (0x52, LOCKS[1]), (0x52, LOCKS[0]), (0x7A, 100))
        return self.play((0x37, IDLE, 0))

    def leak(self, address):
        self.event(0x38, address, 16, after_us=PERIOD_US - 1)
        return self

    def drop(self, n_events):
        self.count += n_events
        return self

    def take(self):
        """What it has written since last time."""
        data, self.data = bytes(self.data), bytearray()
        return data
