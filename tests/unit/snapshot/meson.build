unit_tests += {'recorder-snapshot': files('test-recorder-snapshot.c', 'tl-recorder-writer.c')}
