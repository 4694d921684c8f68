/* The peers that are written in CUDA C++: CUB, and a kernel that only reads. */
#pragma once

#include <cuda_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PEER_SCRATCH_BYTES (16 << 20)

cudaError_t cub_sum(const uint8_t *bytes, int count, uint64_t *sum, void *scratch,
                    cudaStream_t stream);
cudaError_t cub_histogram(const uint8_t *pixels, int width, int height, int step, uint32_t *bins,
                          void *scratch, cudaStream_t stream);
/* The address and the count are multiples of 16. */
cudaError_t bare_read(const void *bytes, size_t count, void *scratch, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
