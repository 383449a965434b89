// AdaGrad with one accumulator per word and kind of batch: the mean of its squared gradient.
// One per element scores the same, and needs three more copies of the matrix.
#pragma once

#include <vector>

#include "kernels.h"
#include "memory.h"
#include "problem.h"

namespace lear {

// One batch's gradients, for the words that must wait for the end of the round.
struct alignas(kCacheLine) Gradients {
  struct Word {
    int32_t row;
    float square;  // the gradient's squared length
  };

  Gradients(size_t max_words, size_t stride) : stride(stride), values(max_words * stride) {}
  float* of(size_t index) const { return values.get() + index * stride; }

  Kind kind = kSynonym;
  std::vector<Word> words;
  size_t stride;
  Aligned<float> values;
};

class AdaGrad {
 public:
  static constexpr float kInitial = 0.1f;

  AdaGrad(const Kernels& kernels, const Space& space, float rate)
      : kernels_(kernels), space_(space), rate_(rate), sums_(space.rows * kKinds, kInitial) {}

  void expect(int32_t row, Kind kind) const {
    __builtin_prefetch(&sums_[size_t{kKinds} * row + kind]);
  }
  void step(Gradients::Word word, Kind kind, const float* gradient);
  // Updates the rows that belong to one of `shards`. Shards share no row, so they may run at once.
  void apply(const Gradients& gradients, size_t shard, size_t shards, std::vector<uint32_t>& own);

 private:
  const Kernels& kernels_;
  const Space space_;
  const float rate_;
  std::vector<float> sums_;
};

}  // namespace lear
