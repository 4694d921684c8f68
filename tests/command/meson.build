if not command.found()
  subdir_done()
endif

command_env = {
  'NPPSTATS_COMMAND': command.full_path(),
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'INSTALL_PLAN': meson.project_build_root() / 'meson-info' / 'intro-install_plan.json',
  'PYTHONDONTWRITEBYTECODE': '1',
}

subdir('fake-nvcodec')
rtsp_camera = executable('rtsp-camera', 'rtsp-camera.c', dependencies: [
  dependency('gio-2.0'),
  dependency('gstreamer-rtsp-server-1.0', required: false, disabler: true),
])

command_python = find_program('python3')
foreach name : ['http', 'mqtt', 'pictures', 'reload', 'secrets', 'service', 'view', 'watch', 'web', 'webhook']
  test('command-' + name, command_python, args: files('test_@0@.py'.format(name)),
    env: command_env, depends: command, suite: 'command', timeout: 300)
endforeach

test('command-hls', command_python, args: files('test_hls.py'),
  env: command_env, depends: command, suite: ['command', 'slow'], timeout: 300)

fake_v4l2 = shared_module('fake-v4l2', 'fake-v4l2.c', override_options: ['b_sanitize=none'])
test('command-device', command_python, args: files('test_device.py'),
  env: command_env + {'FAKE_V4L2': fake_v4l2.full_path()},
  depends: [command, fake_v4l2], suite: ['command', 'device'], timeout: 300)

test('command-rtsp', command_python, args: files('test_rtsp.py'),
  env: command_env + {'RTSP_CAMERA': rtsp_camera.full_path()},
  depends: [command, rtsp_camera], suite: 'command', timeout: 300)

test('command-nvdec', command_python, args: files('test_nvdec.py'),
  env: command_env + {
    'GST_PLUGIN_PATH': meson.current_build_dir() / 'fake-nvcodec',
    'GST_REGISTRY': meson.current_build_dir() / 'registry-fake.bin',
  },
  depends: [command, fake_nvcodec], suite: 'command', timeout: 300)

foreach name : ['browser', 'fleet', 'shards']
  test('command-' + name, command_python, args: files('test_@0@.py'.format(name)),
    env: command_env + {'RTSP_CAMERA': rtsp_camera.full_path()},
    depends: [command, rtsp_camera], suite: ['command', 'slow'], timeout: 600)
endforeach

test('command-alerts', find_program('promtool', required: false, disabler: true),
  args: ['test', 'rules', files('alerts-test.yml')], suite: 'command')
