executable('make-trace', 'make-trace.c', dependencies: glib)
executable('frames', 'frames.c', dependencies: [decoders, paint])
