command_sources += files(
  'address.c',
  'identity.c',
  'pipeline.c',
  'result.c',
  'secrets.c',
  'settings.c',
  'source.c',
  'text.c',
)
