/* conformance FILE.jsonl: runs recorded cases through the C API on every backend present, and
 * through both forms of the NPP names when there is a GPU. A case passes if it does on all of them.
 * NPPSTATS_CPU_KERNELS narrows the CPU to one kernel set.
 * Exits with 1 if a case fails, and with 2 if the file cannot be used. */
#include "tests/npp/case.h"

#include <stdio.h>

/* One way to reach the kernels. */
typedef struct {
  const char *name;
  const char *cpu_kernels; /* NULL for the GPU */
  NppStatsMemory memory;
  bool uses_npp_names;
  Form form;

  NppStatsEngine *engine; /* NULL where this machine cannot take the route */
  unsigned runs, failures;
} Route;

static Route routes[] = {
    {"CPU, reference", "reference"},
    {"CPU, portable", "portable"},
    {"CPU, avx2", "avx2"},
    {"CPU, avx512", "avx512"},
    {"CUDA, host pointers", .memory = NPPSTATS_MEMORY_HOST},
    {"CUDA, device pointers", .memory = NPPSTATS_MEMORY_DEVICE},
    {"NPP names, _Ctx", .memory = NPPSTATS_MEMORY_DEVICE, true, FORM_CONTEXT},
    {"NPP names, plain", .memory = NPPSTATS_MEMORY_DEVICE, true, FORM_PLAIN},
};

/* Each run_ function returns what went wrong, or NULL. */

static char *run_even_levels(const Case *self) {
  const Arguments *scalars = &self->scalars;
  size_t room = MAX(*scalars->n_levels, 1);
  g_autofree Npp32s *levels = g_new0(Npp32s, room);
  NppStatus status =
      nppiEvenLevelsHost_32s(levels, *scalars->n_levels, *scalars->lower, *scalars->upper);
  if (status != self->status)
    return g_strdup_printf("status %d, not %d", status, self->status);
  g_autoptr(Answer) got = answer_new();
  for (size_t k = 0; k < room; k++)
    if (status == NPP_SUCCESS || levels[k] != 0)
      answer_add(got, levels[k]);
  return answer_difference(got, self->expected, 0);
}

static char *run_c_api(const Case *self, const Trial *trial, NppStatsEngine *engine) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Answer) got =
      answer_measure(engine, self->function, &trial->arguments, trial->memory, &error);
  if (!got)
    return g_strdup(error->message);
  return answer_difference(got, self->expected, answer_tolerance(self->function));
}

static char *run_npp_name(const Case *self, Trial *trial, Form form) {
  Binding binding = function_bind(self->function, form, NULL);
  trial_prepare_for(trial, &binding);
  NppStatus status = binding_call(&binding, &trial->arguments);
  if (status != self->status)
    return g_strdup_printf("status %d, not %d", status, self->status);
  if (self->expected->len == 0)
    return trial_wrote_nothing(trial) ? NULL : g_strdup("the call wrote a result");
  g_autoptr(Answer) got = trial_read(trial);
  return answer_difference(got, self->expected, answer_tolerance(self->function));
}

/* Frees the problem. */
static bool judge(const char *path, const Case *self, const char *route, char *problem) {
  if (!problem)
    return true;
  printf("%s:%u: %s (%s): %s\n", path, self->line,
         self->function ? self->function->name : EVEN_LEVELS_NAME, route, problem);
  g_free(problem);
  return false;
}

static bool run_case(const char *path, const Case *self, NppStatsEngine *cpu) {
  if (!self->function)
    return judge(path, self, "host", run_even_levels(self));
  g_autoptr(Trial) host = case_to_trial(self, cpu);
  g_autoptr(Trial) device = NULL;
  /* Statuses belong to the NPP names, and a call that has no answer needs no GPU. */
  bool has_answer = self->expected->len > 0;
  bool passed = true;
  for (Route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
    if (has_answer ? !route->engine : !route->uses_npp_names)
      continue;
    Trial *trial = host;
    if (route->engine && route->memory == NPPSTATS_MEMORY_DEVICE)
      trial = device = device ? device : trial_copy(host, route->engine, route->memory);
    bool is_right = judge(path, self, route->name,
                          route->uses_npp_names ? run_npp_name(self, trial, route->form)
                                                : run_c_api(self, trial, route->engine));
    route->runs++;
    route->failures += !is_right;
    passed &= is_right;
  }
  return passed;
}

static NppStatsEngine *open_cpu_kernels(const char *name) {
  const char *only = g_getenv("NPPSTATS_CPU_KERNELS");
  NppStatsOptions options = {.backend = NPPSTATS_BACKEND_CPU, .cpu_kernels = name};
  return only && *only && !g_str_equal(only, name) ? NULL : nppstats_engine_new(&options, NULL);
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s FILE.jsonl\n", argv[0]);
    return 2;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) cases = cases_load(argv[1], &error);
  /* Without this, a mistyped NPPSTATS_CPU_KERNELS would pass every case unrun. */
  g_autoptr(NppStatsEngine) cpu =
      cases ? nppstats_engine_new(&(NppStatsOptions){.backend = NPPSTATS_BACKEND_CPU}, &error)
            : NULL;
  if (!cpu) {
    fprintf(stderr, "%s\n", error->message);
    return 2;
  }

  setvbuf(stdout, NULL, _IOLBF, 0);
  g_autoptr(NppStatsEngine) gpu = trial_gpu_new();
  for (Route *route = routes; route < routes + G_N_ELEMENTS(routes); route++)
    route->engine = route->cpu_kernels ? open_cpu_kernels(route->cpu_kernels) : gpu;
  unsigned passed = 0;
  for (unsigned i = 0; i < cases->len; i++)
    passed += run_case(argv[1], cases->pdata[i], cpu);

  for (Route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
    if (route->engine || route->runs)
      printf("%-22s %u of %u right\n", route->name, route->runs - route->failures, route->runs);
    else
      printf("%-22s not run\n", route->name);
    if (route->cpu_kernels)
      g_clear_pointer(&route->engine, nppstats_engine_free);
  }
  printf("%u passed, %u failed\n", passed, cases->len - passed);
  return passed == cases->len ? 0 : 1;
}
