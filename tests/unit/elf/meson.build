elf_writer = files('tl-elf-writer.c')
if libelf.found()
  unit_tests += {
    'symbols': files('test-symbols.c') + elf_writer,
    'psf-symbols': files('test-psf-symbols.c') + elf_writer + psf_writer,
  }
else
  unit_tests += {'without-libelf': files('test-without-libelf.c') + elf_writer}
endif
