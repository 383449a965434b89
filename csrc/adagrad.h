// AdaGrad with one accumulator per word and kind of batch: the mean of its squared gradient.
// One per element scores the same, and needs three more copies of the matrix.
#pragma once

#include <vector>

#include "kernels.h"
#include "memory.h"
#include "problem.h"

namespace lear {

// Fetches a row that is about to be written. Where cores share no cache, each store would otherwise
// wait for the other core's copy of its line to be given up.
template <class T>
inline void prefetch_for_writing(const T* row, size_t size) {
  const auto fetch = [](const T* line) {
#if defined(__x86_64__)
    asm volatile("prefetchw (%0)" : : "r"(line));  // processors that lack it ignore it
#else
    __builtin_prefetch(line, 1);
#endif
  };
  for (size_t i = 0; i < size; i += kCacheLine / sizeof(T)) fetch(row + i);
  fetch(row + size - 1);
}

// The gradients of some words of one batch.
struct alignas(kCacheLine) Gradients {
  Gradients(size_t max_words, size_t stride)
      : rows(max_words), sizes(max_words), stride(stride), values(max_words * stride / 2) {}
  uint32_t* of(size_t index) const { return values.get() + index * stride / 2; }

  Kind kind = kSynonym;
  size_t count = 0;
  std::vector<int32_t> rows;
  std::vector<Gradient> sizes;
  size_t stride;
  Aligned<uint32_t> values;
};

class AdaGrad {
 public:
  static constexpr float kInitial = 0.1f;
  static constexpr size_t kGroup = 8;

  AdaGrad(const Kernels& kernels, const Space& space, float rate)
      : kernels_(kernels), space_(space), rate_(rate), sums_(space.rows * kKinds, kInitial) {}

  void expect(int32_t row, Kind kind) const {
    __builtin_prefetch(&sums_[size_t{kKinds} * row + kind]);
  }
  // Updates the rows of at most kGroup gradients. With their rates worked out together, no row
  // waits for its own root and divisions.
  void apply_group(const Gradients& gradients);
  // Updates the rows that belong to one of `shards`. Shards share no row, so they may run at once.
  void apply(const Gradients& gradients, size_t shard, size_t shards, std::vector<uint32_t>& own);

 private:
  // Adds a gradient to its accumulator, and returns its rate.
  float accumulate(const Gradients& gradients, size_t index);
  void descend(const Gradients& gradients, size_t index, float rate);

  const Kernels& kernels_;
  const Space space_;
  const float rate_;
  std::vector<float> sums_;
};

}  // namespace lear
