nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
cuda_sources = files('absent.c')
cuda_deps = []
if have_cuda
  cuda_root = fs.parent(fs.parent(nvcc.full_path()))
  # Headers only: nothing installed links a CUDA library.
  cuda_headers_dep = declare_dependency(compile_args: ['-isystem', cuda_root / 'include'])
endif
