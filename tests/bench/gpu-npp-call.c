/* Calls to either library, on the benchmark's pictures. */
#include "tests/bench/gpu-npp.h"

Trial *bench_trial_new(Bench *bench, const Function *function) {
  Trial *trial = trial_new(function, bench->engine, NPPSTATS_MEMORY_DEVICE);
  /* The scale keeps the L1 norm of an 8K signal within 32 bits. */
  trial->arguments = (Arguments){.coi = 2, .scale = 10, .context = bench->context};
  bool is_wide_even = function_sample(function)->part_size == 2 && !function_takes_levels(function);
  trial_spread_bins(trial, is_wide_even ? 1024 : 256, 0);
  trial_prepare(trial, 0);
  return trial;
}

static void reserve_scratch(Bench *bench, size_t bytes) {
  if (bytes <= bench->scratch_bytes)
    return;
  CHECK_CUDA(cudaFree(bench->scratch));
  CHECK_CUDA(cudaMalloc(&bench->scratch, bytes));
  bench->scratch_bytes = bytes;
}

Caller caller_new(Bench *bench, Trial *trial, bool is_ours) {
  const Function *function = trial->function;
  const PictureSize *size = bench->size;
  Arguments *arguments = &trial->arguments;
  bool is_signal = function_is_signal(function);
  arguments->size =
      is_signal ? (NppiSize){size->width * size->height, 1} : (NppiSize){size->width, size->height};
  arguments->step = pictures_step(bench->pictures);
  Pictures *second = function_is_masked(function) ? bench->masks : bench->pictures;
  arguments->second_step = pictures_step(second);

  void *npp = is_signal ? bench->npp_signals : bench->npp_images;
  Caller caller = {bench, function_bind(function, FORM_CONTEXT, is_ours ? bench->ours : npp), trial,
                   function_second_pixel_size(function) ? second : NULL};
  size_t scratch_bytes = 0;
  g_assert_cmpint(binding_query(&caller.binding, arguments, &scratch_bytes), ==, NPP_SUCCESS);
  reserve_scratch(bench, MAX(scratch_bytes, 1));
  return caller;
}

void caller_call(Caller *caller) {
  caller->trial->arguments.scratch = caller->bench->scratch;
  NppStatus status = binding_call(&caller->binding, &caller->trial->arguments);
  if (status != NPP_SUCCESS)
    g_error("%s at %s returned %d", caller->trial->function->name, caller->bench->size->name,
            status);
}

/* NPP works in single precision wherever a float is involved, and rounds a scaled root twice. */
static double npp_tolerance(const Function *function, const Answer *answer) {
  if (function->shape == SHAPE_SCALED && function->figure == NPPSTATS_DIFF_L2)
    return 1.5 / MAX((double)answer_get(answer, 0), 1);
  if (function_is_histogram(function))
    return 0;
  bool is_single =
      g_str_has_prefix(function->sample_name, "32f") || g_str_equal(function->result_name, "32f");
  return is_single ? 1e-4 : 1000 * answer_tolerance(function);
}

void bench_check(Bench *bench, const Trial *trial, const Answer *theirs, const Answer *ours) {
  const Function *function = trial->function;
  double tolerance = npp_tolerance(function, ours);
  g_autofree char *disagreement = answer_difference(theirs, ours, tolerance);
  if (!disagreement)
    return;
  g_autoptr(NppStatsEngine) cpu =
      nppstats_engine_new(&(NppStatsOptions){.backend = NPPSTATS_BACKEND_CPU}, NULL);
  g_autoptr(Answer) right = trial_measure_on(trial, cpu);
  g_autofree char *our_fault = answer_difference(ours, right, answer_tolerance(function));
  g_autofree char *their_fault = answer_difference(theirs, right, tolerance);
  g_print("WRONG: %s, %s, %s, against the CPU. Ours: %s. NPP: %s.\n", function->name,
          bench->size->name, content_names[bench->content], our_fault ? our_fault : "right",
          their_fault ? their_fault : "right");
  bench->wrong_answers += our_fault != NULL;
}

GpuRow bench_row(const Bench *bench, const char *work, const char *family, size_t pixel_bytes) {
  return (GpuRow){work,
                  family,
                  bench->size->name,
                  content_names[bench->content],
                  "NPP",
                  .bytes = pixel_bytes * bench->size->width * bench->size->height};
}
