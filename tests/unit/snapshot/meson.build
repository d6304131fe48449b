test_events = files('../../support/tl-test-events.c')
unit_tests += {'recorder-snapshot': files('test-recorder-snapshot.c', 'tl-recorder-writer.c') + test_events}
