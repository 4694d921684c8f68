/* A program that is linked to NVIDIA's NPP can load the plugin, and both keep working. */
#define _GNU_SOURCE
#include "tests/npp/linked.h"
#include "tests/npp/runtime.h"
#include "tests/npp/trial.h"

#include <dlfcn.h>
#include <gst/gst.h>

#define WIDTH 640
#define HEIGHT 480

static guint64 sum_with_plugin(const Trial *frame, const char *backend) {
  g_autoptr(GError) error = NULL;
  g_autofree char *description = g_strdup_printf(
      "appsrc name=source caps=video/x-raw,format=GRAY8,width=%d,height=%d,framerate=0/1 "
      "! nppsum backend=%s ! fakesink",
      WIDTH, HEIGHT, backend);
  g_autoptr(GstElement) pipeline = gst_object_ref_sink(gst_parse_launch(description, &error));
  g_assert_no_error(error);
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  g_autoptr(GstBuffer) buffer = gst_buffer_new_memdup(frame->arguments.source, WIDTH * HEIGHT);
  GstFlowReturn flow;
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_signal_emit_by_name(source, "push-buffer", buffer, &flow);

  g_autoptr(GstMessage) message =
      gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT | GST_MESSAGE_ERROR);
  guint64 sum = 0;
  g_assert_true(gst_structure_get_uint64(gst_message_get_structure(message), "y-sum", &sum));
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return sum;
}

static Trial *frame_new(NppStatsEngine *cpu) {
  return trial_new_typical(function_find("nppiSum_8u_C1R"), cpu,
                           &(Recipe){.size = {WIDTH, HEIGHT}});
}

static void test_plugin_brings_no_npp_names(void) {
  g_autoptr(NppStatsEngine) cpu = trial_cpu_new();
  g_autoptr(Trial) frame = frame_new(cpu);
  g_autoptr(Answer) sum = trial_measure_on(frame, cpu);
  g_assert_cmpuint(sum_with_plugin(frame, "cpu"), ==, (guint64)answer_get(sum, 0));

  g_autoptr(GstPlugin) plugin = gst_registry_find_plugin(gst_registry_get(), "nppstats");
  void *library = dlopen(gst_plugin_get_filename(plugin), RTLD_NOW | RTLD_NOLOAD);
  g_assert_nonnull(library);
  g_assert_null(dlsym(library, "nppiSum_8u_C1R_Ctx"));
  g_assert_null(dlopen("libnppstats-npp.so.0", RTLD_NOW | RTLD_NOLOAD));
  Dl_info owner;
  g_assert_true(dladdr(dlsym(RTLD_DEFAULT, "nppiSum_8u_C1R_Ctx"), &owner));
  g_assert_nonnull(strstr(owner.dli_fname, "libnppist"));
}

static void test_plugin_and_npp_share_a_gpu(void) {
  g_autoptr(NppStatsEngine) gpu = trial_gpu_new();
  if (!gpu) {
    g_test_skip("there is no GPU");
    return;
  }
  g_autoptr(NppStatsEngine) cpu = trial_cpu_new();
  g_autoptr(Trial) frame = frame_new(cpu);
  g_autoptr(Trial) trial = trial_copy(frame, gpu, NPPSTATS_MEMORY_DEVICE);
  Binding npp = function_bind_linked(trial->function);
  CHECK_CUDA(cudaSetDevice(0));
  trial->arguments.context = stream_context(NULL);
  trial_prepare_for(trial, &npp);
  for (int round = 0; round < 2; round++) {
    trial_spoil_output(trial);
    g_assert_cmpint(binding_call(&npp, &trial->arguments), ==, NPP_SUCCESS);
    g_autoptr(Answer) sum = trial_read(trial);
    g_assert_cmpuint(sum_with_plugin(frame, "cuda"), ==, (guint64)answer_get(sum, 0));
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  gst_init(&argc, &argv);
  g_test_add_func("/beside-nvidia/plugin-brings-no-npp-names", test_plugin_brings_no_npp_names);
  g_test_add_func("/beside-nvidia/plugin-and-npp-share-a-gpu", test_plugin_and_npp_share_a_gpu);
  return g_test_run();
}
