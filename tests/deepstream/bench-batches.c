/* Batches of 32 frames of 1080p NV12: wall time for each frame, its message included, beside NPP's
 * four calls for the same figures of luma alone. */
#include "tests/deepstream/mux.h"
#include "tests/elements/paths.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nppstats/npp/npp.h>
#include <stdio.h>

#define SOURCES 32
#define BATCHES 4 /* 400 MB, so that none is cached */
#define WIDTH 1920
#define HEIGHT 1080
#define ROUNDS 7
#define ROUND_BATCHES 100
#define SKIPPED 77

static GstBuffer *batches[BATCHES];

static void make_batches(void) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  gsize size = info.size + (gsize)BATCHES * SOURCES * WIDTH;
  g_autofree guint8 *scene = g_malloc(size);
  for (gsize i = 0; i < size; i++)
    scene[i] = 40 + (i % WIDTH / 97 + i / WIDTH / 61) % 9 * 20 + g_rand_int_range(random, 0, 4);
  for (gsize i = 0; i < BATCHES; i++) {
    batches[i] = mux_new_batch(SOURCES, 0);
    for (guint source = 0; source < SOURCES; source++) {
      g_autoptr(GstBuffer) frame =
          gst_buffer_new_memdup(scene + (source * (gsize)BATCHES + i) * WIDTH, info.size);
      NvDsFrameMeta *meta =
          mux_add(batches[i], source, mux_upload(frame, &info, NVBUF_MEM_CUDA_DEVICE));
      for (int box = 0; box < 10; box++)
        mux_add_object(meta, "car", 0, (NvBbox_Coords){170.0F * (float)box, 300, 128, 128});
    }
  }
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Microseconds for each frame, in the median round. */
static double time_batches(void (*run)(guint batch, gpointer data), gpointer data, guint count) {
  double rounds[ROUNDS];
  for (guint round = 0, batch = 0; round < ROUNDS; round++) {
    gint64 start = g_get_monotonic_time();
    for (guint i = 0; i < count; i++)
      run(batch++, data);
    rounds[round] = (double)(g_get_monotonic_time() - start) / count / SOURCES;
  }
  qsort(rounds, ROUNDS, sizeof *rounds, compare_doubles);
  return rounds[ROUNDS / 2];
}

/* ---- NPP ---- */

typedef struct {
  NppStreamContext context;
  void *scratch;
  double *results;
  typeof(nppiSum_8u_C1R_Ctx) *sum;
  typeof(nppiNorm_L2_8u_C1R_Ctx) *norm;
  typeof(nppiAverageError_8u_C1R_Ctx) *error, *norm_diff;
} Peer;

static void call_npp(guint batch, gpointer data) {
  const Peer *peer = data;
  const NppiSize size = {WIDTH, HEIGHT};
  const NvBufSurfaceParams *frame = mux_get_surfaces(batches[batch % BATCHES])->surfaceList;
  const NvBufSurfaceParams *last = mux_get_surfaces(batches[(batch + 1) % BATCHES])->surfaceList;
  int pitch = (int)frame->planeParams.pitch[0];
  double *result = peer->results;
  for (guint i = 0; i < SOURCES; i++) {
    const Npp8u *luma = frame[i].dataPtr, *other = last[i].dataPtr;
    int status = peer->sum(luma, pitch, size, peer->scratch, result++, peer->context);
    status |= peer->norm(luma, pitch, size, result++, peer->scratch, peer->context);
    status |= peer->error(luma, pitch, other, pitch, size, result++, peer->scratch, peer->context);
    status |=
        peer->norm_diff(luma, pitch, other, pitch, size, result++, peer->scratch, peer->context);
    g_assert_cmpint(status, ==, NPP_SUCCESS);
  }
  double results[4 * SOURCES];
  g_assert_cmpint(cudaMemcpy(results, peer->results, sizeof results, cudaMemcpyDeviceToHost), ==,
                  0);
}

