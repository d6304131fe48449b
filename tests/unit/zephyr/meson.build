zephyr_writer = files('tl-zephyr-writer.c')
foreach name : ['zephyr-framing', 'zephyr-states']
  unit_tests += {name: files('test-@0@.c'.format(name)) + zephyr_writer}
endforeach
