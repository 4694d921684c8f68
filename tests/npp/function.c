#include "tests/npp/function.h"

#include <dlfcn.h>

// clang-format off
#define IMAGE a->source, a->step, a->size
#define IMAGES a->source, a->step, a->second, a->second_step, a->size
#define ARGUMENTS_SUM IMAGE, a->scratch, a->result
#define ARGUMENTS_NORM IMAGE, a->result, a->scratch
#define ARGUMENTS_MASKED IMAGES, a->result, a->scratch
#define ARGUMENTS_COI IMAGES, a->coi, a->result, a->scratch
#define ARGUMENTS_PAIR ARGUMENTS_MASKED
#define ARGUMENTS_SIGNAL a->source, a->second, a->size.width, a->result, a->scratch
#define ARGUMENTS_SCALED a->source, a->second, a->size.width, a->result, a->scale, a->scratch
#define ARGUMENTS_EVEN IMAGE, *a->histograms, *a->n_levels, *a->lower, *a->upper, a->scratch
#define ARGUMENTS_EVENS IMAGE, a->histograms, a->n_levels, a->lower, a->upper, a->scratch
#define ARGUMENTS_RANGE IMAGE, *a->histograms, *a->levels, *a->n_levels, a->scratch
#define ARGUMENTS_RANGES IMAGE, a->histograms, (void *)a->levels, a->n_levels, a->scratch

#define QUERY_SUM a->size
#define QUERY_NORM a->size
#define QUERY_MASKED a->size
#define QUERY_COI a->size
#define QUERY_PAIR a->size
#define QUERY_SIGNAL a->size.width
#define QUERY_SCALED a->size.width
#define QUERY_EVEN a->size, *a->n_levels
#define QUERY_EVENS a->size, a->n_levels
#define QUERY_RANGE QUERY_EVEN
#define QUERY_RANGES QUERY_EVENS
// clang-format on

/* The entry point has the type that the header gives the name, but may be another library's. */
#define AS(name) ((__typeof__(name) *)entry)

#define THUNKS(shape, name, size_name, sample, result, layout, figure)                             \
  static NppStatus call_##name(void *entry, Form form, Arguments *a) {                             \
    if (form == FORM_PLAIN)                                                                        \
      return AS(name)(ARGUMENTS_##shape);                                                          \
    return AS(name##_Ctx)(ARGUMENTS_##shape, a->context);                                          \
  }                                                                                                \
  static NppStatus query_##name(void *entry, Form form, Arguments *a, size_t *bytes) {             \
    if (form == FORM_CONTEXT)                                                                      \
      return AS(size_name##_Ctx)(QUERY_##shape, bytes, a->context);                                \
    int narrow = 0;                                                                                \
    NppStatus status = AS(size_name)(QUERY_##shape, bytes ? &narrow : NULL);                       \
    if (bytes)                                                                                     \
      *bytes = narrow;                                                                             \
    return status;                                                                                 \
  }
NPPSTATS_NPP_TABLE(THUNKS)

#define ROW(shape, name, size_name, sample, result, layout, figure)                                \
  {#name,   #size_name,        SHAPE_##shape, #sample,     #result,                                \
   #layout, NPPSTATS_##figure, call_##name,   query_##name},
const Function functions[] = {NPPSTATS_NPP_TABLE(ROW)};

static const Sample samples[] = {
    {"8u", NPPSTATS_U8, 1, 1},
    {"8s", NPPSTATS_S8, 1, 1, .is_signed = true},
    {"16u", NPPSTATS_U16, 2, 1},
    {"16s", NPPSTATS_S16, 2, 1, .is_signed = true},
    {"32u", NPPSTATS_U32, 4, 1},
    {"32s", NPPSTATS_S32, 4, 1, .is_signed = true},
    {"32f", NPPSTATS_F32, 4, 1, .is_signed = true, .is_float = true},
    {"64f", NPPSTATS_F64, 8, 1, .is_signed = true, .is_float = true},
    {"16sc", NPPSTATS_S16_COMPLEX, 2, 2, .is_signed = true},
    {"32sc", NPPSTATS_S32_COMPLEX, 4, 2, .is_signed = true},
    {"32fc", NPPSTATS_F32_COMPLEX, 4, 2, .is_signed = true, .is_float = true},
    {"64fc", NPPSTATS_F64_COMPLEX, 8, 2, .is_signed = true, .is_float = true},
    /* Only ever a result, so it has no sample type. */
    {"64s", .part_size = 8, .parts = 1, .is_signed = true},
};

const Sample *sample_find(const char *name) {
  const Sample *sample = samples;
  while (!g_str_equal(sample->name, name))
    sample++;
  return sample;
}

void sample_store_whole(void *to, const Sample *sample, uint64_t value) {
  if (sample->part_size == 1)
    *(uint8_t *)to = value;
  else if (sample->part_size == 2)
    *(uint16_t *)to = value;
  else
    *(uint32_t *)to = value;
}

void sample_store_real(void *to, const Sample *sample, double value) {
  if (sample->part_size == sizeof(float))
    *(float *)to = (float)value;
  else
    *(double *)to = value;
}

const Function *function_find(const char *name) {
  for (size_t i = 0; i < N_FUNCTIONS; i++)
    if (g_str_equal(functions[i].name, name))
      return &functions[i];
  return NULL;
}

const Sample *function_sample(const Function *function) {
  return sample_find(function->sample_name);
}

const Sample *function_result(const Function *function) {
  return sample_find(function_is_histogram(function) ? "32s" : function->result_name);
}

unsigned function_channels(const Function *function) {
  return g_ascii_digit_value(strchr(function->layout, 'C')[1]);
}

unsigned function_outputs(const Function *function) {
  if (function_second_pixel_size(function))
    return 1;
  return g_str_equal(function->layout, "AC4") ? 3 : function_channels(function);
}

size_t function_pixel_size(const Function *function) {
  const Sample *sample = function_sample(function);
  return sample->part_size * sample->parts * function_channels(function);
}

size_t function_second_pixel_size(const Function *function) {
  if (function->shape == SHAPE_PAIR || function_is_signal(function))
    return function_pixel_size(function);
  return function_is_masked(function) ? 1 : 0;
}

bool function_is_masked(const Function *function) {
  return function->shape == SHAPE_MASKED || function->shape == SHAPE_COI;
}

bool function_is_signal(const Function *function) {
  return function->shape == SHAPE_SIGNAL || function->shape == SHAPE_SCALED;
}

bool function_is_histogram(const Function *function) {
  return function->shape >= SHAPE_EVEN;
}

bool function_takes_levels(const Function *function) {
  return function->shape >= SHAPE_RANGE;
}

static void *find_symbol(void *library, const char *name, Form form) {
  g_autofree char *symbol = g_strconcat(name, form == FORM_CONTEXT ? "_Ctx" : "", NULL);
  void *entry = dlsym(library, symbol);
  if (!entry)
    g_error("%s", dlerror());
  return entry;
}

Binding function_bind(const Function *function, Form form, void *library) {
  return (Binding){function, form, find_symbol(library, function->name, form),
                   find_symbol(library, function->size_name, form)};
}

NppStatus binding_call(const Binding *binding, Arguments *arguments) {
  return binding->function->call(binding->entry, binding->form, arguments);
}

NppStatus binding_query(const Binding *binding, Arguments *arguments, size_t *scratch_bytes) {
  return binding->function->query(binding->size_entry, binding->form, arguments, scratch_bytes);
}
