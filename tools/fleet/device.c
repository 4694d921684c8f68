#include "tools/fleet/device.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/common/pipeline.h"
#include "tools/common/text.h"

/* So that 30 finds 29.97, and 7.5 finds 15/2. */
#define RATE_TOLERANCE 0.005
#define MAX_SIDE 32768
#define MAX_RATE 10000
#define RAW "video/x-raw, format="
/* In ordinary memory. From 1.26 v4l2src offers DMA_DRM first, which nothing here reads. */
#define READABLE                                                                                   \
  "video/x-raw; image/jpeg; video/x-h264; video/x-h265; video/x-vp8; video/x-vp9; "                \
  "video/mpeg; video/x-dv"

static const struct {
  const char *name;
  const char *alias; /* what v4l2-ctl, FFmpeg or GStreamer calls it */
  guint32 code;
  const char *caps;
} formats[] = {
    {"mjpeg", "mjpg", V4L2_PIX_FMT_MJPEG, "image/jpeg"},
    {"jpeg", "jpg", V4L2_PIX_FMT_JPEG, "image/jpeg"},
    {"h264", "h.264", V4L2_PIX_FMT_H264, "video/x-h264"},
    {"h265", "hevc", V4L2_PIX_FMT_HEVC, "video/x-h265"},
    {"yuyv", "yuy2", V4L2_PIX_FMT_YUYV, RAW "YUY2"},
    {"uyvy", "uyvy422", V4L2_PIX_FMT_UYVY, RAW "UYVY"},
    {"nv12", "nm12", V4L2_PIX_FMT_NV12, RAW "NV12"},
    {"i420", "yu12", V4L2_PIX_FMT_YUV420, RAW "I420"},
    {"grey", "gray", V4L2_PIX_FMT_GREY, RAW "GRAY8"},
    {"y16", "gray16", V4L2_PIX_FMT_Y16, RAW "GRAY16_LE"},
    {"rgb", "rgb3", V4L2_PIX_FMT_RGB24, RAW "RGB"},
    {"bgr", "bgr3", V4L2_PIX_FMT_BGR24, RAW "BGR"},
    {"raw", "uncompressed", 0, "video/x-raw"},
};

/* ---- Modes as text ---- */

static const char *find_format(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
    if (g_str_equal(name, formats[i].name) || g_str_equal(name, formats[i].alias))
      return formats[i].caps;
  return NULL;
}

static gboolean parse_word(const char *word, DeviceMode *mode) {
  if (!g_ascii_isdigit(*word))
    return !mode->format && (mode->format = find_format(word));
  char *end = NULL;
  if (strchr(word, 'x') && !mode->width) {
    mode->width = (int)MIN(g_ascii_strtoull(word, NULL, 10), MAX_SIDE);
    mode->height = (int)MIN(g_ascii_strtoull(strchr(word, 'x') + 1, NULL, 10), MAX_SIDE);
    return g_regex_match_simple("^[1-9]\\d*x[1-9]\\d*$", word, 0, 0);
  }
  if (mode->rate > 0)
    return FALSE;
  mode->rate = g_ascii_strtod(word, &end);
  return mode->rate > 0 && mode->rate <= MAX_RATE && !*end;
}

gboolean device_parse_mode(const char *text, DeviceMode *mode, GError **error) {
  *mode = (DeviceMode){0};
  g_autofree char *lowered = g_ascii_strdown(text, -1);
  g_autoptr(GString) joined = g_string_new(lowered);
  g_string_replace(joined, "×", "x", 0);
  g_string_replace(joined, " x ", "x", 0);
  g_string_replace(joined, "fps", "", 0);
  g_auto(GStrv) words = g_strsplit_set(joined->str, " \t,@", -1);
  for (char **word = words; *word; word++)
    if (**word && !parse_word(*word, mode))
      return fail(error, "Expected any of a format, a size and a rate, as in \"mjpeg 1280x720@30\" "
                         "or \"yuyv 640x480\"");
  return TRUE;
}

static const char *name_format(const GstStructure *offer) {
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
    g_autoptr(GstStructure) format = gst_structure_from_string(formats[i].caps, NULL);
    if (gst_structure_can_intersect(format, offer))
      return formats[i].name;
  }
  return gst_structure_get_name(offer);
}

/* Each format and size, at its highest rate. Of a range of sizes it gives the largest. */
static char *describe_modes(const GstCaps *offered) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < gst_caps_get_size(offered); i++) {
    g_autoptr(GstStructure) offer = gst_structure_copy(gst_caps_get_structure(offered, i));
    gst_structure_fixate_field_nearest_int(offer, "width", MAX_SIDE);
    gst_structure_fixate_field_nearest_int(offer, "height", MAX_SIDE);
    gst_structure_fixate_field_nearest_fraction(offer, "framerate", MAX_RATE, 1);
    int width = 0, height = 0, frames = 0, seconds = 1;
    gst_structure_get(offer, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height,
                      "framerate", GST_TYPE_FRACTION, &frames, &seconds, NULL);
    g_autofree char *mode = g_strdup_printf("%s %dx%d@%.4g", name_format(offer), width, height,
                                            (double)frames / seconds);
    if (!strstr(text->str, mode))
      g_string_append_printf(text, "%s%s", text->len ? ", " : "", mode);
  }
  return g_string_free(text, FALSE);
}

