#include "variants.h"

typedef struct {
  const char *name;
  VariantTest test;
} Entry;

static void run_entry(const void *data) {
  const Entry *entry = data;
  bool is_cuda = g_str_equal(entry->name, "cuda");
  NppStatsOptions options = {.backend = is_cuda ? NPPSTATS_BACKEND_CUDA : NPPSTATS_BACKEND_CPU,
                             .cpu_kernels = is_cuda ? NULL : entry->name};
  g_autoptr(GError) error = NULL;
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&options, &error);
  bool is_optional = is_cuda ? g_strcmp0(g_getenv("NPPSTATS_TEST_REQUIRE_GPU"), "1") != 0
                             : g_str_has_prefix(entry->name, "avx");
  if (engine)
    entry->test(&(Variant){entry->name, engine, is_cuda});
  else if (is_optional)
    g_test_skip(error->message);
  else
    g_test_fail_printf("%s", error->message);
}

static void add_for(const char *name, const char *behaviour, VariantTest test) {
  g_autofree char *path =
      g_strdup_printf("%s/%s/%s", g_str_equal(name, "cuda") ? "" : "/cpu", name, behaviour);
  /* Static, because GLib never frees the data of a test that is filtered out. */
  static Entry entries[256];
  static size_t count;
  g_assert_cmpuint(count, <, G_N_ELEMENTS(entries));
  entries[count] = (Entry){name, test};
  g_test_add_data_func(path, &entries[count++], run_entry);
}

void add_for_fast_variants(const char *behaviour, VariantTest test) {
  static const char *const names[] = {"portable", "avx2", "avx512", "cuda"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    add_for(names[i], behaviour, test);
}

void add_for_all_variants(const char *behaviour, VariantTest test) {
  add_for("reference", behaviour, test);
  add_for_fast_variants(behaviour, test);
}

void *place_bytes(NppStatsEngine *engine, NppStatsMemory memory, const void *bytes, size_t size) {
  g_autoptr(GError) error = NULL;
  void *placed = nppstats_alloc(engine, memory, size, &error);
  if (!placed || !nppstats_copy(engine, placed, bytes, size, &error))
    g_error("%s", error->message);
  return placed;
}

void run_request(NppStatsJob *job, const NppStatsRequest *request) {
  g_autoptr(GError) error = NULL;
  if (!nppstats_submit(job, request, &error) || !nppstats_wait(job, &error))
    g_error("%s", error->message);
}
