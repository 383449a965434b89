#include "mining.h"

namespace lear {
namespace {

int32_t from_vocabulary(Batch& batch, Random& random) {
  const Space& space = batch.space;
  const size_t start = random.below(space.rows);
  for (size_t step = 0; step < space.rows; ++step) {
    const auto row = static_cast<int32_t>((start + step) % space.rows);
    if (space.lengths[row] > 0 && row != batch.rows[0] && row != batch.rows[1]) {
      return batch.add_outsider(row);
    }
  }
  return kNoNegative;
}

int32_t from_batch(const Batch& batch, Query query, Random& random) {
  for (;;) {
    const int32_t slot = batch.slots[random.below(batch.slots.size())];
    if (slot != query.slot && slot != query.partner) return slot;
  }
}

}  // namespace

const std::vector<int32_t>& Miner::choose(Batch& batch, bool furthest, float random_share,
                                          Random& random) {
  const size_t size = batch.slots.size();
  if (batch.members == 2) {
    negatives_.assign(size, from_vocabulary(batch, random));
    return negatives_;
  }
  // Draw first, so that only the words that need it are mined.
  negatives_.resize(size);
  queries_.clear();
  positions_.clear();
  for (size_t position = 0; position < size; ++position) {
    const Query query{batch.slots[position], batch.slots[position ^ 1]};
    if (random.uniform() < random_share) {
      negatives_[position] = from_batch(batch, query, random);
    } else {
      queries_.push_back(query);
      positions_.push_back(static_cast<int32_t>(position));
    }
  }
  found_.resize(queries_.size());
  batch.kernels.mine({batch.coarse(), batch.members, batch.stride, queries_.data(), queries_.size(),
                      furthest, panel_.get(), found_.data()});
  for (size_t q = 0; q < found_.size(); ++q) negatives_[positions_[q]] = found_[q];
  return negatives_;
}

}  // namespace lear
