libnppstats_npp = shared_library('nppstats-npp', 'call.c', 'functions.c', 'stream.c',
  c_args: '-DG_LOG_DOMAIN="nppstats-npp"',
  dependencies: [nppstats_dep, dl_dep],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  # Its users link only this library, which then has to find libnppstats under any prefix.
  install_rpath: '$ORIGIN',
  install: true,
)
nppstats_npp_dep = declare_dependency(link_with: libnppstats_npp,
  include_directories: include_directories('../../include/nppstats/npp'))

# The headers have NPP's names, so they have a folder that only this pkg-config file points to.
install_subdir('../../include/nppstats/npp', install_dir: get_option('includedir') / 'nppstats')
pkgconfig.generate(libnppstats_npp, subdirs: 'nppstats/npp',
  description: 'The statistics functions of NPP, on the kernels of libnppstats')
