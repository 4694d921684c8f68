plugin_sources += files(
  'areas.c', 'changes.c', 'clock.c', 'detector.c', 'gate.c', 'grid.c', 'levels.c', 'light.c',
  'marks.c', 'means.c', 'report.c', 'source.c', 'spots.c',
)
