if have_overlay
  test('overlay',
    executable('test-overlay', 'test-overlay.c', dependencies: [gst_video_dep, gst_check_dep]),
    env: element_env, depends: [plugin, overlay_plugin], protocol: 'tap', suite: 'overlay',
    timeout: 300)
  benchmark('overlay',
    executable('bench-overlay', 'bench-overlay.c',
      dependencies: [gst_video_dep, gst_check_dep, math_dep]),
    env: element_env, depends: [plugin, overlay_plugin], suite: 'cpu', timeout: 120)
endif
