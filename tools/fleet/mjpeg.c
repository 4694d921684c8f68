#include "tools/fleet/mjpeg.h"

#include <gst/gst.h>
#include <string.h>

#define STREAM_TYPE "application/x-jpeg-stream"
/* The first picture begins within this many bytes, after nothing but text. */
#define LONGEST_PREAMBLE 1024
#define MAX_PICTURE_MEGABYTES 64

enum {
  MARKER = 0xff,
  FIRST_WITH_LENGTH = 0xc0,
  FIRST_RESTART = 0xd0,
  START_OF_IMAGE = 0xd8,
  END_OF_IMAGE = 0xd9,
};
static const guint8 picture_start[] = {MARKER, START_OF_IMAGE, MARKER};

G_DECLARE_FINAL_TYPE(MjpegSplitter, mjpeg_splitter, MJPEG, SPLITTER, GstElement)

struct _MjpegSplitter {
  GstElement parent;
  GstPad *output;
  GByteArray *bytes; /* from the start of the current picture */
  gsize scanned;     /* beyond the end while a segment is incomplete */
  gboolean is_in_picture;
  gboolean previous_lacked_end;
  gint64 began; /* microseconds of the monotonic clock; 0 before the first picture */
};

G_DEFINE_TYPE(MjpegSplitter, mjpeg_splitter, GST_TYPE_ELEMENT)

static void discard(MjpegSplitter *self, gsize count) {
  g_byte_array_remove_range(self->bytes, 0, count);
  self->scanned -= count;
}

/* `size` excludes the end marker. */
static GstFlowReturn push_picture(MjpegSplitter *self, gsize size) {
  static const guint8 end[] = {MARKER, END_OF_IMAGE};
  if (!self->began) {
    self->began = g_get_monotonic_time();
    g_autoptr(GstCaps) caps = gst_pad_get_pad_template_caps(self->output);
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(self->output, gst_event_new_caps(caps));
    gst_pad_push_event(self->output, gst_event_new_segment(&segment));
  }
  GstBuffer *picture = gst_buffer_new_allocate(NULL, size + sizeof end, NULL);
  gst_buffer_fill(picture, 0, self->bytes->data, size);
  gst_buffer_fill(picture, size, end, sizeof end);
  GST_BUFFER_PTS(picture) = (g_get_monotonic_time() - self->began) * GST_USECOND;
  GstFlowReturn flow = gst_pad_push(self->output, picture);
  /* jpegdec answers so to a bad header, and can go on. A real error is on the bus as well. */
  return flow == GST_FLOW_ERROR ? GST_FLOW_OK : flow;
}

/* One picture without an end was cut short, and would decode as half grey. Several in a row are how
 * this camera writes them. */
static GstFlowReturn end_picture(MjpegSplitter *self, gsize size, gboolean lacks_end) {
  gboolean is_whole = !lacks_end || self->previous_lacked_end;
  self->previous_lacked_end = lacks_end;
  self->is_in_picture = FALSE;
  return is_whole ? push_picture(self, size) : GST_FLOW_OK;
}

/* Segments are stepped over, since one may hold a thumbnail with markers of its own. Returns false
 * if it needs more bytes. */
static gboolean read_marker(MjpegSplitter *self, GstFlowReturn *flow) {
  const guint8 *marker = self->bytes->data + self->scanned;
  gsize available = self->bytes->len - self->scanned;
  if (available < 2)
    return FALSE;
  if (self->is_in_picture && marker[1] == END_OF_IMAGE) {
    *flow = end_picture(self, self->scanned, FALSE);
    return TRUE;
  }
  if (available < 4)
    return FALSE;
  if (memcmp(marker, picture_start, sizeof picture_start) == 0) {
    if (self->is_in_picture)
      *flow = end_picture(self, self->scanned, TRUE);
    discard(self, self->scanned);
    self->is_in_picture = TRUE;
    self->scanned = 2;
    return TRUE;
  }
  gboolean has_length = self->is_in_picture && marker[1] >= FIRST_WITH_LENGTH &&
                        marker[1] != MARKER &&
                        (marker[1] < FIRST_RESTART || marker[1] > END_OF_IMAGE);
  self->scanned += has_length ? 2 + (marker[2] << 8 | marker[3]) : 1;
  return TRUE;
}

