#include "gst/elements/watch/view/window.h"

#include "gst/vectors.h"
#include <string.h>

/* A landmark's shape correlates this well with the median's, in this many of the looks. */
#define STEADY_SHAPE 0.6F
#define STEADY_LOOKS 10
/* Rounding to 8 bits leaves steady shapes of less strength than this in any smooth slope. */
#define LEAST_STRENGTH 0.002F
#define LEAST_LANDMARKS 16
/* Shapes of the first strength are clear. From the second up, noise hardly touches them, and a
 * fixed one correlates this well in most looks. A road ahead is only roughly the same. */
#define CLEAR_STRENGTH 0.006F
#define BOLD_STRENGTH 0.012F
#define EXACT_SHAPE 0.9F
/* In a view, this share of the clear shapes is fixed, in the whole and in the upper half. The lower
 * half may be the bonnet of a car. */
#define FIXED_SHARE 0.45

void watch_window_add(WatchWindow *window, const WatchLook *look) {
  window->looks[window->next] = *look;
  window->next = (window->next + 1) % WATCH_WINDOW_LOOKS;
  window->length = MIN(window->length + 1, WATCH_WINDOW_LOOKS);
}

/* Sorts many numbers side by side. Each round carries the largest that is left to the end. */
GST_NPP_VECTORISED static void find_median(const WatchWindow *window, WatchLook *median) {
  enum {
    LANES = 32
  };
  G_STATIC_ASSERT(WATCH_LOOK_NUMBERS % LANES == 0);
  for (size_t offset = 0; offset < sizeof *median; offset += LANES * sizeof(float)) {
    float numbers[WATCH_WINDOW_LOOKS][LANES];
    for (int i = 0; i < WATCH_WINDOW_LOOKS; i++)
      memcpy(numbers[i], (const char *)&window->looks[i] + offset, sizeof *numbers);
    for (int end = WATCH_WINDOW_LOOKS - 1; end >= WATCH_WINDOW_LOOKS / 2; end--) {
      for (int i = 0; i < end; i++) {
        for (int lane = 0; lane < LANES; lane++) {
          float first = numbers[i][lane];
          float second = numbers[i + 1][lane];
          numbers[i][lane] = first < second ? first : second;
          numbers[i + 1][lane] = second < first ? first : second;
        }
      }
    }
    memcpy((char *)median + offset, numbers[WATCH_WINDOW_LOOKS / 2], sizeof *numbers);
  }
}

typedef struct {
  int steady, exact; /* looks */
  gboolean is_in_latest;
} Record;

static void keep_records(const WatchWindow *window, const WatchLook *median, Record *records) {
  for (guint i = 0; i < WATCH_WINDOW_LOOKS; i++) {
    float correlations[WATCH_BLOCKS];
    watch_look_correlate(median, &window->looks[(window->next + i) % WATCH_WINDOW_LOOKS],
                         correlations);
    for (int block = 0; block < WATCH_BLOCKS; block++) {
      records[block].is_in_latest = correlations[block] > STEADY_SHAPE;
      records[block].steady += records[block].is_in_latest;
      records[block].exact += correlations[block] > EXACT_SHAPE;
    }
  }
}

/* Of the blocks before `end`. */
static gboolean is_fixed(const WatchBackground *background, const Record *records, int end) {
  int clear = 0;
  int fixed = 0;
  for (int block = 0; block < end; block++) {
    float strength = watch_block_strength(&background->look.blocks[block]);
    if (strength <= CLEAR_STRENGTH)
      continue;
    clear++;
    fixed += strength > BOLD_STRENGTH ? records[block].exact > WATCH_WINDOW_LOOKS / 2
                                      : records[block].steady >= STEADY_LOOKS;
  }
  return fixed >= FIXED_SHARE * clear;
}

void watch_window_find_background(const WatchWindow *window, WatchBackground *background) {
  find_median(window, &background->look);
  Record records[WATCH_BLOCKS] = {0};
  keep_records(window, &background->look, records);
  int landmarks = 0;
  int in_latest = 0;
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    gboolean is_landmark = records[block].steady >= STEADY_LOOKS &&
                           watch_block_strength(&background->look.blocks[block]) > LEAST_STRENGTH;
    background->roles[block] = is_landmark ? WATCH_ROLE_LANDMARK : WATCH_ROLE_PLAIN;
    landmarks += is_landmark;
    in_latest += is_landmark && records[block].is_in_latest;
  }
  background->is_roaming = !is_fixed(background, records, WATCH_BLOCKS / 2) ||
                           !is_fixed(background, records, WATCH_BLOCKS);
  background->is_steady =
      !background->is_roaming && landmarks >= LEAST_LANDMARKS && in_latest > landmarks / 2;
}
