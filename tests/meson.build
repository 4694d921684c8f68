if get_option('plugin').allowed()
  subdir('manual')
endif
