// The linear algebra of neighbourhoods, and of whitening. docs/methods.md has the formulas.
//
// G holds a query's neighbours minus the query. Each query's result depends on no other query.
// The callers check that every neighbour is a row of the points.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "memory.h"
#include "targets.h"

namespace lear::local {

// Row-major, with no gaps.
template <class T>
struct Table {
  T* data;
  size_t rows, columns;

  T* operator[](size_t row) const { return data + row * columns; }
};

using Near = Table<const int32_t>;

constexpr size_t round_up(size_t count, size_t step) { return (count + step - 1) / step * step; }

// A whole number of panels, and of cache lines, for every instruction set.
constexpr size_t padded(size_t count) { return round_up(count, 32); }

// The regularised weights of each query, which sum to 1. `scales` multiply G's rows.
// Returns false if a neighbourhood has none, as when its squares overflow.
bool barycenter_weights(Target target, Table<const float> points, Table<const float> queries,
                        Near near, Table<const float> scales, float regularisation,
                        Table<float> out);

// MLLE's block W Wt for each query, from its single weights, where G has full rank and k > d.
// `blocks` holds k rows of padded(k) for each, of which the lower triangle is written; `means`
// gets the mean of W's columns. Returns false if float32 is too little for a neighbourhood.
bool alignment_blocks(Target target, Table<const float> points, Table<const float> queries,
                      Near near, Table<const double> weights, Table<double> means, float* blocks);

// Adds the lower triangle of each block at its neighbours, which ascend. A block has k rows.
template <class T>
void add_blocks(Table<double> matrix, Near near, Table<const T> blocks) {
  for (size_t i = 0; i < near.rows; ++i) {
    const int32_t* rows = near[i];
    for (size_t a = 0; a < near.columns; ++a) {
      double* sums = matrix[rows[a]];
      const T* values = blocks[i * near.columns + a];
#pragma GCC unroll 4
      for (size_t b = 0; b <= a; ++b) sums[rows[b]] += values[b];
    }
  }
}

// Each query's weighted sum of its neighbours' targets.
template <class T>
void blend(Target target, Table<const T> weights, Near near, Table<const T> targets, Table<T> out);

// x -> (x - mean) * scale @ matrix, but for all-zero rows, which stay zero.
class Projection {
 public:
  Projection(Target target, const double* mean, double scale, Table<const float> matrix);
  // Returns the first row whose result is not finite, or else the number of rows.
  template <class T>
  size_t apply(Table<const T> rows, Table<float> out) const;
  size_t dim() const { return mean_.size(); }

 private:
  Target target_;
  std::vector<double> mean_;
  double scale_;
  Aligned<float> panels_;
};

// Single weights by conjugate gradients, where neighbourhoods overlap widely.
//
// With C the neighbours less their mean m, w = 1/k + C z and (Ct C + lambda I) z = x - m. The
// points are given on the principal axes of one typical neighbourhood, the base, and centred on
// it. The base's Ct C is then diagonal, and a product with another's needs only the points in
// which the two differ.
template <class T>
class OverlapSolver {
 public:
  OverlapSolver(Target target, Table<const T> points, const int32_t* base, size_t k);
  // Writes weights over all the points, and whether each row of them can be trusted. `tolerance`
  // is relative to their length.
  void solve(Table<const T> queries, Near near, T regularisation, T tolerance, Table<T> weights,
             bool* solved) const;
  // Finds each query's weighted sum of `targets` without forming its weights. The sum is `partial`
  // plus `coefficients` (dim + 1 columns) times [B 1]t times the base's targets, where B holds the
  // base's points.
  void blend(Table<const T> queries, Near near, T regularisation, T tolerance,
             Table<const T> targets, Table<T> partial, Table<T> coefficients, bool* solved) const;

  const Target target;
  const size_t count, dim, k, stride;
  const Aligned<T> points;
  const Aligned<T> base_scatter;     // the diagonal of the base's Ct C
  const Aligned<T> typical_scatter;  // that of k points taken at random: the preconditioner
  std::vector<T> squares;            // of the points' lengths
  std::vector<uint8_t> in_base;
};

}  // namespace lear::local
