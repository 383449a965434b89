// Sums of float32 rows, compiled once per instruction set and chosen at run time.
//
// A row's size must be a multiple of kMultiple.
#pragma once

#include <cstddef>

#include "targets.h"

namespace lear::floats {

constexpr size_t kMultiple = 32;

struct Term {
  const float* row;
  float weight;
};

struct Kernels {
  float (*dot)(const float* a, const float* b, size_t size);
  // Writes the sum of the terms, and returns its squared length.
  float (*combine)(const Term* terms, size_t count, size_t size, float* out);
  // row -= rate * gradient
  void (*descend)(float* row, const float* gradient, float rate, size_t size);
};

const Kernels& kernels_for(Target target);

}  // namespace lear::floats
