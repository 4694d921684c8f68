// Device level: values passed from block to block, and to the host.
#pragma once

#include "cuda/device/block.cuh"

__device__ inline void store_slot(Slot *slot, uint64_t value, uint64_t check) {
  asm volatile("st.relaxed.sys.global.v2.u64 [%0], {%1, %2};" ::"l"(slot), "l"(value), "l"(check)
               : "memory");
}

__device__ inline Slot load_slot(const Slot *slot) {
  Slot loaded;
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(loaded.value), "=l"(loaded.check)
               : "l"(slot)
               : "memory");
  return loaded;
}

__device__ inline void publish(Slot *slot, uint64_t value, const Launch &launch) {
  store_slot(slot, value, value ^ launch.tag);
}

// A replayed graph launches with the same tag again, so whoever reads a slot last empties it.
__device__ inline void withdraw(Slot *slot) {
  store_slot(slot, 0, 0);
}

// Orders this thread's accesses, and those that a barrier has put before or after them, around a
// slot that it publishes next or has just read.
__device__ inline void fence_in_device() {
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
}

__device__ inline void fence_to_host() {
  asm volatile("fence.acq_rel.sys;" ::: "memory");
}
