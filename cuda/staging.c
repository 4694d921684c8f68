#include "cuda/staging.h"

enum {
  ALIGNMENT = 256,
  /* Images that share memory, like the luma and chroma of YUY2, stand next to each other. */
  RECENT_UPLOADS = 8,
};

/* `rows` runs of `bytes`, from the lowest address up. */
typedef struct {
  uintptr_t from;
  size_t from_pitch, bytes, rows;
  size_t to, to_pitch; /* `to` is an offset into the staging buffer */
} Upload;

/* What an address and its stride become, given the staging buffer's address. */
typedef struct {
  uint64_t *address;
  int64_t *stride;
  uint64_t offset;
  int64_t new_stride;
} Relocation;

typedef struct {
  size_t left, top, right, bottom;
  uint64_t pixels_read;
} Box;

typedef struct {
  Staging *staging;
  size_t used;         /* bytes of the staging buffer */
  uint64_t bytes_read; /* by the kernel, from what is staged */
  bool all_pinned;
} Planner;

void nppstats_staging_init(Staging *staging) {
  *staging = (Staging){g_array_new(FALSE, FALSE, sizeof(Upload)),
                       g_array_new(FALSE, FALSE, sizeof(Relocation))};
}

void nppstats_staging_clear(Staging *staging) {
  g_array_unref(staging->uploads);
  g_array_unref(staging->relocations);
}

