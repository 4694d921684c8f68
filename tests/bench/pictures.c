#include "tests/bench/pictures.h"

#include "tests/npp/runtime.h"

#include <math.h>

/* Twenty times the L2 cache of an H100. */
#define ROTATION_BYTES ((size_t)1 << 30)
#define SWEEP_BYTES ((size_t)256 << 20)
#define FRAME_ALIGNMENT 512
#define LARGEST_FRAME_PIXELS (7680 * 4320)
/* The host makes one tile for even frames and one for odd, and the device repeats them. */
#define TILE_WIDTH 320
#define TILE_HEIGHT 240

const PictureSize picture_sizes[] = {
    {"320x240", 320, 240}, {"1366x768", 1366, 768, .row_align = 512},
    {"1080p", 1920, 1080}, {"4K", 3840, 2160},
    {"8K", 7680, 4320},    {"rectangle", 1717, 979, .left = 101, .top = 51, .frame_width = 1920},
};

const char *const content_names[] = {"natural", "random", "flat"};

struct Pictures {
  uint8_t *frames, *tiles, *sweep;
  size_t capacity;
  float scene[TILE_HEIGHT][TILE_WIDTH]; /* 0 to 1 */

  const Sample *sample;
  unsigned channels;
  Content content;
  const PictureSize *size;
  size_t step, origin, frame_bytes, n_frames, next;
};

