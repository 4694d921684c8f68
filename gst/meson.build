gst_dep = dependency('gstreamer-1.0', version: '>= 1.20')
gst_base_dep = dependency('gstreamer-base-1.0')
gst_video_dep = dependency('gstreamer-video-1.0')
png_dep = dependency('libpng')
gst_analytics_dep = dependency('gstreamer-analytics-1.0', required: get_option('analytics'))

plugin_sources = files(
  'upstream.c',
  'video/caps.c', 'video/coverage.c', 'video/detections.c', 'video/formats.c', 'video/geometry.c',
  'video/mask-file.c', 'video/mask.c', 'video/parse.c',
  'memory/engine.c', 'memory/importer.c', 'memory/input.c', 'memory/mapping.c',
  'memory/pinned.c',
  'measure/backend.c', 'measure/meter.c', 'measure/queue.c', 'measure/workspace.c',
  'results/digits.c', 'results/figures.c', 'results/histogram.c', 'results/log.c', 'results/meta.c',
  'results/record.c', 'results/regions.c', 'results/report.c', 'results/similarity.c', 'results/structure.c',
  'results/summary.c', 'results/text.c',
  'pairing/matcher.c', 'pairing/pad.c', 'pairing/pairing.c', 'pairing/steering.c', 'pairing/wait.c',
  'base/backlog.c', 'base/base.c', 'base/output.c', 'base/properties.c', 'base/settings.c',
  'base/sources.c', 'base/stream.c', 'base/watchdog.c',
  'elements/statistics.c',
)
plugin_deps = [nppstats_dep, gst_dep, gst_base_dep, gst_video_dep, png_dep, gst_analytics_dep,
  math_dep]
plugin_args = gst_analytics_dep.found() ? ['-DHAVE_GST_ANALYTICS'] : []

deepstream_sources = files('video/batch.c', 'memory/nvmm.c')
deepstream_headers_dep = declare_dependency(
  compile_args: '-isystem' + get_option('deepstream_includes'))
have_deepstream = get_option('deepstream').require(have_cuda,
  error_message: 'NVMM needs the CUDA backend').require(
  fs.is_file(get_option('deepstream_includes') / 'gstnvdsmeta.h'),
  error_message: 'deepstream_includes names no folder with gstnvdsmeta.h').allowed()

# GStreamer has its CUDA library from 1.22. The CUDA backend works without it.
gst_cuda_dep = dependency('', required: false)
if have_cuda and gst_dep.version().version_compare('>= 1.22')
  gst_cuda_dep = dependency('gstreamer-cuda-1.0', required: get_option('cuda'))
endif
if gst_cuda_dep.found()
  plugin_sources += files('memory/interop.c')
  plugin_deps += [gst_cuda_dep, cuda_headers_dep]
else
  plugin_sources += files('memory/interop-absent.c')
endif

subdir('elements/gate')
subdir('elements/motion')
subdir('elements/watch')

plugin_archive = static_library('nppstats-plugin', plugin_sources,
  # GCC vectorises loops over bins, regions and cells, with their roots and minima, only with these.
  c_args: [plugin_args, '-O3', '-fno-math-errno', '-fno-trapping-math'],
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
# The tests link the same archive with a stand-in for DeepStream.
plugin_common_dep = declare_dependency(link_with: plugin_archive,
  dependencies: [plugin_deps, dl_dep], compile_args: plugin_args)
deepstream_archive = static_library('nppstats-deepstream',
  have_deepstream ? deepstream_sources : 'memory/deepstream-absent.c',
  dependencies: [plugin_deps, have_deepstream ? deepstream_headers_dep : []],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
# For tests of the parts that have no GType. Elements come from the plugin itself.
plugin_internal_dep = declare_dependency(link_with: deepstream_archive,
  dependencies: plugin_common_dep)

plugin_define_args = ['-DPACKAGE="@0@"'.format(meson.project_name()),
  '-DVERSION="@0@"'.format(meson.project_version())]
plugin_main = files('plugin.c')
plugin_options = {
  'c_args': plugin_define_args,
  'link_args': '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  'link_depends': files('exports.map'),
  'gnu_symbol_visibility': 'hidden',
}
plugin = shared_library('gstnppstats', plugin_main,
  kwargs: plugin_options,
  dependencies: plugin_internal_dep,
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..',
)

subdir('elements/overlay')
