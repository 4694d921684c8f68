core_sources = files('check.c', 'engine.c', 'enqueue.c', 'histogram.c', 'job.c', 'layout.c',
  'maps.c', 'results.c', 'similarity.c')
core_deps = [glib_dep, math_dep, cuda_deps]

core_archive = static_library('nppstats-core', core_sources, cuda_sources, cpu_sources,
  include_directories: project_includes,
  dependencies: core_deps,
  link_whole: cpu_libraries,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
# For tests that look behind the public API.
core_internal_dep = declare_dependency(link_with: core_archive,
  include_directories: project_includes, dependencies: core_deps)

libnppstats = shared_library('nppstats',
  link_whole: core_archive,
  dependencies: core_deps,
  # The first number is the soname's, which rises when a public structure changes.
  version: '1.0.0',
  install: true,
)
nppstats_dep = declare_dependency(link_with: libnppstats,
  include_directories: project_includes, dependencies: [glib_dep, math_dep])

install_headers(
  files('../include/nppstats/engine.h', '../include/nppstats/nppstats.h',
    '../include/nppstats/request.h', '../include/nppstats/results.h'),
  subdir: 'nppstats',
)
pkgconfig.generate(libnppstats, requires: 'glib-2.0',
  description: 'Sums, norms, histograms and differences of images, on CUDA or the CPU')

subdir('npp')
