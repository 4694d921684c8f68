// Device level: which part of a window goes first, and which last.
//
// CUDA starts blocks in any order, and need not start one until another has ended. So a block may
// wait only for blocks that have started. Each part takes a turn as it starts: the first to come
// clears the bins, and the last to come gathers the totals. A part that is alone needs none of
// this.
#pragma once

#include "cuda/device/block.cuh"

// The thread that deals with the meeting. Its warp has the fewest packs to read.
__device__ inline bool is_delegate() {
  return threadIdx.x == blockDim.x - 1;
}

// These say that the memory is global, which atomicAdd() would find out as it runs.
__device__ inline void add_to(uint32_t *word, uint32_t amount) {
  asm volatile("red.relaxed.gpu.global.add.u32 [%0], %1;" ::"l"(word), "r"(amount) : "memory");
}

__device__ inline void add_to(uint64_t *word, uint64_t amount) {
  asm volatile("red.relaxed.gpu.global.add.u64 [%0], %1;" ::"l"(word), "l"(amount) : "memory");
}

// The ticket takes a while to come, so a block gets on with its work before it looks at it.
class Ticketing {
  const uint32_t from_delegate;
  // It depends on the thread, or else the compiler would share one addition out among the warp, and
  // wait for it at once.
  uint64_t *const arrivals;

public:
  __device__ explicit Ticketing(const Block &block)
      : from_delegate(block.tile.parts > 1 ? blockDim.x - 1 - threadIdx.x : 1),
        arrivals(&block.meeting[from_delegate].arrivals) {}

  // The ticket has meaning only for the delegate of one of several parts.
  __device__ uint64_t draw() const {
    uint64_t ticket;
    asm volatile("{ .reg .pred draws; setp.eq.u32 draws, %2, 0;"
                 "  @draws atom.relaxed.gpu.global.add.u64 %0, [%1], 1; }"
                 : "=l"(ticket)
                 : "l"(arrivals), "r"(from_delegate)
                 : "memory");
    return ticket;
  }
};

// After a ticket from scratch that had other contents. Whoever stamps it has the first turn.
__device__ inline uint32_t draw_again(uint64_t *arrivals, uint64_t stamp) {
  auto *word = reinterpret_cast<unsigned long long *>(arrivals);
  __builtin_assume(__isGlobal(word));
  for (uint64_t expected = 0;;) {
    uint64_t found = atomicCAS(word, expected, stamp + 1);
    if (found == expected)
      return 0;
    if (found - stamp < MAX_PARTS)
      return atomicAdd(word, 1) - stamp;
    expected = found;
  }
}

// Called by all threads. Sets block.turn, for those that pass a barrier with the delegate.
__device__ inline void take_turn(Block &block, uint64_t ticket, const Launch &launch) {
  if (!is_delegate() || block.tile.parts == 1)
    return;
  uint64_t turn = ticket - launch.stamp;
  block.turn = turn < MAX_PARTS ? turn : draw_again(&block.meeting->arrivals, launch.stamp);
  if (block.turn == block.tile.parts - 1)
    add_to(&block.meeting->arrivals, -uint64_t{block.tile.parts});
}

// The gate lets each part through once. So it is shut again if a graph replays the same tag.
__device__ inline void open_gate(const Block &block, const Launch &launch) {
  asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(&block.meeting->gate),
               "l"(launch.tag + block.tile.parts)
               : "memory");
}

__device__ inline void pass_gate(const Block &block, const Launch &launch) {
  uint64_t gate;
  do {
    asm volatile("ld.acquire.gpu.global.u64 %0, [%1];"
                 : "=l"(gate)
                 : "l"(&block.meeting->gate)
                 : "memory");
  } while (gate - launch.tag - 1 >= block.tile.parts);
  add_to(&block.meeting->gate, -uint64_t{1});
}
