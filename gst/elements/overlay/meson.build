overlay_cairo_dep = dependency('cairo', required: get_option('overlay'))
have_overlay = overlay_cairo_dep.found()
if not have_overlay
  subdir_done()
endif

overlay_plugin = shared_module('gstnppoverlay', 'draw.c', 'font.c', 'overlay.c', 'paint.c',
  'picture.c', '../../video/formats.c', '../../results/meta.c',
  # GCC vectorises the painting only at this level.
  c_args: [plugin_define_args, '-O3'],
  include_directories: project_includes,
  dependencies: [gst_dep, gst_video_dep, overlay_cairo_dep, math_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)
