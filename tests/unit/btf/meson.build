foreach name : ['btf-text', 'btf-processes', 'btf-runnables', 'btf-freertos', 'btf-damage', 'parallella']
  unit_tests += {name: files('test-@0@.c'.format(name), 'tl-btf-test.c')}
endforeach
