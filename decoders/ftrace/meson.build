libtraceevent = dependency('libtraceevent', version: '>= 1.3', include_type: 'system')
libzstd = dependency('libzstd', include_type: 'system')

ftrace_lib = static_library('ftrace',
  'tl-ftrace-container.c',
  'tl-ftrace-dat.c',
  'tl-ftrace-file.c',
  'tl-ftrace-forms.c',
  'tl-ftrace-interpreter.c',
  'tl-ftrace-layouts.c',
  'tl-ftrace-line.c',
  'tl-ftrace-markers.c',
  'tl-ftrace-pages.c',
  'tl-ftrace-printk.c',
  'tl-ftrace-roles.c',
  'tl-ftrace-text.c',
  'tl-ftrace-type.c',
  c_args: hot_args,
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: [format, libtraceevent, libzstd],
)
ftrace = declare_dependency(link_with: ftrace_lib, include_directories: 'include', dependencies: format)
