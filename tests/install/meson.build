install_cases = [
  'c-measures-host-memory',
  'each-header-compiles-alone-as-c-and-cpp',
  'libraries-export-their-headers-and-no-more',
  'nothing-links-cuda-or-the-npp-names',
]
install_env = environment()
if have_cuda
  install_cases += 'c-measures-its-own-device-memory'
  install_env.set('FAKE_DRIVER', fake_cuda_dir)
  install_env.set('CUDA_CFLAGS', cuda_root == '/usr' ? '' : '-isystem' + cuda_root / 'include')
endif
if get_option('plugin').allowed()
  install_cases += [
    'c-reads-messages',
    'c-reads-meta-from-appsink',
    'plugins-export-only-their-entry-points',
    'python-reads-a-histogram',
    'release-tarball-installs-and-analyzes-a-video',
  ]
endif

foreach case : install_cases
  test(case, find_program('test_install.py'),
    args: [meson.project_source_root(), meson.project_build_root(), case],
    env: install_env,
    suite: 'install',
    timeout: 600,
  )
endforeach

if get_option('plugin').allowed()
  test('dev', find_program('test_dev.py'), args: [meson.project_source_root(), command],
    suite: 'install', timeout: 600)
endif
