/* Every function refuses bad arguments with NPP's status, and writes nothing. No case reaches a
 * kernel, so none needs a GPU. Built with REAL_NPP, this holds NVIDIA's library to the same table.
 */
#include "tests/npp/linked.h"
#include "tests/npp/trial.h"

#define WIDTH 8

/* What a mistake is made in. */
typedef enum {
  ANY,
  IMAGES,
  WIDE_SAMPLES,
  SECOND_INPUT,
  SECOND_IMAGE,
  CHANNEL_OF_INTEREST,
  SIGNALS,
  FIGURES,
  HISTOGRAMS,
  EVEN_HISTOGRAMS,
  RANGE_HISTOGRAMS,
} Scope;

static bool is_in_scope(const Function *function, Scope scope) {
  const Sample *sample = function_sample(function);
  bool is_image = !function_is_signal(function);
  const bool answers[] = {
      [ANY] = true,
      [IMAGES] = is_image,
      [WIDE_SAMPLES] = is_image && sample->part_size > 1,
      [SECOND_INPUT] = function_second_pixel_size(function),
      [SECOND_IMAGE] = is_image && function_second_pixel_size(function),
      [CHANNEL_OF_INTEREST] = function->shape == SHAPE_COI,
      [SIGNALS] = !is_image,
      [FIGURES] = !function_is_histogram(function),
      [HISTOGRAMS] = function_is_histogram(function),
      [EVEN_HISTOGRAMS] = function_is_histogram(function) && !function_takes_levels(function),
      [RANGE_HISTOGRAMS] = function_takes_levels(function),
  };
  return answers[scope];
}

/* X(name, scope, status, whether NPP agrees in every function, the mistake). `last` is the last
 * measured channel, and the steps start as the length of a row. */
// clang-format off
#define MISTAKES(X) \
  X(null_source, ANY, -8, true, a->source = NULL) \
  X(null_second_input, SECOND_INPUT, -8, false, a->second = NULL) \
  X(null_scratch, ANY, -8, true, a->scratch = NULL) \
  X(null_result, FIGURES, -8, false, a->result = NULL) \
  X(null_histogram, HISTOGRAMS, -8, true, a->histograms[last] = NULL) \
  X(null_levels, RANGE_HISTOGRAMS, -8, true, a->levels[last] = NULL) \
  X(misaligned_result, FIGURES, -1002, false, a->result = (char *)a->result + 2) \
  X(negative_width, IMAGES, -6, true, a->size.width = -1) \
  X(negative_height, IMAGES, -6, true, a->size.height = -1) \
  X(negative_length, SIGNALS, -6, false, a->size.width = -1) \
  X(empty_signal, SIGNALS, -6, true, a->size.width = 0) \
  X(size_past_the_limit, IMAGES, -6, false, a->size.height = G_MAXINT) \
  X(zero_width, IMAGES, 0, false, a->size.width = 0) \
  X(zero_height, IMAGES, 0, false, a->size.height = 0) \
  X(zero_step, IMAGES, -14, true, a->step = 0) \
  X(short_step, IMAGES, -14, true, a->step = a->step / WIDTH * (WIDTH - 1)) \
  X(short_negative_step, IMAGES, -14, false, a->step = -a->step / WIDTH * (WIDTH - 1)) \
  X(zero_step_of_one_row, IMAGES, -14, true, a->step = 0, a->size.height = 1) \
  X(zero_second_step, SECOND_IMAGE, -14, true, a->second_step = 0) \
  X(row_wider_than_an_int, IMAGES, -14, false, a->size.width = G_MAXINT) \
  X(step_that_splits_a_sample, WIDE_SAMPLES, -108, true, a->step++) \
  X(channel_zero, CHANNEL_OF_INTEREST, -52, true, a->coi = 0) \
  X(channel_four, CHANNEL_OF_INTEREST, -52, true, a->coi = 4) \
  X(one_level, HISTOGRAMS, -107, true, a->n_levels[last] = 1) \
  X(negative_level_count, HISTOGRAMS, -107, true, a->n_levels[last] = -1) \
  X(levels_past_the_limit, HISTOGRAMS, -107, false, a->n_levels[last] = G_MAXINT) \
  X(upper_below_lower, EVEN_HISTOGRAMS, -7, false, a->upper[last] = a->lower[last] - 1) \
  X(null_source_before_size, IMAGES, -8, true, a->source = NULL, a->size.width = -1) \
  X(size_before_step, IMAGES, -6, true, a->size.width = -1, a->step = 0) \
  X(step_before_null_scratch, IMAGES, -14, true, a->step = 0, a->scratch = NULL) \
  X(step_before_channel, CHANNEL_OF_INTEREST, -14, true, a->step = 0, a->coi = 0) \
  X(step_before_levels, HISTOGRAMS, -14, true, a->step = 0, a->n_levels[last] = 1)
// clang-format on

typedef struct {
  const char *name;
  Scope scope;
  NppStatus status;
  bool npp_agrees;
  void (*make)(Arguments *arguments, unsigned last);
} Mistake;

#define MAKER(name, scope, status, npp_agrees, ...)                                                \
  static void name(Arguments *a, unsigned last) {                                                  \
    __VA_ARGS__;                                                                                   \
  }
MISTAKES(MAKER)

#define ROW(name, scope, status, npp_agrees, ...) {#name, scope, status, npp_agrees, name},
static const Mistake mistakes[] = {MISTAKES(ROW)};

