child_lib = static_library('child', 'tl-child.c',
  c_args: hot_args + ['-DTL_LIBEXEC_DIR="@0@"'.format(prefix / get_option('libexecdir'))],
  include_directories: 'include',
  dependencies: format,
)
child = declare_dependency(link_with: child_lib, include_directories: 'include', dependencies: format)

# The libraries that may hang or abort are linked into this program alone. Each mode adds to these two lists.
frame_writer_sources = files('tl-frame-writer.c')
reader_sources = files('main.c') + frame_writer_sources
reader_dependencies = [trace]

otf2 = dependency('otf2', version: '>= 3.0', required: get_option('otf2'), include_type: 'system')
if otf2.found()
  reader_sources += files(
    'otf2/tl-otf2-definitions.c',
    'otf2/tl-otf2-encoder.c',
    'otf2/tl-otf2-mode.c',
    'otf2/tl-otf2-records.c',
    'otf2/tl-otf2-sources.c',
  )
  reader_dependencies += declare_dependency(compile_args: '-DTL_HAVE_OTF2', dependencies: [otf2, libm])
endif

babeltrace = dependency('babeltrace2', version: '>= 2.0', required: get_option('ctf'), include_type: 'system')
if babeltrace.found()
  reader_sources += files(
    'ctf/tl-ctf-encoder.c',
    'ctf/tl-ctf-mode.c',
    'ctf/tl-ctf-sources.c',
    'ctf/tl-ctf-streams.c',
    'ctf/tl-ctf-values.c',
  )
  reader_dependencies += declare_dependency(
    compile_args: ['-DTL_HAVE_CTF', babeltrace.version().version_compare('>= 2.1') ? '-DTL_HAVE_CTF_2' : []],
    dependencies: babeltrace,
  )
endif

reader = executable('tracelane-reader', reader_sources,
  c_args: hot_args,
  include_directories: 'include',
  dependencies: reader_dependencies,
  install: true,
  install_dir: get_option('libexecdir'),
)
