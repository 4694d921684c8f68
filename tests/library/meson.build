foreach name, library : {'figures': core_internal_dep, 'requests': nppstats_dep}
  test('library-' + name, executable('test-' + name, 'test-' + name + '.c',
    dependencies: library), protocol: 'tap', suite: 'library', timeout: 120)
endforeach

if have_cuda
  test('library-driver', executable('test-driver', 'test-driver.c',
    dependencies: [nppstats_dep, fake_cuda_dep]),
    env: fake_cuda_env, protocol: 'tap', suite: 'library', timeout: 120)
endif
