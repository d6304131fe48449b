executable('make-trace', 'make-trace.c', 'write-ftrace.c', 'write-systemview.c', 'write-zephyr.c', dependencies: glib)
executable('frames', 'frames.c', dependencies: [decoders, paint], build_by_default: false)
