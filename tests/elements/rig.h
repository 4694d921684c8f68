/* One element between two harness pads, or a whole pipeline, with what it posts. */
#pragma once

#include "tests/elements/gpu.h"
#include "tests/elements/paths.h"
#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>

/* Far longer than anything takes, also under a sanitizer on a busy machine. */
#define PATIENCE (60 * GST_SECOND)
#define FRAME_DURATION (40 * GST_MSECOND)

/* An input pad of the element. */
typedef struct {
  GstHarness *harness;
  const Path *path;
  GstVideoInfo info;
  guint64 pushed;
} Feed;

typedef struct {
  GstElement *element;
  GstBus *bus;
  Feed frames, references;
  GPtrArray *results; /* all that were popped, so that they last as long as the rig */
} Rig;

/* `description` is as gst-launch takes it. rig_new() plays an element that has been given the
 * path's backend; rig_new_stopped() is for a pipeline, or an element that will not start. */
Rig *rig_new(int path, const char *description, ...) G_GNUC_PRINTF(2, 3);
Rig *rig_new_stopped(const char *description, ...) G_GNUC_PRINTF(1, 2);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

void rig_link_references(Rig *rig, int path);

/* At 25 frames a second. */
void feed_set_format(Feed *feed, const char *format, int width, int height);
/* Sends those caps again with more fields, as gst_structure_from_string() takes them. */
void feed_add_to_caps(Feed *feed, const char *fields, ...) G_GNUC_PRINTF(2, 3);
/* Every byte has this value; for 16-bit formats, every little-endian word. */
GstBuffer *feed_flat_frame(const Feed *feed, guint value);
/* A frame with no timestamp gets the next one. */
GstFlowReturn feed_push(Feed *feed, GstBuffer *frame);
GstFlowReturn feed_push_as_is(Feed *feed, GstBuffer *frame);
void feed_push_flat(Feed *feed, guint value);
void feed_flush(Feed *feed);
void feed_end(Feed *feed);

/* The next element message. Fails the test at an error. */
const GstStructure *rig_result(Rig *rig);
const GstStructure *rig_measure(Rig *rig, GstBuffer *frame);
const GstStructure *rig_measure_flat(Rig *rig, guint value);
/* Skips results up to the next summary; rig_summary() ends the stream first. */
const GstStructure *rig_next_summary(Rig *rig);
const GstStructure *rig_summary(Rig *rig);

/* Skips to the next message of the type, whose text must match the pattern, with * and ?. */
void rig_expect(Rig *rig, GstMessageType type, const char *pattern);
/* Skips all messages so far, and counts those of the type. */
guint rig_count(Rig *rig, GstMessageType type);

guint64 whole(const GstStructure *result, const char *field);
double real(const GstStructure *result, const char *field);
const GstStructure *regions_of(const GstStructure *result);

/* The result has the expected fields, where numbers of any type compare by value and the value
 * `absent` asks for no field. `fields` are as gst_structure_from_string() takes them. */
#define assert_like(result, expected) assert_like_at(__FILE__, __LINE__, result, expected)
void assert_like_at(const char *file, int line, const GstStructure *result,
                    const GstStructure *expected);
#define assert_fields(result, ...) assert_fields_at(__FILE__, __LINE__, result, __VA_ARGS__)
void assert_fields_at(const char *file, int line, const GstStructure *result, const char *fields,
                      ...) G_GNUC_PRINTF(4, 5);

/* Runs in one process, which a CUDA context does not outlive. */
#define RIG_MAIN(name, add_tests)                                                                  \
  int main(int argc, char **argv) {                                                                \
    g_setenv("CK_FORK", "no", TRUE);                                                               \
    gst_check_init(&argc, &argv);                                                                  \
    Suite *suite = suite_create(name);                                                             \
    TCase *tests = tcase_create(name);                                                             \
    suite_add_tcase(suite, tests);                                                                 \
    (add_tests)(tests);                                                                            \
    return gst_check_run_suite(suite, name, __FILE__);                                             \
  }

/* The test's `__i__` is the path. */
#define add_on_every_path(tests, test)                                                             \
  (tcase_add_loop_test(tests, test, 0, paths_present()),                                           \
   tcase_add_loop_test(tests, test, PATH_CPU_IN_FLIGHT, N_PATHS))
#define PATH __i__
