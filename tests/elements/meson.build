gst_check_dep = dependency('gstreamer-check-1.0', required: get_option('tests'), disabler: true)
gst_app_dep = dependency('gstreamer-app-1.0', required: get_option('tests'), disabler: true)

rig_args = plugin_args
rig_deps = [gst_check_dep, gst_app_dep, gst_video_dep, gst_analytics_dep, png_dep, math_dep]
if gst_cuda_dep.found()
  rig_args += ['-DHAVE_GST_CUDA', '-DGST_USE_UNSTABLE_API']
  rig_deps += [gst_cuda_dep, cuda_headers_dep, dl_dep]
else
  rig_deps += nppstats_dep
endif
rig_dep = declare_dependency(
  link_with: static_library('rig', 'gpu.c', 'oracle.c', 'paths.c', 'rig.c',
    c_args: rig_args, dependencies: rig_deps, include_directories: project_includes),
  compile_args: rig_args,
  dependencies: rig_deps,
  include_directories: project_includes,
)

element_variables = {'GST_PLUGIN_PATH': meson.project_build_root() / 'gst'}
element_env = environment(element_variables +
  {'GST_REGISTRY': meson.current_build_dir() / 'registry.bin'})
if have_cuda
  # The stand-in driver changes what nvcodec registers, so it gets a registry of its own.
  element_fake_env = environment(element_variables + {
    'GST_REGISTRY': meson.current_build_dir() / 'registry-fake-cuda.bin',
    'NPPSTATS_TEST_REQUIRE_GPU': '1',
  })
  element_fake_env.prepend('LD_LIBRARY_PATH', fake_cuda_dir)
endif

# Each runs on every backend present, and again on the stand-in driver. The value is its suites.
element_tests = {
  'figures': [], 'random': [], 'refusals': [], 'regions': [], 'stream': [], 'pairing': [],
  'caps': [], 'labels': [], 'masks': [], 'chaos': [], 'endurance': ['slow'],
  'steering': [], 'backlog': [], 'fields': [], 'similarity': [],
}
if gst_cuda_dep.found()
  element_tests += {'cuda': ['gpu']}
endif
foreach name, suites : element_tests
  program = executable('test-' + name, 'test-@0@.c'.format(name), dependencies: rig_dep)
  test('elements-' + name, program, env: element_env, depends: plugin,
    suite: ['elements'] + suites, timeout: 900)
  if have_cuda
    test('elements-@0@-fake-cuda'.format(name), program, env: element_fake_env,
      depends: [plugin, fake_cuda], suite: ['elements-fake-cuda'] + ('slow' in suites ? ['slow'] : []),
      timeout: 900)
  endif
endforeach

if gst_cuda_dep.found()
  test('elements-faults', executable('test-faults', 'test-faults.c',
      dependencies: [rig_dep, fake_cuda_dep]),
    env: element_fake_env, depends: plugin, suite: 'elements-fake-cuda', timeout: 300)
endif
test('elements-year',
  executable('test-year', 'test-year.c', dependencies: [rig_dep, plugin_internal_dep]),
  env: element_env, suite: 'elements', timeout: 300)
test('elements-digits', executable('test-digits', 'test-digits.c', dependencies: plugin_internal_dep),
  protocol: 'tap', suite: 'elements', timeout: 300)

script_env = environment(element_variables + {
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'PYTHONDONTWRITEBYTECODE': '1',
})
foreach test : [
  ['logs', 'test_logs.py', [], []],
  ['scores', 'test_similarity.py', [], []],
  ['encodes', 'test_encodes.py', [], []],
  ['clips-ffmpeg', 'test_clips.py', ['AgainstFfmpeg'], []],
  ['clips-nvdec', 'test_clips.py', ['OnNvdec'], ['gpu']],
]
  test('elements-' + test[0], find_program(test[1]), args: test[2], env: script_env,
    depends: plugin, suite: ['elements'] + test[3], timeout: 600)
endforeach
# A sanitizer reserves far more address space than this test allows.
if get_option('b_sanitize') == 'none'
  test('elements-limits', find_program('test_limits.py'), env: script_env, depends: plugin,
    suite: 'elements', timeout: 300)
endif
# The system's Python loads the plugin, so it needs the system's GStreamer and no sanitizer.
if get_option('b_sanitize') == 'none' and gst_dep.get_variable('prefix') == '/usr'
  test('elements-numpy', find_program('test_numpy.py'), env: script_env, depends: plugin,
    suite: 'elements')
endif
