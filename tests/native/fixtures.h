#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "kernels.h"

// Those that this processor runs, and a portable build at the width of AVX-512.
std::vector<const lear::Kernels*> kernel_sets();

inline std::vector<float> random_values(size_t count, unsigned seed) {
  std::mt19937 engine(seed);
  std::normal_distribution<float> normal;
  std::vector<float> values(count);
  for (float& value : values) value = normal(engine);
  return values;
}

inline double exact_dot(const float* a, const float* b, size_t dim) {
  double sum = 0;
  for (size_t i = 0; i < dim; ++i) sum += double{a[i]} * b[i];
  return sum;
}

inline bool near(double value, double expected, double tolerance = 1e-5) {
  return std::abs(value - expected) <= tolerance * (1 + std::abs(expected));
}
