decoder_sources += files('tl-board.c', 'tl-cutter.c', 'tl-playback.c')
