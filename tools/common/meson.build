command_sources += files(
  'identity.c',
  'names.c',
  'pipeline.c',
  'result.c',
  'secrets.c',
  'settings.c',
  'text.c',
)
