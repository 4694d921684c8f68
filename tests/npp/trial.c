#include "tests/npp/trial.h"

#define GARBAGE 0xA5
#define GUARD_BYTES 32
#define LEGACY_STREAM ((void *)1)

NppStatsEngine *trial_gpu_new(void) {
  g_autoptr(GError) error = NULL;
  NppStatsOptions options = {.backend = NPPSTATS_BACKEND_CUDA, .stream = LEGACY_STREAM};
  NppStatsEngine *engine = nppstats_engine_new(&options, &error);
  if (!engine && g_strcmp0(g_getenv("NPPSTATS_TEST_REQUIRE_GPU"), "1") == 0)
    g_error("a GPU is required: %s", error->message);
  return engine;
}

NppStatsEngine *trial_cpu_new(void) {
  NppStatsOptions options = {.backend = NPPSTATS_BACKEND_CPU, .cpu_kernels = "reference"};
  return nppstats_engine_new(&options, NULL);
}

Trial *trial_new(const Function *function, NppStatsEngine *engine, NppStatsMemory memory) {
  Trial *trial = g_new(Trial, 1);
  *trial = (Trial){function, .engine = engine, .memory = memory, .blocks = g_ptr_array_new()};
  return trial;
}

void trial_free(Trial *trial) {
  for (unsigned i = 0; i < trial->blocks->len; i++)
    nppstats_free(trial->engine, trial->memory, trial->blocks->pdata[i]);
  g_ptr_array_unref(trial->blocks);
  g_free(trial);
}

static void copy_bytes(NppStatsEngine *engine, void *to, const void *from, size_t bytes) {
  g_autoptr(GError) error = NULL;
  nppstats_copy(engine, to, from, bytes, &error);
  g_assert_no_error(error);
}

static uint8_t *allocate(Trial *trial, size_t bytes) {
  g_autoptr(GError) error = NULL;
  void *block = nppstats_alloc(trial->engine, trial->memory, MAX(bytes, 1), &error);
  g_assert_no_error(error);
  g_ptr_array_add(trial->blocks, block);
  return block;
}

static uint8_t *garbage_new(size_t bytes) {
  return memset(g_malloc(bytes + 1), GARBAGE, bytes);
}

static void spoil(Trial *trial, void *block, size_t bytes) {
  g_autofree uint8_t *garbage = garbage_new(bytes);
  copy_bytes(trial->engine, block, garbage, bytes);
}

