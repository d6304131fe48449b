subdir('paint')
subdir('document')
if not get_option('gui')
  subdir_done()
endif

gnome = import('gnome')
widgets_dependencies = [
  document,
  dependency('gtk4', version: '>= 4.8', include_type: 'system'),
  dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
]
widgets_lib = static_library('widgets',
  'panels/tl-bookmarks-panel.c',
  'panels/tl-chart-view.c',
  'panels/tl-compare-panel.c',
  'panels/tl-events-panel.c',
  'panels/tl-findings-panel.c',
  'panels/tl-panel.c',
  'panels/tl-report-panel.c',
  'panels/tl-reports-objects.c',
  'panels/tl-reports-statistics.c',
  'panels/tl-rules-panel.c',
  'panels/tl-sheet.c',
  'panels/tl-table-view.c',
  'panels/tl-timing-panel.c',
  'tl-analysis-status.c',
  'tl-details.c',
  'tl-dialogs.c',
  'tl-easel.c',
  'tl-fact-list.c',
  'tl-navigation.c',
  'tl-overview.c',
  'tl-scrollbar.c',
  'tl-timeline.c',
  'tl-timeline-input.c',
  'tl-trace-view.c',
  'tl-view-actions.c',
  'tl-why-view.c',
  c_pch: adwaita_pch,
  dependencies: widgets_dependencies,
)
widgets = declare_dependency(
  link_with: widgets_lib,
  include_directories: '.',
  sources: gnome.compile_resources('widgets-resources', 'widgets.gresource.xml', c_name: 'tl_widgets'),
  dependencies: widgets_dependencies,
)
