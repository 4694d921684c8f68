#include "cpu/dispatch.h"

#include <nppstats/nppstats.h>

typedef struct {
  const char *name;
  const Kernels *kernels;
  bool runs_here;
} Choice;

/* The same features as the compiler is given in meson.build. */
#ifdef __x86_64__
#define HAS(feature) __builtin_cpu_supports(feature)
#define ON_X86(kernels) &(kernels)
#else
#define HAS(feature) false
#define ON_X86(kernels) NULL
#endif

static bool has_avx2(void) {
  return HAS("avx2") && HAS("bmi2") && HAS("popcnt");
}

/* That of Ice Lake and Zen 4. Earlier processors lack the byte instructions, and take AVX2. */
static bool has_avx512(void) {
  return has_avx2() && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl") && HAS("avx512vbmi") &&
         HAS("avx512vbmi2") && HAS("avx512vnni") && HAS("avx512bitalg") && HAS("gfni");
}

const Kernels *nppstats_fastest_kernels(void) {
  if (has_avx512())
    return ON_X86(nppstats_avx512_kernels);
  return has_avx2() ? ON_X86(nppstats_avx2_kernels) : &nppstats_portable_kernels;
}

const char *nppstats_choose_kernels(const char *name, const Kernels **kernels, GError **error) {
  const Choice fastest_first[] = {
      {"avx512", ON_X86(nppstats_avx512_kernels), has_avx512()},
      {"avx2", ON_X86(nppstats_avx2_kernels), has_avx2()},
      {"portable", &nppstats_portable_kernels, true},
      {"reference", NULL, true},
  };
  const char *source = name ? "cpu_kernels" : "NPPSTATS_CPU_KERNELS";
  if (!name)
    name = g_getenv(source);
  g_autofree char *wanted = g_strstrip(g_ascii_strdown(name ? name : "", -1));

  for (size_t i = 0; i < G_N_ELEMENTS(fastest_first); i++) {
    const Choice *choice = &fastest_first[i];
    if (*wanted ? !g_str_equal(wanted, choice->name) : !choice->runs_here)
      continue;
    if (!choice->runs_here) {
      g_set_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_UNSUPPORTED,
                  "%s is %s, which this processor cannot run", source, wanted);
      return NULL;
    }
    *kernels = choice->kernels;
    return choice->name;
  }
  g_set_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_UNSUPPORTED,
              "%s is \"%s\", not avx512, avx2, portable or reference", source, wanted);
  return NULL;
}

const char *nppstats_default_cpu_kernels(void) {
  const Kernels *kernels = NULL;
  return nppstats_choose_kernels(NULL, &kernels, NULL);
}
