nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = false
if nvcc.found()
  cuda_root = fs.parent(fs.parent(nvcc.full_path()))
  # Headers only: nothing installed links a CUDA library.
  cuda_headers_dep = declare_dependency(
    compile_args: cuda_root == '/usr' ? [] : ['-isystem', cuda_root / 'include'])
  have_cuda = cc.has_header_symbol('cuda.h', 'cuLibraryLoadData', dependencies: cuda_headers_dep,
    required: get_option('cuda'))
endif

cuda_sources = files('absent.c')
cuda_deps = []
if not have_cuda
  subdir_done()
endif

wanted_gpus = get_option('gpu_architectures')
if wanted_gpus == ['auto']
  wanted_gpus = ['75', '80', '90', '100', '120']
  # Unlike the other 8.x GPUs, Jetson Orin does not run the machine code of 8.0.
  wanted_gpus += host_machine.cpu_family() == 'aarch64' ? ['87'] : []
endif
known_gpus = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
nvcc_args = ['-gencode=arch=compute_75,code=compute_75']
foreach gpu : wanted_gpus
  if 'sm_' + gpu in known_gpus
    nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(gpu)
  endif
endforeach
if get_option('werror')
  nvcc_args += '-Werror=all-warnings'
endif

fatbin = custom_target('kernels.fatbin',
  input: 'device/kernels.cu',
  output: 'kernels.fatbin',
  depfile: 'kernels.d',
  command: [nvcc, '-fatbin', '-std=c++17', '--threads=0', '-Xfatbin=-compress-all', nvcc_args,
    '-I', meson.project_source_root(), '-I', meson.project_source_root() / 'include',
    '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
)
fatbin_source = custom_target('fatbin.c',
  input: fatbin,
  output: 'fatbin.c',
  command: [find_program('bin2c', dirs: cuda_root / 'bin'), '--const', '--type', 'longlong',
    '--name', 'nppstats_fatbin', '@INPUT@'],
  capture: true,
)

cuda_sources = [
  files('cells.c', 'driver.c', 'engine.c', 'enqueue.c', 'job.c', 'scales.c',
    'schedule.c', 'staging.c'),
  fatbin_source,
]
cuda_deps = [cuda_headers_dep.partial_dependency(compile_args: true), dl_dep]
