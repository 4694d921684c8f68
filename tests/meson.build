subdir('kernels')
if get_option('plugin').allowed()
  subdir('manual')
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
