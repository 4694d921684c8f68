film_deps = [nppstats_dep, gst_video_dep, gst_check_dep, gst_app_dep]
film_dep = declare_dependency(dependencies: film_deps,
  link_with: static_library('film', 'film.c', dependencies: film_deps))

test('watch-decisions',
  executable('test-decisions', 'test-decisions.c', dependencies: plugin_internal_dep),
  protocol: 'tap', suite: 'watch', timeout: 120)

foreach name, suites : {'pictures': [], 'cuts': [], 'streams': [], 'clips': ['slow']}
  program = executable('test-' + name, 'test-@0@.c'.format(name), dependencies: film_dep)
  test('watch-' + name, program, env: element_env, depends: plugin, protocol: 'tap',
    suite: ['watch'] + suites, timeout: 900)
  if name == 'pictures' and gst_cuda_dep.found()
    test('watch-pictures-fake-cuda', program, args: ['--run-prefix', '/cuda'],
      env: element_fake_env, depends: [plugin, fake_cuda], protocol: 'tap', suite: 'watch',
      timeout: 900)
  endif
endforeach
