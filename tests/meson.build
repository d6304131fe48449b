cmocka = dependency('cmocka', include_type: 'system')

subdir('support')
subdir('unit')
