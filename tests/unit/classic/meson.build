unit_tests += {'classic': files('test-classic.c', 'tl-classic-writer.c')}
