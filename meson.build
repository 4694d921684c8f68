project('gst-nppstats', 'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
fs = import('fs')
pkgconfig = import('pkgconfig')

# Callbacks have the parameters that GLib gives them, and zero is every field's default.
add_project_arguments('-Wno-unused-parameter', '-Wno-missing-field-initializers', '-Wshadow',
  '-Wmissing-prototypes', '-Wvla', language: 'c')

glib_dep = dependency('glib-2.0', version: '>= 2.72')
dl_dep = cc.find_library('dl', required: false)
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

# Each optional part: its name, whether it is built, and what it takes.
parts = [['CUDA backend', have_cuda, '-Dcuda and nvcc 12.0 or later']]
if get_option('plugin').allowed()
  parts += [
    ['CUDAMemory', gst_cuda_dep.found(),
      'the CUDA backend and the headers of gst-plugins-bad 1.22 or later'],
    ['DeepStream', have_deepstream, '-Ddeepstream, the CUDA backend and the headers of DeepStream'],
    ['Analytics meta', gst_analytics_dep.found(),
      '-Danalytics and the headers of gst-plugins-bad 1.24 or later'],
    ['nppoverlay', have_overlay, '-Doverlay and Cairo'],
    ['gst-nppstats', command.found(), '-Dtools, Cairo, libsoup and FFmpeg\'s libraries'],
  ]
else
  parts += [['GStreamer plugin', false, '-Dplugin']]
endif
foreach part : parts
  summary(part[0], part[1] ? 'yes' : 'no; needs ' + part[2], section: 'This build has')
endforeach
