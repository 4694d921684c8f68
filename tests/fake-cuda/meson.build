# A test runs on the stand-in driver with `env: fake_cuda_env, depends: fake_cuda`, and reaches its
# controls with fake_cuda_dep. All exist only if have_cuda.
if not have_cuda
  subdir_done()
endif

fake_cuda = shared_library('cuda',
  'contexts.c', 'launches.c', 'memory.c', 'streams.c', 'unsupported.c',
  dependencies: [core_internal_dep, dependency('threads')],
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    '-Wl,--defsym=cuStreamDestroy=cuStreamDestroy_v2', # the name that GStreamer 1.22 looks for
    '-Wl,-z,nodelete',
  ],
  link_depends: 'exports.map',
  soversion: '1',
)
# NVIDIA's codec libraries cannot work on the stand-in. Files that do not load hide them.
foreach name : ['libnvcuvid.so.1', 'libnvidia-encode.so.1']
  configure_file(input: 'exports.map', output: name, copy: true)
endforeach
fake_cuda_dep = declare_dependency(link_with: fake_cuda, dependencies: cuda_headers_dep,
  include_directories: project_includes)
fake_cuda_dir = meson.current_build_dir()
fake_cuda_env = environment({'NPPSTATS_TEST_REQUIRE_GPU': '1'})
fake_cuda_env.prepend('LD_LIBRARY_PATH', fake_cuda_dir)
