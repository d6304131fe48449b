subdir('graphviz')
subdir('paint')
subdir('document')
if not get_option('gui')
  subdir_done()
endif

gnome = import('gnome')
gtk = dependency('gtk4', version: '>= 4.8', include_type: 'system')
adwaita = dependency('libadwaita-1', version: '>= 1.2', include_type: 'system')
subdir('timeline')
subdir('panels')

widgets_resources = gnome.compile_resources('widgets-resources', 'widgets.gresource.xml', c_name: 'tl_widgets')
widgets_lib = static_library('widgets',
  'tl-rename.c',
  'tl-trace-view.c',
  'tl-view-actions.c',
  c_pch: adwaita_pch,
  include_directories: 'include',
  dependencies: panels,
)
widgets = declare_dependency(link_with: widgets_lib, include_directories: 'include', sources: widgets_resources, dependencies: panels)
