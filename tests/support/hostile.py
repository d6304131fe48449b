"""Traces whose names and messages mean something to one kind of output or another."""

from firmware import IDLE, Firmware

NAMES = [
    b"<b>a&amp;", b"</text><script>", b"%n%s%999999d", b"\"q' \\", b"two\nlines\r", b"\x1b[2J\x1b]0;x\x07", b"=1+1",
    b"@SUM(A1)", b" +x", b"\xff\xc3(", "שלום".encode(), "\u202egnp.exe".encode(), "\x9b2J".encode(), b"a,b;c",
    b"$end", b"[x] #y", b"]]>--", "\uffff".encode(),
]


def write_psf(path):
    """Each name is that of a task with three jobs, and the text of a message."""
    firmware = Firmware()
    tasks = {0x20010000 + 0x80 * index: name for index, name in enumerate(NAMES)}
    for task, name in tasks.items():
        firmware.event(0x03, task, text=name)
        firmware.event(0x10, task, 2)
    for _ in range(4):
        for task, name in tasks.items():
            firmware.play((0x30, task), (0x37, task, 2))
            firmware.event(0x91, 0, text=name)
            firmware.play((0x7A, 1), (0x37, IDLE, 0))
    path.write_bytes(firmware.take())
    return path


def write_btf(path):
    """Each name is that of a core, a task, a runnable and a signal, as far as a line of text can hold it."""
    lines = [b"#version 2.2.0", b"#creator \x1b[31m<i>%n", b"#timeScale us"]
    for job in range(2 * len(NAMES)):
        name = NAMES[job % len(NAMES)].translate(None, b',\r\n"')
        steps = [(b"T", b"activate"), (b"T", b"start"), (b"R", b"start"), (b"SIG", b"write," + name),
                 (b"R", b"terminate"), (b"T", b"terminate")]
        for step, (kind, event) in enumerate(steps):
            source, target = (b"core" + name, name) if kind == b"T" else (name, kind + name)
            lines.append(b"%d,%s,%d,%s,%s,%d,%s" % (job * 100 + step * 10, source, job, kind, target, job, event))
    path.write_bytes(b"\n".join(lines) + b"\n")
    return path
