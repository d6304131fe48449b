libelf = dependency('libelf', required: get_option('elf'), include_type: 'system')
elf_lib = static_library('elf',
  'tl-symbols.c',
  libelf.found() ? 'tl-elf-file.c' : 'tl-elf-file-absent.c',
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: [format, libelf],
)
elf = declare_dependency(link_with: elf_lib, include_directories: 'include', dependencies: [format, libelf])
