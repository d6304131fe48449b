export_lib = static_library('export',
  'tl-export.c',
  'tl-export-btf.c',
  'tl-export-btf-schedule.c',
  'tl-export-names.c',
  'tl-export-perfetto.c',
  'tl-export-perfetto-cpus.c',
  'tl-export-vcd.c',
  'tl-span-edges.c',
  'tl-walk.c',
  c_pch: gio_pch,
  dependencies: [model, gio],
)
export = declare_dependency(link_with: export_lib, include_directories: '.', dependencies: [model, gio])
