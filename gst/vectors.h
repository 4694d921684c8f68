/* Marks a function whose loops the compiler vectorises, so that x86 also gets a copy for AVX2. Both
 * copies round alike, since neither fuses a multiplication with an addition. */
#pragma once

#include <stdint.h> /* for __GLIBC__ */

/* The loader picks the copy before a sanitizer's runtime is ready for it. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) &&                  \
    !defined(__clang__)
#define GST_NPP_VECTORISED __attribute__((target_clones("avx2", "default"), flatten))
#else
#define GST_NPP_VECTORISED
#endif
