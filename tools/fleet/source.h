/* Decodes the first video stream of a camera, and nothing else, into frames that the elements take.
 */
#pragma once

#include <gst/video/video.h>

typedef struct {
  const char *uri;
  GstElement *reader; /* in the pipeline, with the stream; NULL leaves the URI to GStreamer */
  gboolean use_nvdec; /* where it can decode the stream; its frames stay on the GPU */
} SourceOptions;

typedef struct Source Source;

/* Once, before any source: checks for the plugins, and leaves NVDEC first, then the software
 * decoders, and no others. */
gboolean source_prepare(GError **error);

/* Adds its elements to the pipeline and feeds the sink pad `target`. */
Source *source_new(GstElement *pipeline, GstPad *target, const SourceOptions *options);
/* After its pipeline has stopped. */
void source_free(Source *source);

/* A static string such as "nvh264dec". NULL for raw video, or until the stream is known. */
const char *source_get_decoder(Source *source);
gboolean source_is_using_nvdec(Source *source);

/* Whether the message comes from one of this source's elements. */
gboolean source_sent(Source *source, GstMessage *message);
/* Why the source failed, from an error message of its pipeline. */
char *source_explain(Source *source, GstMessage *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)
