kernel_test_support = static_library('kernel-test-support', 'case.c', 'variants.c',
  include_directories: project_includes, dependencies: [glib_dep, math_dep])

kernel_tests = {'known': [], 'maps': [], 'properties': [], 'windows': [], 'huge': ['slow']}
# The thread sanitizer's shadow of a 4 GiB image would fill the machine.
if get_option('b_sanitize') == 'thread'
  kernel_tests = {'known': [], 'maps': [], 'properties': [], 'windows': []}
endif

foreach name, suites : kernel_tests
  program = executable('test-' + name, 'test-' + name + '.c',
    link_with: kernel_test_support, dependencies: nppstats_dep)
  test('kernels-' + name, program, args: ['--run-prefix', '/cpu'],
    protocol: 'tap', suite: ['kernels'] + suites, timeout: 900)
  test('kernels-' + name + '-gpu', program, args: ['--run-prefix', '/cuda'],
    protocol: 'tap', suite: ['gpu'] + suites, timeout: 900)
  if have_cuda and name in ['properties', 'windows']
    test('kernels-' + name + '-on-fake-driver', program, args: ['--run-prefix', '/cuda'],
      env: fake_cuda_env, depends: fake_cuda, protocol: 'tap', suite: 'kernels', timeout: 900)
  endif
endforeach

if not have_cuda
  subdir_done()
endif

# The same device code, launched by another build of cuda/driver.c.
test('kernels-reversed-gpu',
  executable('test-reversed', 'test-properties.c', '../../cuda/driver.c',
    c_args: '-DREVERSE_BLOCKS=1', link_with: kernel_test_support, dependencies: core_internal_dep),
  args: ['--run-prefix', '/cuda'], protocol: 'tap', suite: 'gpu', timeout: 900)
