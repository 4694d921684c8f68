/* The kinds of memory that frames arrive in. A new kind is a row in importer.c. */
#pragma once

#include "gst/video/formats.h"

typedef struct GstNppImporter GstNppImporter;

/* Where a buffer's pixels are. Borrowed from the buffer. */
typedef struct {
  const GstNppImporter *importer;
  NppStatsMemory memory;
  /* A GPU reads them in place in this GstCudaContext, or without one in this device's primary
   * context. The device is -1 for any. */
  GstObject *context;
  int device;
  void *stream;               /* the CUstream on which their producer may still be writing */
  const GstVideoInfo *layout; /* the memory's own strides, if it has any */
  GstMapFlags map_flag;       /* gives the device pointer */
  void *pixels;               /* of a surface, which needs no mapping */
  gsize size;
} GstNppPlace;

struct GstNppImporter {
  const char *name;      /* the `memory` of results */
  const char *feature;   /* of its caps; NULL if other elements take it for system memory */
  NppStatsMemory memory; /* the usual one */
  /* FALSE for another kind of memory. */
  gboolean (*locate)(GstMemory *memory, GstNppPlace *place);
  /* Fills in the planes and strides of a frame that does not own the buffer: `in_place`, or else
   * in host memory. */
  gboolean (*acquire)(GstVideoFrame *frame, GstBuffer *buffer, const GstVideoInfo *info,
                      const GstNppPlace *place, gboolean in_place, GError **error);
  void (*release)(GstVideoFrame *frame);
};

GstNppPlace gst_npp_importer_locate(GstBuffer *buffer);

/* Every format that has these components, in every kind of memory. */
GstCaps *gst_npp_importer_caps(guint letters);

/* The kind of memory that fixed caps promise. */
NppStatsMemory gst_npp_importer_get_memory(const GstCaps *caps);

/* Sets the error for a buffer that does not hold its whole frame, and is FALSE. */
gboolean gst_npp_importer_refuse_short(GstBuffer *buffer, const GstVideoInfo *info, GError **error);
