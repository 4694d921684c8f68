#include "gst/elements/gate/levels.h"

#include "gst/elements/gate/light.h"
#include "gst/elements/motion/change.h"
#include "gst/vectors.h"

/* A level follows its cell with this time constant, in seconds. A slower change is drift. */
#define LEVEL_MEMORY 3.0F
/* The levels start afresh as the exposure's change nears this, since a line fits it ever worse. */
#define MOST_EXPOSURE 0.1F
/* A cell may follow the light by anything from nothing, as a bar or a lamp does, to this much. */
#define OVERSHOOT 1.5F
/* Past this, a lamp has been switched on or something has filled the view, and both deserve a look.
 */
#define MOST_EXPLAINED 0.25F
/* Noise reaches this many times its usual size somewhere in a frame. */
#define NOISE_PEAK 7.0F
/* No more than this is put down to noise, so that a picture in which everything moves counts. */
#define MOST_NOISE 0.06F
/* A camera that trembles moves this share of the step between two cells from one to the other. */
#define TREMBLE 0.2F
#define MOST_TREMBLE 0.1F
/* A change is one of local light if this many of the 16 cells in a ring around share it. */
#define RING_RADIUS 2
#define RING_SHARERS 4
/* A shadow or a ray of sun changes a cell by no more than this in a second, and by no more
 * than that before its level is renewed. */
#define LIGHT_SPEED 0.7F
#define MOST_LIGHT 0.14F

/* A cell that has taken on a new light still shares it with its neighbours for this many seconds.
 */
#define LIGHT_MEMORY 1.0

typedef struct {
  float change;
  double until;
} Lighting;

struct GateLevels {
  float *levels;
  float *rests; /* each cell's change in the latest map, less the exposure's part */
  guint8 *suspects;
  Lighting *lightings;
  double now; /* seconds */
  int sampled[GATE_SAMPLE_CELLS];
  GateLight light;
  float noise;
  float limit; /* the change that makes a suspect */
  float rate;  /* the share of its change by which a level follows in this frame */
};

/* Of the cells that are not masked. Steps of the golden ratio spread evenly, and fall in no pattern
 * of rows or columns. */
static void choose_sample(const float *means, int length, int *sampled) {
  g_autofree int *seen = g_new0(int, length);
  guint64 n_seen = 0;
  for (int cell = 0; cell < length; cell++) {
    if (means[cell] > 0)
      seen[n_seen++] = cell;
  }
  for (guint32 i = 0; i < GATE_SAMPLE_CELLS; i++)
    sampled[i] = seen[(guint32)(i * 0x9e3779b9U) * n_seen >> 32];
}

GateLevels *gate_levels_new(const GateMap *map) {
  int length = map->columns * map->rows;
  GateLevels *levels = g_new(GateLevels, 1);
  *levels = (GateLevels){g_memdup2(map->means, length * sizeof(float)), g_new(float, length),
                         g_new(guint8, length), g_new0(Lighting, length)};
  choose_sample(map->means, length, levels->sampled);
  return levels;
}

void gate_levels_free(GateLevels *levels) {
  g_free(levels->levels);
  g_free(levels->rests);
  g_free(levels->suspects);
  g_free(levels->lightings);
  g_free(levels);
}

/* ---- Every cell ---- */

static GateLight find_light(const GateLevels *levels, const GateMap *map) {
  GateSample sample;
  for (int i = 0; i < GATE_SAMPLE_CELLS; i++) {
    int cell = levels->sampled[i];
    sample.levels[i] = levels->levels[cell];
    sample.changes[i] = map->means[cell] - levels->levels[cell];
  }
  return gate_light_fit(&sample);
}

static inline float exposure_of(GateLight light, float level) {
  return light.offset + light.gain * level;
}

/* The part of a change that a change of the light accounts for. */
static inline float explain(float change, float light) {
  float most = OVERSHOOT * light;
  float low = CLAMP(most, -MOST_EXPLAINED, 0);
  float high = CLAMP(most, 0, MOST_EXPLAINED);
  float raised = MAX(change, low);
  return MIN(raised, high);
}

GST_NPP_VECTORISED static void sift(GateLight light, float rate, float limit, int length,
                                    const float *restrict means, float *restrict levels,
                                    float *restrict rests, guint8 *restrict suspects) {
  for (int i = 0; i < length; i++) {
    float change = means[i] - levels[i];
    rests[i] = change - explain(change, exposure_of(light, levels[i]));
    int is_suspect = fabsf(rests[i]) > limit;
    suspects[i] = (guint8)is_suspect;
    levels[i] += is_suspect ? 0 : rate * change;
  }
}

