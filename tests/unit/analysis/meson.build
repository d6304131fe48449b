foreach name : ['findings', 'jobs', 'rules', 'schedules']
  unit_tests += {name: files('test-@0@.c'.format(name), 'tl-story.c')}
endforeach
