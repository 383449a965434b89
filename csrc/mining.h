// Chooses a negative for each word of a batch: never the word itself, nor its partner.
#pragma once

#include <vector>

#include "batch.h"
#include "random.h"

namespace lear {

constexpr int32_t kNoNegative = -1;  // the vocabulary has no third word

class Miner {
 public:
  explicit Miner(const Batch& batch);

  // A slot for each position: with probability `random_share` a random word of another pair,
  // and otherwise the nearest or the furthest by cosine.
  const std::vector<int32_t>& choose(Batch& batch, bool furthest, float random_share,
                                     Random& random);

 private:
  std::vector<int32_t> negatives_, seeks_, order_;
  std::vector<Hardest> found_;
  Aligned<uint32_t> columns_;
  Aligned<int32_t> mirrors_;
};

}  // namespace lear
