"""Writes a kernel trace laid out as LTTng’s are: switches, wake-ups, system calls and IRQs on four CPUs."""

import argparse
import random
import struct
import uuid
from collections.abc import Iterator
from pathlib import Path

N_CPUS = 4
THREADS_PER_CPU = 16
THREADS_PER_PROCESS = 4
PACKET_SIZE = 1 << 20
PAGE_SIZE = 4096
MAGIC = 0xC1FC1FC1
UUID = uuid.UUID("74726163-656c-416e-a520-62656e636821")
PACKET_HEAD = struct.Struct("<I16sIQQQQQQQI")
TIMER, NET_RX, PRIORITY, SLEEPING, PREEMPTED = 1, 3, 20, 1, 256

PREAMBLE = f"""/* CTF 1.8 */
typealias integer {{ size = 8; align = 8; signed = false; }} := uint8_t;
typealias integer {{ size = 16; align = 8; signed = false; }} := uint16_t;
typealias integer {{ size = 32; align = 8; signed = false; }} := uint32_t;
typealias integer {{ size = 64; align = 8; signed = false; }} := uint64_t;
trace {{
    major = 1; minor = 8; uuid = "{UUID}"; byte_order = le;
    packet.header := struct {{ uint32_t magic; uint8_t uuid[16]; uint32_t stream_id; uint64_t stream_instance_id; }};
}};
env {{
    hostname = "bench"; domain = "kernel"; sysname = "Linux"; kernel_release = "6.1.0";
    tracer_name = "lttng-modules"; tracer_major = 2; tracer_minor = 13; tracer_patchlevel = 0;
}};
clock {{ name = "monotonic"; freq = 1000000000; offset_s = 1700000000; }};
typealias integer {{ size = 32; align = 8; signed = false; map = clock.monotonic.value; }} := time32_t;
typealias integer {{ size = 64; align = 8; signed = false; map = clock.monotonic.value; }} := time64_t;
stream {{
    id = 0;
    event.header := struct {{
        enum : uint16_t {{ compact = 0 ... 65534, extended = 65535 }} id;
        variant <id> {{
            struct {{ time32_t timestamp; }} compact;
            struct {{ uint32_t id; time64_t timestamp; }} extended;
        }} v;
    }};
    packet.context := struct {{
        time64_t timestamp_begin; time64_t timestamp_end; uint64_t content_size; uint64_t packet_size;
        uint64_t packet_seq_num; uint64_t events_discarded; uint32_t cpu_id;
    }};
}};
"""

# By the codes of the module struct.
DECLARATIONS = {
    "i": "integer { size = 32; align = 8; signed = true; } _NAME;",
    "q": "integer { size = 64; align = 8; signed = true; } _NAME;",
    "Q": "integer { size = 64; align = 8; signed = false; base = 16; } _NAME;",
    "16s": "integer { size = 8; align = 8; signed = false; encoding = UTF8; } _NAME[16];",
}
EVENTS = {
    "lttng_statedump_process_state": dict(tid="i", pid="i", ppid="i", name="16s", status="i"),
    "sched_switch": dict(prev_comm="16s", prev_tid="i", prev_prio="i", prev_state="q",
                         next_comm="16s", next_tid="i", next_prio="i"),
    "sched_waking": dict(comm="16s", tid="i", prio="i", target_cpu="i"),
    "syscall_entry_read": dict(fd="i", count="q"),
    "syscall_exit_read": dict(ret="q", buf="Q"),
    "syscall_entry_write": dict(fd="i", buf="Q", count="q"),
    "syscall_exit_write": dict(ret="q"),
    "irq_handler_entry": dict(irq="i", name="16s"),
    "irq_handler_exit": dict(irq="i", ret="i"),
    "irq_softirq_raise": dict(vec="i"),
    "irq_softirq_entry": dict(vec="i"),
    "irq_softirq_exit": dict(vec="i"),
}
LAYOUTS = {name: (number, struct.Struct("<HI" + "".join(fields.values())))
           for number, (name, fields) in enumerate(EVENTS.items())}