static double time_npp(void) {
  struct cudaDeviceProp device;
  g_assert_cmpint(cudaGetDeviceProperties(&device, 0), ==, cudaSuccess);
  Peer peer = {{.nMultiProcessorCount = device.multiProcessorCount,
                .nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor,
                .nMaxThreadsPerBlock = device.maxThreadsPerBlock,
                .nSharedMemPerBlock = device.sharedMemPerBlock,
                .nCudaDevAttrComputeCapabilityMajor = device.major,
                .nCudaDevAttrComputeCapabilityMinor = device.minor}};
  void *library = dlopen("libnppist.so.13", RTLD_NOW);
  if (!library)
    g_error("%s", dlerror());
  peer.sum = dlsym(library, "nppiSum_8u_C1R_Ctx");
  peer.norm = dlsym(library, "nppiNorm_L2_8u_C1R_Ctx");
  peer.error = dlsym(library, "nppiAverageError_8u_C1R_Ctx");
  peer.norm_diff = dlsym(library, "nppiNormDiff_L2_8u_C1R_Ctx");
  g_assert_cmpint(cudaMalloc(&peer.scratch, 1 << 22), ==, cudaSuccess);
  g_assert_cmpint(cudaMalloc((void **)&peer.results, sizeof(double[4 * SOURCES])), ==, cudaSuccess);
  return time_batches(call_npp, &peer, ROUND_BATCHES / 10);
}

/* ---- The elements ---- */

static GstFlowReturn drop_buffer(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  gst_buffer_unref(buffer);
  return GST_FLOW_OK;
}

static gboolean drop_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  gst_event_unref(event);
  return TRUE;
}

static GstBusSyncReply drop_message(GstBus *bus, GstMessage *message, gpointer unused) {
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    g_error("%s", gst_structure_to_string(gst_message_get_structure(message)));
  gst_message_unref(message);
  return GST_BUS_DROP;
}

static void push_batch(guint index, gpointer source) {
  GstBuffer *batch = batches[index % BATCHES];
  for (GList *each = gst_buffer_get_nvds_batch_meta(batch)->frame_meta_list; each;
       each = each->next)
    ((NvDsFrameMeta *)each->data)->buf_pts = 40 * GST_MSECOND * index;
  g_assert_cmpint(gst_pad_push(source, gst_buffer_ref(batch)), ==, GST_FLOW_OK);
}

static double time_element(const char *description, int path) {
  g_autoptr(GstElement) element = gst_object_ref_sink(gst_parse_launch(description, NULL));
  g_object_set(element, "max-in-flight", path == PATH_CUDA_IN_FLIGHT ? 3 : 0, NULL);
  g_autoptr(GstBus) bus = gst_bus_new();
  gst_bus_set_sync_handler(bus, drop_message, NULL, NULL);
  gst_element_set_bus(element, bus);
  g_autoptr(GstPad) source = gst_object_ref_sink(gst_pad_new("source", GST_PAD_SRC));
  g_autoptr(GstPad) sink = gst_object_ref_sink(gst_pad_new("sink", GST_PAD_SINK));
  path_imitate_upstream(&paths[path], source);
  gst_pad_set_chain_function(sink, drop_buffer);
  gst_pad_set_event_function(sink, drop_event);
  gst_pad_set_active(source, TRUE);
  gst_pad_set_active(sink, TRUE);
  gst_pad_link(source, element->sinkpads->data);
  gst_pad_link(element->srcpads->data, sink);
  gst_element_set_state(element, GST_STATE_PLAYING);
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  g_autoptr(GstCaps) caps = gst_caps_from_string(NVMM_CAPS "format=NV12,width=1920,height=1080");
  gst_pad_push_event(source, gst_event_new_stream_start("bench"));
  gst_pad_push_event(source, gst_event_new_caps(caps));
  gst_pad_push_event(source, gst_event_new_segment(&segment));
  double microseconds = time_batches(push_batch, source, ROUND_BATCHES);
  gst_element_set_state(element, GST_STATE_NULL);
  return microseconds;
}

int main(int argc, char **argv) {
  static const char *const elements[] = {
      "nppstats measure=sum+norm+error",
      "nppstats measure=sum+norm+error components=y",
      "nppstats measure=sum+norm+error post-messages=false",
      "nppsum",
      "nppstats",
      "nppsum detections=true region-format=bytes",
      "nppwatch",
      "nppgate",
      NULL,
  };
  gst_init(&argc, &argv);
  if (!mux_has_gpu())
    return SKIPPED;
  make_batches();
  printf("%-55s %9s %9s\n", "Microseconds a frame", "default", "in flight");
  printf("%-55s %9.2f\n", "NPP's four calls, on luma", time_npp());
  for (const char *const *each = argc > 1 ? (const char *const *)argv + 1 : elements; *each; each++)
    printf("%-55s %9.2f %9.2f\n", *each, time_element(*each, PATH_CUDA),
           time_element(*each, PATH_CUDA_IN_FLIGHT));
  return 0;
}
