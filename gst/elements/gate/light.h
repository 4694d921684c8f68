/* How exposure and noise have changed a whole picture, from a sample of its cells. Everything is a
 * share of the nominal range. */
#pragma once

/* A multiple of any vector's lanes. */
#define GATE_SAMPLE_CELLS 256

typedef struct {
  float levels[GATE_SAMPLE_CELLS];  /* as they were */
  float changes[GATE_SAMPLE_CELLS]; /* since then */
} GateSample;

typedef struct {
  float offset, gain; /* exposure changes a level by offset + gain * level */
  float noise;        /* the usual size of what is left, with whatever moves set aside */
} GateLight;

GateLight gate_light_fit(const GateSample *sample);
