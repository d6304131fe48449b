decoder_sources += files('tl-recorder-snapshot.c')
