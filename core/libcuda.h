/* Finds functions in NVIDIA's driver at run time, for both libraries. It needs no CUDA header. */
#pragma once

#include <dlfcn.h>
#include <nppstats/nppstats.h>

typedef struct {
  const char *symbol;
  size_t offset; /* of its pointer in the caller's structure */
} DriverCall;

static inline gboolean libcuda_load(const DriverCall *calls, size_t n_calls, void *pointers,
                                    GError **error) {
  void *handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    g_set_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_NO_GPU, "no NVIDIA driver: %s", dlerror());
    return FALSE;
  }
  for (size_t i = 0; i < n_calls; i++) {
    void *function = dlsym(handle, calls[i].symbol);
    if (!function) {
      g_set_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_CUDA,
                  "the NVIDIA driver is too old: it has no %s", calls[i].symbol);
      return FALSE;
    }
    G_STRUCT_MEMBER(void *, pointers, calls[i].offset) = function;
  }
  return TRUE;
}
