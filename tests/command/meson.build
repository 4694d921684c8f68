if not command.found()
  subdir_done()
endif

command_env = {
  'NPPSTATS_COMMAND': command.full_path(),
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'PYTHONDONTWRITEBYTECODE': '1',
}

subdir('fake-nvcodec')
rtsp_camera = executable('rtsp-camera', 'rtsp-camera.c', dependencies: dependency(
  'gstreamer-rtsp-server-1.0', required: false, disabler: true))

command_python = find_program('python3')
test('command-watch', command_python, args: files('test_watch.py'),
  env: command_env, depends: command, suite: 'command', timeout: 300)

test('command-nvdec', command_python, args: files('test_nvdec.py'),
  env: command_env + {
    'GST_PLUGIN_PATH': meson.current_build_dir() / 'fake-nvcodec',
    'GST_REGISTRY': meson.current_build_dir() / 'registry-fake.bin',
  },
  depends: [command, fake_nvcodec], suite: 'command', timeout: 300)

test('command-fleet', command_python, args: files('test_fleet.py'),
  env: command_env + {'RTSP_CAMERA': rtsp_camera.full_path()},
  depends: [command, rtsp_camera], suite: ['command', 'slow'], timeout: 600)

test('command-alerts', find_program('promtool', required: false, disabler: true),
  args: ['test', 'rules', files('alerts-test.yml')], suite: 'command')
