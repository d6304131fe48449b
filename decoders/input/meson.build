libarchive = dependency('libarchive', version: '>= 3.4', include_type: 'system')

# What the cache holds is good only for the code that wrote it, and the version's number does not change with that.
edition_words = [host_machine.cpu(), cc.get_id(), cc.version()]
foreach name : ['babeltrace2', 'glib-2.0', 'libarchive', 'libelf', 'libseccomp', 'libtraceevent', 'otf2', 'uchardet']
  edition_words += dependency(name, required: false, method: 'pkg-config').version()
endforeach
foreach name : ['ctf', 'elf', 'otf2']
  edition_words += '@0@'.format(get_option(name).disabled())
endforeach
edition = vcs_tag(command: [find_program('digest-sources'), edition_words], input: 'tl-edition.c.in', output: 'tl-edition.c')

input_lib = static_library('input',
  'tl-archives.c',
  'tl-cached-load.c',
  'tl-candidate.c',
  'tl-cut-heaps.c',
  'tl-excerpt.c',
  'tl-feed.c',
  'tl-gaps.c',
  'tl-gzip.c',
  'tl-hex-dump.c',
  'tl-hex-layout.c',
  'tl-hex-row.c',
  'tl-image.c',
  'tl-intake.c',
  'tl-intel-hex.c',
  'tl-itm-packets.c',
  'tl-itm.c',
  'tl-join-by-bytes.c',
  'tl-join-by-labels.c',
  'tl-load.c',
  'tl-members.c',
  'tl-notes.c',
  'tl-option-list.c',
  'tl-packers.c',
  'tl-part-label.c',
  'tl-parts.c',
  'tl-peek.c',
  'tl-pump.c',
  'tl-refusal.c',
  'tl-registry.c',
  'tl-s-records.c',
  'tl-scissors.c',
  'tl-scratch.c',
  'tl-source.c',
  'tl-unpacked-size.c',
  'tl-unpacked.c',
  edition,
  c_args: hot_args,
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: [elf, btf, classic, ctf, eztrace, ftrace, psf, systemview, vads, zephyr, libarchive],
)
# Its users do not see the formats.
decoders = declare_dependency(link_with: input_lib, include_directories: 'include', dependencies: [format, elf])