static size_t round_up(size_t value, size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/* Whole numbers of waves across the tile, so that its copies join without a seam. */
static void draw_scene(Pictures *pictures) {
  static const int waves[][2] = {{1, 0}, {0, 1}, {2, -1}, {3, 4}, {-7, 5}, {13, 11}, {23, -29}};
  for (int y = 0; y < TILE_HEIGHT; y++) {
    for (int x = 0; x < TILE_WIDTH; x++) {
      double level = 0.45;
      for (size_t k = 0; k < G_N_ELEMENTS(waves); k++) {
        double turns = (double)waves[k][0] * x / TILE_WIDTH + (double)waves[k][1] * y / TILE_HEIGHT;
        level += 0.13 / hypot(waves[k][0], waves[k][1]) * sin(2 * G_PI * turns + (double)k);
      }
      pictures->scene[y][x] = (float)level;
    }
  }
}

Pictures *pictures_new(size_t pixel_size) {
  Pictures *pictures = g_new0(Pictures, 1);
  pictures->capacity = MAX(ROTATION_BYTES, 2 * LARGEST_FRAME_PIXELS * pixel_size);
  CHECK_CUDA(cudaMalloc((void **)&pictures->frames, pictures->capacity));
  CHECK_CUDA(cudaMalloc((void **)&pictures->tiles, 2 * TILE_WIDTH * TILE_HEIGHT * pixel_size));
  CHECK_CUDA(cudaMalloc((void **)&pictures->sweep, SWEEP_BYTES + 8 + NPPSTATS_SCRATCH_BYTES));
  CHECK_CUDA(cudaMemset(pictures->sweep, 0, SWEEP_BYTES));
  draw_scene(pictures);
  return pictures;
}

void pictures_free(Pictures *pictures) {
  CHECK_CUDA(cudaFree(pictures->frames));
  CHECK_CUDA(cudaFree(pictures->tiles));
  CHECK_CUDA(cudaFree(pictures->sweep));
  g_free(pictures);
}

/* From 0 to just under 1. The odd frame has moved by three pixels. */
static double level_at(const Pictures *pictures, size_t frame, size_t y, size_t x, size_t part,
                       GRand *random) {
  if (pictures->content == CONTENT_FLAT)
    return 0.625 + 0.125 * (double)frame;
  double noise = g_rand_int(random) / 0x1p32;
  if (pictures->content == CONTENT_RANDOM)
    return noise;
  return pictures->scene[y][(x + 3 * frame) % TILE_WIDTH] + 0.01 * (double)part + noise / 64;
}

static void store_level(void *to, const Sample *sample, double level) {
  uint32_t word = (uint32_t)(level * 0x1p32) ^ (sample->is_signed ? 1U << 31 : 0);
  if (sample->is_float)
    sample_store_real(to, sample, 256 * level);
  else
    sample_store_whole(to, sample, word >> (32 - 8 * sample->part_size));
}

static void upload_tiles(Pictures *pictures) {
  const Sample *sample = pictures->sample;
  size_t parts = (size_t)sample->parts * pictures->channels;
  g_autofree uint8_t *tiles = g_malloc(2 * TILE_WIDTH * TILE_HEIGHT * parts * sample->part_size);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  uint8_t *to = tiles;
  for (size_t row = 0; row < 2 * TILE_HEIGHT; row++)
    for (size_t x = 0; x < TILE_WIDTH; x++)
      for (size_t part = 0; part < parts; part++, to += sample->part_size)
        store_level(to, sample,
                    level_at(pictures, row / TILE_HEIGHT, row % TILE_HEIGHT, x, part, random));
  CHECK_CUDA(cudaMemcpy(pictures->tiles, tiles, to - tiles, cudaMemcpyHostToDevice));
}

/* Repeats the first `done` bytes up to `total`. */
static void repeat_bytes(uint8_t *start, size_t done, size_t total) {
  for (; done < total; done *= 2)
    CHECK_CUDA(cudaMemcpyAsync(start + done, start, MIN(done, total - done),
                               cudaMemcpyDeviceToDevice, NULL));
}

/* Padding is filled too, so a frame can also be read as one long signal. */
static void tile_frame(const Pictures *pictures, size_t index, size_t tile_step) {
  uint8_t *frame = pictures->frames + index * pictures->frame_bytes;
  const uint8_t *tile = pictures->tiles + index * tile_step * TILE_HEIGHT;
  for (size_t x = 0; x < pictures->step; x += tile_step)
    CHECK_CUDA(cudaMemcpy2DAsync(frame + x, pictures->step, tile, tile_step,
                                 MIN(tile_step, pictures->step - x), TILE_HEIGHT,
                                 cudaMemcpyDeviceToDevice, NULL));
  repeat_bytes(frame, pictures->step * TILE_HEIGHT, pictures->frame_bytes);
}

/* Filling leaves the cache full of unwritten lines, which the first reader would pay to evict. */
static void sweep_cache(const Pictures *pictures) {
  NppStatsImage image = {{pictures->sweep, .memory = NPPSTATS_MEMORY_DEVICE},
                         .width = SWEEP_BYTES,
                         .height = 1,
                         .channels = 1};
  NppStatsRequest request = {NPPSTATS_U8, NPPSTATS_MEASURE_SUM, &image, 1};
  uint8_t *spare = pictures->sweep + SWEEP_BYTES;
  NppStatsOutput output = {spare + NPPSTATS_SCRATCH_BYTES, NPPSTATS_SUM, .scratch = spare};
  g_autoptr(GError) error = NULL;
  nppstats_enqueue(&request, &output, &error);
  g_assert_no_error(error);
  CHECK_CUDA(cudaDeviceSynchronize());
}

void pictures_fill(Pictures *pictures, const Sample *sample, unsigned channels, Content content,
                   const PictureSize *size) {
  if (sample != pictures->sample || channels != pictures->channels ||
      content != pictures->content) {
    pictures->sample = sample;
    pictures->channels = channels;
    pictures->content = content;
    upload_tiles(pictures);
  } else if (size == pictures->size) {
    return;
  }
  size_t pixel_size = (size_t)sample->part_size * sample->parts * channels;
  pictures->size = size;
  pictures->step =
      round_up(MAX(size->frame_width, size->width) * pixel_size, MAX(size->row_align, 1));
  pictures->origin = size->top * pictures->step + size->left * pixel_size;
  pictures->frame_bytes = round_up(pictures->step * (size->top + size->height), FRAME_ALIGNMENT);
  pictures->n_frames = MAX(ROTATION_BYTES / pictures->frame_bytes & ~(size_t)1, 2);
  pictures->next = 0;
  g_assert_cmpuint(pictures->n_frames * pictures->frame_bytes, <=, pictures->capacity);

  tile_frame(pictures, 0, TILE_WIDTH * pixel_size);
  tile_frame(pictures, 1, TILE_WIDTH * pixel_size);
  repeat_bytes(pictures->frames, 2 * pictures->frame_bytes,
               pictures->n_frames * pictures->frame_bytes);
  sweep_cache(pictures);
}

int pictures_step(const Pictures *pictures) {
  return (int)pictures->step;
}

const void *pictures_next(Pictures *pictures) {
  size_t index = pictures->next++ % pictures->n_frames;
  return pictures->frames + index * pictures->frame_bytes + pictures->origin;
}
