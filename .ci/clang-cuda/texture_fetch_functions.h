/* Lets clang 14 parse device code with a newer toolkit. Clang includes a header of this name, which
 * the toolkit no longer has, and lacks these declarations, which nvcc has built in. */
#pragma once

#undef __noinline__
#define __noinline__ __attribute__((noinline))

template <typename T>
__device__ T __ldca(const T *address);
template <typename T>
__device__ T __ldcg(const T *address);
template <typename T>
__device__ T __ldcs(const T *address);
template <typename T, typename Value>
__device__ void __stcg(T *address, Value value);
template <typename T>
__device__ T __reduce_add_sync(unsigned mask, T value);
template <typename T>
__device__ T __reduce_min_sync(unsigned mask, T value);
template <typename T>
__device__ T __reduce_max_sync(unsigned mask, T value);
