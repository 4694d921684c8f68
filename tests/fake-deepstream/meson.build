# A stand-in for DeepStream's headers and libraries, so that NVMM is tested where it is not installed.
fake_deepstream_headers_dep = declare_dependency(include_directories: '.')
fake_deepstream_dep = declare_dependency(
  link_with: shared_library('nvds_meta', 'meta.c', 'surfaces.c',
    dependencies: [gst_video_dep, nppstats_dep]),
  dependencies: fake_deepstream_headers_dep,
)
