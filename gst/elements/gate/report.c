#include "gst/elements/gate/report.h"

#include "gst/results/origin.h"

void gate_report_event(GstNppRecord *record, const GateSource *source) {
  const MotionEpisode *episode = &source->episode;
  gboolean is_start = episode->is_open;
  const MotionMoment *at = is_start ? &episode->since : &episode->until;
  guint64 duration = motion_time_between(&episode->since, &episode->until);
  gst_npp_record_add(record, "event", GST_NPP_TEXT(GATE_LABEL));
  gst_npp_record_add(record, "state", GST_NPP_TEXT(is_start ? "start" : "end"));
  gst_npp_record_add(record, "timestamp", GST_NPP_WHOLE(at->timestamp));
  gst_npp_record_add(record, "stream-time", GST_NPP_WHOLE(at->stream_time));
  gst_npp_record_add(record, "running-time", GST_NPP_WHOLE(at->running_time));
  gst_npp_record_add(record, "frame", GST_NPP_WHOLE(at->frame));
  gst_npp_record_add(record, "duration", is_start ? GST_NPP_ABSENT : GST_NPP_WHOLE(duration));
  gst_npp_record_add(record, "motion", is_start ? GST_NPP_REAL(source->motion) : GST_NPP_ABSENT);
  gst_npp_record_add_source(record, source->origin);
}

const char **gate_report_list_columns(void) {
  g_auto(GstNppRecord) blank = {0};
  gate_report_event(&blank, &(GateSource){0});
  const char **columns = g_new0(const char *, blank.n_fields + 1);
  for (guint i = 0; i < blank.n_fields; i++)
    columns[i] = blank.fields[i].name;
  return columns;
}

static void add_regions(GstNppRecord *regions, gboolean is_packed, const GateFindings *findings) {
  guint length = findings->length;
  gst_npp_record_truncate(regions, 0);
  const char **names = gst_npp_record_add_list(regions, "name", G_TYPE_STRING, length, FALSE);
  int *lefts = gst_npp_record_add_list(regions, "left", G_TYPE_INT, length, is_packed);
  int *tops = gst_npp_record_add_list(regions, "top", G_TYPE_INT, length, is_packed);
  int *widths = gst_npp_record_add_list(regions, "width", G_TYPE_INT, length, is_packed);
  int *heights = gst_npp_record_add_list(regions, "height", G_TYPE_INT, length, is_packed);
  double *motions = gst_npp_record_add_list(regions, "motion", G_TYPE_DOUBLE, length, is_packed);
  gboolean *moving = gst_npp_record_add_list(regions, "moving", G_TYPE_BOOLEAN, length, FALSE);
  for (guint i = 0; i < length; i++) {
    names[i] = GATE_LABEL;
    lefts[i] = findings->rectangles[i].x;
    tops[i] = findings->rectangles[i].y;
    widths[i] = findings->rectangles[i].width;
    heights[i] = findings->rectangles[i].height;
    motions[i] = findings->motions[i];
    moving[i] = TRUE;
  }
}

void gate_report_frame(GstNppRecord *record, GstNppRecord *regions, gboolean is_packed,
                       const GateSource *source) {
  static const char *const verdicts[] = {[GATE_STILL] = "still",
                                         [GATE_MOTION] = "motion",
                                         [GATE_HOLD] = "hold",
                                         [GATE_REFRESH] = "refresh"};
  gst_npp_record_add(record, "verdict", GST_NPP_TEXT(verdicts[source->verdict]));
  gst_npp_record_add(record, "motion", GST_NPP_REAL(source->motion));
  if (source->findings.length == 0)
    return;
  add_regions(regions, is_packed, &source->findings);
  gst_npp_record_add(record, "regions", GST_NPP_TABLE(regions));
}
