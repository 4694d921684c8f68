plugin_sources += files('cuts.c', 'evidence.c', 'patch.c', 'sketch.c', 'health.c', 'report.c', 'tiles.c', 'watch.c', 'watchdog.c')
plugin_deps += math_dep
