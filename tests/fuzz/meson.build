# Every build compiles the fuzzer's door, so that the linters see it.
fuzz_lib = static_library('fuzz', 'fuzzer.c', 'tl-exercise.c', 'tl-target-rtt.c', 'tl-target-server.c', 'tl-targets.c',
  dependencies: support.partial_dependency(compile_args: true, includes: true),
)
test('finds', executable('test-finds', 'test-finds.c', link_with: fuzz_lib, dependencies: support),
  suite: 'unit', timeout: 120, env: test_env)
if get_option('fuzzer')
  executable('fuzzer', link_whole: fuzz_lib, link_args: '-fsanitize=fuzzer', dependencies: support)
endif
