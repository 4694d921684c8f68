gst_harness_dep = dependency('gstreamer-check-1.0', required: get_option('tests'), disabler: true)
film_deps = [nppstats_dep, gst_video_dep, gst_harness_dep, dependency('gstreamer-app-1.0')]
film_dep = declare_dependency(dependencies: film_deps,
  link_with: static_library('film', 'film.c', dependencies: film_deps))
film_env = {
  'GST_PLUGIN_PATH': meson.project_build_root() / 'gst',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
}

test('watch-decisions',
  executable('test-decisions', 'test-decisions.c', dependencies: plugin_internal_dep),
  protocol: 'tap', suite: 'watch', timeout: 120)

foreach name, suites : {'pictures': [], 'streams': [], 'clips': ['slow']}
  test('watch-' + name, executable('test-' + name, 'test-' + name + '.c', dependencies: film_dep),
    env: film_env, depends: plugin, protocol: 'tap', suite: ['watch'] + suites, timeout: 900)
endforeach
