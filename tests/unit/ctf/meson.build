# These run the reader program. What a build without the library does is tested through the command line.
if babeltrace.found()
  foreach name : ['kernel', 'locks', 'user']
    unit_tests += {'ctf-' + name: files('test-ctf-@0@.c'.format(name), 'tl-ctf-script.c')}
  endforeach
endif
