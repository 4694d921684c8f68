#include "gst/video/caps.h"

#include "gst/failure.h"
#include "gst/locking.h"

#define BAD_CAPS(error, ...) GST_NPP_FAIL(error, STREAM, FORMAT, "Bad caps: " __VA_ARGS__)

typedef struct {
  const char *name;
  int depth, x_shift, y_shift;
  int shift; /* of a value within its sample */
} Samples;

static gboolean names_samples(const GstStructure *fields) {
  return gst_structure_has_field(fields, "samples") ||
         gst_structure_has_field(fields, "sample-depth") ||
         gst_structure_has_field(fields, "chroma-x-shift") ||
         gst_structure_has_field(fields, "chroma-y-shift");
}

static gboolean read_number(const GstStructure *fields, const char *name, int lowest, int highest,
                            int *number, GError **error) {
  return (gst_structure_get_int(fields, name, number) && *number >= lowest && *number <= highest) ||
         BAD_CAPS(error, "with format=%s, %s must be an int from %d to %d",
                  gst_structure_get_string(fields, "format"), name, lowest, highest);
}

static gboolean read_samples(const GstStructure *fields, const GstVideoFormatInfo *carrier,
                             Samples *samples, GError **error) {
  samples->name = gst_structure_get_string(fields, "samples");
  if (!samples->name || !*samples->name)
    return BAD_CAPS(error, "samples must be a string that names the frames' own format");
  if (carrier->n_planes != carrier->n_components)
    return BAD_CAPS(error, "samples needs a planar format, which %s is not", carrier->name);
  gboolean is_deep = carrier->depth[0] > 8;
  int most = GST_VIDEO_FORMAT_INFO_IS_YUV(carrier) ? GST_NPP_MAX_CHROMA_SHIFT : 0;
  return read_number(fields, "sample-depth", is_deep ? 9 : 8, is_deep ? 16 : 8, &samples->depth,
                     error) &&
         read_number(fields, "chroma-x-shift", 0, most, &samples->x_shift, error) &&
         read_number(fields, "chroma-y-shift", 0, most, &samples->y_shift, error);
}

static GstVideoFormatInfo *describe_samples(const GstVideoFormatInfo *carrier, Samples samples) {
  GstVideoFormatInfo *format = g_memdup2(carrier, sizeof *carrier);
  format->name = g_intern_string(samples.name);
  for (guint c = 0; c < format->n_components; c++) {
    format->depth[c] = samples.depth;
    format->shift[c] += samples.shift;
  }
  format->w_sub[GST_VIDEO_COMP_U] = format->w_sub[GST_VIDEO_COMP_V] = samples.x_shift;
  format->h_sub[GST_VIDEO_COMP_U] = format->h_sub[GST_VIDEO_COMP_V] = samples.y_shift;
  return format;
}

static const GstVideoFormatInfo *intern(const GstVideoFormatInfo *carrier, Samples samples) {
  static GMutex lock;
  static GHashTable *formats;
  g_autofree char *key =
      g_strdup_printf("%s %d %d %d %d %s", carrier->name, samples.depth, samples.shift,
                      samples.x_shift, samples.y_shift, samples.name);
  GST_NPP_HOLD(&lock);
  if (!formats)
    formats = g_hash_table_new(g_str_hash, g_str_equal);
  if (!g_hash_table_contains(formats, key))
    g_hash_table_insert(formats, g_strdup(key), describe_samples(carrier, samples));
  return g_hash_table_lookup(formats, key);
}

const GstVideoFormatInfo *gst_npp_caps_align_high(const GstVideoFormatInfo *format) {
  int unused_bits = format->depth[0] > 8 ? 16 - (int)(format->depth[0] + format->shift[0]) : 0;
  if (unused_bits == 0)
    return format;
  g_autofree char *name = g_strconcat(format->name, "_MSB", NULL);
  return intern(format, (Samples){name, (int)format->depth[0], (int)format->w_sub[GST_VIDEO_COMP_U],
                                  (int)format->h_sub[GST_VIDEO_COMP_U], unused_bits});
}

gboolean gst_npp_caps_read(const GstCaps *caps, GstVideoInfo *info, GError **error) {
  const GstStructure *fields = gst_caps_get_structure(caps, 0);
  if (!gst_video_info_from_caps(info, caps)) {
    g_autofree char *text = gst_caps_to_string(caps);
    return BAD_CAPS(error, "%s is no valid video", text);
  }
  if (gst_caps_features_contains(gst_caps_get_features(caps, 0), GST_NPP_NVMM_FEATURE))
    info->flags |= GST_NPP_VIDEO_FLAG_NVMM;
  if (!names_samples(fields))
    return TRUE;
  Samples samples = {0};
  if (!read_samples(fields, info->finfo, &samples, error))
    return FALSE;
  info->finfo = intern(info->finfo, samples);
  return TRUE;
}

gboolean gst_npp_caps_need_video_meta(const GstVideoInfo *info) {
  const GstVideoFormatInfo *carrier = gst_video_format_get_info(GST_VIDEO_INFO_FORMAT(info));
  return carrier->w_sub[GST_VIDEO_COMP_U] != info->finfo->w_sub[GST_VIDEO_COMP_U] ||
         carrier->h_sub[GST_VIDEO_COMP_U] != info->finfo->h_sub[GST_VIDEO_COMP_U];
}

GstNppParity gst_npp_caps_get_parity(const GstVideoInfo *info, const GstBuffer *buffer) {
  if (!gst_npp_caps_have_fields(info))
    return GST_NPP_ALL_ROWS;
  return GST_VIDEO_BUFFER_IS_BOTTOM_FIELD(buffer) ? GST_NPP_BOTTOM_FIELD : GST_NPP_TOP_FIELD;
}

GstClockTime gst_npp_caps_get_period(const GstVideoInfo *info) {
  if (info->fps_n <= 0)
    return GST_CLOCK_TIME_NONE;
  return gst_util_uint64_scale_int(gst_npp_caps_have_fields(info) ? GST_SECOND / 2 : GST_SECOND,
                                   info->fps_d, info->fps_n);
}
