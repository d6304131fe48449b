subdir('samples')
subdir('stream-port')
if not get_option('gui')
  subdir_done()
endif

datadir = get_option('datadir')
i18n.merge_file(input: app_id + '.desktop.in', output: app_id + '.desktop', type: 'desktop', po_dir: '../po',
  install: true, install_dir: datadir / 'applications')
install_data(app_id + '.xml', install_dir: datadir / 'mime' / 'packages')
install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons' / 'hicolor' / 'scalable' / 'apps')
install_data('icons' / app_id + '-symbolic.svg', install_dir: datadir / 'icons' / 'hicolor' / 'symbolic' / 'apps')
gnome.post_install(gtk_update_icon_cache: true, update_desktop_database: true, update_mime_database: true)
