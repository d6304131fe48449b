# Each entry is a program: its name, and its sources. Each format's folder adds its own.
unit_tests = {}
foreach name : ['builder', 'cache', 'capture', 'columns', 'document', 'event-log', 'flow-list', 'large', 'load', 'night', 'paint', 'seams', 'series', 'sorter', 'summary', 'table', 'text', 'time', 'tints', 'trail', 'view', 'view-search', 'worker']
  unit_tests += {name: files('test-@0@.c'.format(name))}
endforeach
unit_tests += {'bookmarks': files('test-bookmarks.c') + failing_writes}
unit_tests += {'encoding': files('test-encoding.c'), 'heap': files('test-heap.c')}
unit_tests += {'archives': files('test-archives.c')}
unit_tests += {'marks': files('test-marks.c')}
subdir('analysis')
unit_tests += {'table-rows': files('test-table-rows.c')}
subdir('psf')
unit_tests += {'parts': files('test-parts.c') + psf_writer}
unit_tests += {'resources': files('analysis/test-resources.c') + psf_writer}
subdir('btf')
subdir('eztrace')
subdir('stream-port')
subdir('ctf')
subdir('elf')
subdir('classic')
subdir('systemview')
subdir('vads')
subdir('zephyr')

foreach name, sources : unit_tests
  test(name, executable('test-' + name, sources, include_directories: ['psf', 'elf'], dependencies: support),
    suite: 'unit', timeout: 120, env: test_env)
endforeach

is_quick = get_option('b_sanitize') == 'none' and get_option('optimization') in ['2', '3']
test('cuts', executable('test-cuts', 'test-cuts.c', c_args: '-DSTRIDE=' + (is_quick ? '1' : '23'), dependencies: support),
  suite: 'unit', timeout: 600, priority: 1, env: test_env)
