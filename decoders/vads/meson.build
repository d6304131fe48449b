decoder_sources += files('tl-vads.c')
