film_deps = [nppstats_dep, gst_video_dep, gst_check_dep, gst_app_dep]
film_dep = declare_dependency(dependencies: film_deps,
  link_with: static_library('film', 'film.c', dependencies: film_deps))

camera = static_library('camera', 'camera.c', dependencies: plugin_internal_dep)
foreach name : ['decisions', 'frozen', 'view']
  test('watch-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), link_with: camera,
      dependencies: [plugin_internal_dep, film_dep]),
    protocol: 'tap', suite: 'watch', timeout: 600)
endforeach

foreach name, suites : {'pictures': [], 'cuts': [], 'streams': [], 'tampering': [],
    'clips': ['slow']}
  program = executable('test-' + name, 'test-@0@.c'.format(name), dependencies: film_dep)
  test('watch-' + name, program, env: element_env, depends: plugin, protocol: 'tap',
    suite: ['watch'] + suites, timeout: 900)
  if name in ['pictures', 'tampering'] and have_cuda
    test('watch-@0@-fake-cuda'.format(name), program, args: ['--run-prefix', '/cuda'],
      env: element_fake_env, depends: [plugin, fake_cuda], protocol: 'tap', suite: 'watch',
      timeout: 900)
  endif
endforeach
