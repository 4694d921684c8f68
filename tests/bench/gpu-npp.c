/* GPU time of all 134 functions against NVIDIA's NPP, in one process. See --help. */
#include "tests/bench/gpu-npp.h"

#include <dlfcn.h>

/* Four channels of 64-bit samples. */
#define LARGEST_PIXEL 32

static const char *const families[] = {
    [SHAPE_SUM] = "Sum",
    [SHAPE_NORM] = "Norm_L2",
    [SHAPE_MASKED] = "Norm_L2 masked",
    [SHAPE_COI] = "Norm_L2 masked",
    [SHAPE_PAIR] = "AverageError",
    [SHAPE_SIGNAL] = "NormDiff",
    [SHAPE_SCALED] = "NormDiff",
    [SHAPE_EVEN] = "HistogramEven",
    [SHAPE_EVENS] = "HistogramEven",
    [SHAPE_RANGE] = "HistogramRange",
    [SHAPE_RANGES] = "HistogramRange",
};

static const struct {
  const char *work, *size;
  unsigned frames;
} combinations[] = {
    {"four together", "1080p", 1},
    {"four together", "4K", 1},
    {"four together x32", "1080p", 32},
};

/* Regular expressions; NULL takes everything. */
static char *function_filter, *size_filter, *content_filter;
static char *csv_path;

static const GOptionEntry options[] = {
    {"function", 'f', 0, G_OPTION_ARG_STRING, &function_filter,
     "Functions, and the rows \"four together\" and \"four together x32\"", "REGEX"},
    {"size", 's', 0, G_OPTION_ARG_STRING, &size_filter,
     "Of 320x240, 1366x768, 1080p, 4K, 8K and rectangle", "REGEX"},
    {"content", 'c', 0, G_OPTION_ARG_STRING, &content_filter, "Of natural, random and flat",
     "REGEX"},
    {"csv", 0, 0, G_OPTION_ARG_FILENAME, &csv_path, "Save the rows for chart.py", "FILE"},
    {NULL},
};

static bool is_wanted(const char *filter, const char *name) {
  return !filter || g_regex_match_simple(filter, name, G_REGEX_CASELESS, 0);
}

static void call_on_next_picture(void *data) {
  Caller *caller = data;
  Arguments *arguments = &caller->trial->arguments;
  arguments->source = pictures_next(caller->bench->pictures);
  if (caller->second)
    arguments->second = pictures_next(caller->second);
  caller_call(caller);
}

static GpuRow bench_function(Bench *bench, Trial *trial) {
  const Function *function = trial->function;
  pictures_fill(bench->pictures, function_sample(function), function_channels(function),
                bench->content, bench->size);
  if (function_is_masked(function))
    pictures_fill(bench->masks, sample_find("8u"), 1, bench->content, bench->size);
  Caller theirs = caller_new(bench, trial, false);
  Caller ours = caller_new(bench, trial, true);

  trial_spoil_output(trial);
  call_on_next_picture(&theirs);
  g_autoptr(Answer) their_answer = trial_read(trial);
  trial_spoil_output(trial);
  caller_call(&ours);
  g_autoptr(Answer) our_answer = trial_read(trial);
  bench_check(bench, trial, their_answer, our_answer);

  GpuRow row = bench_row(bench, function->name, families[function->shape],
                         function_pixel_size(function) + function_second_pixel_size(function));
  row.theirs = gpu_timer_measure(bench->timer, call_on_next_picture, &theirs);
  row.ours = gpu_timer_measure(bench->timer, call_on_next_picture, &ours);
  return row;
}

static int by_pixel_format(const void *a, const void *b) {
  const Function *first = (*(Trial *const *)a)->function;
  const Function *second = (*(Trial *const *)b)->function;
  int order = (int)function_sample(first)->type - (int)function_sample(second)->type;
  return order ? order : (int)function_channels(first) - (int)function_channels(second);
}

