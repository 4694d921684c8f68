command_sources += files(
  'coding.c',
  'crew.c',
  'damage.c',
  'decoder.c',
  'demuxer.c',
  'entry.c',
  'feed.c',
  'formats.c',
  'frame.c',
  'input.c',
  'integrity.c',
  'listener.c',
  'reader.c',
  'scaler.c',
  'splitter.c',
  'staffing.c',
  'timeline.c',
  'units.c',
  'worker.c',
  gst_cuda_dep.found() ? 'nvdec.c' : 'nvdec-absent.c',
)

# FFmpeg 4.4 or later.
foreach name, version : {'avformat': '58.76', 'avcodec': '58.134', 'avutil': '56.70', 'swscale': '5.9'}
  command_deps += dependency('lib' + name, version: '>= ' + version,
    required: get_option('tools'), disabler: true)
endforeach
if gst_cuda_dep.found()
  command_deps += [gst_cuda_dep, cuda_headers_dep, dl_dep]
endif
