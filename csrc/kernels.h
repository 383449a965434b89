// The inner loops of training, compiled once per instruction set and chosen at run time.
//
// They work on a batch's unit rows, held in fixed point so that the batch stays in the cache:
//   units  16 bits, two values to an element. Cosines and gradients are computed from these.
//   codes  8 bits, four values to an element. They only rank the candidate negatives.
// Both are padded with zeros to `stride` values, a multiple of 2 * lanes. The order of the values
// within a row depends on the instruction set. Gradients are laid out as units are,
// each with its own step. The weights stay float32.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lookahead.h"
#include "targets.h"

namespace lear {

constexpr size_t kMaxSlots = 1 << 14;  // distinct words in a batch

// What 1 is worth in a unit row. A code is the top byte, so at most 110: two of its products then
// fit 16 bits, even with one side made unsigned, and so does the dot product of two rows. Only past
// 20,000 dimensions can rounding break the latter, which at worst picks an easier negative.
constexpr float kUnit = 28000;

// The two other slots nearest to a word, or furthest from it: one of them is not its partner.
struct Hardest {
  int32_t first, second;
};

struct Search {
  const uint32_t* codes;  // by slot, each value plus 128
  const int32_t* order;   // every slot, and first the seekers: those that need a negative
  size_t slots, seekers, stride, code_size;
  bool furthest;
  uint32_t* columns;  // scratch: 2 * code_size * lanes elements
  int32_t* mirrors;   // scratch: slots * 2 * lanes elements
  Hardest* found;     // by slot
  Lookahead* ahead;
};

// Of a pair's words with each other, and of each with its negative.
struct Cosines {
  float together, apart[2];
};

struct Term {
  const uint32_t* unit;
  float weight;
};

// A word's gradient is the sum of its terms, with each value clipped to [-limit, limit].
struct Sum {
  const Term* terms;
  size_t count;
  float mass;  // the sum of the weights' magnitudes
  float limit;
};

struct Gradient {
  float step;    // what one unit of its 16-bit values is worth
  float square;  // its squared length
};

struct Kernels {
  const char* name;
  size_t lanes;
  // Writes the units, codes and lengths of some rows.
  void (*normalise)(const float* matrix, const int32_t* rows, size_t count, size_t dim,
                    size_t stride, uint32_t* units, uint32_t* codes, float* lengths);
  float (*cosine)(const uint32_t* a, const uint32_t* b, size_t stride);
  // `slots` and `negatives` number the rows of `units`, two to a pair. A negative below 0 gets a
  // cosine that means nothing.
  void (*compare)(const uint32_t* units, const int32_t* slots, const int32_t* negatives,
                  size_t pairs, size_t stride, Cosines* out);
  void (*mine)(const Search& search);
  // Writes a gradient's values, and meanwhile fetches the row `upcoming` from memory.
  Gradient (*combine)(const Sum& sum, size_t stride, const float* upcoming, uint32_t* out);
  // row -= factor * values
  void (*descend)(float* row, const uint32_t* values, float factor, size_t dim);

  size_t stride(size_t dim) const { return (dim + 2 * lanes - 1) / (2 * lanes) * (2 * lanes); }
  // The elements from one row of codes to the next: a whole number of vectors.
  size_t code_size(size_t dim) const { return (dim + 4 * lanes - 1) / (4 * lanes) * lanes; }
};

const Kernels& kernels_for(Target target);

}  // namespace lear