/* ---- The device's own mode ---- */

static void read_format(int device, guint32 type, DeviceMode *mode) {
  struct v4l2_format format = {.type = type};
  if (ioctl(device, VIDIOC_G_FMT, &format) != 0)
    return;
  /* These fields lie alike in the single-planar and the multi-planar structure. */
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
    if (formats[i].code == format.fmt.pix.pixelformat)
      mode->format = formats[i].caps;
  /* A capture card's size and rate are those of its signal, which v4l2src follows by itself. */
  if (ioctl(device, VIDIOC_QUERY_DV_TIMINGS, &(struct v4l2_dv_timings){0}) == 0)
    return;
  mode->width = (int)format.fmt.pix.width;
  mode->height = (int)format.fmt.pix.height;
  struct v4l2_streamparm parameters = {.type = type};
  const struct v4l2_fract *period = &parameters.parm.capture.timeperframe;
  if (ioctl(device, VIDIOC_G_PARM, &parameters) == 0 && period->numerator > 0)
    mode->rate = (double)period->denominator / period->numerator;
}

static gboolean read_current_mode(const char *path, DeviceMode *mode, GError **error) {
  int device = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
  if (device < 0 && errno == ENOENT)
    return fail(error, "There is no such device; is it plugged in?");
  if (device < 0)
    return fail(error, "The device cannot be opened: %s%s", g_strerror(errno),
                errno == EACCES ? "; is this user in the group \"video\"?" : "");
  read_format(device, V4L2_BUF_TYPE_VIDEO_CAPTURE, mode);
  read_format(device, V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE, mode);
  close(device);
  return TRUE;
}

/* ---- Choosing ---- */

static GstCaps *caps_of_mode(DeviceMode mode) {
  GstCaps *caps = gst_caps_from_string(mode.format ? mode.format : READABLE);
  if (mode.width > 0)
    gst_caps_set_simple(caps, "width", G_TYPE_INT, mode.width, "height", G_TYPE_INT, mode.height,
                        NULL);
  if (mode.rate > 0)
    gst_caps_set_simple(caps, "framerate", GST_TYPE_FRACTION_RANGE,
                        (int)floor(1000 * mode.rate * (1 - RATE_TOLERANCE)), 1000,
                        (int)ceil(1000 * mode.rate * (1 + RATE_TOLERANCE)), 1000, NULL);
  return caps;
}

/* Keeps the part of `caps` that is in the mode, unless there is none. */
static gboolean narrow(GstCaps **caps, DeviceMode mode) {
  g_autoptr(GstCaps) filter = caps_of_mode(mode);
  g_autoptr(GstCaps) part = gst_caps_intersect_full(*caps, filter, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty(part))
    return FALSE;
  gst_caps_replace(caps, part);
  return TRUE;
}

GstElement *device_add(GstElement *pipeline, const char *uri, const DeviceMode *mode,
                       GError **error) {
  g_autofree char *path = gst_uri_get_location(uri);
  DeviceMode current = {0};
  if (!read_current_mode(path && *path ? path : "/dev/video0", &current, error))
    return NULL;
  GstElement *source = gst_element_make_from_uri(GST_URI_SRC, uri, NULL, error);
  if (!source)
    return NULL;
  gst_bin_add(GST_BIN(pipeline), source);
  /* The device's modes are known once it is open. If that fails, the bus says why. */
  if (gst_element_set_state(source, GST_STATE_READY) == GST_STATE_CHANGE_FAILURE)
    return source;

  g_autoptr(GstPad) output = gst_element_get_static_pad(source, "src");
  g_autoptr(GstCaps) caps = gst_pad_query_caps(output, NULL);
  if (!narrow(&caps, (DeviceMode){0})) {
    fail(error, "The device has no format that can be measured");
    return NULL;
  }
  if (!narrow(&caps, *mode)) {
    g_autofree char *modes = describe_modes(caps);
    fail(error, "The device has no such mode; it has %s", modes);
    return NULL;
  }
  narrow(&caps, (DeviceMode){.width = current.width, .height = current.height});
  narrow(&caps, (DeviceMode){.format = current.format});
  narrow(&caps, (DeviceMode){.rate = current.rate});
  GstElement *filter = pipeline_add(pipeline, source, "capsfilter");
  g_object_set(filter, "caps", caps, NULL);
  return filter;
}
