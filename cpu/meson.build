cpu_sources = files('backend.c', 'buffer.c', 'dispatch.c', 'reference.c', 'runner.c',
  'tasks.c', 'worker.c')

# These follow a distribution's own flags, so its build is as fast as any. Contraction is off
# because a fused multiply-add would lengthen the chain of each running sum.
kernel_args = ['-O3', '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math']
if get_option('b_sanitize') != 'none'
  # Instrumented, the many copies of the loops would take minutes to optimise.
  kernel_args += ['-O1', '-g1']
endif

# The features are those that dispatch.c looks for.
instruction_sets = {'portable': ['-DVECTOR_BYTES=16']}
if host_machine.cpu_family() == 'x86_64'
  avx2_args = ['-mavx2', '-mbmi2', '-mpopcnt']
  instruction_sets += {
    'avx2': ['-DVECTOR_BYTES=32'] + avx2_args,
    'avx512': ['-DVECTOR_BYTES=64'] + avx2_args + ['-mavx512bw', '-mavx512dq', '-mavx512vl',
      '-mavx512vbmi', '-mavx512vbmi2', '-mavx512vnni', '-mavx512bitalg', '-mgfni'],
  }
endif

cpu_libraries = []
foreach name, args : instruction_sets
  sources = files('vector/columns.c', 'vector/count.c', 'vector/figures.c', 'vector/gaussians.c',
    'vector/narrow.c', 'vector/table.c', 'vector/wide.c', 'vector/windows.c')
  if name == 'avx512'
    sources += files('vector/sliced.c')
  elif name == 'avx2' or host_machine.cpu_family() == 'aarch64'
    sources += files('vector/patches.c')
  endif
  if name == 'portable'
    # Not vector code, but as hot, and the same on every processor.
    sources += files('histogram.c', 'levels.c', 'maps.c', 'scales.c', 'similarity.c')
    # It must round as the kernels do.
    sources += files('reference-similarity.c')
  endif
  cpu_libraries += static_library('nppstats-' + name, sources,
    c_args: kernel_args + args + ['-DINSTRUCTION_SET=' + name],
    include_directories: project_includes,
    dependencies: glib_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach
