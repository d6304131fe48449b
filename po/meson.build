i18n.gettext('tracelane', preset: 'glib')
