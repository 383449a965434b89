// The inner loops of training, compiled once per instruction set and chosen at run time.
//
// They work on padded rows: `stride` floats, a multiple of 2 * lanes, zero past the dimension.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lookahead.h"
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
  Lookahead* ahead;
};

// Of a pair's words with each other, and of each with its negative.
struct Cosines {
  float together, apart[2];
};

struct Term {
  const float* row;
  float weight;
};

struct Kernels {
  const char* name;
  size_t lanes;
  // Writes the directions of some rows, padded, as floats and in fixed point, and their lengths.
  void (*normalise)(const float* matrix, const int32_t* rows, size_t count, size_t dim,
                    size_t stride, float* units, uint32_t* coarse, float* lengths);
  float (*dot)(const float* a, const float* b, size_t stride);
  // `slots` and `negatives` number the rows of `units`, two to a pair. A negative below 0 gets a
  // cosine that means nothing.
  void (*compare)(const float* units, const int32_t* slots, const int32_t* negatives, size_t pairs,
                  size_t stride, Cosines* out);
  void (*mine)(const Search& search);
  // Writes the sum of the terms, clipped to [-limit, limit]. Returns its squared length.
  float (*combine)(const Term* terms, size_t count, size_t stride, float limit, float* out);
  // row -= rate * gradient
  void (*descend)(float* row, const float* gradient, float rate, size_t dim);

  size_t stride(size_t dim) const { return (dim + 2 * lanes - 1) / (2 * lanes) * (2 * lanes); }
};

const Kernels& kernels_for(Target target);

}  // namespace lear
