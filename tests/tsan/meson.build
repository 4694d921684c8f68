shared_module('glib-sync', 'glib-sync.c',
  dependencies: [glib_dep.partial_dependency(compile_args: true), dl_dep],
  override_options: 'b_sanitize=none',
)
canary = executable('canary', 'canary.c', dependencies: dependency('gstreamer-1.0'))
test('locked-counter-is-no-race', canary, suite: 'tsan')
test('unlocked-counter-is-a-race', find_program('sh'),
  args: ['-c', '"$0" race 2>&1 | grep "data race .*canary.c"', canary],
  suite: 'tsan',
)
