cpu_sources = []
cpu_libraries = []
