/* The statistics elements. They differ only in their fields, and in the properties and pad that
 * come with those; results/figures.c lists the fields.
 *
 *   gst-launch-1.0 -m videotestsrc num-buffers=3 ! nppsum ! fakesink
 */
#include "gst/elements/statistics.h"

#include "gst/base/base.h"

typedef struct {
  const char *name, *type_name, *long_name, *description;
  GstNppFields fields;
} Element;

static const Element elements[] = {
    {"nppsum", "GstNppSum", "Video sum", "Measures each component's sum and mean",
     GST_NPP_FIELDS_SUM},
    {"nppnorm", "GstNppNorm", "Video norms",
     "Measures each component's L1, L2 and infinity norms, and its root mean square",
     GST_NPP_FIELDS_NORM},
    {"npphist", "GstNppHist", "Video histogram",
     "Measures each component's histogram and percentiles", GST_NPP_FIELDS_HIST},
    {"npperror", "GstNppError", "Video error",
     "Measures each component's difference from an earlier frame or a reference stream",
     GST_NPP_FIELDS_ERROR},
    {"nppstats", "GstNppStats", "Video statistics",
     "Measures sums, norms, histograms and differences in one read of the frame",
     GST_NPP_FIELDS_SUM | GST_NPP_FIELDS_NORM | GST_NPP_FIELDS_SPREAD | GST_NPP_FIELDS_HIST |
         GST_NPP_FIELDS_ERROR},
};

static void class_init(gpointer type_class, gpointer data) {
  GstNppBaseClass *klass = type_class;
  const Element *element = data;
  klass->message_name = element->name;
  gst_element_class_set_static_metadata(type_class, element->long_name, "Filter/Analyzer/Video",
                                        element->description, "The gst-nppstats project");
  gst_npp_base_class_set_fields(klass, element->fields);
}

gboolean gst_npp_register_statistics(GstPlugin *plugin) {
  for (const Element *element = elements; element < elements + G_N_ELEMENTS(elements); element++) {
    GTypeInfo info = {.class_size = sizeof(GstNppBaseClass),
                      .class_init = class_init,
                      .class_data = element,
                      .instance_size = sizeof(GstNppBase)};
    GType type = g_type_register_static(GST_TYPE_NPP_BASE, element->type_name, &info, 0);
    if (!gst_element_register(plugin, element->name, GST_RANK_NONE, type))
      return FALSE;
  }
  return TRUE;
}
