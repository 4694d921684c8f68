/* The sets of kernels that a test runs on. */
#pragma once

#include <nppstats/nppstats.h>

typedef struct {
  const char *name;
  NppStatsEngine *engine;
  bool is_cuda;
} Variant;

typedef void (*VariantTest)(const Variant *variant);

/* Adds the behaviour under /cpu/portable, /cpu/avx2, /cpu/avx512 and /cuda. What this machine
 * cannot run is skipped. */
void add_for_fast_variants(const char *behaviour, VariantTest test);
/* The same, and for "reference". */
void add_for_all_variants(const char *behaviour, VariantTest test);

/* A copy of the bytes, in an allocation of exactly their size. */
void *place_bytes(NppStatsEngine *engine, NppStatsMemory memory, const void *bytes, size_t size);

/* Submits and waits. Ends the test program on an error. */
void run_request(NppStatsJob *job, const NppStatsRequest *request);
