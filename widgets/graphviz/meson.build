graphviz = dependency('libgvc', version: '>= 2.43', required: get_option('graphviz'), include_type: 'system')
if graphviz.found()
  executable('tracelane-layout', 'main.c', dependencies: graphviz, install: true, install_dir: get_option('libexecdir'))
endif
