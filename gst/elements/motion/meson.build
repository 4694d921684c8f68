plugin_sources += files('timeline.c')
