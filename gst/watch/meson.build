plugin_sources += files('evidence.c', 'health.c', 'report.c', 'tiles.c', 'watch.c', 'watchdog.c')
plugin_deps += math_dep
