/* Asynchrony, streams, threads and graphs, as a program on the CUDA runtime meets them. */
#include "tests/npp/runtime.h"
#include "tests/npp/trial.h"

#define N_THREADS 8
#define HOLD_TIMEOUT_US (20 * G_TIME_SPAN_SECOND)

static NppStatsEngine *gpu;

/* One function's trial on a stream that the default stream does not wait for. */
typedef struct {
  Trial *trial;
  Binding binding;
  cudaStream_t stream;
} Lane;

static Lane *lane_new(const Function *function, Form form, uint64_t seed) {
  Lane *lane = g_new(Lane, 1);
  lane->trial = trial_new_typical(function, gpu, &(Recipe){.size = {641, 97}, .seed = seed});
  lane->binding = function_bind(function, form, NULL);
  CHECK_CUDA(cudaStreamCreateWithFlags(&lane->stream, cudaStreamNonBlocking));
  lane->trial->arguments.context.hStream = lane->stream;
  trial_prepare_for(lane->trial, &lane->binding);
  return lane;
}

static void lane_free(Lane *lane) {
  CHECK_CUDA(cudaStreamDestroy(lane->stream));
  trial_free(lane->trial);
  g_free(lane);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lane, lane_free)

static void lane_call(Lane *lane) {
  g_assert_cmpint(binding_call(&lane->binding, &lane->trial->arguments), ==, NPP_SUCCESS);
}

static void lane_check(Lane *lane) {
  CHECK_CUDA(cudaStreamSynchronize(lane->stream));
  trial_check(lane->trial);
  trial_spoil_output(lane->trial);
}

static void test_call_returns_before_its_stream_runs(const void *form) {
  for (size_t i = 0; i < N_FUNCTIONS; i++) {
    g_autoptr(Lane) lane = lane_new(&functions[i], GPOINTER_TO_INT(form), i);
    if (lane->binding.form == FORM_PLAIN)
      nppSetStream(lane->stream);
    /* The driver may wait for the device while it loads a kernel for its first use. */
    lane_call(lane);
    lane_check(lane);

    Hold hold;
    hold_start(&hold, lane->stream, HOLD_TIMEOUT_US);
    lane_call(lane);
    g_assert_true(trial_wrote_nothing(lane->trial));
    g_assert_true(hold_finish(&hold));
    lane_check(lane);
    nppSetStream(NULL);
  }
}

static void test_graph_replays_on_new_pixels(void) {
  for (size_t i = 0; i < N_FUNCTIONS; i++) {
    g_autoptr(Lane) lane = lane_new(&functions[i], FORM_CONTEXT, i);
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    CHECK_CUDA(cudaStreamBeginCapture(lane->stream, cudaStreamCaptureModeGlobal));
    lane_call(lane);
    CHECK_CUDA(cudaStreamEndCapture(lane->stream, &graph));
    CHECK_CUDA(cudaGraphInstantiate(&replay, graph, 0));
    g_assert_true(trial_wrote_nothing(lane->trial));

    const Arguments *arguments = &lane->trial->arguments;
    for (int round = 1; round <= 3; round++) {
      CHECK_CUDA(cudaMemsetAsync((void *)arguments->source, round, arguments->step / 4 * round,
                                 lane->stream));
      CHECK_CUDA(cudaGraphLaunch(replay, lane->stream));
      lane_check(lane);
    }
    CHECK_CUDA(cudaGraphExecDestroy(replay));
    CHECK_CUDA(cudaGraphDestroy(graph));
  }
}

/* Such a thread has no current CUDA context. */
static gpointer call_repeatedly(gpointer lane) {
  for (int i = 0; i < 50; i++)
    lane_call(lane);
  return NULL;
}

static void test_threads_on_their_own_streams_are_independent(void) {
  for (size_t first = 0; first < N_FUNCTIONS; first += 7) {
    Lane *lanes[N_THREADS];
    GThread *threads[N_THREADS];
    /* Pairs of threads share a function, and all differ in their pixels. */
    for (size_t i = 0; i < N_THREADS; i++)
      lanes[i] = lane_new(&functions[(first + i / 2 * 31) % N_FUNCTIONS], FORM_CONTEXT, 10 * i);
    for (size_t i = 0; i < N_THREADS; i++)
      threads[i] = g_thread_new("caller", call_repeatedly, lanes[i]);
    for (size_t i = 0; i < N_THREADS; i++)
      g_thread_join(threads[i]);
    for (size_t i = 0; i < N_THREADS; i++) {
      lane_check(lanes[i]);
      lane_free(lanes[i]);
    }
  }
}

static void test_stream_context_matches_the_runtime(void) {
  g_autoptr(Lane) lane = lane_new(&functions[0], FORM_PLAIN, 0);
  g_assert_null(nppGetStream());
  g_assert_cmpint(nppSetStream(lane->stream), ==, NPP_SUCCESS);
  g_assert_true(nppGetStream() == lane->stream);
  NppStreamContext expected = stream_context(lane->stream);
  NppStreamContext context;
  g_assert_cmpint(nppGetStreamContext(&context), ==, NPP_SUCCESS);
  g_assert_cmpmem(&context, sizeof context, &expected, sizeof expected);
  g_assert_cmpint(nppGetStreamContext(NULL), ==, NPP_NULL_POINTER_ERROR);
  nppSetStream(NULL);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  gpu = trial_gpu_new();
  if (!gpu)
    return EXIT_SKIP;
  /* The graphs come first, so that the library's very first call happens during a capture. */
  g_test_add_func("/streams/graph-replays-on-new-pixels", test_graph_replays_on_new_pixels);
  g_test_add_func("/streams/stream-context-matches-the-runtime",
                  test_stream_context_matches_the_runtime);
  g_test_add_data_func("/streams/ctx-form-returns-before-its-stream-runs",
                       GINT_TO_POINTER(FORM_CONTEXT), test_call_returns_before_its_stream_runs);
  g_test_add_data_func("/streams/plain-form-returns-before-the-set-stream-runs",
                       GINT_TO_POINTER(FORM_PLAIN), test_call_returns_before_its_stream_runs);
  g_test_add_func("/streams/threads-on-their-own-streams-are-independent",
                  test_threads_on_their_own_streams_are_independent);
  int status = g_test_run();
  nppstats_engine_free(gpu);
  return status;
}
