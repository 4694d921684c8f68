/* A stand-in for libcuda.so.1, so that the host side of the CUDA backend is tested without a GPU.
 *
 * Device memory is host memory. All streams share one thread, which runs their work in the order it
 * was queued. Launches are worked out with the CPU's reference kernels, so this says nothing about
 * device code. GStreamer's CUDA library loads it too. A call that the real driver would refuse for
 * want of a context fails here as well.
 *
 * Tests find it through LD_LIBRARY_PATH, and link it for these controls. The environment variable
 * FAKE_CUDA_FAIL names a call that always fails; FAKE_CUDA_VERSION is the driver's version.
 */
#pragma once

#include <cuda.h>
#include <stdbool.h>

/* Makes the nth call from now fail, counting from 1; 0 for none. If `lasting`, as when a context is
 * lost, so do all after it. Calls that only release something fail, but release it all the same. */
void fake_cuda_fail(long nth, CUresult result, bool lasting);

/* The first call that failed since then, or NULL. */
const char *fake_cuda_failed_call(void);

/* Allocations, streams, events and context references not yet released. */
long fake_cuda_live_objects(void);
size_t fake_cuda_device_bytes(void);

/* How often a call has been made. The name is without its version. */
long fake_cuda_calls(const char *name);

/* Bytes copied from the host to the device so far. */
size_t fake_cuda_uploaded_bytes(void);

/* While held, queued work does not start, as on a busy GPU. */
void fake_cuda_hold(bool held);
