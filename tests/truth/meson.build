truth_sources = files(
  'test-truth.c',
  'tl-calls.c',
  'tl-judge-samples.c',
  'tl-judge-states.c',
  'tl-judge.c',
  'tl-locks.c',
  'tl-measures.c',
  'tl-recording.c',
  'tl-report.c',
  'tl-scheduler.c',
  'tl-standing.c',
  'tl-workload.c',
  'tl-world.c',
  'tl-write-btf.c',
  'tl-write-linux.c',
  'tl-write-psf.c',
  'tl-write-systemview.c',
  'tl-write-zephyr.c',
)
truth_args = ['-DN_SEEDS=' + (get_option('b_sanitize') == 'none' ? '300' : '90')] + (babeltrace.found() ? ['-DTL_HAVE_CTF'] : [])
test('truth',
  executable('test-truth', truth_sources + psf_writer + sv_writer + zephyr_writer, c_args: truth_args, include_directories: ['../unit/psf', '../unit/systemview', '../unit/zephyr'], dependencies: support),
  depends: reader, suite: 'unit', timeout: 300, env: test_env)
