manual_env = environment({
  'GST_PLUGIN_PATH': meson.project_build_root() / 'gst',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
})
manual_env.prepend('PATH', meson.project_build_root() / 'tools')

# One page alone: meson test -C build manual --test-args $PWD/docs/recipes.md
test('manual', find_program('test_manual.py'),
  args: meson.project_source_root(),
  env: manual_env,
  protocol: 'tap',
  suite: 'manual',
  timeout: 600,
)
