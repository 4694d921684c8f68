#include "case.h"

#include <float.h>
#include <math.h>

#define PICK(random, ...)                                                                          \
  ((const double[]){__VA_ARGS__}[below(random, sizeof((double[]){__VA_ARGS__}) / sizeof(double))])

enum {
  MOST_CELLS = 1 << 17,
  UNBINNED = NPPSTATS_MEASURE_ALL & ~NPPSTATS_MEASURE_BINS,
  UNSQUARED = UNBINNED & ~(NPPSTATS_MEASURE_SQUARES | NPPSTATS_MEASURE_DIFF_SQUARES),
};

/* A complex sample has two parts, any other one. */
static const struct {
  const char *name;
  unsigned part_size, parts;
  bool is_float;
  NppStatsMeasure offers;
} types[] = {
    [NPPSTATS_U8] = {"U8", 1, 1, false, NPPSTATS_MEASURE_ALL},
    [NPPSTATS_S8] = {"S8", 1, 1, false, NPPSTATS_MEASURE_ALL},
    [NPPSTATS_U16] = {"U16", 2, 1, false, NPPSTATS_MEASURE_ALL},
    [NPPSTATS_S16] = {"S16", 2, 1, false, NPPSTATS_MEASURE_ALL},
    [NPPSTATS_U32] = {"U32", 4, 1, false, UNSQUARED},
    [NPPSTATS_S32] = {"S32", 4, 1, false, UNSQUARED},
    [NPPSTATS_F32] = {"F32", 4, 1, true, NPPSTATS_MEASURE_ALL},
    [NPPSTATS_F64] = {"F64", 8, 1, true, UNBINNED},
    [NPPSTATS_S16_COMPLEX] = {"S16_COMPLEX", 2, 2, false, NPPSTATS_MEASURE_DIFF},
    [NPPSTATS_S32_COMPLEX] = {"S32_COMPLEX", 4, 2, false, NPPSTATS_MEASURE_DIFF},
    [NPPSTATS_F32_COMPLEX] = {"F32_COMPLEX", 4, 2, true, NPPSTATS_MEASURE_DIFF},
    [NPPSTATS_F64_COMPLEX] = {"F64_COMPLEX", 8, 2, true, NPPSTATS_MEASURE_DIFF},
};

/* The types of video come up more often. 19 is prime, so each meets every channel count. */
static const NppStatsType type_turns[19] = {
    NPPSTATS_U8,          NPPSTATS_U16,         NPPSTATS_F32,        NPPSTATS_S8,
    NPPSTATS_U8,          NPPSTATS_U16,         NPPSTATS_S16,        NPPSTATS_U32,
    NPPSTATS_U8,          NPPSTATS_U16,         NPPSTATS_F32,        NPPSTATS_S32,
    NPPSTATS_U8,          NPPSTATS_U16,         NPPSTATS_F64,        NPPSTATS_S16_COMPLEX,
    NPPSTATS_S32_COMPLEX, NPPSTATS_F32_COMPLEX, NPPSTATS_F64_COMPLEX};

typedef enum {
  CONTENT_RANDOM,
  CONTENT_FLAT,
  CONTENT_NARROW,
  CONTENT_SPREAD, /* over as many values as a part of a real picture */
  CONTENT_EXTREME,
  CONTENT_RARE_EXTREMES, /* for floats, NaN and the infinities */
  CONTENTS,
} Content;

static const char *const content_names[] = {"random", "flat",    "narrow",
                                            "spread", "extreme", "rare extremes"};

/* SplitMix64: GRand is too slow for megapixels. */
typedef struct {
  uint64_t state;
} Random;

