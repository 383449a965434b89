#include "adagrad.h"

#include <cmath>

namespace lear {
namespace {

// Runs of 16 rows stay together, so that shards seldom write to the same cache line.
size_t shard_of(int32_t row, size_t shards) { return spread(row / 16, shards); }

}  // namespace

inline float AdaGrad::accumulate(const Gradients& gradients, size_t index) {
  float& sum = sums_[size_t{kKinds} * gradients.rows[index] + gradients.kind];
  sum += gradients.sizes[index].square / static_cast<float>(space_.dim);
  return rate_ / std::sqrt(sum);
}

inline void AdaGrad::descend(const Gradients& gradients, size_t index, float rate) {
  if (gradients.sizes[index].square == 0) return;
  kernels_.descend(space_.row(gradients.rows[index]), gradients.of(index),
                   rate * gradients.sizes[index].step, space_.dim);
}

void AdaGrad::apply_group(const Gradients& gradients) {
  float rates[kGroup];
  for (size_t i = 0; i < gradients.count; ++i) rates[i] = accumulate(gradients, i);
  for (size_t i = 0; i < gradients.count; ++i) descend(gradients, i, rates[i]);
}

void AdaGrad::apply(const Gradients& gradients, size_t shard, size_t shards,
                    std::vector<uint32_t>& own) {
  const auto& rows = gradients.rows;
  own.resize(gradients.count);
  size_t count = 0;
  for (uint32_t index = 0; index < gradients.count; ++index) {
    own[count] = index;
    count += shard_of(rows[index], shards) == shard;
  }
  for (size_t i = 0; i < count; ++i) {
    if (i + kReadAhead < count) {
      const uint32_t ahead = own[i + kReadAhead];
      expect(rows[ahead], gradients.kind);
      prefetch_for_writing(space_.row(rows[ahead]), space_.dim);
      prefetch(gradients.of(ahead), gradients.stride / 2);
    }
    descend(gradients, own[i], accumulate(gradients, own[i]));
  }
}

}  // namespace lear
