// The cost of a batch and its gradient.
//
// Every term is a function of cosines and lengths, so each word's gradient is a weighted sum of a
// few unit rows. The terms only collect those weights; the rows are summed once, at the end.
#pragma once

#include <vector>

#include "batch.h"

namespace lear {

class Objective {
 public:
  explicit Objective(const Batch& batch);

  void start();
  // Eq. 1 with sign +1 (attract), Eq. 2 with sign -1 (repel).
  void add_margins(const std::vector<int32_t>& negatives, float sign, float margin, float weight);
  // Eq. 6.
  void add_entailment(Distance distance, float weight);
  // Half the squared distance between each word's direction and its original one.
  void add_regularisation(float weight);
  void finish();

  double cost() const { return cost_; }
  // Whether any term reaches the word.
  bool moves(size_t slot) const {
    const bool has_terms = starts_[slot + 1] - starts_[slot] > 1, has_radial = radial_[slot] != 0;
    return has_terms | has_radial;  // no branch: neither can be predicted
  }
  // Writes the clipped gradient. See Kernels::combine.
  Gradient gradient(size_t slot, const float* upcoming, uint32_t* out) const;

 private:
  struct Link {
    const uint32_t* unit;
    float weight;
    uint32_t slot;
  };

  // Adds the gradient of weight * cos(slot, other) with respect to the slot's word.
  void pull(uint32_t slot, const uint32_t* other, float cosine, float weight);
  void pull_both(int32_t a, int32_t b, float cosine, float weight);

  const Batch& batch_;
  std::vector<Cosines> cosines_;  // by pair
  double cost_ = 0;
  std::vector<float> radial_;  // by slot: the weight of its own direction
  std::vector<float> masses_;  // by slot: the sum of its other weights' magnitudes
  std::vector<Link> links_;
  size_t linked_ = 0;
  std::vector<uint32_t> starts_;  // of each slot's terms, and then their end
  std::vector<Term> terms_;
  std::vector<uint32_t> originals_;  // by slot: the original directions, as units
};

}  // namespace lear