static uint64_t splitmix64(uint64_t seed, uint64_t index) {
  uint64_t z = seed + (index + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

static void store_part(void *to, const Sample *sample, uint64_t word, unsigned bits) {
  unsigned shift = 64 - (bits ? bits : 8 * sample->part_size);
  if (sample->is_float)
    sample_store_real(to, sample, (double)((int64_t)word >> 40) / 32768);
  else
    sample_store_whole(to, sample,
                       sample->is_signed ? (uint64_t)((int64_t)word >> shift) : word >> shift);
}

/* The last row ends where its block does, so that memory checkers see a read past it. */
static const void *generate_rows(Trial *trial, const Recipe *recipe, const Sample *sample,
                                 size_t pixel_size, int *step) {
  size_t height = MAX(recipe->size.height, 1);
  size_t row_parts = MAX(recipe->size.width, 1) * pixel_size / sample->part_size;
  size_t padding = recipe->padding * pixel_size;
  size_t pitch = padding + row_parts * sample->part_size;
  size_t first = padding + (recipe->bottom_up ? (height - 1) * pitch : 0);
  ptrdiff_t stride = recipe->bottom_up ? -(ptrdiff_t)pitch : (ptrdiff_t)pitch;

  g_autofree uint8_t *host = garbage_new(pitch * height);
  for (size_t y = 0; y < height; y++)
    for (size_t x = 0; x < row_parts; x++)
      store_part(host + first + (ptrdiff_t)y * stride + x * sample->part_size, sample,
                 splitmix64(recipe->seed, y * row_parts + x), recipe->bits);
  uint8_t *block = allocate(trial, pitch * height);
  copy_bytes(trial->engine, block, host, pitch * height);
  *step = (int)stride;
  return block + first;
}

void trial_generate(Trial *trial, const Recipe *recipe) {
  static const Sample mask = {.part_size = 1};
  const Function *function = trial->function;
  const Sample *sample = function_sample(function);
  Arguments *arguments = &trial->arguments;
  arguments->size =
      (NppiSize){recipe->size.width, function_is_signal(function) ? 1 : recipe->size.height};
  Recipe rows = *recipe;
  rows.size = arguments->size;
  arguments->source =
      generate_rows(trial, &rows, sample, function_pixel_size(function), &arguments->step);

  size_t second_size = function_second_pixel_size(function);
  if (!second_size)
    return;
  bool is_mask = function_is_masked(function);
  rows.seed += is_mask ? 2 : 1;
  rows.bits = is_mask ? 2 : rows.bits;
  rows.padding *= 2; /* so that mixing up the two steps shows */
  arguments->second =
      generate_rows(trial, &rows, is_mask ? &mask : sample, second_size, &arguments->second_step);
}

void trial_set_levels(Trial *trial, unsigned channel, const Answer *levels) {
  bool are_floats = function_sample(trial->function)->is_float;
  uint8_t *block = allocate(trial, 4 * levels->len);
  g_autofree void *host = g_malloc(4 * levels->len);
  for (unsigned k = 0; k < levels->len; k++) {
    if (are_floats)
      ((float *)host)[k] = (float)answer_get(levels, k);
    else
      ((int32_t *)host)[k] = (int32_t)answer_get(levels, k);
  }
  copy_bytes(trial->engine, block, host, 4 * levels->len);
  trial->arguments.levels[channel] = block;
  trial->arguments.n_levels[channel] = (int)levels->len;
}

void trial_spread_bins(Trial *trial, unsigned bins, int lowest_float) {
  if (!function_is_histogram(trial->function))
    return;
  const Sample *sample = function_sample(trial->function);
  int range = sample->is_float ? 256 - lowest_float : 1 << 8 * sample->part_size;
  int lower = sample->is_signed ? -range / 2 : 0;
  if (sample->is_float)
    lower = lowest_float;
  double bend = sample->is_float || range >= 2 * (int)bins ? 0.5 : 0;
  g_autoptr(Answer) levels = answer_new();
  for (unsigned k = 0; k <= bins; k++) {
    double share = (double)k / bins;
    answer_add(levels, lower + range * share * (1 - bend + bend * share));
  }
  for (unsigned channel = 0; channel < function_outputs(trial->function); channel++) {
    trial->arguments.n_levels[channel] = (int)bins + 1;
    trial->arguments.lower[channel] = lower;
    trial->arguments.upper[channel] = lower + range;
    if (function_takes_levels(trial->function))
      trial_set_levels(trial, channel, levels);
  }
}

Trial *trial_new_typical(const Function *function, NppStatsEngine *engine, const Recipe *recipe) {
  bool is_gpu = nppstats_engine_get_backend(engine) == NPPSTATS_BACKEND_CUDA;
  Trial *trial =
      trial_new(function, engine, is_gpu ? NPPSTATS_MEMORY_DEVICE : NPPSTATS_MEMORY_HOST);
  trial->arguments = (Arguments){.coi = 2, .scale = 3};
  trial_generate(trial, recipe);
  trial_spread_bins(trial, 64, -256);
  return trial;
}

/* Keeps the rows' place within 16 bytes, since kernels treat alignments differently. */
static const void *copy_rows(Trial *to, const Trial *from, const uint8_t *rows, ptrdiff_t step,
                             size_t row_bytes, size_t height) {
  if (!rows)
    return NULL;
  ptrdiff_t span = step * (ptrdiff_t)(height - 1);
  const uint8_t *lowest = rows + MIN(span, 0);
  size_t bytes = ABS(span) + row_bytes;
  size_t offset = (uintptr_t)lowest % 16;
  uint8_t *block = allocate(to, offset + bytes) + offset;
  copy_bytes(to->memory == NPPSTATS_MEMORY_HOST ? from->engine : to->engine, block, lowest, bytes);
  return block + (rows - lowest);
}

Trial *trial_copy(const Trial *trial, NppStatsEngine *engine, NppStatsMemory memory) {
  const Function *function = trial->function;
  const Arguments *from = &trial->arguments;
  size_t width = MAX(from->size.width, 1);
  size_t height = MAX(from->size.height, 1);
  Trial *copy = trial_new(function, engine, memory);
  Arguments *to = &copy->arguments;
  *to = *from;
  to->source = copy_rows(copy, trial, from->source, from->step,
                         width * function_pixel_size(function), height);
  to->second = copy_rows(copy, trial, from->second, from->second_step,
                         width * function_second_pixel_size(function), height);
  for (unsigned channel = 0; channel < 4; channel++)
    to->levels[channel] =
        copy_rows(copy, trial, from->levels[channel], 0, 4 * (size_t)from->n_levels[channel], 1);
  return copy;
}

/* The values that come before those of output `end`. */
static size_t count_values(const Trial *trial, unsigned end) {
  if (!function_is_histogram(trial->function))
    return end;
  size_t count = 0;
  for (unsigned channel = 0; channel < end; channel++)
    count += MAX(trial->arguments.n_levels[channel], 1) - 1;
  return count;
}

static size_t output_bytes(const Trial *trial) {
  return count_values(trial, function_outputs(trial->function)) *
         function_result(trial->function)->part_size;
}

void trial_spoil_output(Trial *trial) {
  spoil(trial, trial->output, output_bytes(trial) + GUARD_BYTES);
}

void trial_prepare(Trial *trial, size_t scratch_bytes) {
  Arguments *arguments = &trial->arguments;
  trial->output = allocate(trial, output_bytes(trial) + GUARD_BYTES);
  trial_spoil_output(trial);
  arguments->result = trial->output;
  for (unsigned channel = 0; channel < function_outputs(trial->function); channel++)
    arguments->histograms[channel] = (Npp32s *)trial->output + count_values(trial, channel);
  arguments->scratch = allocate(trial, scratch_bytes);
  spoil(trial, arguments->scratch, scratch_bytes);
}

void trial_prepare_for(Trial *trial, const Binding *binding) {
  /* A refused query leaves no bytes, and the call itself then has to refuse. */
  size_t scratch_bytes = 0;
  binding_query(binding, &trial->arguments, &scratch_bytes);
  trial_prepare(trial, scratch_bytes);
}

static uint8_t *download_output(const Trial *trial) {
  size_t bytes = output_bytes(trial) + GUARD_BYTES;
  uint8_t *host = g_malloc(bytes);
  copy_bytes(trial->engine, host, trial->output, bytes);
  return host;
}

static bool is_garbage(const uint8_t *bytes, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (bytes[i] != GARBAGE)
      return false;
  return true;
}

static long double load_result(const void *from, const Sample *result) {
  if (result->is_float)
    return result->part_size == 4 ? *(const float *)from : *(const double *)from;
  return result->part_size == 4 ? *(const int32_t *)from : *(const int64_t *)from;
}

Answer *trial_read(const Trial *trial) {
  const Sample *result = function_result(trial->function);
  g_autofree uint8_t *host = download_output(trial);
  size_t bytes = output_bytes(trial);
  if (!is_garbage(host + bytes, GUARD_BYTES))
    bytes += result->part_size;
  Answer *answer = answer_new();
  for (size_t at = 0; at < bytes; at += result->part_size)
    answer_add(answer, load_result(host + at, result));
  return answer;
}

bool trial_wrote_nothing(const Trial *trial) {
  g_autofree uint8_t *host = download_output(trial);
  return is_garbage(host, output_bytes(trial) + GUARD_BYTES);
}

Answer *trial_measure_on(const Trial *trial, NppStatsEngine *cpu) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Trial) host = trial_copy(trial, cpu, NPPSTATS_MEMORY_HOST);
  Answer *answer = answer_measure(cpu, host->function, &host->arguments, host->memory, &error);
  g_assert_no_error(error);
  return answer;
}

void trial_check(const Trial *trial) {
  g_autoptr(Answer) got = trial_read(trial);
  g_autoptr(NppStatsEngine) reference = trial_cpu_new();
  g_autoptr(Answer) expected = trial_measure_on(trial, reference);
  g_autofree char *difference = answer_difference(got, expected, answer_tolerance(trial->function));
  if (!difference)
    return;
  const Arguments *arguments = &trial->arguments;
  g_test_message("%s, %dx%d, step %d: %s", trial->function->name, arguments->size.width,
                 arguments->size.height, arguments->step, difference);
  g_test_fail();
}
