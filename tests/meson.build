subdir('fake-cuda')
subdir('install')
subdir('library')
subdir('kernels')
if get_option('plugin').allowed()
  subdir('elements')
  subdir('fuzz')
  subdir('command')
  subdir('files')
  subdir('manual')
  subdir('watch')
  subdir('gate')
  subdir('overlay')
endif
if get_option('b_sanitize') == 'thread' and get_option('plugin').allowed()
  subdir('tsan')
endif

# meson test --setup NAME. Tests make CUDA calls fail on purpose, so those are not findings.
require_gpu = {'NPPSTATS_TEST_REQUIRE_GPU': '1'}
add_test_setup('gpu', env: require_gpu)
foreach tool : ['memcheck', 'racecheck', 'synccheck']
  add_test_setup(tool,
    env: require_gpu,
    exe_wrapper: ['compute-sanitizer', '--tool', tool, '--error-exitcode', '1', '--quiet',
      '--require-cuda-init', 'no', '--report-api-errors', 'no'],
    timeout_multiplier: 20,
  )
endforeach

subdir('npp')
conformance = executable('conformance', 'npp/case.c', 'npp/conformance.c',
  dependencies: [npp_harness_dep, nppstats_npp_dep,
    dependency('json-glib-1.0', required: get_option('tests'), disabler: true)])
test('conformance', conformance, args: files('npp/reference.jsonl'),
  suite: ['npp', 'conformance'], timeout: 600)
test('conformance-runner', find_program('npp/test_conformance.py'), args: conformance,
  suite: 'npp', timeout: 120)

if get_option('plugin').allowed() and have_cuda
  subdir('fake-deepstream')
  subdir('deepstream')
endif

subdir('bench')
