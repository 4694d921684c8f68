/* The _Ctx forms as the linker resolved them, so that one object file serves any library. */
#pragma once

#include "tests/npp/function.h"

#define LINKED_ENTRIES(shape, name, size_name, sample, result, layout, figure)                     \
  {name##_Ctx, size_name##_Ctx},

static inline Binding function_bind_linked(const Function *function) {
  static void *const entries[][2] = {NPPSTATS_NPP_TABLE(LINKED_ENTRIES)};
  void *const *pair = entries[function - functions];
  return (Binding){function, FORM_CONTEXT, pair[0], pair[1]};
}
