#include "gst/elements/gate/clock.h"

#include "gst/elements/motion/ticks.h"

/* Times are seconds. Some digits have the mean of the one before, so a tick may go unseen. */
#define LONGEST_TICK 3.4F
/* Something that moves changes a place again sooner than this, and a clock of seconds does not. */
#define SHORTEST_TICK 0.7F
/* A place that changes without such rests is a clock only in a margin, and after this long. */
#define LEAST_RACING (2 * MOTION_LEAST_TICKING)
/* A clock that is no longer seen to tick is trusted for as long as it had ticked, up to this. */
#define LONGEST_TRUST 60.0F
/* The minutes and hours lie within this many cells to the left, for each row of the text. */
#define LINE_CELLS 8
/* An encoder that is short of bits draws a digit over several frames, by less motion than this. */
#define SMEAR 0.06F
/* Someone slow and faint changes a cell within this reach and time of the last. */
#define CREEP_REACH 3
#define LONGEST_CREEP 2.5F

static gboolean is_in_margin(const GatePage *page, GateBox box) {
  return box.top < page->top_margin || box.bottom > page->bottom_margin;
}

static gboolean is_thin(const GatePage *page, GateBox box) {
  return box.bottom - box.top <= page->text_rows;
}

static gboolean is_in_line(const GatePage *page, const GatePlace *place, GateBox box) {
  GateBox line = place->box;
  line.left -= LINE_CELLS * page->text_rows;
  return box.left >= line.left && box.right <= line.right + page->text_rows &&
         is_thin(page, gate_boxes_join(line, box)) && gate_boxes_are_near(line, box, 1);
}

static gboolean is_of_known_clock(const GateClock *clock, const GateSpot *spot) {
  for (const GatePlace *place = clock->places; place < clock->places + GATE_MAX_PLACES; place++) {
    if (place->trust > 0 && is_in_line(&clock->page, place, spot->box) &&
        (!spot->is_gradual || gate_boxes_are_near(place->box, spot->box, 1)))
      return TRUE;
  }
  return FALSE;
}

/* Whether something nearby changed shortly before the spot did. */
static gboolean follows_a_change(const GateClock *clock, const GateSpot *spot, float seconds) {
  for (const GatePlace *place = clock->places; place < clock->places + GATE_MAX_PLACES; place++) {
    float rest = place->age - spot->age;
    if (place->is_used && rest > seconds / 2 && rest < MAX(SHORTEST_TICK, 1.5F * seconds) &&
        gate_boxes_are_near(place->box, spot->box, LINE_CELLS))
      return TRUE;
  }
  return FALSE;
}

/* A faint and gradual change in a margin counts only as one of a series, and away from text. */
static gboolean is_smear(GateClock *clock, const GateSpot *spot) {
  if (spot->motion > SMEAR)
    return FALSE;
  for (const GatePlace *place = clock->places; place < clock->places + GATE_MAX_PLACES; place++) {
    gboolean may_be_clock = place->trust > 0 || (place->is_used && !place->is_racing);
    if (may_be_clock && is_in_line(&clock->page, place, spot->box))
      return TRUE;
  }
  GateCreep *oldest = clock->creeps;
  for (GateCreep *creep = clock->creeps; creep < clock->creeps + GATE_MAX_PLACES; creep++) {
    if (creep->time_left > 0 && gate_boxes_are_near(creep->box, spot->box, CREEP_REACH)) {
      *creep = (GateCreep){spot->box, LONGEST_CREEP};
      return FALSE;
    }
    oldest = creep->time_left < oldest->time_left ? creep : oldest;
  }
  *oldest = (GateCreep){spot->box, LONGEST_CREEP};
  return TRUE;
}

static gboolean is_text(GateClock *clock, const GateSpot *spot, float seconds) {
  if (is_of_known_clock(clock, spot))
    return TRUE;
  if (!is_thin(&clock->page, spot->box) || !is_in_margin(&clock->page, spot->box))
    return FALSE;
  return spot->is_gradual ? is_smear(clock, spot) : !follows_a_change(clock, spot, seconds);
}

