plugin_sources += files('cuts.c', 'evidence.c', 'health.c', 'patch.c', 'report.c', 'sketch.c',
  'tiles.c', 'watch.c')
