sv_writer = files('tl-sv-writer.c')
foreach name : ['systemview-calls', 'systemview-doubts', 'systemview-states', 'systemview-stream']
  unit_tests += {name: files('test-@0@.c'.format(name)) + sv_writer}
endforeach
