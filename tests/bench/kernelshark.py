"""Has KernelShark's library load a trace.dat into its array of entries. Fails unless it finds that many events."""

import ctypes
import ctypes.util
import sys


def find_library() -> str | None:
    return ctypes.util.find_library("kshark")


def main() -> bool:
    library = ctypes.CDLL(find_library())
    context, entries = ctypes.c_void_p(), ctypes.c_void_p()
    library.kshark_instance(ctypes.byref(context))
    stream = library.kshark_open(context, sys.argv[1].encode())
    return bool(stream >= 0 and library.kshark_load_entries(context, stream, ctypes.byref(entries)) == int(sys.argv[2]))


if __name__ == "__main__":
    sys.exit(not main())
