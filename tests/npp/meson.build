npp_harness_deps = [nppstats_dep, dl_dep]
if have_cuda
  npp_harness_deps += cuda_headers_dep
endif
npp_harness_dep = declare_dependency(
  link_with: static_library('npp-harness', 'answer.c', 'function.c', 'trial.c',
    dependencies: npp_harness_deps),
  dependencies: npp_harness_deps,
)
# Set below, for the benchmarks too.
cuda_runtime_dep = disabler()
have_real_npp = false

test('npp-statuses', executable('test-statuses', 'test-statuses.c', c_args: '-DREAL_NPP=0',
  dependencies: [npp_harness_dep, nppstats_npp_dep]), protocol: 'tap', suite: 'npp', timeout: 120)
test('npp-interface', find_program('test_interface.py'),
  args: [libnppstats_npp, have_cuda ? cuda_root / 'include' : '', get_option('c_args')],
  suite: 'npp',
  timeout: 300,
)
test_calls = executable('test-calls', 'test-calls.c',
  dependencies: [npp_harness_dep, nppstats_npp_dep])
test('npp-calls', test_calls, suite: ['npp', 'gpu'], timeout: 300)

if not have_cuda
  subdir_done()
endif
test('npp-calls-on-fake-driver', test_calls, env: fake_cuda_env, depends: fake_cuda, suite: 'npp',
  timeout: 300)

# NVIDIA's libraries, in nvcc's own toolkit or else on the linker's path.
nvidia = {}
foreach name : ['cudart', 'nppist', 'npps']
  nvidia += {name: cc.find_library(name, dirs: [cuda_root / 'lib64', cuda_root / 'lib'],
    required: false)}
endforeach
if not nvidia['cudart'].found()
  subdir_done()
endif
cuda_runtime_dep = declare_dependency(
  link_with: static_library('npp-runtime', 'runtime.c', dependencies: npp_harness_deps),
  dependencies: [npp_harness_dep, nvidia['cudart']],
)

test('npp-streams', executable('test-streams', 'test-streams.c',
  dependencies: [cuda_runtime_dep, nppstats_npp_dep]), suite: ['npp', 'gpu'], timeout: 300)

real_npp_deps = [nvidia['nppist'], nvidia['npps']]
have_real_npp = (nvidia['nppist'].found() and nvidia['npps'].found() and cc.compiles(
  '#include <npp.h>\n_Static_assert(NPP_VER_MAJOR == 13, "");',
  dependencies: cuda_headers_dep, name: 'NPP 13'))
if not have_real_npp
  subdir_done()
endif

test('npp-statuses-of-nvidia', executable('test-statuses-of-nvidia', 'test-statuses.c',
  c_args: '-DREAL_NPP=1', dependencies: [npp_harness_dep, real_npp_deps]),
  protocol: 'tap', suite: 'npp', timeout: 120)

twin_theirs = executable('twin-nvidia', 'twin.c', dependencies: [cuda_runtime_dep, real_npp_deps])
twin_ours = executable('twin-ours', objects: twin_theirs.extract_objects('twin.c'),
  dependencies: [cuda_runtime_dep, nppstats_npp_dep])
test('npp-twins', find_program('test_twins.py'), args: [twin_theirs, twin_ours],
  suite: ['npp', 'gpu'], timeout: 300)

if get_option('plugin').allowed()
  test('npp-beside-nvidia',
    executable('test-beside-nvidia', 'test-beside-nvidia.c',
      dependencies: [cuda_runtime_dep, real_npp_deps, dependency('gstreamer-1.0')]),
    env: {
      'GST_PLUGIN_PATH': meson.project_build_root() / 'gst',
      'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
    },
    protocol: 'tap',
    suite: ['npp', 'gpu'],
    timeout: 120,
  )
endif