static uint64_t next(Random *random) {
  uint64_t bits = random->state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

static size_t below(Random *random, size_t end) {
  return (next(random) >> 32) * end >> 32;
}

static size_t between(Random *random, size_t low, size_t high) {
  return low + below(random, high - low + 1);
}

static bool one_in(Random *random, size_t times) {
  return below(random, times) == 0;
}

size_t case_row_bytes(const Case *self, const NppStatsImage *image) {
  NppStatsType type = self->request.type;
  return image->width * image->channels * types[type].part_size * types[type].parts;
}

static uint32_t integer_part(Random *random, Content content, uint32_t base, bool rare,
                             unsigned size) {
  uint32_t sign = 1U << (8 * size - 1);
  if (content == CONTENT_EXTREME || rare)
    return (const uint32_t[]){0, UINT32_MAX, sign, sign - 1}[below(random, 4)];
  if (content == CONTENT_RANDOM)
    return next(random);
  if (content == CONTENT_SPREAD)
    return base + below(random, 8 + base % 127);
  return content == CONTENT_FLAT ? base : base + below(random, 7);
}

static double float_part(Random *random, Content content, uint32_t base, bool rare) {
  double level = (int32_t)base * 0x1p-32;
  if (rare)
    return PICK(random, NAN, -NAN, INFINITY, -INFINITY);
  if (content == CONTENT_EXTREME)
    return PICK(random, -1, 1, 0, -0.0, 0.5);
  if (content == CONTENT_FLAT)
    return level;
  double noise = (double)(int64_t)next(random) * 0x1p-63;
  return content == CONTENT_NARROW ? level + noise / 1024 : noise;
}

static void fill_samples(const Case *self, Random *random, const Plane *plane,
                         const NppStatsImage *image, Content content) {
  unsigned size = types[self->request.type].part_size;
  size_t row_bytes = case_row_bytes(self, image);
  size_t rarity = 2 + row_bytes / size * image->height / between(random, 1, 4);
  uint32_t base = one_in(random, 3) ? PICK(random, 0, UINT32_MAX) : next(random) >> 32;

  for (size_t y = 0; y < image->height; y++) {
    uint8_t *row = plane->block + plane->first + (ptrdiff_t)y * plane->stride;
    for (uint8_t *part = row; part < row + row_bytes; part += size) {
      bool rare = content == CONTENT_RARE_EXTREMES && one_in(random, rarity);
      if (!types[self->request.type].is_float) {
        uint32_t bits = GUINT32_TO_LE(integer_part(random, content, base, rare, size));
        memcpy(part, &bits, size);
        continue;
      }
      double value = float_part(random, content, base, rare) * self->peak;
      if (size == sizeof(double))
        memcpy(part, &value, sizeof value);
      else
        memcpy(part, &(float){(float)value}, sizeof(float));
    }
  }
}

static const char *fill_mask(Random *random, const Plane *plane, const NppStatsImage *image) {
  static const struct {
    const char *name;
    unsigned kept_in_100, longest_run;
  } kinds[] = {{"random", 50, 1}, {"runs", 70, 300}, {"sparse", 2, 1},
               {"dense", 98, 1},  {"all", 100, 1},   {"none", 0, 1}};
  size_t kind = below(random, G_N_ELEMENTS(kinds));
  size_t run = 0;
  uint8_t value = 0;
  for (size_t y = 0; y < image->height; y++) {
    uint8_t *row = plane->block + plane->first + (ptrdiff_t)y * plane->stride;
    for (size_t x = 0; x < image->width; x++, run--) {
      if (run == 0) {
        run = between(random, 1, kinds[kind].longest_run);
        value = below(random, 100) < kinds[kind].kept_in_100 ? between(random, 1, 255) : 0;
      }
      row[x] = value;
    }
  }
  return kinds[kind].name;
}

typedef enum {
  ROWS_CONTIGUOUS,
  ROWS_PITCHED,       /* as a decoder lays them out */
  ROWS_WHOLE_SAMPLES, /* as a rectangle inside another image */
  ROWS_ANY,
  ROW_LAYOUTS,
} RowLayout;

/* The padding is random, so that a kernel which counts it is found out. */
static Plane plane_new(Random *random, RowLayout layout, size_t row_bytes, size_t height,
                       size_t sample_size) {
  size_t unit = layout == ROWS_ANY ? 1 : sample_size;
  bool is_ragged = layout >= ROWS_WHOLE_SAMPLES;
  size_t offset = is_ragged ? unit * below(random, 20) : 0;
  size_t step = row_bytes + (is_ragged && !one_in(random, 4) ? unit * below(random, 20) : 0);
  if (layout == ROWS_PITCHED) {
    size_t pitch = PICK(random, 4, 16, 64, 256);
    step = (row_bytes + pitch - 1) / pitch * pitch;
  }
  size_t span = (MAX(height, 1) - 1) * step;
  bool is_upside_down = one_in(random, layout == ROWS_CONTIGUOUS ? 12 : 5);
  Plane plane = {.size = MAX(offset + span + row_bytes, 1),
                 .first = offset + (is_upside_down ? span : 0),
                 .stride = is_upside_down ? -(ptrdiff_t)step : (ptrdiff_t)step};
  if (height == 1 && one_in(random, 2))
    plane.stride = 0;
  plane.memory = one_in(random, 2) ? NPPSTATS_MEMORY_DEVICE : below(random, 3);
  plane.block = g_malloc(plane.size);
  for (size_t i = 0; i < plane.size; i += sizeof(uint64_t))
    memcpy(plane.block + i, &(uint64_t){next(random)}, MIN(sizeof(uint64_t), plane.size - i));
  return plane;
}

static void choose_size(Random *random, Shape shape, NppStatsImage *image) {
  static const size_t largest[][2] = {[SHAPE_SMALL] = {200, 12},
                                      [SHAPE_MEDIUM] = {700, 200},
                                      [SHAPE_LARGE] = {2600, 1200},
                                      [SHAPE_BATCH] = {200, 40}};
  size_t width = largest[shape][0];
  size_t height = largest[shape][1] / (shape == SHAPE_LARGE ? image->channels : 1);
  image->width = between(random, shape == SHAPE_LARGE ? width / 3 : 1, width);
  image->height = between(random, shape == SHAPE_LARGE ? height / 3 : 1, height);

  size_t form = below(random, 20);
  if (form < 4) {
    image->width = (image->width + 63) / 64 * 64;
  } else if (form < 6) {
    image->width *= image->height;
    image->height = 1;
  } else if (form < 8) {
    image->height *= between(random, 1, width / 16);
    image->width = between(random, 1, form == 6 ? 4 : 70);
  } else if (form == 8 && shape != SHAPE_LARGE) {
    image->width = between(random, shape != SHAPE_BATCH, 2);
    image->height = between(random, shape != SHAPE_BATCH, 2);
  }
}

static NppStatsArea random_area(Random *random, const NppStatsImage *image) {
  NppStatsArea area = {.x = below(random, image->width + 1), .y = below(random, image->height + 1)};
  area.width = image->width - area.x;
  area.height = image->height - area.y;
  if (!one_in(random, 4))
    area.width = below(random, area.width + 1);
  if (!one_in(random, 4))
    area.height = below(random, area.height + 1);
  return area;
}

static void append_grid(GArray *areas, NppStatsArea whole, size_t columns, size_t rows,
                        NppStatsMeasure omit) {
  for (size_t row = 0; row < rows; row++) {
    for (size_t column = 0; column < columns; column++) {
      size_t left = whole.width * column / columns;
      size_t top = whole.height * row / rows;
      NppStatsArea cell = {whole.x + left, whole.y + top,
                           whole.width * (column + 1) / columns - left,
                           whole.height * (row + 1) / rows - top, omit};
      g_array_append_val(areas, cell);
    }
  }
}

/* At most `binned` areas have bins. */
static void choose_areas(Random *random, NppStatsImage *image, size_t binned) {
  if (one_in(random, 2))
    return;
  GArray *areas = g_array_new(FALSE, FALSE, sizeof(NppStatsArea));
  NppStatsArea whole = {.width = image->width, .height = image->height};
  if (one_in(random, 3))
    whole = random_area(random, image);
  if (!one_in(random, 4))
    g_array_append_val(areas, whole);
  if (one_in(random, 2)) {
    size_t most = PICK(random, 3, 16, 16, 64);
    size_t columns = between(random, 1, most);
    size_t rows = between(random, 1, MIN(most, whole.height + 1));
    append_grid(areas, whole, columns, rows, PICK(random, 0, NPPSTATS_MEASURE_BINS));
  }
  for (size_t left = areas->len > 1 ? below(random, 2) : below(random, 6); left > 0; left--) {
    NppStatsArea area = random_area(random, image);
    area.omit = one_in(random, 3) ? below(random, NPPSTATS_MEASURE_ALL + 1) : 0;
    g_array_append_val(areas, area);
  }
  for (size_t i = binned; i < areas->len; i++)
    g_array_index(areas, NppStatsArea, i).omit |= NPPSTATS_MEASURE_BINS;
  image->n_areas = areas->len;
  image->areas = (void *)g_array_free(areas, FALSE);
}

/* Most cells are a few samples wide, as in real maps. Others are huge, or smaller than a sample. */
static unsigned choose_lines(Random *random, size_t pixels) {
  size_t cell_pixels = PICK(random, 4, 4, 8, 16, 16, 30, 120);
  size_t kind = below(random, 8);
  if (kind < 4)
    return MAX(pixels / cell_pixels, 1);
  return between(random, 1, kind == 4 ? MIN(2 * pixels + 2, 300) : kind == 5 ? 3 : 40);
}

static NppStatsMap random_map(Random *random, const NppStatsImage *image) {
  NppStatsMap map = {.operation = one_in(random, 3) ? NPPSTATS_MAP_GRADIENT : NPPSTATS_MAP_MOMENTS};
  if (one_in(random, 2)) {
    map.x_shift = PICK(random, 1, 1, 2);
    map.y_shift = PICK(random, 0, 1, 1, 2);
  }
  const NppStatsImage luma = {.width = image->width << map.x_shift,
                              .height = image->height << map.y_shift};
  NppStatsArea area = one_in(random, 2) ? random_area(random, &luma)
                                        : (NppStatsArea){0, 0, luma.width, luma.height};
  map.x = area.x;
  map.y = area.y;
  map.width = MIN(area.width, NPPSTATS_MAX_MAP_SIDE);
  map.height = MIN(area.height, NPPSTATS_MAX_MAP_SIDE);
  map.columns = choose_lines(random, map.width);
  map.rows = choose_lines(random, map.height);
  map.rows = MIN(map.rows, MAX(MOST_CELLS / map.columns, 1));
  map.omit = one_in(random, 3) ? below(random, NPPSTATS_MEASURE_ALL + 1) : 0;
  return map;
}

/* Half of them have one cell, as most of the elements' do. */
static NppStatsMap random_ssim_map(Random *random, const NppStatsImage *image) {
  NppStatsMap map = random_map(random, image);
  map.operation = NPPSTATS_MAP_SSIM;
  if (one_in(random, 2))
    map.columns = map.rows = 1;
  return map;
}

static NppStatsMap random_ms_ssim_map(Random *random, const NppStatsImage *image) {
  NppStatsMap map = {NPPSTATS_MAP_MS_SSIM, .x = below(random, 4), .y = below(random, 4)};
  map.width = image->width - map.x - below(random, 2);
  map.height = image->height - map.y - below(random, 2);
  return map;
}

static void choose_maps(Random *random, Subject subject, NppStatsImage *image) {
  image->n_maps = subject == SUBJECT_MS_SSIM ? between(random, 1, 2)
                                             : (size_t)PICK(random, 0, 1, 1, 1, 2, 3, 6);
  NppStatsMap *maps = g_new(NppStatsMap, image->n_maps);
  for (size_t i = 0; i < image->n_maps; i++)
    maps[i] = subject == SUBJECT_MS_SSIM && i == 0            ? random_ms_ssim_map(random, image)
              : subject != SUBJECT_MAPS && !one_in(random, 5) ? random_ssim_map(random, image)
                                                              : random_map(random, image);
  image->maps = maps;
}

/* Makes most of the reference the same as the pixels, as an encode would be. */
static void copy_most_bytes(Random *random, const CaseImage *image, size_t row_bytes) {
  for (ptrdiff_t y = 0; y < (ptrdiff_t)image->shape.height; y++) {
    const uint8_t *from = image->pixels.block + image->pixels.first + y * image->pixels.stride;
    uint8_t *to = image->reference.block + image->reference.first + y * image->reference.stride;
    for (size_t x = 0; x < row_bytes; x++)
      to[x] = one_in(random, 16) ? to[x] : from[x];
  }
}

/* Any more would leave the coarse scales of MS-SSIM no window. */
static const char *mask_few_pixels(Random *random, const Plane *plane, const NppStatsImage *image) {
  for (size_t y = 0; y < image->height; y++) {
    uint8_t *row = plane->block + plane->first + (ptrdiff_t)y * plane->stride;
    memset(row, 1, image->width);
    row[below(random, image->width / 4)] = !one_in(random, 50);
  }
  return "few";
}

static void choose_planes(const Case *self, Random *random, CaseImage *image) {
  const NppStatsImage *shape = &image->shape;
  size_t size = types[self->request.type].part_size * types[self->request.type].parts;
  size_t row_bytes = case_row_bytes(self, shape);
  RowLayout layout = below(random, ROW_LAYOUTS);
  Content content = one_in(random, 3) ? CONTENT_RANDOM : below(random, CONTENTS);

  image->content = content_names[content];
  image->pixels = plane_new(random, layout, row_bytes, shape->height, size);
  fill_samples(self, random, &image->pixels, shape, content);
  if ((self->request.measure & NPPSTATS_MEASURE_DIFF) || self->subject >= SUBJECT_SSIM) {
    RowLayout other = one_in(random, 4) ? below(random, ROW_LAYOUTS) : layout;
    image->reference = plane_new(random, other, row_bytes, shape->height, size);
    fill_samples(self, random, &image->reference, shape, content);
    if (self->subject >= SUBJECT_SSIM && !one_in(random, 3))
      copy_most_bytes(random, image, row_bytes);
  }
  if (one_in(random, 3)) {
    RowLayout other = one_in(random, 2) ? below(random, ROW_LAYOUTS) : layout;
    image->mask = plane_new(random, other, shape->width, shape->height, 1);
    image->mask_content = (self->subject == SUBJECT_MS_SSIM ? mask_few_pixels : fill_mask)(
        random, &image->mask, shape);
  }
  if (one_in(random, 3))
    image->shape.copy_stride = (row_bytes + 15) / 16 * 16 + (size_t)PICK(random, 0, 0, 16, 48);
}

/* Ascending from `low` to about `high`, in uneven steps of which some are 0. */
static Plane levels_new(Random *random, size_t count, double low, double high, bool are_floats) {
  Plane plane = {.size = 4 * (count + 1), .block = g_malloc(4 * (count + 1))};
  plane.memory = below(random, 3);
  double step = (high - low) / (double)count;
  bool is_even = one_in(random, 3);
  bool is_open = one_in(random, 5);
  double level = low;
  for (size_t k = 0; k <= count; k++) {
    double most = are_floats ? FLT_MAX : (double)INT32_MAX;
    double value = CLAMP(level, -most, most);
    if (is_open && (k == 0 || k == count))
      value = (k == 0 ? -1 : 1) * (are_floats ? INFINITY : most);
    if (are_floats)
      memcpy(plane.block + 4 * k, &(float){(float)value}, 4);
    else
      memcpy(plane.block + 4 * k, &(int32_t){(int32_t)floor(value)}, 4);
    level += is_even ? step : step * PICK(random, 0, 0, 0.01, 1, 1, 4);
  }
  return plane;
}

static void choose_bins(Case *self, Random *random, unsigned channel, bool per_value) {
  NppStatsRequest *request = &self->request;
  NppStatsBins *bins = &request->bins[channel];
  unsigned bits = types[request->type].part_size == 1 ? 8 : 16;
  bool is_float = request->type == NPPSTATS_F32;
  if (per_value && !is_float)
    return;

  bins->count = one_in(random, 2) ? between(random, 1, 300)
                                  : PICK(random, 1, 2, 10, 255, 256, 1000, 4096, 20000, 65536);
  if (is_float) {
    double reach = self->peak * PICK(random, 0.5, 1, 1);
    self->levels[channel] = levels_new(random, bins->count, -reach, reach, true);
    return;
  }
  int32_t values = 1 << (request->depth ? request->depth : bits);
  int32_t lower = request->type == NPPSTATS_S8 || request->type == NPPSTATS_S16 ? -values / 2 : 0;
  int32_t upper = lower + values;
  if (one_in(random, 2)) {
    lower += (int32_t)below(random, values) - values / 4;
    upper = lower + (int32_t)(one_in(random, 3) ? bins->count : below(random, values + 1));
  }
  if (one_in(random, 3)) {
    self->levels[channel] = levels_new(random, bins->count, lower, upper, false);
    return;
  }
  bool is_widest = one_in(random, 20);
  bins->lower = is_widest ? INT32_MIN : lower;
  bins->upper = is_widest ? INT32_MAX : upper;
}

static void choose_request(Case *self, Random *random) {
  NppStatsRequest *request = &self->request;
  request->type = type_turns[self->seed % G_N_ELEMENTS(type_turns)];
  if (self->subject != SUBJECT_AREAS)
    request->type = self->seed / 4 % 2 ? NPPSTATS_U16 : NPPSTATS_U8;
  NppStatsMeasure single = 1 << below(random, 7);
  NppStatsMeasure subset = below(random, NPPSTATS_MEASURE_ALL + 1);
  request->measure =
      types[request->type].offers &
      (NppStatsMeasure)PICK(random, NPPSTATS_MEASURE_ALL, UNBINNED, single, subset, subset);
  if (self->subject == SUBJECT_BINS)
    request->measure = NPPSTATS_MEASURE_BINS;
  if (self->subject >= SUBJECT_SSIM && one_in(random, 2))
    request->measure = NPPSTATS_MEASURE_DIFF;
  if (request->measure == 0 && !one_in(random, 8))
    request->measure = NPPSTATS_MEASURE_DIFF_SUM;
  if (request->type == NPPSTATS_U16 && !one_in(random, 3)) {
    request->depth = one_in(random, 4) ? between(random, 1, 16) : PICK(random, 10, 10, 12, 16);
    request->shift = PICK(random, 0, 16 - request->depth, (16 - request->depth) / 2.0);
    request->swap_bytes = one_in(random, 4);
  }
  /* The squares of the last ones underflow and overflow their type. */
  self->peak = types[request->type].part_size == 8 ? PICK(random, 1, 256, 1e100, 1e-200, 1e200)
                                                   : PICK(random, 1, 256, 1e6, 1e-40, FLT_MAX);
  bool per_value = one_in(random, 2);
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS && request->measure & NPPSTATS_MEASURE_BINS; c++)
    choose_bins(self, random, c, per_value);
}

