psf_writer = files('tl-psf-writer.c')
foreach name : ['psf-clock', 'psf-events', 'psf-header', 'psf-holds', 'psf-recovery', 'psf-ring', 'psf-states', 'psf-time']
  unit_tests += {name: files('test-@0@.c'.format(name)) + psf_writer}
endforeach
unit_tests += {'intel-hex': files('test-intel-hex.c')}
