# libFuzzer comes with Clang, whichever compiler builds the project. For a longer run:
#   build/tests/fuzz/fuzz-parsers -dict=tests/fuzz/parsers.dict -max_total_time=600
clang = find_program('clang', required: false)
pkg_config = find_program('pkg-config', required: false)
if not clang.found() or not pkg_config.found() or meson.is_cross_build()
  subdir_done()
endif
clang_runtime = run_command(clang, '--print-runtime-dir', check: false).stdout().strip()
if not (fs.exists(clang_runtime / 'libclang_rt.fuzzer.a') or
    fs.exists(clang_runtime / 'libclang_rt.fuzzer-@0@.a'.format(host_machine.cpu())))
  subdir_done()
endif

fuzz_libdir = gst_dep.get_variable('libdir')
fuzz_flags = run_command(pkg_config, '--cflags', '--libs', 'gstreamer-video-1.0', check: true,
  env: {'PKG_CONFIG_PATH': ':'.join([fuzz_libdir / 'pkgconfig'] + get_option('pkg_config_path'))},
).stdout().split()
fuzz_parsers = custom_target('fuzz-parsers',
  input: ['fuzz-parsers.c', '../../gst/video/parse.c'],
  output: 'fuzz-parsers',
  command: [clang, '-g', '-O1', '-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all',
    '-I', meson.project_source_root(), '-I', meson.project_source_root() / 'include',
    '@INPUT@', '-o', '@OUTPUT@', fuzz_flags, '-Wl,-rpath,' + fuzz_libdir],
  depend_files: '../../gst/video/parse.h',
)
test('fuzz-parsers', find_program('env'),
  args: [fuzz_parsers, '-seed=1', '-runs=50000', '-max_len=128', '-verbosity=0',
    '-dict=' + meson.current_source_dir() / 'parsers.dict'],
  suite: 'fuzz', timeout: 600)
