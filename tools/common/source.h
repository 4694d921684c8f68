/* Decodes the first video stream of a URI, and nothing else, into frames that the elements take. */
#pragma once

#include <gst/video/video.h>

typedef struct {
  const char *uri;
  GstElement *reader;      /* in the pipeline, with the stream; NULL leaves the URI to GStreamer */
  gboolean use_nvdec;      /* where it can decode the stream; its frames stay on the GPU */
  GstVideoFormat layout;   /* to rearrange the same samples into; UNKNOWN leaves them */
  GstClockTimeDiff offset; /* added to every running time */
} SourceOptions;

typedef struct Source Source;

/* Once, before any source: leaves NVDEC first, then the software decoders, and no others. */
void source_choose_decoders(void);

/* The frames that the elements take. */
GstCaps *source_measurable_caps(void);

/* Adds its elements to the pipeline and feeds the sink pad `target`. */
Source *source_new(GstElement *pipeline, GstPad *target, const SourceOptions *options);
/* After its pipeline has stopped. */
void source_free(Source *source);

/* A static string such as "nvh264dec". NULL for raw video, or until the stream is known. */
const char *source_get_decoder(Source *source);
gboolean source_is_using_nvdec(Source *source);

/* Call it now and then. decodebin loses the error of a demuxer that fails at once, on a truncated
 * header; this posts one in its place. */
void source_poll(Source *source);

/* Whether the message comes from one of this source's elements. */
gboolean source_sent(Source *source, GstMessage *message);
/* Why the source failed, from an error message of its pipeline. */
char *source_explain(Source *source, GstMessage *error);

/* At the end of the stream: fails if the file stopped short of the length in its header. */
gboolean source_check_complete(Source *source, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)
