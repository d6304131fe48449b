datadir = get_option('datadir')
schema_dir = datadir / 'glib-2.0' / 'schemas'
python = find_program('python3') # which Meson itself needs
subdir('samples')
subdir('stream-port')

programs = get_option('gui') ? ['tracelane', 'tracelane-cli'] : ['tracelane-cli']
foreach program : programs
  install_man('man' / program + '.1')
  install_data('completion.bash', rename: program, install_dir: datadir / 'bash-completion' / 'completions')
endforeach
install_subdir('../docs', strip_directory: true, install_dir: datadir / 'doc' / 'tracelane')
if not get_option('gui')
  subdir_done()
endif
subdir('manual')

# The entry gives the whole path, since a prefix need not be on the desktop's PATH.
gui_path = prefix / get_option('bindir') / 'tracelane'
entry = configure_file(input: app_id + '.desktop.in', output: app_id + '.desktop.in',
  configuration: {'program': gui_path.contains(' ') ? '"@0@"'.format(gui_path) : gui_path})
i18n.merge_file(input: entry, output: app_id + '.desktop', type: 'desktop', po_dir: '../po',
  install: true, install_dir: datadir / 'applications')
i18n.merge_file(input: app_id + '.metainfo.xml.in', output: app_id + '.metainfo.xml', po_dir: '../po',
  install: true, install_dir: datadir / 'metainfo')
install_data(app_id + '.xml', install_dir: datadir / 'mime' / 'packages')
install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons' / 'hicolor' / 'scalable' / 'apps')
install_data('icons' / app_id + '-symbolic.svg', install_dir: datadir / 'icons' / 'hicolor' / 'symbolic' / 'apps')
install_data(app_id + '.gschema.xml', install_dir: schema_dir)
compiled_schema = gnome.compile_schemas(depend_files: app_id + '.gschema.xml') # for a run from the build folder
gnome.post_install(glib_compile_schemas: true, gtk_update_icon_cache: true, update_desktop_database: true,
  update_mime_database: true)
