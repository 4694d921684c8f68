/* What the parts of the stand-in share. */
#pragma once

#include <glib.h>

#include "cuda/scales-launch.h"
#include "tests/fake-cuda/fake-cuda.h"

/* Counts a call, and gives its injected failure or CUDA_SUCCESS. */
CUresult fake_enter(const char *name, bool needs_context);

#define ENTER(name, needs_context)                                                                 \
  G_STMT_START {                                                                                   \
    CUresult entered = fake_enter(#name, needs_context);                                           \
    if (entered != CUDA_SUCCESS)                                                                   \
      return entered;                                                                              \
  }                                                                                                \
  G_STMT_END

void fake_count_objects(long change);

/* Runs work(copy of data) on the streams' thread. */
void fake_queue(void (*work)(void *data), const void *data, size_t bytes);
void fake_drain(void);

/* Whether the GPU could touch these bytes. */
bool fake_is_mapped(uint64_t address, size_t bytes);

typedef struct {
  Launch launch;
  unsigned kind, does, blocks;
} FakeLaunch;

void fake_run_launch(void *data);
/* Takes a ScalesLaunch. */
void fake_run_scale(void *data);
