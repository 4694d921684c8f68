/* Four statistics of a batch of frames: one request of ours, against four NPP calls a frame. */
#include "tests/bench/gpu-npp.h"

#define MAX_FRAMES 32

static const char *const npp_names[] = {"nppiSum_8u_C1R", "nppiNorm_L2_8u_C1R",
                                        "nppiAverageError_8u_C1R", "nppiHistogramEven_8u_C1R"};
#define N_STATISTICS G_N_ELEMENTS(npp_names)

typedef struct {
  Bench *bench;
  unsigned n_frames;
  NppStatsImage images[MAX_FRAMES];
  Caller callers[N_STATISTICS];
  /* One for each call that the timer keeps in flight. */
  NppStatsJob *jobs[GPU_TIMER_MAX_CALLS];
  size_t n_submitted;
} Together;

/* Each frame has a reference of its own, so that no byte is read twice. */
static void take_frames(Together *self) {
  Pictures *pictures = self->bench->pictures;
  for (unsigned i = 0; i < self->n_frames; i++) {
    NppStatsImage *image = &self->images[i];
    *image = (NppStatsImage){
        .width = self->bench->size->width, .height = self->bench->size->height, .channels = 1};
    image->pixels =
        (NppStatsRows){pictures_next(pictures), pictures_step(pictures), NPPSTATS_MEMORY_DEVICE};
    image->reference = image->pixels;
    image->reference.data = pictures_next(pictures);
  }
}

static void call_npp_on(Together *self, const NppStatsImage *image) {
  for (Caller *caller = self->callers; caller < self->callers + N_STATISTICS; caller++) {
    caller->trial->arguments.source = image->pixels.data;
    caller->trial->arguments.second = caller->second ? image->reference.data : NULL;
    caller_call(caller);
  }
}

static void call_npp(void *data) {
  Together *self = data;
  take_frames(self);
  for (unsigned i = 0; i < self->n_frames; i++)
    call_npp_on(self, &self->images[i]);
}

static void wait_for(NppStatsJob *job) {
  g_autoptr(GError) error = NULL;
  nppstats_wait(job, &error);
  g_assert_no_error(error);
}

/* A job's previous request ran in an earlier round, so collecting it here never blocks. */
static void call_ours(void *data) {
  Together *self = data;
  NppStatsJob *job = self->jobs[self->n_submitted % GPU_TIMER_MAX_CALLS];
  if (self->n_submitted++ >= GPU_TIMER_MAX_CALLS)
    wait_for(job);
  take_frames(self);
  NppStatsRequest request = {
      .measure = NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_SQUARES | NPPSTATS_MEASURE_DIFF_SUM |
                 NPPSTATS_MEASURE_BINS,
      .images = self->images,
      .n_images = self->n_frames,
  };
  g_autoptr(GError) error = NULL;
  nppstats_submit(job, &request, &error);
  g_assert_no_error(error);
}

static Answer *our_answer(const NppStatsJob *job, size_t frame, const Function *function) {
  Answer *answer = answer_new();
  if (!function_is_histogram(function))
    answer_add(answer, nppstats_figure(nppstats_get_totals(job, frame, 0, 0), function->figure));
  else
    for (unsigned bin = 0; bin < 256; bin++)
      answer_add(answer, nppstats_get_bins(job, frame, 0, 0)[bin]);
  return answer;
}

/* Of the request that was submitted last. */
static void check_answers(Together *self) {
  NppStatsJob *job = self->jobs[(self->n_submitted - 1) % GPU_TIMER_MAX_CALLS];
  wait_for(job);
  for (unsigned frame = 0; frame < self->n_frames; frame++) {
    call_npp_on(self, &self->images[frame]);
    for (Caller *caller = self->callers; caller < self->callers + N_STATISTICS; caller++) {
      g_autoptr(Answer) ours = our_answer(job, frame, caller->trial->function);
      g_autoptr(Answer) theirs = trial_read(caller->trial);
      bench_check(self->bench, caller->trial, theirs, ours);
    }
  }
}

GpuRow bench_together(Bench *bench, const char *work, unsigned frames) {
  g_assert_cmpuint(frames, <=, MAX_FRAMES);
  Together self = {bench, frames};
  pictures_fill(bench->pictures, sample_find("8u"), 1, bench->content, bench->size);
  for (size_t i = 0; i < N_STATISTICS; i++)
    self.callers[i] = caller_new(bench, bench_trial_new(bench, function_find(npp_names[i])), false);
  /* A job allocates at its first request, which is not what is timed. */
  for (size_t i = 0; i < GPU_TIMER_MAX_CALLS; i++) {
    self.jobs[i] = nppstats_job_new(bench->engine);
    call_ours(&self);
  }
  call_npp(&self);
  CHECK_CUDA(cudaStreamSynchronize(bench->timer->stream));

  GpuRow row = bench_row(bench, work, work, (size_t)2 * frames);
  row.theirs = gpu_timer_measure(bench->timer, call_npp, &self);
  row.ours = gpu_timer_measure(bench->timer, call_ours, &self);
  check_answers(&self);

  for (size_t i = 0; i < GPU_TIMER_MAX_CALLS; i++)
    nppstats_job_free(self.jobs[i]);
  for (size_t i = 0; i < N_STATISTICS; i++)
    trial_free(self.callers[i].trial);
  return row;
}
