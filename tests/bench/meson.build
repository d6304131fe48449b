executable('make-trace', 'make-trace.c', 'write-ftrace.c', dependencies: glib)
executable('frames', 'frames.c', dependencies: [decoders, paint])
