decoder_sources += files('tl-board.c', 'tl-playback.c')
