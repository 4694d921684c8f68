#include "gst/video/coverage.h"

/* A 704x576 substream of a 16:9 camera is stretched by 1.45, and a 4:3 picture on its side by
 * 1.78. */
#define MAX_STRETCH 1.5
/* Further regions and excluded rectangles are only counted. */
#define MAX_NAMED 8

#define RECTANGLE_FORMAT "%d,%d,%d,%d"
#define RECTANGLE_ARGS(r) (r).x, (r).y, (r).width, (r).height

typedef struct {
  GstNppRectangle visible;
  const GstNppMask *mask;
  GString *text;
  guint n_rectangles; /* that do not suit the frame */
} Findings;

static double area_of(GstNppRectangle rectangle) {
  return (double)rectangle.width * rectangle.height;
}

static GstNppRectangle clip(const Findings *findings, GstNppRectangle rectangle) {
  return gst_npp_rectangle_clip(rectangle, findings->visible.width, findings->visible.height);
}

/* Each of these is the end of a sentence about the rectangle, or NULL where all is well. An
 * overhang is no mistake: it is how to reach the frame's edge. */
static const char *judge_place(const Findings *findings, GstNppRectangle rectangle) {
  double inside = area_of(clip(findings, rectangle));
  if (inside >= area_of(rectangle) / 2)
    return NULL;
  return inside > 0 ? "lies mostly outside the frame" : "lies outside the frame";
}

static const char *judge_measured(const Findings *findings, GstNppRectangle rectangle) {
  GstNppRectangle inside = clip(findings, rectangle);
  if (area_of(rectangle) == 0)
    return "is empty";
  if (area_of(inside) > 0 && !gst_npp_mask_keeps_any(findings->mask, inside))
    return "is wholly left out by exclude and mask";
  return judge_place(findings, rectangle);
}

static void check_roi(Findings *findings, GstNppRectangle roi, const GstNppGeometry *geometry) {
  gboolean is_set = memcmp(&roi, &GST_NPP_WHOLE_FRAME, sizeof roi) != 0;
  const char *fault = is_set ? judge_measured(findings, roi) : NULL;
  if (fault)
    g_string_append_printf(findings->text, "; roi " RECTANGLE_FORMAT " %s", RECTANGLE_ARGS(roi),
                           fault);
  if (gst_npp_mask_keeps_any(findings->mask, geometry->roi)) {
    if (area_of(clip(findings, roi)) == 0)
      g_string_append(findings->text, ", so the whole frame is watched instead");
  } else if (fault && area_of(clip(findings, roi)) == area_of(geometry->roi)) {
    g_string_append(findings->text, ", so nothing is measured there");
  } else {
    g_string_append(findings->text, "; exclude and mask leave nothing to measure");
  }
}

static void check_regions(Findings *findings, const GArray *regions) {
  for (guint i = 0; i < regions->len; i++) {
    const GstNppRegion *region = &g_array_index(regions, GstNppRegion, i);
    const char *fault = judge_measured(findings, region->rectangle);
    if (fault && findings->n_rectangles++ < MAX_NAMED)
      g_string_append_printf(findings->text, "; region %s=" RECTANGLE_FORMAT " %s", region->name,
                             RECTANGLE_ARGS(region->rectangle), fault);
  }
}

static void check_excluded(Findings *findings, const GArray *rectangles) {
  for (guint i = 0; i < rectangles->len; i++) {
    GstNppRectangle rectangle = g_array_index(rectangles, GstNppRectangle, i);
    const char *fault = judge_place(findings, rectangle);
    if (fault && findings->n_rectangles++ < MAX_NAMED)
      g_string_append_printf(findings->text, "; exclude " RECTANGLE_FORMAT " %s",
                             RECTANGLE_ARGS(rectangle), fault);
  }
}

static void check_shape(Findings *findings, const char *path) {
  const GstNppMask *mask = findings->mask;
  double stretch = (double)findings->visible.width * mask->file_height /
                   ((double)findings->visible.height * mask->file_width);
  if (MAX(stretch, 1 / stretch) > MAX_STRETCH)
    g_string_append_printf(findings->text,
                           "; the mask %s is %dx%d, another shape, and is stretched to fit", path,
                           mask->file_width, mask->file_height);
}

char *gst_npp_coverage_check(const GstNppScope *scope, const GstNppGeometry *geometry,
                             const GstNppMask *mask) {
  g_autoptr(GString) text = g_string_new(NULL);
  Findings findings = {geometry->visible, mask, text};
  check_roi(&findings, scope->roi, geometry);
  if (mask->file_width > 0)
    check_shape(&findings, scope->mask);
  check_regions(&findings, scope->regions);
  check_excluded(&findings, scope->exclude);
  if (findings.n_rectangles > MAX_NAMED)
    g_string_append_printf(text, "; %u more rectangles do not suit it",
                           findings.n_rectangles - MAX_NAMED);
  if (text->len == 0)
    return NULL;
  return g_strdup_printf("The frame is %dx%d%s", geometry->visible.width, geometry->visible.height,
                         text->str);
}
