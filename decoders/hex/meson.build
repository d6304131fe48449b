decoder_sources += files('tl-intel-hex.c')
