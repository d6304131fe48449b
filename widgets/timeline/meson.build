timeline_lib = static_library('timeline',
  'tl-navigation.c',
  'tl-overview.c',
  'tl-scrollbar.c',
  'tl-timeline.c',
  'tl-timeline-input.c',
  'tl-timeline-spot.c',
  'tl-widget-painter.c',
  c_pch: adwaita_pch,
  include_directories: 'include',
  dependencies: [document, gtk, adwaita],
)
timeline = declare_dependency(link_with: timeline_lib, include_directories: 'include', dependencies: [document, gtk, adwaita])
