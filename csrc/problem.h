// What is trained, and with which settings.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lear {

enum Kind { kSynonym, kHypernym, kAntonym, kKinds };
enum class Distance { kD1, kD2, kD3 };  // Eq. 3, 4, 5

constexpr size_t kMaxRound = 64;  // batches

struct Pair {
  int32_t left, right;
};

// A hash of a row's number, below `size`.
inline size_t spread(int32_t row, size_t size) {
  return (uint64_t{static_cast<uint32_t>(row) * 0x9e3779b9u} * size) >> 32;
}

struct Space {
  float* weights;         // trained in place, from the originals at unit length
  const float* original;  // as the user gave them
  const double* lengths;  // of the originals
  size_t rows, dim;

  float* row(size_t index) const { return weights + index * dim; }
};

struct Settings {
  Distance distance = Distance::kD2;
  size_t batch_size = 0;
  float attract_margin = 0, hypernym_margin = 0, repel_margin = 0;
  float regularisation = 0, learning_rate = 0, random_negatives = 0;
  float entailment_weight = 0, repel_weight = 0;
  bool attract_hypernyms = true;
  uint64_t seed = 0;
};

}  // namespace lear
