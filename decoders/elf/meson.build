libelf = dependency('libelf', required: get_option('elf'), include_type: 'system')
decoder_dependencies += libelf
decoder_sources += files('tl-symbols.c', libelf.found() ? 'tl-elf-file.c' : 'tl-elf-file-absent.c')
