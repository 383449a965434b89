// The one source of local.h's kernels. Include it inside a namespace that has LEAR_LANES.

#include "local_vectors.inc"
// (in this order)
#include "local_iterative.inc"
#include "local_overlap.inc"
#include "local_panels.inc"

// The solution of (G Gt + regularisation * trace I) x = scales, up to a factor.
void solve_directly(const Neighbourhood& hood, const float* scales, float regularisation,
                    const Workspace& work, float* x) {
  float *inverses = work.spare, *b = inverses + work.length, *y = b + work.length;
  const Panels gram = gram_of(pack_g(hood, scales, work.g), hood.points.columns, work.gram);
  const double trace = trace_of(gram);
  const float ridge = trace > 0 ? regularisation * trace : 1;
  for (size_t i = 0; i < hood.k; ++i) *gram.at(i, i) += ridge;
  factorise(gram, inverses);
  // Times the ridge's root, so that the solution is in float32's range at any scale.
  for (size_t i = 0; i < work.length; ++i) {
    b[i] = i < hood.k ? scales[i] * __builtin_sqrtf(ridge) : 0;
  }
  substitute(gram, inverses, b, y, x);
}

// w is `scales` times that solution, brought to a sum of 1.
bool solve_single(const Neighbourhood& hood, const float* scales, float regularisation,
                  const Workspace& work, float* w) {
  float* x = work.spare + 3 * work.length;
  if (!suits_iteration(hood.k, regularisation) ||
      !solve_iteratively(hood, scales, regularisation, work, x)) {
    solve_directly(hood, scales, regularisation, work, x);
  }
  double sum = 0;
  for (size_t i = 0; i < hood.k; ++i) sum += double(x[i]) * scales[i];
  for (size_t i = 0; i < hood.k; ++i) w[i] = double(x[i]) * scales[i] / sum;
  return sum > 0 && __builtin_isfinite(sum);
}

// v -= Q Qt v, over Q's first `rank` columns.
void project_out(const Panels& q, size_t rank, float* v, float* along) {
  for (size_t j = 0; j < rank; j += kTall) {
    Floats sums[kTall] = {};
    for (size_t i = 0; i < q.rows; i += kLanes) {
#pragma GCC unroll 8
      for (size_t r = 0; r < kTall; ++r) sums[r] += load(q.at(i, j + r)) * load(v + i);
    }
    for (size_t r = 0; r < kTall; ++r) along[j + r] = total<float>(sums[r]);
  }
  for (size_t i = 0; i < q.rows; i += kWidth) {
    Floats pair[2] = {load(v + i), load(v + i + kLanes)};
    for (size_t j = 0; j < rank; ++j) {
      for (size_t h = 0; h < 2; ++h) pair[h] -= load(q.at(i, j) + h * kLanes) * along[j];
    }
    store_pair(v + i, pair);
  }
}

// With L Lt = Gt G, Q = G inv(L)t is an orthonormal basis of G's columns, and P = I - Q Qt.
bool make_block(const Neighbourhood& hood, const double* weights, const Workspace& work,
                double* means, float* memory) {
  constexpr double kLeastPivot = 1e-4;  // of the mean variance
  constexpr double kLeastNull = 1e-4;   // of the ones, which P must keep to scale its vectors by
  constexpr double kMostDrift = 1e-5;   // of Q's squared length, from the rank
  const size_t k = hood.k, dim = hood.points.columns;
  float *inverses = work.spare, *v = inverses + work.length, *u = v + work.length,
        *w = u + work.length;

  const Panels l = gram_of(pack_g_transposed(hood, work.g), k, work.gram);
  const double variance = trace_of(l) / dim;
  factorise(l, inverses);
  for (size_t j = 0; j < dim; ++j) {
    if (!(kLeastPivot * variance * inverses[j] * inverses[j] < 1)) return false;
  }
  const Panels q = pack_g(hood, nullptr, work.g);
  divide(q, l, inverses);

  for (size_t i = 0; i < work.length; ++i) v[i] = i < k;
  for (int pass = 0; pass < 2; ++pass) project_out(q, dim, v, u);  // the second mends rounding
  const double s = k - dim, kept = dot(v, v, work.length);
  if (!(kept > kLeastNull * k)) return false;
  const double alpha = __builtin_sqrt(kept / s), beta = 1 - alpha;
  for (size_t i = 0; i < work.length; ++i) {
    const double weight = i < k ? weights[i] : 0;
    if (i < k) means[i] = v[i] / (alpha * s) + beta * weight;
    u[i] = beta * (v[i] / alpha + beta * s * weight / 2);
    w[i] = weight;
  }

  const Table<float> block{memory, k, work.length};
  gram_by_rows(q, dim, block);
  double rank = 0;
  for (size_t i = 0; i < k; ++i) {
    float* row = block[i];
    rank += row[i];
    for (size_t j = 0; j <= i; j += kLanes) {
      store(row + j, load(w + j) * u[i] + load(u + j) * w[i] - load(row + j));
    }
    row[i] += 1;
  }
  return __builtin_fabs(rank - dim) < kMostDrift * dim;
}

template <class T>
size_t project(Table<const T> rows, const double* mean, double scale, float* panels, float* centred,
               Table<float> out) {
  const size_t dim = rows.columns;
  const Panels matrix{panels, dim, dim};
  clear(centred + rows.rows * dim, (padded(rows.rows) - rows.rows) * dim);
  for (size_t i = 0; i < rows.rows; ++i) {
    float* __restrict row = centred + i * dim;
    int32_t used = 0;
    for (size_t j = 0; j < dim; ++j) {
      row[j] = (rows[i][j] - mean[j]) * scale;
      used |= rows[i][j] != 0;
    }
    if (!used) clear(row, dim);
  }
  Floats poison{};  // stays zero while all is finite
  for (size_t j = 0; j < dim; j += kWidth) {
    for (size_t i = 0; i < rows.rows; i += kTall) {
      const Tile tile = multiply(matrix.at(j, 0), centred + i * dim, dim, dim, 1);
#pragma GCC unroll 8
      for (size_t r = 0; r < kTall; ++r) {
        if (i + r >= rows.rows) break;
        float last[kWidth];
        poison += tile.sums[r][0] * 0 + tile.sums[r][1] * 0;
        store_pair(j + kWidth <= dim ? out[i + r] + j : last, tile.sums[r]);
        if (j + kWidth > dim) __builtin_memcpy(out[i + r] + j, last, (dim - j) * sizeof(float));
      }
    }
  }
  if (total<float>(poison) == 0) return rows.rows;
  size_t at = 0;
  while (at < rows.rows * dim && __builtin_isfinite(out.data[at])) ++at;
  return at / dim;
}
