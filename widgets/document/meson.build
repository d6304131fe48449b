document_lib = static_library('document',
  'tl-description.c',
  'tl-document.c',
  'tl-document-analysis.c',
  'tl-document-lanes.c',
  'tl-document-marks.c',
  'tl-document-store.c',
  'tl-facts.c',
  'tl-stored-view.c',
  'tl-view-search.c',
  'tl-worker.c',
  dependencies: [paint, gio],
)
document = declare_dependency(link_with: document_lib, include_directories: '.', dependencies: [paint, gio])
