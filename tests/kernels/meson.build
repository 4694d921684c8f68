kernel_test_support = static_library('kernel-test-support', 'case.c', 'variants.c',
  dependencies: nppstats_dep)

kernel_tests = {'known': [], 'properties': [], 'huge': ['slow']}
# The thread sanitizer's shadow of a 4 GiB image would fill the machine.
if get_option('b_sanitize') == 'thread'
  kernel_tests = {'known': [], 'properties': []}
endif

foreach name, suites : kernel_tests
  program = executable('test-' + name, 'test-' + name + '.c',
    link_with: kernel_test_support, dependencies: nppstats_dep)
  test('kernels-' + name, program, args: ['--run-prefix', '/cpu'],
    protocol: 'tap', suite: ['kernels'] + suites, timeout: 900)
  test('kernels-' + name + '-gpu', program, args: ['--run-prefix', '/cuda'],
    protocol: 'tap', suite: ['gpu'] + suites, timeout: 900)
endforeach
