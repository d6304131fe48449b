"""make-sample.py RECORDING OUT: trims both ends of the controller's recording, so that it can be played in a loop.

The start loses the recorder's first run, in which it remarks that its stack monitor has too few slots; a loop would
repeat that for ever. Every other event keeps its time and its counter.
"""

import gzip
import struct
import sys
from pathlib import Path

HEADER_SIZE = 1128
RECORD = struct.Struct("<HHI")  # the number of words and the code, a counter, and a timestamp
TASK_ACTIVATE = 0x37
TICKS_PER_MS = 25_000
LAP_MS = 6405  # after which the interrupt and the control loop are in step with their start again


def split(stream):
    offset = HEADER_SIZE
    while offset < len(stream):
        code, counter, timestamp = RECORD.unpack_from(stream, offset)
        end = offset + RECORD.size + 4 * (code >> 12)
        yield code, counter, timestamp, stream[offset + RECORD.size:end]
        offset = end


def trim(stream):
    records = list(split(stream))
    start_code, _, start_time, _ = records[0]
    first_switch = next(i for i, record in enumerate(records) if record[0] & 0xFFF == TASK_ACTIVATE)
    _, counter, _, words = records[first_switch]
    kept = [(start_code, counter, start_time, words[:4])]  # it starts in the task that was switched to
    kept += [record for record in records[first_switch + 1:] if record[2] - start_time < LAP_MS * TICKS_PER_MS]
    return stream[:HEADER_SIZE] + b"".join(RECORD.pack(*record[:3]) + record[3] for record in kept)


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(trim(gzip.decompress(Path(sys.argv[1]).read_bytes())))
