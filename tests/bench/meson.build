# What the GPU benchmarks share. It is a disabler without the CUDA runtime.
gpu_bench_dep = declare_dependency(
  link_with: static_library('gpu-bench', 'gpu-report.c', 'gpu-timer.c', 'pictures.c',
    dependencies: cuda_runtime_dep),
  dependencies: cuda_runtime_dep,
)
bench_tables = []

if have_real_npp
  gpu_npp = executable('gpu-npp', 'gpu-npp.c', 'gpu-npp-call.c', 'gpu-npp-together.c',
    # Where it finds the libraries that it opens.
    build_rpath: ':'.join(fs.parent(libnppstats_npp.full_path()), cuda_root / 'lib64'),
    link_depends: libnppstats_npp,
    dependencies: gpu_bench_dep,
  )
  bench_tables += meson.current_build_dir() / 'gpu-npp.csv'
  benchmark('gpu-npp', gpu_npp, args: ['--csv', bench_tables[-1]], suite: 'gpu', timeout: 600)
endif

if have_cuda and not is_disabler(gpu_bench_dep)
  gpu_peers = custom_target('gpu-peers.o', input: 'gpu-peers.cu', output: 'gpu-peers.o',
    command: [nvcc, '-c', '-O2', '-Xcompiler=-fPIC', nvcc_args, '-I', meson.project_source_root(),
      '-o', '@OUTPUT@', '@INPUT@'],
    depend_files: 'gpu-peers.h',
  )
  gpu_cub = executable('gpu-cub', 'gpu-cub.c', gpu_peers, link_args: '-lstdc++',
    dependencies: gpu_bench_dep)
  bench_tables += meson.current_build_dir() / 'gpu-cub.csv'
  benchmark('gpu-cub', gpu_cub, args: ['--csv', bench_tables[-1]], suite: 'gpu', timeout: 600)
  benchmark('gpu-frames', executable('gpu-frames', 'gpu-frames.c', dependencies: gpu_bench_dep),
    suite: 'gpu', timeout: 600)
  benchmark('gpu-similarity',
    executable('gpu-similarity', 'gpu-similarity.c', gpu_peers, link_args: '-lstdc++',
      build_rpath: cuda_root / 'lib64', dependencies: [gpu_bench_dep, dl_dep]),
    suite: 'gpu', timeout: 600)
endif

# Optimised in any build, since the bare read is a yardstick.
cpu_read = static_library('cpu-read', 'cpu-read.c', c_args: '-O3', pic: true)
benchmark('cpu-frames',
  executable('cpu-frames', 'cpu-frames.c', link_with: cpu_read, dependencies: nppstats_dep),
  args: ['--csv', meson.current_build_dir() / 'cpu-frames.csv'], suite: 'cpu', timeout: 600)
benchmark('cpu-similarity', executable('cpu-similarity', 'cpu-similarity.c', dependencies: nppstats_dep),
  suite: 'cpu', timeout: 600)

cpu_opencv = shared_module('cpu-opencv', 'cpu-opencv.c',
  link_with: cpu_read, dependencies: nppstats_dep)
bench_tables += meson.current_build_dir() / 'cpu-opencv.csv'
benchmark('cpu-opencv', find_program('cpu-opencv.py'),
  args: [cpu_opencv, '--csv', bench_tables[-1]], suite: 'cpu', timeout: 1200)

if get_option('plugin').allowed()
  bench_tables += meson.current_build_dir() / 'watch-ffmpeg.csv'
  benchmark('watch-ffmpeg', executable('watch-ffmpeg', 'watch-ffmpeg.c', dependencies: film_dep),
    args: ['--csv', bench_tables[-1]], env: element_env, depends: plugin, timeout: 600)
  foreach backend : gst_cuda_dep.found() ? ['cpu', 'gpu'] : ['cpu']
    name = 'pipeline-' + backend
    bench_tables += meson.current_build_dir() / name + '.csv'
    benchmark(name,
      executable(name, name + '.c', 'pipeline-features.c', 'pipeline-timer.c', dependencies: rig_dep),
      args: ['--csv', bench_tables[-1]], env: element_env, depends: plugin, suite: backend,
      timeout: 600)
  endforeach
endif

# Last, and of the tables that the benchmarks above have left.
python = import('python').find_installation(modules: ['matplotlib'], required: false)
if python.found() and bench_tables.length() > 0
  benchmark('chart', python, priority: -1,
    args: [files('chart.py'), '--output', meson.current_build_dir() / 'performance.png', bench_tables])
endif

# These skip unless NPPSTATS_BENCH_VIDEO names a video.
foreach name : get_option('plugin').allowed() ? ['fleet-capacity', 'whole-files'] : []
  benchmark(name, find_program(name + '.py'), args: meson.project_build_root(), depends: command,
    timeout: 900)
endforeach
