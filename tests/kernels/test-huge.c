/* Requests larger than the random cases. */
#include "variants.h"

#include <sys/mman.h>

#define ROW_BYTES ((size_t)1 << 16)
#define HEIGHT (((size_t)1 << 16) + 100)
#define BYTES (ROW_BYTES * HEIGHT)

static void check_marks(NppStatsJob *job, const uint8_t *data, NppStatsMemory memory) {
  NppStatsRows rows = {data, ROW_BYTES, memory};
  NppStatsRows upside_down = {data + BYTES - ROW_BYTES, -(ptrdiff_t)ROW_BYTES, memory};

  NppStatsImage gray = {rows, upside_down, .width = ROW_BYTES, .height = HEIGHT, .channels = 1};
  run_request(job, &(NppStatsRequest){NPPSTATS_U8, NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_DIFF_SUM,
                                      &gray, 1});
  const NppStatsTotals *totals = nppstats_get_totals(job, 0, 0, 0);
  g_assert_cmpuint(totals->count, ==, BYTES);
  g_assert_cmpuint(totals->sum.whole.low, ==, 1 + 2 + 4 + 8);
  g_assert_cmpuint(totals->diff_sum.whole.low, ==, 2 * (1 + 2 + 4 + 8));

  NppStatsImage signal = {rows, .width = BYTES / 4, .height = 1, .channels = 4, .skip = 7};
  run_request(job, &(NppStatsRequest){NPPSTATS_U8, NPPSTATS_MEASURE_BINS, &signal, 1});
  g_assert_cmpuint(nppstats_get_bins(job, 0, 0, 3)[0], ==, BYTES / 4 - 1);
  g_assert_cmpuint(nppstats_get_bins(job, 0, 0, 3)[8], ==, 1);

  NppStatsArea corner = {ROW_BYTES - 99, HEIGHT - 9, 99, 9};
  gray.areas = &corner;
  gray.n_areas = 1;
  run_request(job, &(NppStatsRequest){NPPSTATS_U8, NPPSTATS_MEASURE_SUM, &gray, 1});
  g_assert_cmpuint(nppstats_get_totals(job, 0, 0, 0)->sum.whole.low, ==, 8);
}

/* Black but for a few marks, so that its pages cost no host memory. */
static void offsets_past_4_gib_do_not_wrap(const Variant *variant) {
  uint8_t *data =
      mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED)
    g_error("No room for the image in the address space");
  data[0] = 1;
  data[((size_t)1 << 31) + 1] = 2;
  data[((size_t)1 << 32) + 2] = 4;
  data[BYTES - 1] = 8;

  g_autoptr(NppStatsJob) job = nppstats_job_new(variant->engine);
  if (variant->is_cuda) {
    uint8_t *on_device = place_bytes(variant->engine, NPPSTATS_MEMORY_DEVICE, data, BYTES);
    check_marks(job, on_device, NPPSTATS_MEMORY_DEVICE);
    nppstats_free(variant->engine, NPPSTATS_MEMORY_DEVICE, on_device);
  } else {
    check_marks(job, data, NPPSTATS_MEMORY_HOST);
  }
  munmap(data, BYTES);
}

enum {
  FRAMES = 32,
  FRAME_WIDTH = 1920,
  FRAME_HEIGHT = 1080,
  FRAME_BYTES = FRAME_WIDTH * FRAME_HEIGHT
};

static void check_frame(const NppStatsJob *job, size_t frame, const uint8_t *pixels) {
  uint64_t sum = 0, differences = 0, zeros = 0;
  for (size_t i = 0; i < FRAME_BYTES; i++) {
    sum += pixels[i];
    differences += ABS(pixels[i] - pixels[i + FRAME_WIDTH]);
    zeros += pixels[i] == 0;
  }
  const NppStatsTotals *totals = nppstats_get_totals(job, frame, 0, 0);
  g_assert_cmpuint(totals->sum.whole.low, ==, sum);
  g_assert_cmpuint(totals->diff_sum.whole.low, ==, differences);
  g_assert_cmpuint(nppstats_get_bins(job, frame, 0, 0)[0], ==, zeros);
}

/* Each frame is the one before, moved up by a row. A GPU takes them in several waves. */
static void a_batch_in_order_is_right_as_each_frame_comes(const Variant *variant) {
  size_t bytes = FRAME_BYTES + (size_t)FRAMES * FRAME_WIDTH;
  g_autofree uint8_t *scene = g_malloc(bytes);
  for (size_t i = 0; i < bytes; i++)
    scene[i] = (uint8_t)g_test_rand_int();
  NppStatsMemory memory = variant->is_cuda ? NPPSTATS_MEMORY_DEVICE : NPPSTATS_MEMORY_HOST;
  uint8_t *placed = place_bytes(variant->engine, memory, scene, bytes);
  NppStatsImage images[FRAMES];
  for (size_t i = 0; i < FRAMES; i++)
    images[i] = (NppStatsImage){{placed + i * FRAME_WIDTH, FRAME_WIDTH, memory},
                                {placed + (i + 1) * FRAME_WIDTH, FRAME_WIDTH, memory},
                                .width = FRAME_WIDTH,
                                .height = FRAME_HEIGHT,
                                .channels = 1};
  NppStatsRequest request = {NPPSTATS_U8, NPPSTATS_MEASURE_ALL, images, FRAMES, .in_order = true};
  NppStatsJob *job = nppstats_job_new(variant->engine);
  g_assert_true(nppstats_submit(job, &request, NULL));
  for (size_t i = 0; i < FRAMES; i++) {
    g_assert_true(nppstats_wait_for_images(job, i + 1, NULL));
    check_frame(job, i, scene + i * FRAME_WIDTH);
  }
  nppstats_job_free(job);
  nppstats_free(variant->engine, memory, placed);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_set_nonfatal_assertions();
  add_for_fast_variants("offsets-past-4-gib-do-not-wrap", offsets_past_4_gib_do_not_wrap);
  add_for_fast_variants("a-batch-in-order-is-right-as-each-frame-comes",
                        a_batch_in_order_is_right_as_each_frame_comes);
  return g_test_run();
}
