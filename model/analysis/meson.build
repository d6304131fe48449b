analysis_lib = static_library('analysis', 'tl-cpu-use.c', 'tl-event-search.c', 'tl-stats.c', 'tl-waits.c', dependencies: model)
analysis = declare_dependency(link_with: analysis_lib, include_directories: '.', dependencies: model)
