cmocka = dependency('cmocka', include_type: 'system')
test_env = ['G_SLICE=always-malloc', 'G_DEBUG=fatal-warnings', 'UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1',
            'XDG_DATA_HOME=' + meson.current_build_dir() / 'data-home',
            'XDG_CACHE_HOME=' + meson.current_build_dir() / 'cache-home',
            'TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1']

subdir('support')
subdir('unit')
subdir('truth')
subdir('fuzz')
subdir('bench')
if get_option('gui')
  subdir('gui')
endif
