command_sources += files(
  'address.c',
  'identity.c',
  'pipeline.c',
  'result.c',
  'settings.c',
  'source.c',
  'text.c',
)
