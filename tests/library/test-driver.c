/* The CUDA backend's dealings with the driver, on the stand-in. */
#include <nppstats/nppstats.h>

#include "tests/fake-cuda/fake-cuda.h"

enum {
  WIDTH = 640,
  HEIGHT = 48,
  VALUE = 3,
  AREAS = 6
};

static uint8_t frame[HEIGHT * WIDTH];
static const NppStatsOptions on_cuda = {.backend = NPPSTATS_BACKEND_CUDA};

/* Side by side, and narrow: their upload is two-dimensional, and their tiles need a table. */
static NppStatsRequest request_for(NppStatsImage *image, NppStatsRows pixels) {
  static const NppStatsArea areas[AREAS] = {{0, 8, 10, 20},  {10, 8, 10, 20}, {20, 8, 10, 20},
                                            {30, 8, 10, 20}, {40, 8, 10, 20}, {50, 8, 14, 20}};
  *image = (NppStatsImage){pixels,        .width = WIDTH, .height = HEIGHT,
                           .channels = 1, .areas = areas, .n_areas = AREAS};
  return (NppStatsRequest){NPPSTATS_U8, NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_BINS, image, 1};
}

static void assert_answers(const NppStatsJob *job) {
  g_assert_cmpfloat(nppstats_figure(nppstats_get_totals(job, 0, AREAS - 1, 0), NPPSTATS_SUM), ==,
                    14 * 20 * VALUE);
  g_assert_cmpuint(nppstats_get_bins(job, 0, 0, 0)[VALUE], ==, 200);
}

static gboolean measure(NppStatsJob *job, NppStatsRows pixels, GError **error) {
  NppStatsImage image;
  NppStatsRequest request = request_for(&image, pixels);
  if (!nppstats_submit(job, &request, error) || !nppstats_wait(job, error))
    return FALSE;
  assert_answers(job);
  return TRUE;
}

static gboolean use_everything(GError **error) {
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&on_cuda, error);
  void *device =
      engine ? nppstats_alloc(engine, NPPSTATS_MEMORY_DEVICE, sizeof frame, error) : NULL;
  if (!device)
    return FALSE;
  NppStatsJob *job = nppstats_job_new(engine);
  gboolean worked = measure(job, (NppStatsRows){frame, WIDTH}, error) &&
                    nppstats_copy(engine, device, frame, sizeof frame, error) &&
                    nppstats_engine_follow(engine, NULL, error) &&
                    measure(job, (NppStatsRows){device, WIDTH, NPPSTATS_MEMORY_DEVICE}, error) &&
                    measure(job, (NppStatsRows){device, WIDTH, NPPSTATS_MEMORY_DEVICE}, error);
  nppstats_job_free(job);
  nppstats_free(engine, NPPSTATS_MEMORY_DEVICE, device);
  return worked;
}

/* The driver is started once in a process, so this runs first, and until that has succeeded. */
static void a_failure_at_start_is_named_and_can_be_retried(void) {
  for (long nth = 1;; nth++) {
    fake_cuda_fail(nth, CUDA_ERROR_UNKNOWN, false);
    g_autoptr(GError) error = NULL;
    g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&on_cuda, &error);
    if (engine) {
      g_assert_cmpint(nth, >, 5);
      break;
    }
    g_assert_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_CUDA);
    g_assert_nonnull(strstr(error->message, fake_cuda_failed_call()));
  }
  fake_cuda_fail(0, CUDA_SUCCESS, false);
}

static void fail_each_call_in_turn(bool lasting) {
  for (long nth = 1;; nth++) {
    long objects = fake_cuda_live_objects();
    fake_cuda_fail(nth, CUDA_ERROR_OUT_OF_MEMORY, lasting);
    g_autoptr(GError) error = NULL;
    gboolean worked = use_everything(&error);
    const char *failed = fake_cuda_failed_call();
    fake_cuda_fail(0, CUDA_SUCCESS, false);
    if (!failed) {
      g_assert_true(worked);
      g_assert_cmpint(nth, >, 30);
      return;
    }
    CUcontext current = NULL;
    cuCtxGetCurrent(&current);
    g_assert_null(current);
    if (worked)
      continue; /* the call only released something */
    g_assert_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_CUDA);
    g_assert_nonnull(strstr(error->message, "CUDA_ERROR_OUT_OF_MEMORY"));
    /* A lost context takes its memory with it, and shows in whichever call comes next. */
    if (!lasting) {
      g_assert_nonnull(strstr(error->message, failed));
      g_assert_cmpint(fake_cuda_live_objects(), ==, objects);
    }
  }
}

static void any_failing_call_is_named_and_leaks_nothing(void) {
  fail_each_call_in_turn(false);
}

