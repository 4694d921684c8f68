/* Prints every function's answer to fixed inputs, a line each. The same object file is linked to
 * NPP and to libnppstats-npp, and test_twins.py compares the two. */
#include "tests/npp/linked.h"
#include "tests/npp/runtime.h"
#include "tests/npp/trial.h"

#include <stdio.h>

static const Recipe recipes[] = {
    {.size = {33, 17}, .seed = 10, .bits = 7},
    {.size = {640, 480}, .seed = 20},
    {.size = {641, 359}, .seed = 30, .padding = 3},
};

static void print_answer(NppStatsEngine *gpu, const Function *function, Recipe recipe,
                         NppStreamContext context) {
  NppiSize size = recipe.size;
  if (function_is_signal(function))
    recipe.size.width *= size.height;
  g_autoptr(Trial) trial = trial_new_typical(function, gpu, &recipe);
  Binding binding = function_bind_linked(function);
  trial->arguments.context = context;
  trial_prepare_for(trial, &binding);
  printf("%s %dx%d ", function->name, size.width, size.height);
  fflush(stdout);
  printf("%d", binding_call(&binding, &trial->arguments));
  g_autoptr(Answer) answer = trial_read(trial);
  for (unsigned i = 0; i < answer->len; i++)
    printf(" %.19Lg", answer_get(answer, i));
  printf("\n");
}

static void print_even_levels(void) {
  Npp32s levels[11] = {0};
  printf("nppiEvenLevelsHost_32s 11 %d", nppiEvenLevelsHost_32s(levels, 11, -7, 256));
  for (size_t k = 0; k < G_N_ELEMENTS(levels); k++)
    printf(" %d", levels[k]);
  printf("\n");
}

int main(void) {
  g_autoptr(NppStatsEngine) gpu = trial_gpu_new();
  if (!gpu)
    return EXIT_SKIP;
  CHECK_CUDA(cudaSetDevice(0));
  NppStreamContext context = stream_context(NULL);
  for (size_t i = 0; i < N_FUNCTIONS; i++)
    for (size_t k = 0; k < G_N_ELEMENTS(recipes); k++)
      print_answer(gpu, &functions[i], recipes[k], context);
  print_even_levels();
  return 0;
}
