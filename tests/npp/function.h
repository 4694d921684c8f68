/* The 134 NPP functions that measure, behind one way of calling them, in any library. */
#pragma once

#include <nppstats/npp/npp.h>
#include <nppstats/nppstats.h>

typedef enum {
  SHAPE_SUM,
  SHAPE_NORM,
  SHAPE_MASKED,
  SHAPE_COI,
  SHAPE_PAIR,
  SHAPE_SIGNAL,
  SHAPE_SCALED,
  SHAPE_EVEN,
  SHAPE_EVENS,
  SHAPE_RANGE,
  SHAPE_RANGES,
} Shape;

typedef enum {
  FORM_CONTEXT,
  FORM_PLAIN,
} Form;

typedef struct {
  const char *name; /* as in a function's name */
  NppStatsType type;
  unsigned part_size, parts; /* a complex sample has two parts */
  bool is_signed, is_float;
} Sample;

/* The name has to be one that a function has, such as "8u". */
const Sample *sample_find(const char *name);
/* Each stores one part, of an integer or a float sample. */
void sample_store_whole(void *to, const Sample *sample, uint64_t value);
void sample_store_real(void *to, const Sample *sample, double value);

/* The arguments of any function; each takes those that it has. */
typedef struct {
  const void *source;
  const void *second; /* the mask, or the other image or signal */
  int step, second_step;
  NppiSize size; /* a signal's length is the width */
  int coi, scale;
  const void *levels[4];
  int n_levels[4];
  Npp32s lower[4], upper[4];

  void *result;
  Npp32s *histograms[4];
  void *scratch;
  NppStreamContext context;
} Arguments;

typedef struct {
  const char *name, *size_name;
  Shape shape;
  const char *sample_name, *result_name, *layout;
  NppStatsFigure figure;
  NppStatus (*call)(void *entry, Form form, Arguments *arguments);
  NppStatus (*query)(void *entry, Form form, Arguments *arguments, size_t *bytes);
} Function;

#define N_FUNCTIONS 134
extern const Function functions[N_FUNCTIONS];

/* NULL for an unknown name. */
const Function *function_find(const char *name);

const Sample *function_sample(const Function *function);
const Sample *function_result(const Function *function);
unsigned function_channels(const Function *function);
/* Its results, or its histograms. */
unsigned function_outputs(const Function *function);
size_t function_pixel_size(const Function *function);
/* Of the mask or the other image; 0 where there is neither. */
size_t function_second_pixel_size(const Function *function);
bool function_is_masked(const Function *function);
bool function_is_signal(const Function *function);
bool function_is_histogram(const Function *function);
bool function_takes_levels(const Function *function);

/* One form of a function, in one library. */
typedef struct {
  const Function *function;
  Form form;
  void *entry, *size_entry;
} Binding;

/* `library` comes from dlopen(); NULL searches those that the program is linked to. */
Binding function_bind(const Function *function, Form form, void *library);

NppStatus binding_call(const Binding *binding, Arguments *arguments);
NppStatus binding_query(const Binding *binding, Arguments *arguments, size_t *scratch_bytes);
