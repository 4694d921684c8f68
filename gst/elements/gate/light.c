/* A line is fitted to the changes several times over. Each time, the cells that were far from the
 * last line count for less, so that things that move end up with no say. */
#include "gst/elements/gate/light.h"

#include "gst/vectors.h"
#include <glib.h>
#include <math.h>

#define ROUNDS 4
/* Totals are kept apart in this many lanes, so that any processor adds them in one order. */
#define LANES 16
/* The first round's weights fall off beyond a change of this size. */
#define FIRST_REACH 0.03F
/* Later rounds' do beyond this many times the noise, or a code value of 8 bits. */
#define REACH 4.0F
#define LEAST_REACH 0.004F
/* Levels that vary by much less than this do not tell gain from offset. */
#define LEAST_SPREAD 0.03F
/* No exposure halves or doubles the contrast at a stroke. A thing that fills the view can. */
#define LEAST_GAIN (-0.5F)
#define MOST_GAIN 1.0F

/* Bars are darker than this and burnt-out cells lighter, and they change by less. */
#define BAR 0.15F
#define BURNT_OUT 0.95F
#define NO_CHANGE 1e-6F
/* Where fewer cells than this have changed, the others are no bars but a plain background. */
#define LEAST_CHANGED (GATE_SAMPLE_CELLS / 4)

typedef struct {
  float weight, level, change, level_squares, products, misses;
} Totals;

static inline float add_lanes(float *lanes) {
  for (int half = LANES / 2; half > 0; half /= 2) {
    for (int lane = 0; lane < half; lane++)
      lanes[lane] += lanes[lane + half];
  }
  return lanes[0];
}

/* Bars and burnt-out cells would say that there is neither noise nor a change of exposure. */
static inline void give_votes(const GateSample *sample, float *restrict votes) {
  int changed = 0;
  for (int i = 0; i < GATE_SAMPLE_CELLS; i++)
    changed += fabsf(sample->changes[i]) > NO_CHANGE;
  for (int i = 0; i < GATE_SAMPLE_CELLS; i++) {
    int is_extreme = (sample->levels[i] < BAR) | (sample->levels[i] > BURNT_OUT);
    int is_stuck = is_extreme & (fabsf(sample->changes[i]) <= NO_CHANGE);
    votes[i] = (float)!(is_stuck & (changed >= LEAST_CHANGED));
  }
}

static inline Totals weigh(const GateSample *sample, const float *votes, GateLight light,
                           float reach) {
  float weights[LANES] = {0}, levels[LANES] = {0}, changes[LANES] = {0};
  float level_squares[LANES] = {0}, products[LANES] = {0}, misses[LANES] = {0};
  float falloff = 1 / (reach * reach);
  for (int first = 0; first < GATE_SAMPLE_CELLS; first += LANES) {
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++) {
      float level = sample->levels[first + lane];
      float change = sample->changes[first + lane];
      float miss = change - (light.offset + light.gain * level);
      float doubt = 1 + miss * miss * falloff;
      float weight = votes[first + lane] / (doubt * doubt);
      weights[lane] += weight;
      levels[lane] += weight * level;
      changes[lane] += weight * change;
      level_squares[lane] += weight * level * level;
      products[lane] += weight * level * change;
      misses[lane] += weight * fabsf(miss);
    }
  }
  return (Totals){add_lanes(weights),       add_lanes(levels),   add_lanes(changes),
                  add_lanes(level_squares), add_lanes(products), add_lanes(misses)};
}

GST_NPP_VECTORISED GateLight gate_light_fit(const GateSample *sample) {
  float votes[GATE_SAMPLE_CELLS];
  give_votes(sample, votes);
  GateLight light = {0};
  float reach = FIRST_REACH;
  for (int round = 0; round < ROUNDS; round++) {
    Totals totals = weigh(sample, votes, light, reach);
    float level = totals.level / totals.weight;
    float change = totals.change / totals.weight;
    float spread = totals.level_squares / totals.weight - level * level;
    float gain =
        (totals.products / totals.weight - level * change) / (spread + LEAST_SPREAD * LEAST_SPREAD);
    light.gain = CLAMP(gain, LEAST_GAIN, MOST_GAIN);
    light.offset = change - light.gain * level;
    light.noise = totals.misses / totals.weight;
    reach = MAX(REACH * light.noise, LEAST_REACH);
  }
  return light;
}
