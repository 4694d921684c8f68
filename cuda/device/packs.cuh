// Thread level: moving a pack between memory and registers, and taking it apart.
#pragma once

#include "cuda/device/block.cuh"

// A run of bytes in registers. Every index into it is a compile-time constant.
template <int BYTES>
struct Packed {
  static constexpr int WORDS = (BYTES + 3) / 4;
  uint32_t word[WORDS];

  __device__ uint32_t byte(int index) const {
    return word[index / 4] >> (index % 4 * 8) & 0xff;
  }

  // Needs an address that is a multiple of BYTES, or of 16 if that is less. Any will do below 4.
  __device__ void load_aligned(uint64_t address) {
    if constexpr (BYTES >= 16) {
      // As streaming loads, so that what has been read leaves L2 before what has been prefetched.
#pragma unroll
      for (int i = 0; i < WORDS; i += 4) {
        uint4 vector = __ldcs(reinterpret_cast<const uint4 *>(address + 4 * i));
        word[i] = vector.x;
        word[i + 1] = vector.y;
        word[i + 2] = vector.z;
        word[i + 3] = vector.w;
      }
    } else if constexpr (BYTES == 8) {
      uint2 vector = __ldca(reinterpret_cast<const uint2 *>(address));
      word[0] = vector.x;
      word[1] = vector.y;
    } else if constexpr (BYTES == 4) {
      word[0] = __ldca(reinterpret_cast<const uint32_t *>(address));
    } else {
      const uint8_t *bytes = reinterpret_cast<const uint8_t *>(address);
      word[0] = __ldca(bytes) | (BYTES == 2 ? __ldca(bytes + 1) << 8 : 0);
    }
  }

  // Reads the whole 32-bit words that the bytes lie in: up to 3 bytes more on either side.
  __device__ void load_unaligned(uint64_t address) {
    if constexpr (BYTES < 4)
      load_aligned(address);
    else
      load_words(address, WORDS + (address % 4 != 0), 0);
  }

  // Reads nothing past the first `count` bytes, where an allocation may end. The others become 0.
  __device__ void load_first(uint64_t address, uint32_t count) {
    uint32_t span = address % 4 + count;
    const uint8_t *rest = reinterpret_cast<const uint8_t *>((address + count) & ~3ull);
    uint32_t last = 0;
#pragma unroll
    for (int i = 0; i < 3; i++)
      last |= i < span % 4 ? __ldca(rest + i) << 8 * i : 0;
    load_words(address, span / 4, last);
  }

  // Takes `count` aligned words from around the address, then `last`, then zeroes.
  __device__ void load_words(uint64_t address, uint32_t count, uint32_t last) {
    const uint32_t *words = reinterpret_cast<const uint32_t *>(address & ~3ull);
    uint32_t loaded[WORDS + 1];
#pragma unroll
    for (int i = 0; i <= WORDS; i++)
      loaded[i] = i < count ? __ldca(words + i) : 0;
#pragma unroll
    for (int i = 0; i <= WORDS; i++)
      loaded[i] |= i == count ? last : 0;
#pragma unroll
    for (int i = 0; i < WORDS; i++)
      word[i] = __funnelshift_r(loaded[i], loaded[i + 1], address % 4 * 8);
  }

  __device__ void store_aligned(uint64_t address) const {
#pragma unroll
    for (int i = 0; i < WORDS; i += 4)
      __stcg(reinterpret_cast<uint4 *>(address + 4 * i),
             make_uint4(word[i], word[i + 1], word[i + 2], word[i + 3]));
  }

  __device__ void store_first(uint64_t address, int count) const {
#pragma unroll
    for (int i = 0; i < BYTES; i++) {
      if (i < count)
        __stcg(reinterpret_cast<uint8_t *>(address + i), static_cast<uint8_t>(byte(i)));
    }
  }

  // Sets the first `count` bytes to 0xff, and the others to 0.
  __device__ void fill_first(int count) {
#pragma unroll
    for (int i = 0; i < WORDS; i++)
      word[i] = __funnelshift_lc(~0u, 0, 8 * max(min(count, BYTES) - 4 * i, 0));
  }
};

// The samples of one channel of a pack, side by side.
template <int SAMPLE_BYTES, int CHANNELS, int BYTES>
__device__ inline Packed<BYTES / CHANNELS> take_channel(const Packed<BYTES> &pack, int channel) {
  Packed<BYTES / CHANNELS> taken;
  // Samples `first` and `first + 1` of the channel, at the low end of a word.
  auto pair = [&](int first) {
    int a = (first * CHANNELS + channel) * SAMPLE_BYTES;
    int b = a + CHANNELS * SAMPLE_BYTES;
    int selector = SAMPLE_BYTES == 1 ? (a % 4) | (4 + b % 4) << 4
                                     : (a % 4 * 0x11 + 0x10) | (b % 4 * 0x11 + 0x54) << 8;
    return __byte_perm(pack.word[a / 4], pack.word[b / 4], selector);
  };
#pragma unroll
  for (int i = 0; i < taken.WORDS; i++) {
    if constexpr (CHANNELS == 1) {
      taken.word[i] = pack.word[i];
    } else if constexpr (SAMPLE_BYTES >= 4) {
      constexpr int SAMPLE_WORDS = SAMPLE_BYTES / 4;
      taken.word[i] =
          pack.word[(i / SAMPLE_WORDS * CHANNELS + channel) * SAMPLE_WORDS + i % SAMPLE_WORDS];
    } else if constexpr (SAMPLE_BYTES == 2) {
      taken.word[i] = pair(2 * i);
    } else if constexpr (CHANNELS == 2) {
      taken.word[i] =
          __byte_perm(pack.word[2 * i], pack.word[2 * i + 1], 0x6420 + 0x1111 * channel);
    } else {
      taken.word[i] = __byte_perm(pair(4 * i), pair(4 * i + 2), 0x5410);
    }
  }
  return taken;
}
