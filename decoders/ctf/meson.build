decoder_sources += files(
  'tl-ctf.c',
  'tl-ctf-folders.c',
  'tl-ctf-kernel.c',
  'tl-ctf-metadata.c',
  'tl-ctf-receiver.c',
  'tl-ctf-repair.c',
  'tl-ctf-trace.c',
  'tl-ctf-type.c',
  'tl-ctf-user.c',
  'tl-ctf-zephyr.c',
)
