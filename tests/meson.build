cmocka = dependency('cmocka', include_type: 'system')

subdir('support')
subdir('unit')
subdir('bench')
if get_option('gui')
  subdir('gui')
endif
