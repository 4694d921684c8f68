#define _GNU_SOURCE
#include "tools/reader/staffing.h"

#include <libavutil/imgutils.h>
#include <math.h>
#include <sched.h>
#include <unistd.h>

#include "tools/reader/entry.h"

/* Waiting frames take no more than this share of the memory, nor than these many bytes. */
#define SHARE_OF_MEMORY 4
#define MOST_ON_GPU ((size_t)12 << 30)
#define MOST_ON_HOST ((size_t)4 << 30)
/* The driver allocates in such steps. */
#define GPU_PAGE ((size_t)2 << 20)
/* Fewer frames than this let no two parts run side by side. */
#define LEAST_ROOM 100
#define MOST_THREADS 16

/* As measured on an H100. The driver makes and ends decoders one at a time. */
#define SECONDS_FOR_DECODER 0.1
#define PIXELS_A_SECOND 1.35e9
#define LEAST_SECONDS_FOR_FRAME 0.25e-3
/* A part that needs a new decoder takes this many times as long to decode as that does to make. */
#define WORTH_OF_DECODER 4

guint staffing_count_cores(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

static guint share_of(guint total, guint sharers) {
  return (total + sharers - 1) / sharers;
}

static double seconds_for_frame(const AVCodecParameters *codec) {
  return MAX((double)codec->width * codec->height / PIXELS_A_SECOND, LEAST_SECONDS_FOR_FRAME);
}

/* n decoders for each video take n * n_videos * SECONDS_FOR_DECODER + work / n, which is least
 * here. */
static guint count_worth_making(const AVCodecParameters *codec, Demand demand) {
  double work = demand.frames * seconds_for_frame(codec);
  return (guint)lround(fmin(sqrt(work / SECONDS_FOR_DECODER / demand.n_videos), G_MAXUINT8));
}

static Staffing staff_gpu(const AVCodecParameters *codec, size_t frame_bytes, Demand demand) {
  NvdecMeans means = nvdec_get_means();
  size_t bytes = MIN(means.free_bytes / SHARE_OF_MEMORY, MOST_ON_GPU);
  if (frame_bytes > GPU_PAGE / 2)
    frame_bytes = FFALIGN(frame_bytes, GPU_PAGE);
  Staffing staffing = {demand.n_decoders, 1, bytes / demand.n_videos / frame_bytes};
  if (demand.n_decoders)
    return staffing;
  staffing.n_decoders =
      MIN(share_of(means.n_engines, demand.n_videos), count_worth_making(codec, demand));
  /* See decoder_jump(). */
  if (codec->codec_id == AV_CODEC_ID_H264)
    staffing.shortest_before_open =
        (guint)(WORTH_OF_DECODER * SECONDS_FOR_DECODER / seconds_for_frame(codec));
  return staffing;
}

/* Unless it is told, software has one decoder: its threads already fill the cores, with no frames
 * kept waiting. */
static Staffing staff_cores(size_t frame_bytes, Demand demand) {
  size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  size_t bytes = MIN(memory / SHARE_OF_MEMORY, MOST_ON_HOST);
  guint n_decoders = MAX(demand.n_decoders, 1);
  guint n_threads = share_of(staffing_count_cores(), n_decoders) + 1;
  return (Staffing){n_decoders, (int)MIN(n_threads, MOST_THREADS),
                    bytes / demand.n_videos / frame_bytes};
}

Staffing staffing_choose(const Coding *coding, Demand demand) {
  const AVCodecParameters *codec = coding->parameters;
  if (demand.n_decoders == 1 || codec->format == AV_PIX_FMT_NONE || !entry_is_possible(codec))
    return (Staffing){1};
  int frame_bytes = av_image_get_buffer_size(codec->format, codec->width, codec->height, 64);
  if (frame_bytes <= 0)
    return (Staffing){1};
  Staffing staffing =
      coding->pool ? staff_gpu(codec, frame_bytes, demand) : staff_cores(frame_bytes, demand);
  return staffing.room < LEAST_ROOM ? (Staffing){1} : staffing;
}
