/* V4L2 devices, and the mode in which they capture. */
#pragma once

#include <gst/gst.h>

/* A part that is NULL or 0 is left as the device has it. */
typedef struct {
  const char *format; /* static caps */
  int width, height;
  double rate;
} DeviceMode;

/* Any of a format, a size and a rate, as in "mjpeg 1280x720@30". */
gboolean device_parse_mode(const char *text, DeviceMode *mode, GError **error);

/* Opens the device of a v4l2:// URI in the pipeline, and returns the element that gives its stream.
 * Fails with a list of the device's modes if it lacks this one. */
GstElement *device_add(GstElement *pipeline, const char *uri, const DeviceMode *mode,
                       GError **error);
