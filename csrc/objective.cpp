#include "objective.h"

#include <algorithm>
#include <cmath>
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

// A position makes at most four links: two with its negative, one with its partner, and one with
// its original.
Objective::Objective(const Batch& batch)
    : batch_(batch),
      cosines_(batch.max_slots / 2),
      links_(4 * batch.max_slots),
      terms_(links_.size() + batch.max_slots) {}

void Objective::start() {
  cost_ = 0;
  radial_.assign(batch_.members, 0);
  masses_.assign(batch_.members, 0);
  linked_ = 0;
}

void Objective::add_margins(const std::vector<int32_t>& negatives, float sign, float margin,
                            float weight) {
  batch_.kernels.compare(batch_.unit(0), batch_.slots.data(), negatives.data(),
                         negatives.size() / 2, batch_.stride, cosines_.data());
  for (size_t pair = 0; pair < negatives.size(); pair += 2) {
    const Cosines& cosines = cosines_[pair / 2];
    const int32_t left = batch_.slots[pair], right = batch_.slots[pair + 1];
    const float together = cosines.together;
    float active = 0;
    for (size_t position = pair; position < pair + 2; ++position) {
      const int32_t word = batch_.slots[position], negative = negatives[position];
      const float apart = negative == kNoNegative ? 0 : cosines.apart[position % 2];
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
  const size_t size = batch_.stride / 2;
  originals_.resize(batch_.members * size);
  std::vector<float> direction(space.dim);  // the original itself may be too long for float32
  std::vector<uint32_t> code(batch_.code_size);
  for (size_t slot = 0; slot < batch_.members; ++slot) {
    const size_t row = batch_.rows[slot];
    scale_row(space.original + row * space.dim, 1 / space.lengths[row], space.dim,
              direction.data());
    const int32_t first = 0;
    float length;
    batch_.kernels.normalise(direction.data(), &first, 1, space.dim, batch_.stride,
                             &originals_[slot * size], code.data(), &length);
  }
  for (const int32_t slot : batch_.slots) {
    const uint32_t* original = &originals_[slot * size];
    const float cosine = batch_.kernels.cosine(batch_.unit(slot), original, batch_.stride);
    cost_ += weight * (1 - cosine);
    pull(slot, original, cosine, -weight);
  }
}

void Objective::finish() {
  // A counting sort by slot, with room for the slot's own direction at the head of each group.
  starts_.assign(batch_.members + 1, 1);
  starts_[0] = 0;
  uint32_t* const ends = &starts_[1];
  for (size_t i = 0; i < linked_; ++i) ++ends[links_[i].slot];
  for (uint32_t slot = 0, begin = 0; slot < batch_.members; ++slot) {
    terms_[begin] = {batch_.unit(slot), radial_[slot]};
    begin += std::exchange(ends[slot], begin + 1);
  }
  for (size_t i = 0; i < linked_; ++i) {
    terms_[ends[links_[i].slot]++] = {links_[i].unit, links_[i].weight};
  }
}

Gradient Objective::gradient(size_t slot, const float* upcoming, uint32_t* out) const {
  const Sum sum{&terms_[starts_[slot]], starts_[slot + 1] - starts_[slot],
                masses_[slot] + std::abs(radial_[slot]), kGradientLimit};
  return batch_.kernels.combine(sum, batch_.stride, upcoming, out);
}

inline void Objective::pull(uint32_t slot, const uint32_t* other, float cosine, float weight) {
  if (slot >= batch_.members) return;
  const float scaled = weight / batch_.lengths[slot];
  links_[linked_++] = {other, scaled, slot};
  radial_[slot] -= scaled * cosine;
  masses_[slot] += std::abs(scaled);
}

inline void Objective::pull_both(int32_t a, int32_t b, float cosine, float weight) {
  pull(a, batch_.unit(b), cosine, weight);
  pull(b, batch_.unit(a), cosine, weight);
}

}  // namespace lear
