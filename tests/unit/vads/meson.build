vads_writer = files('tl-vads-writer.c')
foreach name : ['vads-events', 'vads-layout', 'vads-states']
  unit_tests += {name: files('test-@0@.c'.format(name)) + vads_writer}
endforeach
if libelf.found()
  unit_tests += {'vads-symbols': files('test-vads-symbols.c') + vads_writer + elf_writer}
endif
