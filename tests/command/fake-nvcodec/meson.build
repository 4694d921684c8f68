# Alone in its folder, since GStreamer loads every library under a plugin path.
fake_nvcodec = shared_module('gstnvcodec', 'plugin.c', dependencies: gst_video_dep)
