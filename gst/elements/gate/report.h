/* The fields that users of nppgate read. docs/gate.md lists them. */
#pragma once

#include "gst/elements/gate/source.h"
#include "gst/results/record.h"

/* The label of a moving area, and the name of the event. */
#define GATE_LABEL "motion"

/* The start of the source's episode if that is open, and otherwise its end. */
void gate_report_event(GstNppRecord *record, const GateSource *source);

/* The CSV columns of events, ending with NULL. The array is the caller's. */
const char **gate_report_list_columns(void);

/* Adds the latest frame's verdict to its meta, which borrows `regions`. `is_packed` is for
 * region-format=bytes. */
void gate_report_frame(GstNppRecord *record, GstNppRecord *regions, gboolean is_packed,
                       const GateSource *source);
