foreach name : ['analyser', 'findings', 'jobs', 'regions', 'rules', 'rules-edit', 'schedules']
  unit_tests += {name: files('test-@0@.c'.format(name), 'tl-story.c')}
endforeach
foreach name : ['api-calls', 'event-search', 'parallel', 'signals', 'why-words']
  unit_tests += {name: files('test-@0@.c'.format(name))}
endforeach

matcher_args = (babeltrace.found() ? ['-DTL_HAVE_CTF'] : []) + (otf2.found() ? ['-DTL_HAVE_OTF2'] : [])
test('event-matcher', executable('test-event-matcher', 'test-event-matcher.c', c_args: matcher_args, dependencies: support),
  suite: 'unit', timeout: 120, env: test_env, depends: reader)