static GstFlowReturn chain(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  MjpegSplitter *self = MJPEG_SPLITTER(parent);
  GByteArray *bytes = self->bytes;
  gsize size = gst_buffer_get_size(buffer);
  g_byte_array_set_size(bytes, bytes->len + size);
  gst_buffer_extract(buffer, 0, bytes->data + bytes->len - size, size);
  gst_buffer_unref(buffer);

  GstFlowReturn flow = GST_FLOW_OK;
  while (flow == GST_FLOW_OK && self->scanned < bytes->len) {
    const guint8 *next = memchr(bytes->data + self->scanned, MARKER, bytes->len - self->scanned);
    self->scanned = next ? (gsize)(next - bytes->data) : bytes->len;
    if (!read_marker(self, &flow))
      break;
  }
  if (!self->is_in_picture)
    discard(self, self->scanned);
  if (bytes->len <= MAX_PICTURE_MEGABYTES << 20)
    return flow;
  GST_ELEMENT_ERROR(self, STREAM, DEMUX, ("A picture is over %d MB", MAX_PICTURE_MEGABYTES),
                    (NULL));
  return GST_FLOW_ERROR;
}

static gboolean on_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS && GST_EVENT_TYPE(event) != GST_EVENT_SEGMENT)
    return gst_pad_event_default(pad, parent, event);
  gst_event_unref(event);
  return TRUE;
}

static void finalize(GObject *object) {
  g_byte_array_unref(MJPEG_SPLITTER(object)->bytes);
  G_OBJECT_CLASS(mjpeg_splitter_parent_class)->finalize(object);
}

static GstPad *add_pad(MjpegSplitter *self, const char *name) {
  GstElement *element = GST_ELEMENT(self);
  GstPad *pad = gst_pad_new_from_template(gst_element_get_pad_template(element, name), name);
  gst_element_add_pad(element, pad);
  return pad;
}

static void mjpeg_splitter_init(MjpegSplitter *self) {
  self->bytes = g_byte_array_new();
  self->output = add_pad(self, "src");
  GstPad *input = add_pad(self, "sink");
  gst_pad_set_chain_function(input, chain);
  gst_pad_set_event_function(input, on_event);
}

static void mjpeg_splitter_class_init(MjpegSplitterClass *class) {
  static GstStaticPadTemplate input =
      GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS(STREAM_TYPE));
  static GstStaticPadTemplate output =
      GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS,
                              GST_STATIC_CAPS("image/jpeg, parsed=true, framerate=0/1"));
  G_OBJECT_CLASS(class)->finalize = finalize;
  GstElementClass *element = GST_ELEMENT_CLASS(class);
  gst_element_class_add_static_pad_template(element, &input);
  gst_element_class_add_static_pad_template(element, &output);
  gst_element_class_set_static_metadata(element, "MJPEG splitter", "Codec/Parser",
                                        "Finds the pictures in a camera's MJPEG",
                                        "The gst-nppstats project");
}

static void find_type(GstTypeFind *find, gpointer unused) {
  for (int offset = 0; offset < LONGEST_PREAMBLE; offset++) {
    const guint8 *data = gst_type_find_peek(find, offset, sizeof picture_start);
    if (data && memcmp(data, picture_start, sizeof picture_start) == 0)
      gst_type_find_suggest_empty_simple(find, GST_TYPE_FIND_MAXIMUM, STREAM_TYPE);
    if (!data || !(g_ascii_isprint(*data) || g_ascii_isspace(*data)))
      return;
  }
}

void mjpeg_register(void) {
  gst_type_find_register(NULL, STREAM_TYPE, 2 * GST_RANK_PRIMARY, find_type, NULL, NULL, NULL,
                         NULL);
  gst_element_register(NULL, "nppmjpegsplit", GST_RANK_PRIMARY, mjpeg_splitter_get_type());
  /* No camera's JPEGs need parsing again, and the parser rejects headers that the decoder takes. */
  g_autoptr(GstElementFactory) parser = gst_element_factory_find("jpegparse");
  if (parser)
    gst_plugin_feature_set_rank(GST_PLUGIN_FEATURE(parser), GST_RANK_NONE);
}
