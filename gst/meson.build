gst_dep = dependency('gstreamer-1.0', version: '>= 1.22')
gst_base_dep = dependency('gstreamer-base-1.0')
gst_video_dep = dependency('gstreamer-video-1.0')
png_dep = dependency('libpng')
gst_analytics_dep = dependency('gstreamer-analytics-1.0', required: get_option('analytics'))

# Subdirectories add their sources, dependencies and arguments to these.
plugin_sources = files(
  'backend.c', 'backlog.c', 'base.c', 'builder.c', 'caps.c', 'collect.c', 'configure.c',
  'coverage.c', 'detections.c', 'elements.c', 'engine.c', 'figures.c', 'flight.c', 'formats.c',
  'geometry.c', 'log.c', 'mapping.c', 'mask-file.c', 'mask.c', 'matcher.c', 'meta.c', 'output.c',
  'pairing.c', 'parse.c', 'pinned.c', 'properties.c', 'report.c', 'settings.c', 'steering.c',
  'submit.c', 'summary.c', 'text.c', 'upstream.c', 'workspace.c',
)
plugin_deps = [nppstats_dep, gst_dep, gst_base_dep, gst_video_dep, png_dep, gst_analytics_dep]
plugin_args = gst_analytics_dep.found() ? ['-DHAVE_GST_ANALYTICS'] : []

gst_cuda_dep = dependency('', required: false)
if have_cuda
  gst_cuda_dep = dependency('gstreamer-cuda-1.0', required: get_option('cuda'))
endif
if gst_cuda_dep.found()
  plugin_sources += files('interop.c')
  plugin_deps += [gst_cuda_dep, cuda_headers_dep]
else
  plugin_sources += files('interop-absent.c')
endif

subdir('watch')

plugin_archive = static_library('nppstats-plugin', plugin_sources,
  c_args: plugin_args,
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
# For tests of the parts that have no GType. Elements come from the plugin itself.
plugin_internal_dep = declare_dependency(link_with: plugin_archive, dependencies: plugin_deps,
  compile_args: plugin_args)

plugin_define_args = ['-DPACKAGE="@0@"'.format(meson.project_name()),
  '-DVERSION="@0@"'.format(meson.project_version())]
plugin = shared_library('gstnppstats', 'plugin.c',
  c_args: [plugin_args, plugin_define_args],
  dependencies: plugin_internal_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..',
)

subdir('overlay')
