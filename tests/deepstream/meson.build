# Each test runs with the stand-in for DeepStream, on the stand-in driver and on a GPU, through a
# plugin built with the stand-in's headers. Where DeepStream is installed, it runs with that too.
stand_in_plugin = shared_library('gstnppstats', plugin_main, deepstream_sources,
  kwargs: plugin_options,
  dependencies: [plugin_common_dep, fake_deepstream_headers_dep],
)
variants = {'stand-in': [fake_deepstream_dep, stand_in_plugin]}
if have_deepstream
  # Some of the libraries need the driver, which a machine that builds may lack.
  deepstream_libraries = [declare_dependency(link_args: '-Wl,--allow-shlib-undefined')]
  foreach name : ['nvbufsurface', 'nvds_meta', 'nvdsgst_meta', 'nvdsgst_helper']
    deepstream_libraries += cc.find_library(name, required: false, disabler: true,
      dirs: get_option('deepstream_includes') / '../../lib')
  endforeach
  variants += {'nvidia': [declare_dependency(
    dependencies: [deepstream_headers_dep, deepstream_libraries]), plugin]}
endif

# Without one, a program that links NVIDIA's libraries cannot even start and skip.
has_driver = find_program('nvidia-smi', required: false).found()

foreach variant, parts : variants
  dependencies = [parts[0], rig_dep, nppstats_dep, dl_dep]
  support = static_library('support-' + variant, 'mux.c', 'support.c', dependencies: dependencies)
  variables = {'GST_PLUGIN_PATH': fs.parent(parts[1].full_path())}
  registry = meson.current_build_dir() / 'registry-' + variant
  gpu_env = variables + {'GST_REGISTRY': registry + '.bin'}
  fake_env = environment(variables +
    {'GST_REGISTRY': registry + '-fake-cuda.bin', 'NPPSTATS_TEST_REQUIRE_GPU': '1'})
  fake_env.prepend('LD_LIBRARY_PATH', fake_cuda_dir)
  foreach name : ['nvmm', 'batches', 'cameras', 'gate']
    program = executable('test-@0@-@1@'.format(name, variant), 'test-@0@.c'.format(name),
      link_with: support, dependencies: dependencies)
    if variant == 'stand-in' or has_driver
      test('deepstream-@0@-@1@-gpu'.format(name, variant), program, env: gpu_env, depends: parts[1],
        suite: ['deepstream', 'gpu'], timeout: 600)
    endif
    if variant == 'stand-in'
      test('deepstream-' + name, program, env: fake_env, depends: [parts[1], fake_cuda],
        suite: ['deepstream', 'elements-fake-cuda'], timeout: 600)
    endif
  endforeach
  if nvidia['cudart'].found()
    benchmark('batches-' + variant,
      executable('bench-batches-' + variant, 'bench-batches.c', link_with: support,
        dependencies: [dependencies, cuda_headers_dep, nvidia['cudart']],
        build_rpath: cuda_root / 'lib64'),
      env: gpu_env, depends: parts[1], suite: 'gpu', timeout: 600)
  endif
endforeach
