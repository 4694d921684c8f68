/* Puts the moving areas on a buffer, in each form that detectors read. */
#pragma once

#include "gst/elements/gate/detector.h"

/* As region-of-interest meta, and as analytics meta where that exists. The buffer is writable. */
void gate_marks_attach(GstBuffer *buffer, const GateFindings *findings);

/* As DeepStream's objects, on one frame of a batch. */
void gate_marks_attach_to_batch(GstBuffer *buffer, guint batch_index, const GateFindings *findings,
                                int unique_id);
