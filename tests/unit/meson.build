# Each entry is a program: its name, and its sources. Each format's folder adds its own.
unit_tests = {}
foreach name : ['builder', 'capture', 'columns', 'event-log', 'large', 'load', 'paint', 'seams', 'series', 'sorter', 'text', 'time', 'view']
  unit_tests += {name: files('test-@0@.c'.format(name))}
endforeach
subdir('analysis')
subdir('psf')
subdir('btf')
subdir('eztrace')
subdir('stream-port')
subdir('ctf')
subdir('elf')
subdir('snapshot')
subdir('vads')

foreach name, sources : unit_tests
  test(name, executable('test-' + name, sources, dependencies: support),
    suite: 'unit',
    timeout: 120,
    env: ['G_SLICE=always-malloc', 'G_DEBUG=fatal-warnings', 'UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1',
          'TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1'],
  )
endforeach
