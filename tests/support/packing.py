"""Python's library has no zstd, and a frame of stored blocks is simple."""

BLOCK_SIZE = 32 << 10


def zstd_store(data: bytes) -> bytes:
    frame = b"\x28\xb5\x2f\xfd\x00\x38"  # no checksum, and a window of 128 KiB
    for start in range(0, len(data), BLOCK_SIZE):
        block = data[start:start + BLOCK_SIZE]
        is_last = start + BLOCK_SIZE >= len(data)
        frame += (len(block) << 3 | is_last).to_bytes(3, "little") + block
    return frame
