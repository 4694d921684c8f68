command_deps = [
  dependency('cairo', required: get_option('tools'), disabler: true),
  dependency('libsoup-3.0', required: get_option('tools'), disabler: true),
  dependency('gstreamer-sdp-1.0', required: get_option('tools'), disabler: true),
  dependency('gstreamer-pbutils-1.0', required: get_option('tools'), disabler: true),
]

# The loader finds the plugin relative to the command, so an installed tree can be moved.
up_to_prefix = '$ORIGIN'
foreach folder : get_option('bindir').split('/')
  up_to_prefix = up_to_prefix / '..'
endforeach
is_relative = not fs.is_absolute(get_option('bindir'))
plugin_folder = (is_relative ? up_to_prefix : get_option('prefix')) / get_option('libdir')

# Each folder adds its sources, and what only it depends on.
command_sources = files('main.c')
subdir('common')
subdir('reader')
subdir('files')
subdir('fleet')

command = executable('gst-nppstats', command_sources,
  c_args: '-DVERSION="@0@"'.format(meson.project_version()),
  dependencies: [command_deps, gst_base_dep, gst_video_dep, math_dep],
  include_directories: project_includes,
  link_with: plugin,
  # The plugin does not export its log writer.
  objects: plugin_archive.extract_objects('results/digits.c', 'results/log.c', 'results/record.c',
    'results/text.c'),
  install: true,
  install_rpath: plugin_folder / 'gstreamer-1.0',
)

if command.found()
  install_data('prometheus/alerts.yml', 'grafana/dashboard.json',
    install_dir: get_option('datadir') / meson.project_name())
endif
