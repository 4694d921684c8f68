// Device level: values passed from block to block, and to the host.
//
// A block waits only for earlier blocks, and blocks start in order, so this needs no promise that
// they all run at once.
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

// A gate holds the parts of a window back until the first of them has zeroed its bins. It is open
// when its `check` is the tag.
__device__ inline void open_gate(Slot *gate, const Launch &launch) {
  asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(&gate->check), "l"(launch.tag)
               : "memory");
}

__device__ inline void await_gate(const Slot *gate, const Launch &launch) {
  uint64_t check;
  do {
    asm volatile("ld.acquire.gpu.global.u64 %0, [%1];"
                 : "=l"(check)
                 : "l"(&gate->check)
                 : "memory");
  } while (check != launch.tag);
}
