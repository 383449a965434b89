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

bool in_pair(const Batch& batch, size_t position, int32_t slot) {
  const bool own = slot == batch.slots[position], partner = slot == batch.slots[position ^ 1];
  return own | partner;  // no branch to mispredict
}

int32_t from_batch(const Batch& batch, size_t position, Random& random) {
  for (;;) {
    const int32_t slot = batch.slots[random.below(batch.slots.size())];
    if (!in_pair(batch, position, slot)) return slot;
  }
}

}  // namespace

Miner::Miner(const Batch& batch)
    : order_(batch.max_slots),
      found_(batch.max_slots),
      columns_(2 * batch.code_size * batch.kernels.lanes),
      mirrors_(batch.max_slots * 2 * batch.kernels.lanes) {}

const std::vector<int32_t>& Miner::choose(Batch& batch, bool furthest, float random_share,
                                          Random& random) {
  const size_t size = batch.slots.size();
  if (batch.members == 2) {
    negatives_.assign(size, from_vocabulary(batch, random));
    return negatives_;
  }
  // Draw first, so that only the words that need it are mined.
  negatives_.resize(size);
  seeks_.assign(batch.members, false);
  for (size_t position = 0; position < size; ++position) {
    // Drawing from a copy, needed or not, avoids a branch that could not be predicted.
    const bool mined = random.uniform() >= random_share;
    Random drawn = random;
    negatives_[position] = from_batch(batch, position, drawn) | (mined ? kNoNegative : 0);
    random = mined ? random : drawn;
    seeks_[batch.slots[position]] |= mined;
  }
  size_t seekers = 0, others = batch.members;
  for (size_t slot = 0; slot < batch.members; ++slot) {
    order_[seekers] = order_[others - 1] = static_cast<int32_t>(slot);  // no branch to mispredict
    seekers += seeks_[slot];
    others -= !seeks_[slot];
  }
  batch.kernels.mine({batch.code(0), order_.data(), batch.members, seekers, batch.stride,
                      batch.code_size, furthest, columns_.get(), mirrors_.get(), found_.data(),
                      &batch.ahead});
  for (size_t position = 0; position < size; ++position) {
    const auto [first, second] = found_[batch.slots[position]];
    const int32_t choices[] = {negatives_[position], first, second};  // no branch to mispredict
    const bool mined = choices[0] == kNoNegative;
    negatives_[position] = choices[mined + (mined & (first == batch.slots[position ^ 1]))];
  }
  return negatives_;
}

}  // namespace lear