/* Returns the offset of the upload's first byte. A new one starts `skew` bytes off alignment. */
static size_t place(Planner *planner, Upload upload, size_t skew) {
  GArray *uploads = planner->staging->uploads;
  for (size_t i = uploads->len - MIN(uploads->len, RECENT_UPLOADS); i < uploads->len; i++) {
    const Upload *earlier = &g_array_index(uploads, Upload, i);
    if (upload.rows == 1 && earlier->rows == 1 && earlier->from <= upload.from &&
        upload.from + upload.bytes <= earlier->from + earlier->bytes)
      return earlier->to + (upload.from - earlier->from);
  }
  upload.to = planner->used + skew;
  size_t end = upload.to + (upload.rows - 1) * upload.to_pitch + upload.bytes;
  planner->used = (end + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  planner->staging->bytes += upload.rows * upload.bytes;
  g_array_append_val(uploads, upload);
  return upload.to;
}

static void stage_rows(Planner *planner, Rows *rows, NppStatsMemory memory, const Box *box,
                       size_t pixel_bytes) {
  if (!rows->address || memory == NPPSTATS_MEMORY_DEVICE)
    return;
  planner->all_pinned &= memory == NPPSTATS_MEMORY_PINNED;
  planner->bytes_read += box->pixels_read * pixel_bytes;

  bool descends = rows->stride < 0;
  uint64_t lowest_row = descends ? box->bottom - 1 : box->top;
  size_t left = box->left * pixel_bytes;
  size_t pitch = descends ? 0 - (uint64_t)rows->stride : (uint64_t)rows->stride;
  Upload upload = {
      .from = rows->address + lowest_row * (uint64_t)rows->stride + left,
      .from_pitch = pitch,
      .bytes = (box->right - box->left) * pixel_bytes,
      .rows = box->bottom - box->top,
  };
  /* One long copy is quicker than many rows, unless much of it would be padding. */
  if (upload.rows == 1 || pitch - upload.bytes <= upload.bytes / 8) {
    upload.bytes += (upload.rows - 1) * pitch;
    upload.rows = 1;
  } else {
    pitch = upload.to_pitch = (upload.bytes + 15) / 16 * 16;
  }
  uint64_t stride = descends ? 0 - (uint64_t)pitch : pitch;
  uint64_t offset = place(planner, upload, left % ALIGNMENT) - left - lowest_row * stride;
  Relocation relocation = {&rows->address, &rows->stride, offset, (int64_t)stride};
  g_array_append_val(planner->staging->relocations, relocation);
}

static void stage_images(Planner *planner, const Plan *plan, const Schedule *schedule,
                         Plane *planes) {
  const NppStatsRequest *request = &plan->request;
  for (const Task *task = plan->tasks, *end = task + plan->n_tasks; task < end;) {
    const NppStatsImage *image = task->image;
    Plane *plane = &planes[image - request->images];
    uint32_t windows = nppstats_schedule_windows(schedule, plane->measured_channels);
    Box box = {SIZE_MAX, SIZE_MAX};
    for (; task < end && task->image == image; task++) {
      uint64_t reads = task->measure & NPPSTATS_MEASURE_BINS ? windows : 1;
      /* Windows overlap. */
      reads += task->map && map_compares(task->map->operation);
      box = (Box){MIN(box.left, task->x), MIN(box.top, task->y),
                  MAX(box.right, task->x + task->width), MAX(box.bottom, task->y + task->height),
                  box.pixels_read + reads * task->width * task->height};
    }
    size_t pixel_bytes = (size_t)image->channels * nppstats_sample_type(request->type)->size;
    stage_rows(planner, &plane->rows[ROWS_PIXELS], image->pixels.memory, &box, pixel_bytes);
    GArray *relocations = planner->staging->relocations;
    if (nppstats_reads_reference(image, request->measure)) {
      stage_rows(planner, &plane->rows[ROWS_REFERENCE], image->reference.memory, &box, pixel_bytes);
    } else if (image->pixels.memory != NPPSTATS_MEMORY_DEVICE) {
      /* The pixels stand in for the reference, and move with them. */
      Relocation same = g_array_index(relocations, Relocation, relocations->len - 1);
      same.address = &plane->rows[ROWS_REFERENCE].address;
      same.stride = &plane->rows[ROWS_REFERENCE].stride;
      g_array_append_val(relocations, same);
    }
    stage_rows(planner, &plane->rows[ROWS_MASK], image->mask.memory, &box, 1);
  }
}

static bool is_on_device(const NppStatsRows *rows) {
  return !rows->data || rows->memory == NPPSTATS_MEMORY_DEVICE;
}

static bool images_are_on_device(const NppStatsRequest *request) {
  for (size_t i = 0; i < request->n_images; i++) {
    const NppStatsImage *image = &request->images[i];
    if (!is_on_device(&image->pixels) || !is_on_device(&image->reference) ||
        !is_on_device(&image->mask))
      return false;
  }
  return true;
}

static void stage_levels(Planner *planner, const NppStatsBins *bins, BinMap *map) {
  if (is_on_device(&bins->levels))
    return;
  planner->all_pinned = false;
  Upload upload = {.from = map->levels, .bytes = (bins->count + 1) * sizeof(int32_t), .rows = 1};
  Relocation relocation = {.address = &map->levels, .offset = place(planner, upload, 0)};
  g_array_append_val(planner->staging->relocations, relocation);
}

static gboolean queue_upload(const Upload *upload, uint64_t buffer, CUstream stream,
                             GError **error) {
  if (upload->rows == 1)
    return CUDA(error, cuMemcpyHtoDAsync, buffer + upload->to, (const void *)upload->from,
                upload->bytes, stream);
  const CUDA_MEMCPY2D copy = {
      .srcMemoryType = CU_MEMORYTYPE_HOST,
      .srcHost = (const void *)upload->from,
      .srcPitch = upload->from_pitch,
      .dstMemoryType = CU_MEMORYTYPE_DEVICE,
      .dstDevice = buffer + upload->to,
      .dstPitch = upload->to_pitch,
      .WidthInBytes = upload->bytes,
      .Height = upload->rows,
  };
  return CUDA(error, cuMemcpy2DAsync, &copy, stream);
}

gboolean nppstats_stage(Staging *staging, Engine *engine, const Plan *plan, Schedule *schedule,
                        Plane *planes, bool *reads_host, GError **error) {
  g_array_set_size(staging->uploads, 0);
  g_array_set_size(staging->relocations, 0);
  staging->bytes = 0;
  Planner planner = {staging, .all_pinned = true};
  /* Levels come first, so that they never share the upload of an image at an odd address. */
  for (unsigned channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++)
    stage_levels(&planner, &plan->request.bins[channel], &schedule->launch.bins[channel]);
  if (!images_are_on_device(&plan->request))
    stage_images(&planner, plan, schedule, planes);

  *reads_host = staging->bytes && planner.all_pinned && planner.bytes_read <= staging->bytes;
  if (*reads_host)
    return TRUE;
  if (!nppstats_cuda_buffer_reserve(engine, &engine->staged_inputs, planner.used, error))
    return FALSE;
  uint64_t buffer = (uintptr_t)engine->staged_inputs.data;
  for (size_t i = 0; i < staging->uploads->len; i++) {
    if (!queue_upload(&g_array_index(staging->uploads, Upload, i), buffer, engine->stream, error))
      return FALSE;
  }
  for (size_t i = 0; i < staging->relocations->len; i++) {
    const Relocation *relocation = &g_array_index(staging->relocations, Relocation, i);
    *relocation->address = buffer + relocation->offset;
    if (relocation->stride)
      *relocation->stride = relocation->new_stride;
  }
  return TRUE;
}
