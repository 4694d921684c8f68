/* What the tests of NVMM share. */
#pragma once

#include "tests/deepstream/mux.h"
#include "tests/elements/rig.h"

#define BATCH_CAPS NVMM_CAPS "format=NV12,width=64,height=48,batch-size=8"

/* An element with backend=auto unless the description ends otherwise, that has been given caps. */
Rig *nvmm_rig_new(const char *caps, const char *description, ...) G_GNUC_PRINTF(2, 3);

/* NV12 on the GPU, with this value in every byte. */
GstBuffer *nvmm_flat_frame(int width, int height, guint value, GstClockTime timestamp);

void nvmm_push(Feed *feed, GstBuffer *buffer);

/* Every field of a result from system memory, but for those that tell where it was measured. */
void assert_same_figures(const GstStructure *result, const GstStructure *expected);

/* One of tests/fake-cuda/fake-cuda.h's controls; NULL on a real driver. */
void *find_fake_control(const char *name);

#define NVMM_MAIN(name, add_tests)                                                                 \
  static void add_tests_or_skip(TCase *tests) {                                                    \
    if (!mux_has_gpu())                                                                            \
      exit(SKIPPED);                                                                               \
    (add_tests)(tests);                                                                            \
  }                                                                                                \
  RIG_MAIN(name, add_tests_or_skip)
