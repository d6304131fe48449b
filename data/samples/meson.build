# Both were recorded for this project with Percepio's recorder 4.6.6 on an emulated Cortex-M3: the first on Zephyr,
# the second on FreeRTOS and cut to whole rounds of its workload, so that it loops without a seam.
# The copies let a program that is not installed find them.
foreach name : ['priority-inversion.psf', 'simulated-board.psf']
  configure_file(input: name, output: name, copy: true, install_dir: get_option('datadir') / 'tracelane' / 'samples')
endforeach
