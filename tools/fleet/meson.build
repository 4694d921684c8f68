command_sources += files(
  'camera.c',
  'config.c',
  'event-log.c',
  'metrics.c',
  'monitor.c',
  'watch.c',
)
