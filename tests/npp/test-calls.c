/* The NPP names against the C reference, on layouts and scratch that recorded cases lack. */
#include "tests/npp/linked.h"
#include "tests/npp/trial.h"

static NppStatsEngine *gpu;

static void call_and_check(Trial *trial, Form form) {
  Binding binding = function_bind(trial->function, form, NULL);
  g_assert_cmpint(binding_call(&binding, &trial->arguments), ==, NPP_SUCCESS);
  trial_check(trial);
}

static Trial *random_trial(const Function *function, bool bottom_up) {
  Recipe recipe = {.seed = g_test_rand_int(), .bottom_up = bottom_up};
  recipe.size.width = g_test_rand_int_range(1, function_is_signal(function) ? 90000 : 300);
  recipe.size.height = g_test_rand_int_range(1, 120);
  recipe.padding = g_test_rand_int_range(0, 18);
  Trial *trial = trial_new_typical(function, gpu, &recipe);
  trial->arguments.coi = g_test_rand_int_range(1, 4);
  trial->arguments.scale = g_test_rand_int_range(-3, 12);
  trial_spread_bins(trial, g_test_rand_int_range(1, 1 << g_test_rand_int_range(1, 18)), -256);
  trial_prepare(trial, NPPSTATS_SCRATCH_BYTES);
  return trial;
}

static void test_random_layouts(const void *bottom_up) {
  for (size_t i = 0; i < N_FUNCTIONS; i++) {
    g_autoptr(Trial) trial = random_trial(&functions[i], GPOINTER_TO_INT(bottom_up));
    call_and_check(trial, g_test_rand_bit() ? FORM_PLAIN : FORM_CONTEXT);
  }
}

/* The stride is prime to the number of functions, so that neighbours are of different families. */
static void test_one_scratch_serves_every_function_in_turn(void) {
  g_autoptr(Trial) owner = random_trial(&functions[0], false);
  g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
  for (size_t i = 0; i < N_FUNCTIONS; i++)
    g_ptr_array_add(trials, random_trial(&functions[i * 37 % N_FUNCTIONS], false));
  for (size_t i = 0; i < N_FUNCTIONS; i++) {
    Trial *trial = trials->pdata[i];
    Binding binding = function_bind_linked(trial->function);
    trial->arguments.scratch = owner->arguments.scratch;
    g_assert_cmpint(binding_call(&binding, &trial->arguments), ==, NPP_SUCCESS);
  }
  for (size_t i = 0; i < N_FUNCTIONS; i++)
    trial_check(trials->pdata[i]);
}

/* Each call starts from what the one before left, but for the bytes that are overwritten. */
static void test_scratch_may_hold_anything_at_any_address(void) {
  static const char *const names[] = {"nppiSum_8u_C4R", "nppiAverageError_32fc_C3R",
                                      "nppiHistogramEven_8u_C1R", "nppiHistogramRange_32f_C3R"};
  static const struct {
    uint8_t byte;
    size_t first, count, address;
  } fills[] = {
      {0x00, 0, NPPSTATS_SCRATCH_BYTES},
      {0xFF, 0, NPPSTATS_SCRATCH_BYTES},
      {0x01, 0, 4},
      {0x7F, 8, NPPSTATS_SCRATCH_BYTES - 8},
      {0x01, 0, NPPSTATS_SCRATCH_BYTES, .address = 1},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    Recipe recipe = {.size = {641, 359}, .seed = i};
    g_autoptr(Trial) trial = trial_new_typical(function_find(names[i]), gpu, &recipe);
    trial_prepare(trial, NPPSTATS_SCRATCH_BYTES + 1);
    uint8_t *block = trial->arguments.scratch;
    for (size_t k = 0; k < G_N_ELEMENTS(fills); k++) {
      g_autofree char *bytes = g_strnfill(fills[k].count, (char)fills[k].byte);
      g_assert_true(nppstats_copy(gpu, block + fills[k].first, bytes, fills[k].count, NULL));
      trial->arguments.scratch = block + fills[k].address;
      trial_spoil_output(trial);
      call_and_check(trial, FORM_CONTEXT);
    }
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  gpu = trial_gpu_new();
  if (!gpu)
    return EXIT_SKIP;
  g_test_add_data_func("/calls/padded-and-offset-rows-match-the-reference", GINT_TO_POINTER(false),
                       test_random_layouts);
  g_test_add_data_func("/calls/negative-steps-match-the-reference", GINT_TO_POINTER(true),
                       test_random_layouts);
  g_test_add_func("/calls/one-scratch-serves-every-function-in-turn",
                  test_one_scratch_serves_every_function_in_turn);
  g_test_add_func("/calls/scratch-may-hold-anything-at-any-address",
                  test_scratch_may_hold_anything_at_any_address);
  int status = g_test_run();
  nppstats_engine_free(gpu);
  return status;
}