Event = tuple[str, tuple[int | bytes, ...]]


def describe() -> str:
    lines = [PREAMBLE]
    for number, (name, fields) in enumerate(EVENTS.items()):
        members = " ".join(DECLARATIONS[code].replace("NAME", field) for field, code in fields.items())
        lines.append(f'event {{ name = "{name}"; id = {number}; stream_id = 0; fields := struct {{ {members} }}; }};\n')
    return "".join(lines)


def live(cpu: int, chance: random.Random) -> Iterator[Event]:
    """What one CPU does, for ever. Its threads never leave it, so the CPUs need not know of each other."""
    tids = [1000 * (cpu + 1) + i for i in range(THREADS_PER_CPU)]
    names = {0: b"swapper/%d" % cpu, **{tid: b"worker-%d" % tid for tid in tids}}
    for tid in tids:
        yield "lttng_statedump_process_state", (tid, tid - tid % THREADS_PER_PROCESS, 1, names[tid], 5)
    current, asleep, ready, reading = 0, tids, list[int](), set[int]()
    while True:
        luck = chance.random()
        if current == 0 or luck < 0.3:
            irq, handler, vector = (24, b"eth0", NET_RX) if chance.random() < 0.5 else (27, b"arch_timer", TIMER)
            yield "irq_handler_entry", (irq, handler)
            yield "irq_softirq_raise", (vector,)
            yield "irq_handler_exit", (irq, 1)
            yield "irq_softirq_entry", (vector,)
            if asleep:
                ready.append(asleep.pop(chance.randrange(len(asleep))))
                yield "sched_waking", (names[ready[-1]], ready[-1], PRIORITY, cpu)
            yield "irq_softirq_exit", (vector,)
            state = PREEMPTED if current else 0
            ready += [current] if current else []
        elif luck < 0.65:
            yield "syscall_entry_write", (1, 0x7FFC0000 + current, 512)
            yield "syscall_exit_write", (512,)
            continue
        else:
            yield "syscall_entry_read", (3, 4096)
            reading.add(current)
            asleep.append(current)
            state = SLEEPING
        previous, current = current, ready.pop(0) if ready else 0
        yield "sched_switch", (names[previous], previous, PRIORITY, state, names[current], current, PRIORITY)
        if current in reading:
            reading.remove(current)
            yield "syscall_exit_read", (4096, 0x7FFC0000 + current)


def make_packets(cpu: int, n_events: int) -> Iterator[bytes]:
    chance = random.Random(cpu)
    events = live(cpu, chance)
    room = PACKET_SIZE - PACKET_HEAD.size - max(layout.size for _, layout in LAYOUTS.values())
    time_ns = n_packets = 0
    while n_events > 0:
        start_ns, body = time_ns, bytearray()
        while n_events > 0 and len(body) <= room:
            name, values = next(events)
            number, layout = LAYOUTS[name]
            time_ns += 200 + chance.getrandbits(14)
            body += layout.pack(number, time_ns & 0xFFFFFFFF, *values)
            n_events -= 1
        size = PACKET_HEAD.size + len(body)
        padding = -size % PAGE_SIZE
        yield PACKET_HEAD.pack(MAGIC, UUID.bytes, 0, cpu, start_ns, time_ns, size * 8, (size + padding) * 8,
                               n_packets, 0, cpu) + body + bytes(padding)
        n_packets += 1


def write_kernel_trace(folder: Path, n_events: int) -> None:
    """The same number of events always gives the same bytes."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "metadata").write_text(describe())
    for cpu in range(N_CPUS):
        with (folder / f"channel0_{cpu}").open("wb") as out:
            out.writelines(make_packets(cpu, (n_events + cpu) // N_CPUS))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("n_events", type=int)
    options = parser.parse_args()
    write_kernel_trace(options.folder, options.n_events)