static void losing_the_context_at_any_call_is_an_error(void) {
  fail_each_call_in_turn(true);
}

static void auto_takes_the_cpu_when_cuda_cannot_start(void) {
  g_autoptr(GError) error = NULL;
  g_assert_null(nppstats_engine_new(&(NppStatsOptions){NPPSTATS_BACKEND_CUDA, 7}, &error));
  g_assert_nonnull(strstr(error->message, "device 7"));
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&(NppStatsOptions){.device = 7}, NULL);
  g_assert_cmpint(nppstats_engine_get_backend(engine), ==, NPPSTATS_BACKEND_CPU);
}

static void a_request_is_one_launch_and_uploads_only_its_areas(void) {
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&on_cuda, NULL);
  g_autoptr(NppStatsJob) job = nppstats_job_new(engine);
  for (int warm_up = 0; warm_up < 2; warm_up++)
    g_assert_true(measure(job, (NppStatsRows){frame, WIDTH}, NULL));
  long allocations = fake_cuda_calls("cuMemAlloc") + fake_cuda_calls("cuMemHostAlloc");
  long launches = fake_cuda_calls("cuLaunchKernelEx");
  long libraries = fake_cuda_calls("cuLibraryLoadData");
  size_t uploaded = fake_cuda_uploaded_bytes();
  g_assert_true(measure(job, (NppStatsRows){frame, WIDTH}, NULL));
  g_assert_cmpint(fake_cuda_calls("cuMemAlloc") + fake_cuda_calls("cuMemHostAlloc"), ==,
                  allocations);
  g_assert_cmpint(fake_cuda_calls("cuLaunchKernelEx"), ==, launches + 1);
  g_assert_cmpuint(fake_cuda_uploaded_bytes() - uploaded, ==, 1280); /* 64x20 */
  nppstats_engine_free(nppstats_engine_new(&on_cuda, NULL));
  g_assert_cmpint(fake_cuda_calls("cuLibraryLoadData"), ==, libraries);
}

/* A wait that asks the stream has stopped spinning, and sleeps between its questions. */
static gpointer release_when_asked(gpointer first_count) {
  while (fake_cuda_calls("cuStreamQuery") < *(long *)first_count + 3)
    g_usleep(1000);
  fake_cuda_hold(false);
  return NULL;
}

static void submit_returns_while_the_gpu_is_busy_and_wait_sleeps(void) {
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&on_cuda, NULL);
  void *pinned = nppstats_alloc(engine, NPPSTATS_MEMORY_PINNED, sizeof frame, NULL);
  memcpy(pinned, frame, sizeof frame);
  NppStatsJob *job = nppstats_job_new(engine);
  NppStatsImage image;
  NppStatsRequest request =
      request_for(&image, (NppStatsRows){pinned, WIDTH, NPPSTATS_MEMORY_PINNED});
  fake_cuda_hold(true);
  g_assert_true(nppstats_submit(job, &request, NULL));
  g_assert_false(nppstats_is_ready(job));
  long queries = fake_cuda_calls("cuStreamQuery");
  GThread *thread = g_thread_new("release", release_when_asked, &queries);
  g_assert_true(nppstats_wait(job, NULL));
  g_thread_join(thread);
  assert_answers(job);
  nppstats_job_free(job);
  nppstats_free(engine, NPPSTATS_MEMORY_PINNED, pinned);
}

static void a_batch_is_read_image_by_image(void) {
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&on_cuda, NULL);
  g_autoptr(NppStatsJob) job = nppstats_job_new(engine);
  NppStatsImage images[3];
  NppStatsRequest request = request_for(images, (NppStatsRows){frame, WIDTH});
  images[1] = images[2] = images[0];
  request.n_images = 3;
  request.in_order = true;
  for (int round = 0; round < 2; round++) {
    g_assert_true(nppstats_submit(job, &request, NULL));
    for (size_t image = 0; image < 2; image++) {
      g_assert_true(nppstats_wait_for_images(job, image + 1, NULL));
      g_assert_cmpuint(nppstats_get_bins(job, image, 0, 0)[VALUE], ==, 200);
      g_assert_null(nppstats_get_totals(job, image + 1, 0, 0));
    }
  }
  g_assert_true(nppstats_wait(job, NULL));
  assert_answers(job);
  g_assert_cmpuint(nppstats_get_totals(job, 2, 0, 0)->count, ==, 200);
}

static const NppStatsOptions impatient = {.backend = NPPSTATS_BACKEND_CUDA, .timeout_ms = 500};