static Trial *trials[N_FUNCTIONS];

static void check_refusal(const Mistake *mistake, const Binding *binding, const Trial *trial) {
  Arguments arguments = trial->arguments;
  mistake->make(&arguments, function_outputs(trial->function) - 1);
  NppStatus status = binding_call(binding, &arguments);
  if (status == mistake->status && trial_wrote_nothing(trial))
    return;
  g_test_message("%s, form %d, returned %d", trial->function->name, binding->form, status);
  g_test_fail();
}

static void test_mistake(const void *data) {
  const Mistake *mistake = data;
  for (size_t i = 0; i < N_FUNCTIONS; i++) {
    if (!is_in_scope(&functions[i], mistake->scope))
      continue;
    Binding binding = function_bind_linked(&functions[i]);
    check_refusal(mistake, &binding, trials[i]);
    if (!REAL_NPP) {
      binding = function_bind(&functions[i], FORM_PLAIN, NULL);
      check_refusal(mistake, &binding, trials[i]);
    }
  }
}

static void test_size_query(const void *form) {
  for (size_t i = 0; i < N_FUNCTIONS; i++) {
    Binding binding = function_bind(&functions[i], GPOINTER_TO_INT(form), NULL);
    Arguments arguments = trials[i]->arguments;
    size_t bytes = 0;
    g_assert_cmpint(binding_query(&binding, &arguments, NULL), ==, NPP_NULL_POINTER_ERROR);
    if (function_is_histogram(&functions[i])) {
      arguments.n_levels[function_outputs(&functions[i]) - 1] = 1;
      g_assert_cmpint(binding_query(&binding, &arguments, &bytes), ==, -107);
    }
    arguments.size.width = -1;
    g_assert_cmpint(binding_query(&binding, &arguments, &bytes), ==, NPP_SIZE_ERROR);
    g_assert_cmpuint(bytes, ==, 0);
    g_assert_cmpint(binding_query(&binding, &trials[i]->arguments, &bytes), ==, NPP_SUCCESS);
    g_assert_cmpuint(bytes, ==, NPPSTATS_SCRATCH_BYTES);
  }
}

static void test_null_arrays_are_refused(void) {
  const Arguments *a = &trials[function_find("nppiHistogramRange_8u_C3R") - functions]->arguments;
  Npp32s *bins[3] = {a->histograms[0], a->histograms[1], a->histograms[2]};
  int twos[3] = {2, 2, 2};
  const NppStatus statuses[] = {
      nppiHistogramEven_8u_C3R_Ctx(a->source, a->step, a->size, NULL, twos, twos, twos, a->scratch,
                                   a->context),
      nppiHistogramEven_8u_C3R_Ctx(a->source, a->step, a->size, bins, NULL, twos, twos, a->scratch,
                                   a->context),
      nppiHistogramEven_8u_C3R_Ctx(a->source, a->step, a->size, bins, twos, NULL, twos, a->scratch,
                                   a->context),
      nppiHistogramRange_8u_C3R_Ctx(a->source, a->step, a->size, bins, NULL, twos, a->scratch,
                                    a->context),
      nppiEvenLevelsHost_32s(NULL, 2, 0, 1),
  };
  for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
    g_assert_cmpint(statuses[i], ==, NPP_NULL_POINTER_ERROR);
}

static void test_good_call_without_a_gpu_says_so(void) {
  if (trials[0]->memory == NPPSTATS_MEMORY_DEVICE) {
    g_test_skip("there is a GPU");
    return;
  }
  for (size_t i = 0; i < N_FUNCTIONS; i++) {
    Binding binding = function_bind_linked(&functions[i]);
    g_assert_cmpint(binding_call(&binding, &trials[i]->arguments), ==,
                    NPP_NOT_SUFFICIENT_COMPUTE_CAPABILITY);
  }
}

static void drop_message(const char *domain, GLogLevelFlags level, const char *text, void *data) {}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_log_set_handler("nppstats-npp", G_LOG_LEVEL_DEBUG, drop_message, NULL);
  g_autoptr(NppStatsEngine) engine = trial_gpu_new();
  if (!engine)
    engine = trial_cpu_new();
  for (size_t i = 0; i < N_FUNCTIONS; i++) {
    trials[i] = trial_new_typical(&functions[i], engine, &(Recipe){.size = {WIDTH, 4}});
    trial_prepare(trials[i], NPPSTATS_SCRATCH_BYTES);
  }

  for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
    g_autofree char *path =
        g_strdup_printf("/statuses/%s_returns_%d", mistakes[i].name, mistakes[i].status);
    if (!REAL_NPP || mistakes[i].npp_agrees)
      g_test_add_data_func(path, &mistakes[i], test_mistake);
  }
  if (!REAL_NPP) {
    g_test_add_data_func("/statuses/ctx-size-query-writes-only-on-success",
                         GINT_TO_POINTER(FORM_CONTEXT), test_size_query);
    g_test_add_data_func("/statuses/plain-size-query-writes-only-on-success",
                         GINT_TO_POINTER(FORM_PLAIN), test_size_query);
    g_test_add_func("/statuses/null-arrays-are-refused", test_null_arrays_are_refused);
    g_test_add_func("/statuses/good-call-without-a-gpu-says-so",
                    test_good_call_without_a_gpu_says_so);
  }
  int status = g_test_run();
  for (size_t i = 0; i < N_FUNCTIONS; i++)
    trial_free(trials[i]);
  return status;
}
