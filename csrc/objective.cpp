#include "objective.h"

#include <algorithm>
#include <utility>

#include "mining.h"
#include "rows.h"

namespace lear {
namespace {

constexpr float kGradientLimit = 2;

// D_j of two lengths, and its derivative by each.
struct Asymmetry {
  float value, by_x, by_y;
};

Asymmetry asymmetry(Distance distance, float x, float y) {
  if (distance == Distance::kD1) return {x - y, 1, -1};
  const float scale = distance == Distance::kD2 ? x + y : std::max(x, y);
  const float slope = (distance == Distance::kD2 ? 2 : 1) / (scale * scale);
  return {(x - y) / scale, slope * y, -slope * x};
}

}  // namespace

void Objective::start() {
  cost_ = 0;
  radial_.assign(batch_.members, 0);
  links_.clear();
}

void Objective::add_margins(const std::vector<int32_t>& negatives, float sign, float margin,
                            float weight) {
  for (size_t pair = 0; pair < negatives.size(); pair += 2) {
    const int32_t left = batch_.slots[pair], right = batch_.slots[pair + 1];
    const float together = batch_.cosine(left, right);
    float active = 0;
    for (size_t position = pair; position < pair + 2; ++position) {
      const int32_t word = batch_.slots[position], negative = negatives[position];
      const float apart = negative == kNoNegative ? 0 : batch_.cosine(word, negative);
      const float excess = margin + sign * (apart - together);
      if (excess <= 0) continue;
      cost_ += weight * excess;
      ++active;
      if (negative != kNoNegative) pull_both(word, negative, apart, sign * weight);
    }
    if (active > 0) pull_both(left, right, together, -sign * weight * active);
  }
}

void Objective::add_entailment(Distance distance, float weight) {
  for (size_t pair = 0; pair < batch_.slots.size(); pair += 2) {
    const int32_t x = batch_.slots[pair], y = batch_.slots[pair + 1];
    const Asymmetry d = asymmetry(distance, batch_.lengths[x], batch_.lengths[y]);
    cost_ += weight * d.value;
    radial_[x] += weight * d.by_x;
    radial_[y] += weight * d.by_y;
  }
}

void Objective::add_regularisation(float weight) {
  const Space& space = batch_.space;
  originals_.resize(batch_.members * batch_.stride);
  for (size_t slot = 0; slot < batch_.members; ++slot) {
    const size_t row = batch_.rows[slot];
    scale_row(space.original + row * space.dim, 1 / space.lengths[row], space.dim,
              &originals_[slot * batch_.stride]);
  }
  for (const int32_t slot : batch_.slots) {
    const float* original = &originals_[slot * batch_.stride];
    const float cosine = batch_.kernels.dot(batch_.unit(slot), original, batch_.stride);
    cost_ += weight * (1 - cosine);
    pull(slot, original, cosine, -weight);
  }
}

void Objective::finish() {
  // A counting sort by slot, with room for the slot's own direction at the head of each group.
  ends_.assign(batch_.members, 1);
  for (const Link& link : links_) ++ends_[link.slot];
  terms_.resize(batch_.members + links_.size());
  for (uint32_t slot = 0, begin = 0; slot < batch_.members; ++slot) {
    terms_[begin] = {batch_.unit(slot), radial_[slot]};
    begin += std::exchange(ends_[slot], begin + 1);
  }
  for (const Link& link : links_) terms_[ends_[link.slot]++] = link.term;
}

float Objective::gradient(size_t slot, float* out) const {
  const size_t begin = slot == 0 ? 0 : ends_[slot - 1], count = ends_[slot] - begin;
  if (count == 1 && radial_[slot] == 0) return 0;
  return batch_.kernels.combine(&terms_[begin], count, batch_.stride, kGradientLimit, out);
}

void Objective::pull(int32_t slot, const float* other, float cosine, float weight) {
  if (static_cast<size_t>(slot) >= batch_.members) return;
  const float scaled = weight / batch_.lengths[slot];
  links_.push_back({slot, {other, scaled}});
  radial_[slot] -= scaled * cosine;
}

void Objective::pull_both(int32_t a, int32_t b, float cosine, float weight) {
  pull(a, batch_.unit(b), cosine, weight);
  pull(b, batch_.unit(a), cosine, weight);
}

}  // namespace lear
