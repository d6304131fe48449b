# Help opens these pages in a browser, since a desktop may have nothing that shows Markdown.
manual_dir = datadir / 'doc' / 'tracelane'
custom_target(input: ['make-manual.py', 'manual.css'], output: 'html', depfile: 'html.d',
  command: [python, '@INPUT@', find_program('cmark-gfm'), meson.project_source_root(), '@OUTPUT@', '@DEPFILE@'],
  install: true, install_dir: manual_dir)
