#include "adagrad.h"

#include <cmath>

namespace lear {
namespace {

constexpr size_t kReadAhead = 2;

// Runs of 16 rows stay together, so that shards seldom write to the same cache line.
size_t shard_of(int32_t row, size_t shards) {
  return (uint64_t{static_cast<uint32_t>(row / 16) * 0x9e3779b9u} * shards) >> 32;
}

}  // namespace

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
      __builtin_prefetch(&sums_[size_t{kKinds} * words[ahead].row + gradients.kind]);
      prefetch(space_.row(words[ahead].row), space_.dim);
      prefetch(gradients.of(ahead), space_.dim);
    }
    const auto [row, square] = words[own[i]];
    float& sum = sums_[size_t{kKinds} * row + gradients.kind];
    sum += square / static_cast<float>(space_.dim);
    kernels_.descend(space_.row(row), gradients.of(own[i]), rate_ / std::sqrt(sum), space_.dim);
  }
}

}  // namespace lear
