command_sources += files(
  'analyze.c',
  'compare.c',
  'outputs.c',
  'plot.c',
  'video.c',
)
