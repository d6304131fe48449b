unit_tests += {
  'child': files('test-child.c') + frame_writer_sources,
  'ez-messages': files('test-ez-messages.c'),
  'litl': files('test-litl.c', 'tl-litl-sample.c'),
  'litl-damage': files('test-litl-damage.c', 'tl-litl-sample.c'),
  'litl-mpi': files('test-litl-mpi.c', 'tl-litl-sample.c'),
}

# The tests of the command line use this.
if otf2.found()
  executable('write-otf2', 'write-otf2.c', dependencies: [glib, otf2])
endif