static float worth_of(const GatePlace *place) {
  return place->is_used ? place->trust + place->ticking - place->quiet : -G_MAXFLOAT;
}

/* Takes over the place that is worth the least, if none is there yet. */
static GatePlace *find_place(GateClock *clock, GateBox box) {
  GatePlace *least = clock->places;
  for (GatePlace *place = clock->places; place < clock->places + GATE_MAX_PLACES; place++) {
    if (place->is_used && gate_boxes_are_near(place->box, box, 1) &&
        is_thin(&clock->page, gate_boxes_join(place->box, box)))
      return place;
    least = worth_of(place) < worth_of(least) ? place : least;
  }
  *least = (GatePlace){box, .is_used = TRUE};
  return least;
}

static void note(GateClock *clock, const GateSpot *spot, float seconds) {
  GatePlace *place = find_place(clock, spot->box);
  float rest = place->age - spot->age;
  if (rest > seconds / 2 && rest < SHORTEST_TICK)
    place->is_racing = TRUE;
  GateBox joined = gate_boxes_join(place->box, spot->box);
  if (joined.right - joined.left <= clock->page.text_rows + 1)
    place->box = joined;
  place->age = spot->age;
  place->has_ticked = TRUE;
}

/* Digits that change in every frame can add up to a change that seems gradual. */
static void note_gradual(GateClock *clock, const GateSpot *spot) {
  for (GatePlace *place = clock->places; place < clock->places + GATE_MAX_PLACES; place++)
    place->has_ticked |= place->is_racing && gate_boxes_are_near(place->box, spot->box, 0);
}

static void follow(const GatePage *page, GatePlace *place, float seconds) {
  motion_ticks_follow(&place->quiet, &place->ticking, place->has_ticked, seconds,
                      MAX(place->is_racing ? 1.5F * SHORTEST_TICK : LONGEST_TICK, seconds));
  gboolean is_usual = is_in_margin(page, place->box);
  float least = place->is_racing ? (is_usual ? LEAST_RACING : G_MAXFLOAT)
                                 : (is_usual ? 1.0F : 2.0F) * MOTION_LEAST_TICKING;
  place->trust = MAX(place->trust - seconds, 0);
  if (place->has_ticked && (place->ticking >= least || place->trust > 0))
    place->trust = CLAMP(place->ticking, place->trust, LONGEST_TRUST);
  place->is_racing &= place->ticking > 0;
  place->is_used &= place->trust > 0 || place->quiet <= MAX(LONGEST_TICK, seconds);
  place->has_ticked = FALSE;
}

void gate_clock_sift(GateClock *clock, float seconds, GateSpots *spots) {
  GatePlace *end = clock->places + GATE_MAX_PLACES;
  for (GatePlace *place = clock->places; place < end; place++)
    place->age += place->is_used ? seconds : 0;
  for (GateCreep *creep = clock->creeps; creep < clock->creeps + GATE_MAX_PLACES; creep++)
    creep->time_left = MAX(creep->time_left - seconds, 0);
  GateSpot texts[GATE_MAX_SPOTS];
  guint n_texts = 0;
  guint kept = 0;
  for (guint i = 0; i < spots->length; i++) {
    GateSpot spot = spots->spots[i];
    if (is_thin(&clock->page, spot.box))
      texts[n_texts++] = spot;
    if (!is_text(clock, &spot, seconds))
      spots->spots[kept++] = spot;
  }
  spots->length = kept;
  for (guint i = 0; i < n_texts; i++) {
    if (texts[i].is_gradual)
      note_gradual(clock, &texts[i]);
    else
      note(clock, &texts[i], seconds);
  }
  for (GatePlace *place = clock->places; place < end; place++) {
    if (place->is_used)
      follow(&clock->page, place, seconds);
  }
}