/* How many areas of each image may have bins, for a case to stay quick. */
static size_t binned_areas(const NppStatsRequest *request) {
  size_t per_value = types[request->type].part_size == 1 ? 256 : 1 << 16;
  size_t bins = 0;
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS; c++)
    bins += request->bins[c].count ? request->bins[c].count : per_value;
  return MAX((1 << 20) / bins / request->n_images, 1);
}

Case *case_new(uint64_t seed, Shape shape, Subject subject) {
  Case *self = g_new0(Case, 1);
  Random random = {seed};
  random.state = next(&random) + shape;
  self->seed = seed;
  self->subject = subject;
  choose_request(self, &random);
  self->request.n_images = shape == SHAPE_BATCH   ? between(&random, 4, CASE_MAX_IMAGES)
                           : shape == SHAPE_LARGE ? 1
                                                  : (size_t)PICK(&random, 1, 1, 1, 2, 3);
  for (size_t i = 0; i < self->request.n_images; i++) {
    NppStatsImage *image = &self->images[i].shape;
    image->channels = i == 0 ? 1 + seed % 4 : between(&random, 1, 4);
    image->skip = one_in(&random, 4) ? below(&random, 1 << image->channels) : 0;
    choose_size(&random, shape, image);
    /* Where SSIM's blocks tile an area, the CPU takes its differences from them. */
    if (subject == SUBJECT_SSIM && one_in(&random, 2)) {
      image->width -= image->width % 4;
      image->height -= image->height % 4;
    }
    if (subject == SUBJECT_MS_SSIM) {
      image->width = between(&random, NPPSTATS_MIN_MS_SSIM_SIDE, 200 + 400 / image->channels);
      image->height = between(&random, NPPSTATS_MIN_MS_SSIM_SIDE, 210);
    }
    choose_areas(&random, image, binned_areas(&self->request));
    choose_planes(self, &random, &self->images[i]);
    if (subject == SUBJECT_MAPS || subject >= SUBJECT_SSIM)
      choose_maps(&random, subject, image);
  }
  return self;
}

