#include "tests/bench/gpu-peers.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

cudaError_t cub_sum(const uint8_t *bytes, int count, uint64_t *sum, void *scratch,
                    cudaStream_t stream) {
  size_t room = PEER_SCRATCH_BYTES;
  return cub::DeviceReduce::Sum(scratch, room, bytes, sum, count, stream);
}

cudaError_t cub_histogram(const uint8_t *pixels, int width, int height, int step, uint32_t *bins,
                          void *scratch, cudaStream_t stream) {
  size_t room = PEER_SCRATCH_BYTES;
  if (step == width)
    return cub::DeviceHistogram::HistogramEven(scratch, room, pixels, bins, 257, 0, 256,
                                               width * height, stream);
  return cub::DeviceHistogram::HistogramEven(scratch, room, pixels, bins, 257, 0, 256, width,
                                             height, size_t(step), stream);
}

constexpr int READ_THREADS = 256;
constexpr int READ_DEPTH = 4;

// The store almost never happens, but keeps the loads alive.
static __global__ void read_kernel(const uint4 *vectors, size_t count, uint32_t *sink) {
  size_t first = size_t{blockIdx.x} * READ_THREADS * READ_DEPTH + threadIdx.x;
  uint32_t folded = 0;
#pragma unroll
  for (int i = 0; i < READ_DEPTH; i++) {
    uint4 vector = vectors[min(first + i * READ_THREADS, count - 1)];
    folded += vector.x ^ vector.y ^ vector.z ^ vector.w;
  }
  if (folded == 0x12345678)
    *sink = folded;
}

cudaError_t bare_read(const void *bytes, size_t count, void *scratch, cudaStream_t stream) {
  size_t vectors = count / sizeof(uint4);
  unsigned blocks = (vectors - 1) / (READ_THREADS * READ_DEPTH) + 1;
  read_kernel<<<blocks, READ_THREADS, 0, stream>>>(static_cast<const uint4 *>(bytes), vectors,
                                                   static_cast<uint32_t *>(scratch));
  return cudaGetLastError();
}
