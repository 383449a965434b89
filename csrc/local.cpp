#include "local.h"

#include <algorithm>
#include <utility>

#include "lanes.h"

namespace lear::local {
namespace {

// What the kernels need of memory is allocated out here: see the note in kernels.inc.

// Not zeroed, since it is tens of megabytes for a wide neighbourhood.
template <class T>
class Scratch {
 public:
  explicit Scratch(size_t count) : memory_(new T[count + kCacheLine / sizeof(T)]) {}
  T* get() const {
    return reinterpret_cast<T*>(round_up(reinterpret_cast<uintptr_t>(memory_.get()), kCacheLine));
  }

 private:
  std::unique_ptr<T[]> memory_;
};

struct Neighbourhood {
  Table<const float> points;
  const float* query;
  const int32_t* near;
  size_t k;
};

struct Workspace {
  float* g;               // padded(k) x padded(d)
  float* gram;            // the smaller of G's two Gram matrices, and then its Cholesky factor
  float* spare;           // four vectors
  size_t length;          // of each of those
  float* wide = nullptr;  // two vectors of padded(d), for single weights
};

constexpr size_t kGroup = 4;   // rows that are read side by side
constexpr size_t kBatch = 32;  // queries that share each pass over the points

// One query's conjugate gradients.
template <class T>
struct Descent {
  static constexpr size_t kVectors = 6;
  T *z, *direction, *residual, *image, *mean, *scale;
  int32_t* rows;  // the points that a pass visits, ascending, and padded to whole groups
  T* factors;     // one for each
  size_t listed;
  T base_share, ridge, size, goal, step, shift;
  bool active;
};

template <class T>
struct Batch {
  Table<const T> queries;
  Near near;
  T regularisation, tolerance;
  Table<const T> targets;  // null if the weights themselves are wanted
  Table<T> out, coefficients;
  bool* solved;
  Descent<T>* descents;
  uint8_t* members;  // scratch: one for each point
};

namespace baseline {
LEAR_LANES("baseline", 4);
#include "local.inc"
}  // namespace baseline

#if defined(__x86_64__)
LEAR_BEGIN_TARGET("avx2,fma")
namespace avx2 {
LEAR_LANES("avx2", 8);
#include "local.inc"
}  // namespace avx2
LEAR_END_TARGET

LEAR_BEGIN_TARGET("avx2,fma,avx512f,avx512bw")
namespace avx512 {
LEAR_LANES("avx512", 16);
#include "local.inc"
}  // namespace avx512
LEAR_END_TARGET

#define LEAR_CALL(target, ...)                         \
  (target == Target::kBaseline ? baseline::__VA_ARGS__ \
   : target == Target::kAvx2   ? avx2::__VA_ARGS__     \
                               : avx512::__VA_ARGS__)
#else
#define LEAR_CALL(target, ...) (static_cast<void>(target), baseline::__VA_ARGS__)
#endif

}  // namespace

bool barycenter_weights(Target target, Table<const float> points, Table<const float> queries,
                        Near near, Table<const float> scales, float regularisation,
                        Table<float> out) {
  const size_t k = near.columns, size = padded(k);
  const Scratch<float> g(size * padded(points.columns)), gram(size * size), spare(4 * size);
  const Scratch<float> wide(2 * padded(points.columns));
  const Workspace work{g.get(), gram.get(), spare.get(), size, wide.get()};
  for (size_t i = 0; i < queries.rows; ++i) {
    const Neighbourhood hood{points, queries[i], near[i], k};
    if (!LEAR_CALL(target, solve_single(hood, scales[i], regularisation, work, out[i]))) {
      return false;
    }
  }
  return true;
}

bool alignment_blocks(Target target, Table<const float> points, Table<const float> queries,
                      Near near, Table<const double> weights, Table<double> means, float* blocks) {
  const size_t k = near.columns, size = padded(k), width = padded(points.columns);
  const Scratch<float> g(size * width), gram(width * width), spare(4 * size);
  const Workspace work{g.get(), gram.get(), spare.get(), size};
  for (size_t i = 0; i < queries.rows; ++i) {
    const Neighbourhood hood{points, queries[i], near[i], k};
    if (!LEAR_CALL(target, make_block(hood, weights[i], work, means[i], blocks + i * k * size))) {
      return false;
    }
  }
  return true;
}

template <class T>
void blend(Target target, Table<const T> weights, Near near, Table<const T> targets, Table<T> out) {
  for (size_t i = 0; i < near.rows; ++i) {
    LEAR_CALL(target, blend_rows(targets, near[i], weights[i], near.columns, out[i]));
  }
}

Projection::Projection(Target target, const double* mean, double scale, Table<const float> matrix)
    : target_(target),
      mean_(mean, mean + matrix.rows),
      scale_(scale),
      panels_(matrix.rows * padded(matrix.columns)) {
  LEAR_CALL(target, pack_columns(matrix, panels_.get()));
}

template <class T>
size_t Projection::apply(Table<const T> rows, Table<float> out) const {
  const Scratch<float> centred(padded(rows.rows) * dim());
  return LEAR_CALL(target_, project(rows, mean_.data(), scale_, panels_.get(), centred.get(), out));
}

template <class T>
OverlapSolver<T>::OverlapSolver(Target target, Table<const T> given, const int32_t* base, size_t k)
    : target(target),
      count(given.rows),
      dim(given.columns),
      k(k),
      stride(round_up(dim, kCacheLine / sizeof(T))),
      points(count * stride),
      base_scatter(stride),
      typical_scatter(stride),
      squares(count),
      in_base(count) {
  for (size_t i = 0; i < k; ++i) in_base[base[i]] = 1;
  std::vector<double> of_base(dim), of_all(dim), sums(dim);
  for (size_t i = 0; i < count; ++i) {
    std::copy_n(given[i], dim, points.get() + i * stride);
    double square = 0;
    for (size_t j = 0; j < dim; ++j) {
      const double value = given[i][j];
      square += value * value;
      sums[j] += value;
      of_all[j] += value * value;
      of_base[j] += in_base[i] * value * value;
    }
    squares[i] = square;
  }
  for (size_t j = 0; j < dim; ++j) {
    base_scatter.get()[j] = of_base[j];
    typical_scatter.get()[j] = std::max(of_all[j] - sums[j] * sums[j] / count, 0.0) * k / count;
  }
}

template <class T>
void OverlapSolver<T>::solve(Table<const T> queries, Near near, T regularisation, T tolerance,
                             Table<T> weights, bool* solved) const {
  blend(queries, near, regularisation, tolerance, {}, weights, {}, solved);
}

template <class T>
void OverlapSolver<T>::blend(Table<const T> queries, Near near, T regularisation, T tolerance,
                             Table<const T> targets, Table<T> partial, Table<T> coefficients,
                             bool* solved) const {
  const size_t room = k + kGroup;
  const Scratch<T> vectors(kBatch * Descent<T>::kVectors * stride), factors(kBatch * room);
  const Scratch<int32_t> rows(kBatch * room);
  std::vector<uint8_t> members(count);
  Descent<T> descents[kBatch] = {};
  for (size_t q = 0; q < kBatch; ++q) {
    Descent<T>& own = descents[q];
    T* next = vectors.get() + q * Descent<T>::kVectors * stride;
    for (T** vector : {&own.z, &own.direction, &own.residual, &own.image, &own.mean, &own.scale}) {
      *vector = next;
      next += stride;
    }
    own.rows = rows.get() + q * room;
    own.factors = factors.get() + q * room;
  }
  for (size_t first = 0; first < queries.rows; first += kBatch) {
    const size_t size = std::min(kBatch, queries.rows - first);
    const auto part = [&](auto table) {
      return decltype(table){table[first], size, table.columns};
    };
    const Batch<T> batch{part(queries), part(near),    regularisation,     tolerance,
                         targets,       part(partial), part(coefficients), solved + first,
                         descents,      members.data()};
    LEAR_CALL(target, solve_batch(*this, batch));
  }
}

template void blend(Target, Table<const float>, Near, Table<const float>, Table<float>);
template void blend(Target, Table<const double>, Near, Table<const double>, Table<double>);
template size_t Projection::apply(Table<const float>, Table<float>) const;
template size_t Projection::apply(Table<const double>, Table<float>) const;
template class OverlapSolver<float>;
template class OverlapSolver<double>;

}  // namespace lear::local