void case_free(Case *self) {
  for (size_t i = 0; i < self->request.n_images; i++) {
    g_free((void *)self->images[i].shape.areas);
    g_free((void *)self->images[i].shape.maps);
    g_free(self->images[i].pixels.block);
    g_free(self->images[i].reference.block);
    g_free(self->images[i].mask.block);
  }
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS; c++)
    g_free(self->levels[c].block);
  g_free(self);
}

static void describe_plane(GString *text, const char *name, const Plane *plane) {
  static const char *const memories[] = {"host", "pinned", "device"};
  if (plane->block)
    g_string_append_printf(text, "    %s: row 0 at byte %zu of %zu, stride %td, %s\n", name,
                           plane->first, plane->size, plane->stride, memories[plane->memory]);
}

static void describe_image(GString *text, size_t index, const CaseImage *image) {
  const NppStatsImage *shape = &image->shape;
  g_string_append_printf(text,
                         "  image %zu: %zux%zu, %u channels, skip 0x%x, %s, mask %s, "
                         "copy stride %zu, %zu areas\n",
                         index, shape->width, shape->height, shape->channels, shape->skip,
                         image->content, image->mask.block ? image->mask_content : "absent",
                         shape->copy_stride, shape->n_areas);
  describe_plane(text, "pixels", &image->pixels);
  describe_plane(text, "reference", &image->reference);
  describe_plane(text, "mask", &image->mask);
  for (size_t i = 0; i < MIN(shape->n_areas, 6); i++) {
    const NppStatsArea *area = &shape->areas[i];
    g_string_append_printf(text, "    area %zu: %zux%zu at (%zu,%zu), omit 0x%x\n", i, area->width,
                           area->height, area->x, area->y, area->omit);
  }
  for (size_t i = 0; i < shape->n_maps; i++) {
    const NppStatsMap *map = &shape->maps[i];
    g_string_append_printf(text,
                           "    map %zu: operation %d, %ux%u cells of %zux%zu at (%zu,%zu), "
                           "shifts %u and %u, omit 0x%x\n",
                           i, map->operation, map->columns, map->rows, map->width, map->height,
                           map->x, map->y, map->x_shift, map->y_shift, map->omit);
  }
}

char *case_describe(const Case *self) {
  const NppStatsRequest *request = &self->request;
  GString *text = g_string_new(NULL);
  g_string_append_printf(text, "  %s, measure 0x%x, depth %u, shift %u, swap %d, float peak %g\n",
                         types[request->type].name, request->measure, request->depth,
                         request->shift, request->swap_bytes, self->peak);
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS; c++) {
    const NppStatsBins *bins = &request->bins[c];
    if (bins->count)
      g_string_append_printf(text, "  channel %u: %u bins, lower %d, upper %d\n", c, bins->count,
                             bins->lower, bins->upper);
    describe_plane(text, "levels", &self->levels[c]);
  }
  for (size_t i = 0; i < request->n_images; i++)
    describe_image(text, i, &self->images[i]);
  return g_string_free(text, FALSE);
}
