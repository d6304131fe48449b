decoder_sources += files(
  'tl-recorder-codes.c',
  'tl-recorder-image.c',
  'tl-recorder-interpreter.c',
  'tl-recorder-message.c',
  'tl-recorder-slots.c',
  'tl-recorder-snapshot.c',
)
