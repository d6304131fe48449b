project('tracelane', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=debugoptimized'],
)

app_id = 'app.tracelane.Tracelane'
cc = meson.get_compiler('c')
i18n = import('i18n')
prefix = get_option('prefix')

# The version macros make one source build cleanly on the oldest and the newest libraries.
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="tracelane"',
  '-DTL_APP_ID="@0@"'.format(app_id),
  '-DTL_VERSION="@0@"'.format(meson.project_version()),
  '-DTL_LOCALE_DIR="@0@"'.format(prefix / get_option('localedir')),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74', '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8', '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2', '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  cc.get_supported_arguments(
    '-Wshadow', '-Wformat=2', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wwrite-strings', '-Wundef', '-Wvla',
    '-Wpointer-arith', '-Wimplicit-fallthrough', '-Wduplicated-cond', '-Wlogical-op',
    '-Wno-missing-field-initializers',
  ),
  cc.get_id() == 'clang' ? '-Wno-unused-variable' : [], # it takes one that is only there for its clean-up as unused
  language: 'c',
)

# An event passes through a dozen small functions in as many files, so the two programs are optimised across those. The
# objects hold plain code too, which the many test programs link far sooner.
hot_args = []
plain_link_args = []
if cc.get_id() == 'gcc' and get_option('optimization') in ['2', '3'] and not get_option('b_lto')
  hot_args = ['-flto=auto', '-ffat-lto-objects']
  plain_link_args = ['-fno-lto']
endif

# GCC clears a struct of a hundred bytes with `rep stos`, which on many processors takes longer than decoding an event.
clearing_args = cc.get_supported_arguments('-mmemset-strategy=unrolled_loop:256:noalign,libcall:-1:noalign')
add_project_arguments(clearing_args, language: 'c')
add_project_link_arguments(clearing_args, language: 'c')

glib = dependency('glib-2.0', version: '>= 2.74', include_type: 'system')
gio = dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system')
libm = cc.find_library('m', required: false)

# Reading these headers for each file would take nearly half of a build. clang-tidy goes without, so it sees a missing include.
glib_pch = meson.project_source_root() / 'model/pch/tl-glib.h'
gio_pch = meson.project_source_root() / 'decoders/pch/tl-gio.h'
adwaita_pch = meson.project_source_root() / 'widgets/pch/tl-adwaita.h'

# Each room is a library with its public headers in include/. It sees those of the rooms that it depends on, and no others.
subdir('model')
subdir('decoders')
subdir('widgets')
subdir('data')
subdir('app')
subdir('po')
if get_option('tests')
  subdir('tests')
endif
