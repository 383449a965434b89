// SplitMix64 streams. The standard library's distributions differ between implementations, and
// results must not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace lear {

class Random {
 public:
  // One stream per key, so that no draw depends on which thread makes it.
  Random(uint64_t seed, uint64_t epoch, uint64_t stream)
      : state_(mix(mix(mix(seed + kStep) + epoch) + stream)) {}

  // Uniform in [0, 1).
  float uniform() { return static_cast<float>(next() >> 40) * 0x1p-24f; }

  // Uniform in [0, bound), for a bound of at most 2^32.
  uint32_t below(uint64_t bound) {
    return static_cast<uint32_t>((static_cast<__uint128_t>(next()) * bound) >> 64);
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    // The draws are made a block ahead of the swaps, so that the cache misses overlap.
    constexpr size_t kBlock = 32;
    uint32_t draws[kBlock];
    for (size_t n = items.size(); n > 1;) {
      const size_t count = n - 1 < kBlock ? n - 1 : kBlock;
      for (size_t i = 0; i < count; ++i) __builtin_prefetch(&items[draws[i] = below(n - i)]);
      for (size_t i = 0; i < count; ++i) std::swap(items[--n], items[draws[i]]);
    }
  }

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15;

  static uint64_t mix(uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  uint64_t next() { return mix(state_ += kStep); }

  uint64_t state_;
};

}  // namespace lear