/* Functions that read the same pixels run together, so that each picture is made once. */
static void bench_functions(Bench *bench, GPtrArray *trials, GArray *report) {
  for (unsigned first = 0, end = 0; first < trials->len; first = end) {
    while (end < trials->len && by_pixel_format(&trials->pdata[first], &trials->pdata[end]) == 0)
      end++;
    for (bench->size = picture_sizes; bench->size < picture_sizes + N_PICTURE_SIZES;
         bench->size++) {
      for (unsigned i = first; i < end && is_wanted(size_filter, bench->size->name); i++) {
        GpuRow row = bench_function(bench, trials->pdata[i]);
        gpu_report_add(report, &row);
      }
    }
  }
}

static void bench_combinations(Bench *bench, GArray *report) {
  for (size_t i = 0; i < G_N_ELEMENTS(combinations); i++) {
    if (!is_wanted(function_filter, combinations[i].work) ||
        !is_wanted(size_filter, combinations[i].size))
      continue;
    for (bench->size = picture_sizes; !g_str_equal(bench->size->name, combinations[i].size);)
      bench->size++;
    GpuRow row = bench_together(bench, combinations[i].work, combinations[i].frames);
    gpu_report_add(report, &row);
  }
}

static GArray *run(Bench *bench) {
  g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
  for (size_t i = 0; i < N_FUNCTIONS; i++)
    if (is_wanted(function_filter, functions[i].name))
      g_ptr_array_add(trials, bench_trial_new(bench, &functions[i]));
  g_ptr_array_sort(trials, by_pixel_format);

  GArray *report = gpu_report_new("Each function");
  for (bench->content = 0; bench->content < N_CONTENTS; bench->content++)
    if (is_wanted(content_filter, content_names[bench->content]))
      bench_functions(bench, trials, report);
  gpu_report_summarise(report);

  /* After the summary, which is of the functions alone. */
  g_autoptr(GArray) combined = gpu_report_new("Sum, L2, error and histogram in one request");
  for (bench->content = 0; bench->content < N_CONTENTS; bench->content++)
    if (is_wanted(content_filter, content_names[bench->content]))
      bench_combinations(bench, combined);
  return g_array_append_vals(report, combined->data, combined->len);
}

/* Privately, since both libraries have the same names. */
static void *open_library(const char *name) {
  void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    g_error("%s", dlerror());
  return library;
}

static int fail(const char *message) {
  g_printerr("%s\n", message);
  return 1;
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GOptionContext) context = g_option_context_new("- time the NPP names against NPP");
  g_option_context_add_main_entries(context, options, NULL);
  if (!g_option_context_parse(context, &argc, &argv, &error))
    return fail(error->message);
  g_autoptr(GpuTimer) timer = gpu_timer_new();
  if (!timer) {
    g_printerr("There is no GPU.\n");
    return EXIT_SKIP;
  }
  NppStatsOptions engine_options = {.backend = NPPSTATS_BACKEND_CUDA, .stream = timer->stream};
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&engine_options, &error);
  if (!engine)
    return fail(error->message);
  g_autoptr(Pictures) pictures = pictures_new(LARGEST_PIXEL);
  g_autoptr(Pictures) masks = pictures_new(1);
  Bench bench = {
      .timer = timer,
      .context = stream_context(timer->stream),
      .engine = engine,
      .pictures = pictures,
      .masks = masks,
      .npp_images = open_library("libnppist.so.13"),
      .npp_signals = open_library("libnpps.so.13"),
      .ours = open_library("libnppstats-npp.so.0"),
  };

  g_autoptr(GArray) report = run(&bench);
  CHECK_CUDA(cudaFree(bench.scratch));
  if (report->len == 0)
    return fail("Nothing matches the filters.");
  if (csv_path && !gpu_report_save(report, csv_path, &error))
    return fail(error->message);
  g_print("%u of our answers were wrong\n", bench.wrong_answers);
  return bench.wrong_answers ? 1 : 0;
}
