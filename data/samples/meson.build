# The sample, which the simulated board also plays. It was recorded for this project: FreeRTOS 11 and Percepio's recorder
# 4.11 on an emulated Cortex-M3.
custom_target(input: ['make-sample.py', '../../tests/fixtures/psf/controller.psf.gz'], output: 'controller.psf',
  command: [python, '@INPUT@', '@OUTPUT@'], install: true, install_dir: datadir / 'tracelane' / 'samples')
