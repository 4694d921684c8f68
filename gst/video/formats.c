#include "gst/video/formats.h"

/* An allow-list, because GstVideoFormatInfo misdescribes many other formats. Names rather than
 * enum values, so that those newer than the running GStreamer are simply not found. */
static const char format_names[] =
    "I420 NV12 YV12 Y42B Y444 NV21 NV16 NV61 NV24 A420 GRAY8 GRAY16_LE GRAY16_BE "
    "P010_10LE P010_10BE P012_LE P012_BE P016_LE P016_BE "
    "I420_10LE I420_10BE I420_12LE I420_12BE I422_10LE I422_10BE I422_12LE I422_12BE "
    "Y444_10LE Y444_10BE Y444_12LE Y444_12BE Y444_16LE Y444_16BE "
    "A420_10LE A420_10BE A422_10LE A422_10BE A444_10LE A444_10BE "
    "YUY2 UYVY YVYU AYUV VUYA AYUV64 "
    "RGB BGR RGBx BGRx xRGB xBGR RGBA BGRA ARGB ABGR RBGA "
    "ARGB64 ARGB64_LE ARGB64_BE RGBA64_LE RGBA64_BE BGRA64_LE BGRA64_BE ABGR64_LE ABGR64_BE "
    "GBR GBRA RGBP BGRP GBR_10LE GBR_10BE GBR_12LE GBR_12BE GBR_16LE GBR_16BE "
    "GBRA_10LE GBRA_10BE GBRA_12LE GBRA_12BE";

#define OVERLAY GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION
#define FIELDS GST_CAPS_FEATURE_FORMAT_INTERLACED

/* What caps may have beside their memory. */
static const char *const other_features[] = {OVERLAY, FIELDS, FIELDS "," OVERLAY};

static void append_with_features(GstCaps *caps, const GstCaps *plain, const char *features) {
  GstStructure *structure = gst_structure_copy(gst_caps_get_structure(plain, 0));
  if (strstr(features, FIELDS))
    gst_structure_set(structure, "interlace-mode", G_TYPE_STRING, "alternate", NULL);
  gst_caps_append_structure_full(caps, structure, gst_caps_features_from_string(features));
}

GstCaps *gst_npp_format_caps(guint letters, const char *memory) {
  g_auto(GStrv) names = g_strsplit(format_names, " ", -1);
  g_autoptr(GArray) formats = g_array_new(FALSE, FALSE, sizeof(GstVideoFormat));
  for (char **name = names; *name; name++) {
    GstVideoFormat format = gst_video_format_from_string(*name);
    if (format != GST_VIDEO_FORMAT_UNKNOWN &&
        !(letters &
          ~gst_npp_format_describe(gst_video_format_get_info(format), GST_NPP_ALL_ROWS).letters))
      g_array_append_val(formats, format);
  }
  if (formats->len == 0)
    return gst_caps_new_empty();
  g_autoptr(GstCaps) plain =
      gst_video_make_raw_caps((GstVideoFormat *)(void *)formats->data, formats->len);
  gst_caps_set_simple(plain, "width", GST_TYPE_INT_RANGE, 1, GST_NPP_MAX_SIZE, "height",
                      GST_TYPE_INT_RANGE, 1, GST_NPP_MAX_SIZE, NULL);
  GstCaps *caps = gst_caps_new_empty();
  append_with_features(caps, plain, memory);
  for (size_t i = 0; i < G_N_ELEMENTS(other_features); i++) {
    g_autofree char *features = g_strjoin(",", memory, other_features[i], NULL);
    append_with_features(caps, plain, features);
    /* Sets of features match only if they are equal, and beside another feature system memory is
     * written by some elements and left out by others. */
    if (g_str_equal(memory, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY))
      append_with_features(caps, plain, other_features[i]);
  }
  return caps;
}

static guint find_or_add_view(GstNppFormat *format, GstNppView view) {
  for (guint i = 0; i < format->n_views; i++) {
    if (format->views[i].plane == view.plane && format->views[i].channels == view.channels)
      return i;
  }
  format->views[format->n_views] = view;
  return format->n_views++;
}

GstNppFormat gst_npp_format_describe(const GstVideoFormatInfo *info, GstNppParity parity) {
  guint sample_bytes = info->depth[0] > 8 ? 2 : 1;
  gboolean is_little_endian = GST_VIDEO_FORMAT_INFO_IS_LE(info);
  GstNppFormat format = {
      .info = info,
      .parity = parity,
      .type = sample_bytes == 2 ? NPPSTATS_U16 : NPPSTATS_U8,
      .depth = info->depth[0],
      .shift = info->shift[0],
      .swap_bytes = sample_bytes == 2 && is_little_endian != (G_BYTE_ORDER == G_LITTLE_ENDIAN),
      .n_components = info->n_components,
  };
  GstNppLetter first = GST_VIDEO_FORMAT_INFO_IS_RGB(info) ? GST_NPP_R : GST_NPP_Y;
  for (guint c = 0; c < info->n_components; c++) {
    guint pixel_bytes = info->pixel_stride[c];
    GstNppView view = {info->plane[c], pixel_bytes / sample_bytes,
                       pixel_bytes,    info->w_sub[c],
                       info->h_sub[c], parity};
    format.components[c] = (GstNppComponent){
        .letter = c == GST_VIDEO_COMP_A ? GST_NPP_A : first + c,
        .image = find_or_add_view(&format, view),
        /* Rounded up, because P010 and its kin give V an offset of one byte instead of two. */
        .channel = (info->poffset[c] + sample_bytes - 1) / sample_bytes,
    };
    format.letters |= 1u << format.components[c].letter;
  }
  return format;
}
