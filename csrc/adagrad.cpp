#include "adagrad.h"

#include <cmath>

namespace lear {
namespace {

// Runs of 16 rows stay together, so that shards seldom write to the same cache line.
size_t shard_of(int32_t row, size_t shards) { return spread(row / 16, shards); }

}  // namespace

void AdaGrad::step(Gradients::Word word, Kind kind, const float* gradient) {
  float& sum = sums_[size_t{kKinds} * word.row + kind];
  sum += word.square / static_cast<float>(space_.dim);
  kernels_.descend(space_.row(word.row), gradient, rate_ / std::sqrt(sum), space_.dim);
}

void AdaGrad::apply(const Gradients& gradients, size_t shard, size_t shards,
                    std::vector<uint32_t>& own) {
  const auto& words = gradients.words;
  own.resize(words.size());
  size_t count = 0;
  for (uint32_t index = 0; index < words.size(); ++index) {
    own[count] = index;
    count += shard_of(words[index].row, shards) == shard;
  }
  for (size_t i = 0; i < count; ++i) {
    if (i + kReadAhead < count) {
      const uint32_t ahead = own[i + kReadAhead];
      expect(words[ahead].row, gradients.kind);
      prefetch(space_.row(words[ahead].row), space_.dim);
      prefetch(gradients.of(ahead), space_.dim);
    }
    step(words[own[i]], gradients.kind, gradients.of(own[i]));
  }
}

}  // namespace lear
