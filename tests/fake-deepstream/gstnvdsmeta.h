/* A stand-in for DeepStream's header of this name; see nvbufsurface.h. */
#pragma once

#include <gst/gst.h>

#define MAX_LABEL_SIZE 128
#define UNTRACKED_OBJECT_ID G_MAXUINT64

enum {
  NVDS_BATCH_GST_META = 7
};

typedef struct {
  GList *frame_meta_list;
  GRecMutex meta_mutex;
  guint max_frames_in_batch;
} NvDsBatchMeta;

typedef struct {
  NvDsBatchMeta *batch_meta;
} NvDsBaseMeta;

typedef struct {
  GList *obj_meta_list;
  NvDsBaseMeta base_meta;
  guint64 buf_pts;
  guint source_id, batch_id;
  int num_surfaces_per_frame;
} NvDsFrameMeta;

typedef struct {
  float left, top, width, height;
} NvBbox_Coords, NvOSD_RectParams;

typedef struct {
  char obj_label[MAX_LABEL_SIZE];
  NvOSD_RectParams rect_params;
  struct {
    NvBbox_Coords org_bbox_coords;
  } detector_bbox_info;
  guint64 object_id;
  int class_id, unique_component_id;
  float confidence;
} NvDsObjectMeta;

typedef gpointer (*NvDsMetaCopyFunc)(gpointer meta, gpointer unused);
typedef void (*NvDsMetaReleaseFunc)(gpointer meta, gpointer unused);

typedef struct {
  GstMeta meta;
  NvDsMetaCopyFunc copyfunc;
  NvDsMetaReleaseFunc freefunc;
  gpointer meta_data;
  int meta_type;
} NvDsMeta;

NvDsBatchMeta *nvds_create_batch_meta(guint capacity);
NvDsFrameMeta *nvds_acquire_frame_meta_from_pool(NvDsBatchMeta *batch);
void nvds_add_frame_meta_to_batch(NvDsBatchMeta *batch, NvDsFrameMeta *frame);
NvDsObjectMeta *nvds_acquire_obj_meta_from_pool(NvDsBatchMeta *batch);
void nvds_add_obj_meta_to_frame(NvDsFrameMeta *frame, NvDsObjectMeta *object,
                                NvDsObjectMeta *parent);

/* Both are given the NvDsMeta. */
gpointer nvds_batch_meta_copy_func(gpointer meta, gpointer unused);
void nvds_batch_meta_release_func(gpointer meta, gpointer unused);

NvDsMeta *gst_buffer_add_nvds_meta(GstBuffer *buffer, gpointer data, gpointer unused,
                                   NvDsMetaCopyFunc copy, NvDsMetaReleaseFunc release);
NvDsBatchMeta *gst_buffer_get_nvds_batch_meta(GstBuffer *buffer);
