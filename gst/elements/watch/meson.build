plugin_sources += files(
  'camera.c', 'clock.c', 'cuts.c', 'evidence.c', 'health.c', 'motion.c', 'outline.c', 'patch.c', 'report.c',
  'request.c', 'sketch.c', 'settings.c', 'store.c', 'tiles.c', 'watch.c',
  'faults/blurred.c', 'faults/covered.c', 'faults/exposure.c', 'faults/frozen.c', 'faults/moved.c',
  'faults/tampering.c',
  'view/comparison.c', 'view/format.c', 'view/learning.c', 'view/look.c', 'view/patches.c',
  'view/view.c', 'view/window.c',
)