static void assert_late(GError **error) {
  g_assert_error(*error, NPPSTATS_ERROR, NPPSTATS_ERROR_CUDA);
  g_assert_cmpstr((*error)->message, ==, "the GPU has not answered within 0.5 s");
  g_clear_error(error);
}

static NppStatsRows pinned_frame(NppStatsEngine *engine) {
  void *pinned = nppstats_alloc(engine, NPPSTATS_MEMORY_PINNED, sizeof frame, NULL);
  return (NppStatsRows){memcpy(pinned, frame, sizeof frame), WIDTH, NPPSTATS_MEMORY_PINNED};
}

static void a_stalled_gpu_is_an_error_until_it_answers_again(void) {
  long objects = fake_cuda_live_objects();
  NppStatsEngine *engine = nppstats_engine_new(&impatient, NULL);
  NppStatsRows pixels = pinned_frame(engine);
  NppStatsJob *job = nppstats_job_new(engine);
  g_autoptr(GError) error = NULL;
  fake_cuda_hold(true);
  g_assert_false(measure(job, pixels, &error));
  assert_late(&error);

  /* The first launch has yet to read this job's tables. */
  long launches = fake_cuda_calls("cuLaunchKernelEx");
  g_assert_false(measure(job, pixels, &error));
  assert_late(&error);
  g_assert_cmpint(fake_cuda_calls("cuLaunchKernelEx"), ==, launches);
  g_assert_false(nppstats_copy(engine, frame, pixels.data, sizeof frame, &error));
  assert_late(&error);

  fake_cuda_hold(false);
  cuStreamSynchronize(CU_STREAM_LEGACY);
  NppStatsImage image;
  NppStatsRequest request = request_for(&image, pixels);
  g_assert_true(nppstats_submit(job, &request, NULL));
  /* However slow the stand-in is today, the wait finds it done. */
  cuStreamSynchronize(CU_STREAM_LEGACY);
  g_assert_true(nppstats_wait(job, NULL));
  assert_answers(job);
  nppstats_job_free(job);
  nppstats_free(engine, NPPSTATS_MEMORY_PINNED, (void *)pixels.data);
  nppstats_engine_free(engine);
  g_assert_cmpint(fake_cuda_live_objects(), ==, objects);
}

/* Like the real driver's, the stand-in's frees wait for the stream. It checks what a launch reads.
 */
static void freeing_leaves_a_stalled_gpu_its_memory(void) {
  NppStatsEngine *engine = nppstats_engine_new(&impatient, NULL);
  NppStatsRows pixels = pinned_frame(engine);
  NppStatsJob *jobs[] = {nppstats_job_new(engine), nppstats_job_new(engine)};
  NppStatsImage image;
  NppStatsRequest request = request_for(&image, pixels);
  long frees = fake_cuda_calls("cuMemFree") + fake_cuda_calls("cuMemFreeHost");
  fake_cuda_hold(true);
  for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
    g_assert_true(nppstats_submit(jobs[i], &request, NULL));
  for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
    nppstats_job_free(jobs[i]);
  nppstats_free(engine, NPPSTATS_MEMORY_PINNED, (void *)pixels.data);
  nppstats_engine_free(engine);
  g_assert_cmpint(fake_cuda_calls("cuMemFree") + fake_cuda_calls("cuMemFreeHost"), ==, frees);
  fake_cuda_hold(false);
  cuStreamSynchronize(CU_STREAM_LEGACY);
}

static void an_old_driver_is_named(void) {
  if (g_test_subprocess()) {
    g_setenv("FAKE_CUDA_VERSION", "11080", TRUE);
    g_autoptr(GError) error = NULL;
    g_assert_null(nppstats_engine_new(&on_cuda, &error));
    g_assert_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_CUDA);
    g_assert_nonnull(strstr(error->message, "too old: cuDriverGetVersion gives CUDA 11.8"));
    return;
  }
  g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed();
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  memset(frame, VALUE, sizeof frame);
#define ADD(test) g_test_add_func("/driver/" #test, test)
  ADD(a_failure_at_start_is_named_and_can_be_retried);
  ADD(any_failing_call_is_named_and_leaks_nothing);
  ADD(losing_the_context_at_any_call_is_an_error);
  ADD(auto_takes_the_cpu_when_cuda_cannot_start);
  ADD(a_request_is_one_launch_and_uploads_only_its_areas);
  ADD(submit_returns_while_the_gpu_is_busy_and_wait_sleeps);
  ADD(a_batch_is_read_image_by_image);
  ADD(a_stalled_gpu_is_an_error_until_it_answers_again);
  ADD(freeing_leaves_a_stalled_gpu_its_memory);
  ADD(an_old_driver_is_named);
  return g_test_run();
}
