// The inner loops of training, compiled once per instruction set and chosen at run time.
//
// They work on padded rows: `stride` floats, a multiple of 2 * lanes, zero past the dimension.
#pragma once

#include <cstddef>
#include <cstdint>

#include "targets.h"

namespace lear {

constexpr size_t kMaxSlots = 1 << 14;  // distinct words in a batch

// The two other slots nearest to a word, or furthest from it: one of them is not its partner.
struct Hardest {
  int32_t first, second;
};

struct Search {
  const uint32_t* coarse;  // unit rows in 16-bit fixed point, two values to an element
  const int32_t* order;    // every slot, and first the seekers: those that need a negative
  size_t slots, seekers, stride;
  bool furthest;
  uint32_t* columns;  // scratch: stride * lanes elements
  int32_t* mirrors;   // scratch: seekers * 2 * lanes elements
  Hardest* found;     // by slot
};

struct Term {
  const float* row;
  float weight;
};

struct Kernels {
  const char* name;
  size_t lanes;
  // Writes the row's direction, padded, as floats and in fixed point. Returns its length.
  float (*normalise)(const float* row, size_t dim, size_t stride, float* unit, uint32_t* coarse);
  float (*dot)(const float* a, const float* b, size_t stride);
  void (*mine)(const Search& search);
  // Writes the sum of the terms, clipped to [-limit, limit]. Returns its squared length.
  float (*combine)(const Term* terms, size_t count, size_t stride, float limit, float* out);
  // row -= rate * gradient
  void (*descend)(float* row, const float* gradient, float rate, size_t dim);

  size_t stride(size_t dim) const { return (dim + 2 * lanes - 1) / (2 * lanes) * (2 * lanes); }
};

const Kernels& kernels_for(Target target);

}  // namespace lear
