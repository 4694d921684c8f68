cpu_sources = files('backend.c', 'reference.c')
cpu_libraries = []
