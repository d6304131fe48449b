executable('drag-source', 'drag-source.c', dependencies: dependency('gtk4', include_type: 'system'))
