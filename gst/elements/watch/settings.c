#include "gst/elements/watch/settings.h"

#define THRESHOLD(member) G_STRUCT_OFFSET(WatchSettings, thresholds.member)

#define DURATION(name, kind)                                                                       \
  {                                                                                                \
    name "-duration", NULL, G_TYPE_UINT64, THRESHOLD(durations[kind]),                             \
        "Nanoseconds that " name " must last to be raised (0 = min-duration)", 0, G_MAXUINT64      \
  }

static const GFlagsValue events[] = {
    {1 << WATCH_BLACK, "Black", "black"},
    {1 << WATCH_BRIGHT, "Bright", "bright"},
    {1 << WATCH_COVERED, "Covered", "covered"},
    {1 << WATCH_MOVED, "Moved", "moved"},
    {1 << WATCH_BLURRED, "Blurred", "blurred"},
    {1 << WATCH_FROZEN, "Frozen", "frozen"},
    {1 << WATCH_CUT, "Cut", "cut"},
    {1 << WATCH_MOTION, "Motion", "motion"},
    {1 << WATCH_NO_SIGNAL, "No signal", "no-signal"},
    {0},
};

const GstNppProperty watch_settings_table[] = {
    {"min-duration", NULL, G_TYPE_UINT64, THRESHOLD(min_duration),
     "Nanoseconds that black, bright, covered, moved, blurred or frozen must last to be raised", 0,
     G_MAXUINT64},
    DURATION("black", WATCH_BLACK),
    DURATION("bright", WATCH_BRIGHT),
    DURATION("covered", WATCH_COVERED),
    DURATION("moved", WATCH_MOVED),
    DURATION("blurred", WATCH_BLURRED),
    DURATION("frozen", WATCH_FROZEN),
    {"ignore", NULL, G_TYPE_FLAGS, THRESHOLD(ignore), "Events that are never raised",
     .type_name = "GstNppWatchEvents", events},
    {"timeout", NULL, G_TYPE_UINT64, G_STRUCT_OFFSET(WatchSettings, timeout),
     "Nanoseconds without a buffer from a live source that raise no-signal (0 = never)", 0,
     G_MAXUINT64},
    {"black-threshold", NULL, G_TYPE_DOUBLE, THRESHOLD(black_threshold),
     "Black: nearly all of the picture is below this share of the nominal range (0 = never)"},
    {"bright-threshold", NULL, G_TYPE_DOUBLE, THRESHOLD(bright_threshold),
     "Bright: three quarters of the picture are above this share of the nominal range (1 = never)"},
    {"covered-threshold", NULL, G_TYPE_DOUBLE, THRESHOLD(covered_threshold),
     "Covered: the standard deviation, noise aside, is below this share of the nominal range, or "
     "a large part of the learned view is hidden (0 = never)"},
    {"moved-threshold", NULL, G_TYPE_DOUBLE, THRESHOLD(moved_threshold),
     "Moved: less than this share of the learned view is seen, and other things are (0 = never)"},
    {"blur-threshold", NULL, G_TYPE_DOUBLE, THRESHOLD(blur_threshold),
     "Blurred: edges rise by less than this share of their height in one step (0 = never)"},
    {"blur-ratio", NULL, G_TYPE_DOUBLE, THRESHOLD(blur_ratio),
     "Blurred, too: the sharpness or the fine detail is below this share of the learned view's "
     "(0 = never)"},
    {"freeze-threshold", NULL, G_TYPE_DOUBLE, THRESHOLD(freeze_threshold),
     "Frozen: but for key frames, the mean change from frame to frame is at most this share of "
     "the nominal range (0 = never)"},
    {"cut-threshold", NULL, G_TYPE_DOUBLE, THRESHOLD(cut_threshold),
     "Cut: half of the picture abruptly changes by more than this share of the nominal range "
     "(1 = never)"},
    {"motion-threshold", NULL, G_TYPE_DOUBLE, THRESHOLD(motion_threshold),
     "Motion: a region's RMS change, noise and exposure aside, is above this share of the nominal "
     "range (1 = never)"},
    {"motion-hold", NULL, G_TYPE_UINT64, THRESHOLD(motion_hold),
     "Nanoseconds of rest that end a region's motion", 0, G_MAXUINT64},
    {"relearn-after", NULL, G_TYPE_UINT64, THRESHOLD(relearn_after),
     "Nanoseconds of covered, moved or blurred after which a steady view becomes the learned one "
     "(0 = never)",
     0, G_MAXUINT64},
    {"view-location", NULL, G_TYPE_STRING, G_STRUCT_OFFSET(WatchSettings, view_location),
     "A file that keeps the learned view across restarts", .needs_stop = TRUE},
};

const guint watch_settings_count = G_N_ELEMENTS(watch_settings_table);

WatchSettings watch_settings_get_defaults(void) {
  return (WatchSettings){watch_default_thresholds, .timeout = 5 * GST_SECOND};
}
