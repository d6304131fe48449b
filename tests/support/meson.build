support_lib = static_library('support', 'tl-test.c', 'tl-test-analysis.c', 'tl-test-events.c',
  c_args: '-DTL_FIXTURE_DIR="@0@"'.format(meson.project_source_root() / 'tests' / 'fixtures'),
  dependencies: [analysis, decoders, cmocka],
)
# Every build compiles this, so that the linters see it.
tsan_lib = static_library('glib-for-tsan', 'glib-for-tsan.c', dependencies: glib)
leaks_lib = static_library('known-leaks', 'known-leaks.c')
# A unit test may look inside a room.
insides = include_directories('../../app/capture', '../../app/capture/probes', '../../decoders/child', '../../decoders/eztrace', '../../decoders/psf',
  '../../widgets/document', '../../widgets/paint')
support = declare_dependency(link_whole: get_option('b_sanitize') == 'thread' ? tsan_lib : leaks_lib,
  link_with: support_lib, link_args: plain_link_args, include_directories: ['.', insides],
  dependencies: [capture, document, export, report, psf, btf, eztrace, ctf, classic, vads, systemview, cmocka])

shared_module('fake-serial', 'fake-serial.c', name_prefix: '', c_args: '-U_FILE_OFFSET_BITS', override_options: 'b_sanitize=none')
shared_module('fake-sleep', 'fake-sleep.c', name_prefix: '', override_options: 'b_sanitize=none')
shared_module('stalled-drive', 'stalled-drive.c', name_prefix: '', c_args: '-U_FILE_OFFSET_BITS', override_options: 'b_sanitize=none')
failing_writes = files('tl-failing-writes.c')
shared_module('failing-writes', failing_writes, name_prefix: '', override_options: 'b_sanitize=none')