const guint8 *gate_levels_sift(GateLevels *levels, const GateMap *map, float seconds,
                               float threshold) {
  levels->now += seconds;
  levels->light = find_light(levels, map);
  levels->noise = MIN(NOISE_PEAK * levels->light.noise, MOST_NOISE);
  levels->limit = MAX(threshold, levels->noise);
  float strain = exposure_of(levels->light, 0.5F) / MOST_EXPOSURE;
  levels->rate = CLAMP(strain * strain, seconds / (seconds + LEVEL_MEMORY), 1);
  sift(levels->light, levels->rate, levels->limit, map->columns * map->rows, map->means,
       levels->levels, levels->rests, levels->suspects);
  return levels->suspects;
}

/* ---- Suspects ---- */

/* The largest step from the cell's level to that of one beside, above or below it. A mask does
 * not tremble. */
static float find_edge(const float *level, const GateMap *map, int x, int y) {
  const int neighbours[] = {-(x > 0), x + 1 < map->columns, y > 0 ? -map->columns : 0,
                            y + 1 < map->rows ? map->columns : 0};
  float edge = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(neighbours); i++) {
    float other = level[neighbours[i]];
    edge = MAX(edge, other == 0 ? 0 : fabsf(other - *level));
  }
  return edge;
}

/* Mirrors a place beyond the map's border. */
static int fold(int place, int step, int length) {
  int other = place + step < 0 || place + step >= length ? place - step : place + step;
  return CLAMP(other, 0, length - 1);
}

/* How far the surroundings have changed the same way as the cell. */
static float find_local_light(const GateLevels *levels, const GateMap *map, int x, int y,
                              float way) {
  float largest[RING_SHARERS] = {0};
  for (int down = -RING_RADIUS; down <= RING_RADIUS; down++) {
    int row = fold(y, down, map->rows) * map->columns;
    int stride = ABS(down) == RING_RADIUS ? 1 : 2 * RING_RADIUS;
    for (int across = -RING_RADIUS; across <= RING_RADIUS; across += stride) {
      int cell = row + fold(x, across, map->columns);
      Lighting lighting = levels->lightings[cell];
      float shared =
          way * (levels->rests[cell] + (lighting.until > levels->now ? lighting.change : 0));
      for (int rank = 0; rank < RING_SHARERS; rank++) {
        float smaller = MIN(shared, largest[rank]);
        largest[rank] = MAX(shared, largest[rank]);
        shared = smaller;
      }
    }
  }
  return way * largest[RING_SHARERS - 1];
}

static float weigh(GateSuspect suspect, float light) {
  return (float)motion_weigh((MotionChange){fabsf(suspect.change), suspect.change}, light,
                             suspect.noise);
}

GateSuspect gate_levels_inspect(const GateLevels *levels, const GateMap *map, int cell) {
  int y = cell / map->columns;
  GateSuspect suspect = {cell - y * map->columns, y, levels->rests[cell]};
  float tremble = TREMBLE * find_edge(levels->levels + cell, map, suspect.x, y);
  suspect.noise = CLAMP(tremble, levels->noise, MOST_TREMBLE);
  suspect.motion = weigh(suspect, 0);
  return suspect;
}

float gate_levels_weigh_in_light(const GateLevels *levels, const GateMap *map, GateSuspect suspect,
                                 float seconds) {
  float most = MAX(levels->limit, suspect.noise) + LIGHT_SPEED * seconds;
  if (fabsf(suspect.change) > MIN(most, MOST_LIGHT))
    return suspect.motion;
  float light = find_local_light(levels, map, suspect.x, suspect.y, copysignf(1, suspect.change));
  return weigh(suspect, explain(suspect.change, light));
}

void gate_levels_acquit(GateLevels *levels, const GateMap *map, int cell) {
  levels->levels[cell] += levels->rate * (map->means[cell] - levels->levels[cell]);
}

/* The other levels still lag behind the exposure. */
void gate_levels_accept(GateLevels *levels, const GateMap *map, int cell) {
  float mean = map->means[cell];
  GateLight light = levels->light;
  float level = (mean - light.offset) / (1 + light.gain);
  levels->levels[cell] = level + levels->rate * (mean - level);
}

void gate_levels_note_light(GateLevels *levels, int cell) {
  levels->lightings[cell] = (Lighting){levels->rests[cell], levels->now + LIGHT_MEMORY};
  levels->rests[cell] = 0;
}
