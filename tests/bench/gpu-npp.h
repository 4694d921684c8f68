/* What the two halves of the benchmark against NPP share. */
#pragma once

#include "tests/bench/gpu-report.h"
#include "tests/bench/pictures.h"
#include "tests/npp/trial.h"

typedef struct {
  GpuTimer *timer;
  NppStreamContext context;
  NppStatsEngine *engine; /* on the timer's stream */
  Pictures *pictures, *masks;
  void *npp_images, *npp_signals, *ours; /* libraries */
  void *scratch;                         /* grown before a function is timed, never while */
  size_t scratch_bytes;
  Content content;
  const PictureSize *size;
  unsigned wrong_answers; /* ours */
} Bench;

/* One library's function, ready to be called on the bench's pictures. */
typedef struct {
  Bench *bench;
  Binding binding;
  Trial *trial;
  Pictures *second; /* where its masks or other images come from, if it has any */
} Caller;

/* The trial lends its levels and outputs; it may serve several callers, one at a time. */
Trial *bench_trial_new(Bench *bench, const Function *function);
Caller caller_new(Bench *bench, Trial *trial, bool is_ours);
void caller_call(Caller *caller);

/* Holds the two answers against each other and, if they differ, asks the CPU which is wrong. */
void bench_check(Bench *bench, const Trial *trial, const Answer *theirs, const Answer *ours);
/* A row for the bench's size and content, yet to be timed. */
GpuRow bench_row(const Bench *bench, const char *work, const char *family, size_t pixel_bytes);

/* Sum, L2, average error and histogram of `frames` 8-bit frames, as one request and as NPP's calls.
 */
GpuRow bench_together(Bench *bench, const char *work, unsigned frames);
