// Single weights by conjugate gradients, which never form the Gram matrix. With a large ridge they
// need about a dozen passes over G, where the Gram matrix costs as much as k / 4 passes.

// The condition number is at most 1 + 1 / regularisation.
inline bool suits_iteration(size_t k, float regularisation) {
  return k >= 96 && regularisation >= 0.005f;
}

// Writes G row by row, with zeros up to a whole number of groups. Returns its squared norm.
inline double gather_rows(const Neighbourhood& hood, const float* scales, Table<float> g) {
  const size_t dim = hood.points.columns, whole = dim / kLanes * kLanes;
  double trace = 0;
  for (size_t i = 0; i < hood.k; ++i) {
    const float* point = hood.points[hood.near[i]];
    const float* next = hood.points[hood.near[i + kGroup < hood.k ? i + kGroup : i]];
    float* row = g[i];
    store(row + g.columns - kLanes, Floats{});
    for (size_t j = 0; j < whole; j += kLanes) {
      store(row + j, (load(point + j) - load(hood.query + j)) * scales[i]);
      __builtin_prefetch(next + j);
    }
    for (size_t j = whole; j < dim; ++j) row[j] = (point[j] - hood.query[j]) * scales[i];
    trace += dot(row, row, g.columns);
  }
  clear(g[hood.k], (g.rows - hood.k) * g.columns);
  return trace;
}

// Adds a group of adjacent rows, each times its factor, to `sum`. In the same pass, multiplies each
// row of the group `next` by `with`.
inline void add_and_multiply(const float* rows, const float* factors, float* __restrict sum,
                             const float* next, const float* with, size_t width, float* products) {
  Floats sums[kGroup] = {};
  for (size_t j = 0; j < width; j += kLanes) {
    Floats value = load(sum + j);
    const Floats other = load(with + j);
#pragma GCC unroll 8
    for (size_t r = 0; r < kGroup; ++r) {
      value += load(rows + r * width + j) * factors[r];
      sums[r] += load(next + r * width + j) * other;
    }
    store(sum + j, value);
  }
#pragma GCC unroll 8
  for (size_t r = 0; r < kGroup; ++r) products[r] = total<float>(sums[r]);
}

// The solution of (G Gt + regularisation * trace I) x = scales, up to a factor. Returns false if
// it does not converge in the time that a direct solve would take.
bool solve_iteratively(const Neighbourhood& hood, const float* scales, float regularisation,
                       const Workspace& work, float* x) {
  constexpr float kTolerance = 3e-5f;  // bounds the solution's relative error
  const size_t k = hood.k, size = work.length, width = round_up(hood.points.columns, kLanes);
  const Table<float> g{work.g, round_up(k, kGroup), width};
  const double trace = gather_rows(hood, scales, g);
  if (!(trace > 1e-10 && trace < 1e10)) return false;  // the squares below must fit float32
  const float ridge = regularisation * trace;

  // Keeping Gt times the residual and the direction lets one pass over G serve both products.
  float *residual = work.spare, *direction = residual + size;
  float *of_residual = work.wide, *of_direction = of_residual + width;
  double square = 0;
  for (size_t i = 0; i < k; ++i) square += double{scales[i]} * scales[i];
  const double unit = 1 / __builtin_sqrt(square);
  for (size_t i = 0; i < size; ++i) residual[i] = i < k ? scales[i] * unit : 0;
  clear(x, size), clear(direction, size), clear(of_direction, width);

  float step = 0, last = 1;
  for (size_t pass = 0; pass < k / 4; ++pass) {
    clear(of_residual, width);
    // Each group is added to the sum while the next one arrives from the outer cache.
    float images[kGroup];
    const float* first[kGroup];
    for (size_t r = 0; r < kGroup; ++r) first[r] = g[r];
    dot_group(first, of_direction, width, images);
    for (size_t i = 0; i < g.rows; i += kGroup) {
      for (size_t r = 0; r < kGroup; ++r) {
        residual[i + r] -= step * (images[r] + ridge * direction[i + r]);
      }
      const float* next = g[i + kGroup < g.rows ? i + kGroup : i];
      add_and_multiply(g[i], residual + i, of_residual, next, of_direction, width, images);
    }
    const float now = dot(residual, residual, size), limit = kTolerance * ridge;
    if (now <= limit * limit * dot(x, x, size)) return true;
    const float kept = now / last;
    for (size_t i = 0; i < size; ++i) direction[i] = residual[i] + kept * direction[i];
    for (size_t j = 0; j < width; ++j) of_direction[j] = of_residual[j] + kept * of_direction[j];
    step = now / (dot(of_direction, of_direction, width) + ridge * dot(direction, direction, size));
    for (size_t i = 0; i < size; ++i) x[i] += step * direction[i];
    last = now;
  }
  return false;
}
