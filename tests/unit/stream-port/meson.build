# The port includes <trcRecorder.h>. A generated source puts its folder on the include path, so a copy of the mock does.
mock_recorder = import('fs').copyfile('tl-mock-recorder.h', 'trcRecorder.h')
unit_tests += {
  'stream-port': [files('test-stream-port.c', '../../../data/stream-port/trcStreamPort.c'), mock_recorder],
  'uart-command': files('test-uart-command.c'),
}
