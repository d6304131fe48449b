foreach name : ['analyser', 'findings', 'jobs', 'regions', 'rules', 'schedules']
  unit_tests += {name: files('test-@0@.c'.format(name), 'tl-story.c')}
endforeach
foreach name : ['api-calls', 'event-search', 'parallel', 'signals', 'why-words']
  unit_tests += {name: files('test-@0@.c'.format(name))}
endforeach
