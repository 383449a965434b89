// Lengths and directions of the user's rows, in double precision: any finite float32 row is safe
// from overflow and underflow.
#pragma once

#include <cmath>
#include <cstddef>

namespace lear {

inline double row_length(const float* row, size_t dim) {
  constexpr size_t kSums = 8;  // independent sums, which the compiler may vectorise
  double sums[kSums] = {}, total = 0;
  size_t i = 0;
  for (; i + kSums <= dim; i += kSums) {
    for (size_t s = 0; s < kSums; ++s) sums[s] += double{row[i + s]} * row[i + s];
  }
  for (; i < dim; ++i) total += double{row[i]} * row[i];
  for (const double sum : sums) total += sum;
  return std::sqrt(total);
}

inline void scale_row(const float* row, double scale, size_t dim, float* out) {
  for (size_t i = 0; i < dim; ++i) out[i] = static_cast<float>(row[i] * scale);
}

}  // namespace lear
