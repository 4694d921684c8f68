/* The arguments of one call, and the memory behind them. A failure to allocate or copy is fatal. */
#pragma once

#include "tests/npp/answer.h"

/* The exit status that Meson reports as a skip. */
#define EXIT_SKIP 77

typedef struct {
  const Function *function;
  Arguments arguments;
  NppStatsEngine *engine;
  NppStatsMemory memory;
  GPtrArray *blocks;
  uint8_t *output; /* the results or histograms, and a guard after them */
} Trial;

/* Inputs made by splitmix64, as in reference.jsonl. */
typedef struct {
  NppiSize size;
  uint64_t seed;
  unsigned bits;    /* of an integer sample; 0 for all */
  unsigned padding; /* pixels of garbage before each row */
  bool bottom_up;   /* a negative step */
} Recipe;

/* A CUDA engine on the default stream, so that reading a result waits for a call on that stream.
 * NULL without a GPU, which is fatal if NPPSTATS_TEST_REQUIRE_GPU is 1. */
NppStatsEngine *trial_gpu_new(void);

/* An engine with the plain C reference. */
NppStatsEngine *trial_cpu_new(void);

/* A trial with no inputs yet. The engine outlives it. */
Trial *trial_new(const Function *function, NppStatsEngine *engine, NppStatsMemory memory);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

void trial_generate(Trial *trial, const Recipe *recipe);
/* Copies one channel's levels: floats for 32f samples, otherwise 32-bit integers. */
void trial_set_levels(Trial *trial, unsigned channel, const Answer *levels);
/* Gives every channel `bins` bins over the type's range, which for floats ends at 256. Explicit
 * levels are uneven wherever that leaves each bin a value. */
void trial_spread_bins(Trial *trial, unsigned bins, int lowest_float);

/* Generates the inputs, with 64 bins, the second channel of interest and a scale factor of 3. */
Trial *trial_new_typical(const Function *function, NppStatsEngine *engine, const Recipe *recipe);

/* The same inputs in another kind of memory. */
Trial *trial_copy(const Trial *trial, NppStatsEngine *engine, NppStatsMemory memory);

/* Allocates the outputs and the scratch, both full of garbage. */
void trial_prepare(Trial *trial, size_t scratch_bytes);
/* The same, with just the scratch that the binding asks for. */
void trial_prepare_for(Trial *trial, const Binding *binding);
void trial_spoil_output(Trial *trial);
/* What the call left. Bytes written past the results show as one value too many. */
Answer *trial_read(const Trial *trial);
bool trial_wrote_nothing(const Trial *trial);

/* A CPU engine's answer to the same inputs. */
Answer *trial_measure_on(const Trial *trial, NppStatsEngine *cpu);
/* Fails the current test, without ending it, unless the call left the reference's answer. */
void trial_check(const Trial *trial);
