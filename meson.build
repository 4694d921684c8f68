project('gst-nppstats', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
fs = import('fs')
pkgconfig = import('pkgconfig')

# Callbacks have the parameters that GLib gives them, and zero is every field's default.
add_project_arguments('-Wno-unused-parameter', '-Wno-missing-field-initializers', '-Wshadow',
  '-Wmissing-prototypes', '-Wvla', language: 'c')

glib_dep = dependency('glib-2.0', version: '>= 2.72')
math_dep = cc.find_library('m', required: false)
project_includes = include_directories('.', 'include')

subdir('cuda')
subdir('cpu')
subdir('core')
if get_option('plugin').allowed()
  subdir('gst')
  subdir('tools')
endif
if get_option('tests').allowed()
  subdir('tests')
endif
