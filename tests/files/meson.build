if not command.found()
  subdir_done()
endif

files_env = command_env + {'PYTHONPATH': meson.project_source_root() / 'tests' / 'command'}
foreach name : ['analyze', 'compare', 'conversions', 'damage', 'events', 'formats', 'ladders',
  'offsets', 'outputs', 'times']
  test('files-' + name, command_python, args: files('test_@0@.py'.format(name)),
    env: files_env, depends: command, suite: 'files', timeout: 300)
endforeach
test('files-parts', command_python, args: files('test_parts.py'), env: files_env, depends: command,
  suite: ['files', 'gpu'], timeout: 600)
test('files-gpu', command_python, args: files('test_gpu.py'), env: files_env, depends: command,
  suite: ['files', 'gpu'], timeout: 600)
