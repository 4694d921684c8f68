# Optimised in any build, since it draws frames of up to 4K.
gate_scene = static_library('gate-scene', 'scene.c', c_args: '-O3', dependencies: rig_dep)
gate_stand = static_library('gate-stand', 'stand.c', dependencies: rig_dep)

foreach name : ['scenes', 'stream']
  program = executable('test-' + name, 'test-@0@.c'.format(name),
    link_with: [gate_stand, gate_scene], dependencies: rig_dep)
  test('gate-' + name, program, env: element_env, depends: plugin, suite: 'gate', timeout: 600)
  if name == 'stream' and gst_cuda_dep.found()
    test('gate-stream-fake-cuda', program, env: element_fake_env, depends: [plugin, fake_cuda],
      suite: 'gate', timeout: 600)
  endif
endforeach
test('gate-footage', find_program('test_footage.py'), env: script_env, depends: plugin,
  suite: 'gate', timeout: 600)

benchmark('gate', find_program('bench-gate.py'),
  args: executable('bench-gate', 'bench-gate.c', link_with: gate_scene, dependencies: rig_dep),
  env: element_env, depends: plugin, suite: ['cpu', 'gpu'], timeout: 900)
