libseccomp = dependency('libseccomp', version: '>= 2.5', include_type: 'system')

trackers_lib = static_library('trackers',
  'tl-linux.c',
  'tl-linux-calls.c',
  'tl-linux-cpus.c',
  'tl-linux-futex-verdicts.c',
  'tl-linux-futexes.c',
  'tl-linux-regions.c',
  'tl-linux-threads.c',
  'tl-rtos.c',
  'tl-rtos-holds.c',
  'tl-rtos-ranks.c',
  'tl-rtos-ticks.c',
  c_args: hot_args,
  c_pch: glib_pch,
  include_directories: 'include',
  dependencies: [trace, libseccomp],
)
trackers = declare_dependency(link_with: trackers_lib, include_directories: 'include', dependencies: trace)
