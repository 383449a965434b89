// OverlapSolver's conjugate gradients, for a batch of queries in step.

constexpr size_t kMaxSteps = 100;
constexpr size_t kTileBytes = 1 << 18;  // of points, which stay in the cache for the whole batch

// How far a guaranteed bound on the squared error may exceed the tolerance's square. The bound is
// loose, by about this much for word vectors at the default regularisation.
constexpr int kBoundSlack = 100;

enum class Pass {
  kMean,     // mean += each listed point, times its factor
  kProduct,  // image += the same, times the point's product with the direction
  kSpread,   // factor = the point's product with z
  kBlend,    // out += the point's target, times its factor and its weight
};

template <Pass kPass, class T>
void visit(const OverlapSolver<T>& solver, const Batch<T>& batch) {
  const T* points = solver.points.get();
  const size_t stride = solver.stride;
  const size_t columns = stride + (kPass == Pass::kBlend ? batch.targets.columns : 0);
  const size_t tile = kTileBytes / (columns * sizeof(T)) + kGroup;
  size_t cursors[kBatch] = {};
  for (size_t end = tile; end < solver.count + tile; end += tile) {
    for (size_t q = 0; q < batch.queries.rows; ++q) {
      const Descent<T>& own = batch.descents[q];
      size_t at = cursors[q];
      for (; own.active && at < own.listed && size_t(own.rows[at]) < end; at += kGroup) {
        const size_t ahead = at + kGroup < own.listed ? at + kGroup : at;
        const T *rows[kGroup], *next[kGroup];
        T factors[kGroup];
        for (size_t r = 0; r < kGroup; ++r) {
          rows[r] = points + own.rows[at + r] * stride;
          next[r] = points + own.rows[ahead + r] * stride;
        }
        if constexpr (kPass == Pass::kSpread) {
          dot_group(rows, own.z, stride, own.factors + at);
        } else if constexpr (kPass == Pass::kBlend) {
          dot_group(rows, own.z, stride, factors);
          for (size_t r = 0; r < kGroup; ++r) {
            factors[r] = (factors[r] + own.shift) * own.factors[at + r];
            rows[r] = batch.targets[own.rows[at + r]];
          }
          add_group(rows, factors, next, batch.targets.columns, batch.out[q]);
        } else if constexpr (kPass == Pass::kMean) {
          add_group(rows, own.factors + at, next, stride, own.mean);
        } else {
          dot_group(rows, own.direction, stride, factors);
          for (size_t r = 0; r < kGroup; ++r) factors[r] *= own.factors[at + r];
          add_group(rows, factors, next, stride, own.image);
        }
      }
      cursors[q] = at;
    }
  }
}

// Lists the points that a neighbourhood adds to the base, with factor 1, and those that it takes
// away, with -1. Where that is no shorter, or with `whole`, lists the neighbours themselves.
template <class T>
void list_points(const OverlapSolver<T>& solver, const Batch<T>& batch, size_t q, bool whole) {
  Descent<T>& own = batch.descents[q];
  const uint8_t* in_base = solver.in_base.data();
  uint8_t* members = batch.members;
  clear(members, solver.count);
  for (size_t i = 0; i < solver.k; ++i) members[batch.near[q][i]] = 1;
  size_t changes = 0, listed = 0;
  for (size_t i = 0; i < solver.count; ++i) changes += members[i] ^ in_base[i];
  const int based = !whole && changes < solver.k;
  for (size_t i = 0, count = solver.count; i < count; ++i) {
    own.rows[listed] = i;
    listed += members[i] != based * in_base[i];
  }
  for (size_t i = 0; i < listed; ++i) own.factors[i] = 2 * members[own.rows[i]] - 1;
  for (; listed % kGroup; ++listed) {
    own.rows[listed] = own.rows[listed - 1];
    own.factors[listed] = 0;
  }
  own.listed = listed;
  own.base_share = based;
}

// From z = 0, once the sum of the neighbours is in `mean`. Returns whether to trust the descent.
template <class T>
bool begin(const OverlapSolver<T>& solver, const Batch<T>& batch, size_t q) {
  Descent<T>& own = batch.descents[q];
  const size_t stride = solver.stride;
  const T k = solver.k, *typical = solver.typical_scatter.get();
  for (size_t j = 0; j < solver.dim; ++j) {
    own.mean[j] /= k;
    own.residual[j] = batch.queries[q][j] - own.mean[j];
  }
  T squares = 0, removed = 0;
  for (size_t i = 0; i < solver.k; ++i) squares += solver.squares[batch.near[q][i]];
  for (size_t i = 0; i < own.listed; ++i) {
    removed += (own.factors[i] < 0) * solver.squares[own.rows[i]];
  }
  const T trace =
      squares + k * (dot(own.residual, own.residual, stride) - dot(own.mean, own.mean, stride));
  // Far from the base, a tight neighbourhood is lost in the rounding of these sums.
  if (!(trace > T(0.01) * (squares + removed))) return false;
  own.ridge = batch.regularisation * trace;
  for (size_t j = 0; j < stride; ++j) {
    own.scale[j] = 1 / (typical[j] + own.ridge);
    own.direction[j] = own.residual[j] * own.scale[j];
    own.image[j] = own.direction[j] * typical[j];
  }
  own.size = dot(own.residual, own.direction, stride);
  // Not relative to `size`, which is mostly directions that the window lacks if x has any.
  own.goal = batch.tolerance * batch.tolerance * (1 / k + dot(own.direction, own.image, stride));
  return true;
}

// With A = Ct C + lambda I, the weights' squared error is at most residual A^-1 residual. `size`
// estimates that, but is far too low where a few long points inflate the preconditioner. Since
// A >= lambda I, residual^2 / lambda bounds it for any points. NaN never counts as converged.
template <class T>
bool converged(const Descent<T>& own, size_t stride) {
  return own.size <= own.goal &&
         dot(own.residual, own.residual, stride) <= kBoundSlack * own.goal * own.ridge;
}

// The part of (Ct C + lambda I) direction that needs no listed point.
template <class T>
void start_product(const OverlapSolver<T>& solver, const Descent<T>& own) {
  const T along = T(solver.k) * dot(own.mean, own.direction, solver.stride);
  for (size_t j = 0; j < solver.stride; j += kStep<T>) {
    const Vector<T> diagonal = load(solver.base_scatter.get() + j) * own.base_share + own.ridge;
    store(own.image + j, diagonal * load(own.direction + j) - load(own.mean + j) * along);
  }
}

template <class T>
void take_step(Descent<T>& own, size_t stride) {
  const T step = own.size / dot(own.direction, own.image, stride), previous = own.size;
  for (size_t j = 0; j < stride; j += kStep<T>) {
    const Vector<T> residual = load(own.residual + j) - load(own.image + j) * step;
    store(own.z + j, load(own.z + j) + load(own.direction + j) * step);
    store(own.residual + j, residual);
    store(own.image + j, residual * load(own.scale + j));
  }
  own.size = dot(own.residual, own.image, stride);
  own.step = step;
  const T kept = own.size / previous;
  for (size_t j = 0; j < stride; j += kStep<T>) {
    store(own.direction + j, load(own.image + j) + load(own.direction + j) * kept);
  }
}

template <class T>
void write_weights(const OverlapSolver<T>& solver, const Batch<T>& batch) {
  for (size_t q = 0; q < batch.queries.rows; ++q) list_points(solver, batch, q, true);
  visit<Pass::kSpread>(solver, batch);
  for (size_t q = 0; q < batch.queries.rows; ++q) {
    const Descent<T>& own = batch.descents[q];
    for (size_t i = 0; own.active && i < own.listed; ++i) {
      batch.out[q][own.rows[i]] = own.factors[i] + own.shift;
    }
  }
}

template <class T>
void write_blends(const OverlapSolver<T>& solver, const Batch<T>& batch) {
  visit<Pass::kBlend>(solver, batch);
  for (size_t q = 0; q < batch.queries.rows; ++q) {
    const Descent<T>& own = batch.descents[q];
    T* coefficients = batch.coefficients[q];
    clear(coefficients, solver.dim + 1);
    if (!own.active || !own.base_share) continue;
    __builtin_memcpy(coefficients, own.z, solver.dim * sizeof(T));
    coefficients[solver.dim] = own.shift;
  }
}

template <class T>
void solve_batch(const OverlapSolver<T>& solver, const Batch<T>& batch) {
  const size_t queries = batch.queries.rows, stride = solver.stride;
  Descent<T>* descents = batch.descents;
  for (size_t q = 0; q < queries; ++q) {
    clear(descents[q].z, Descent<T>::kVectors * stride);
    list_points(solver, batch, q, false);
    descents[q].active = true;
    descents[q].step = 0;
  }
  visit<Pass::kMean>(solver, batch);
  for (size_t q = 0; q < queries; ++q) batch.solved[q] = begin(solver, batch, q);
  for (size_t step = 0, active = queries; step < kMaxSteps && active; ++step) {
    active = 0;
    for (size_t q = 0; q < queries; ++q) {
      active += descents[q].active = batch.solved[q] && !converged(descents[q], stride);
      if (descents[q].active) start_product(solver, descents[q]);
    }
    visit<Pass::kProduct>(solver, batch);
    for (size_t q = 0; q < queries; ++q) {
      if (descents[q].active) take_step(descents[q], stride);
    }
  }
  for (size_t q = 0; q < queries; ++q) {
    Descent<T>& own = descents[q];
    batch.solved[q] = own.active = batch.solved[q] && converged(own, stride);
    // Step lengths change little, so one more step can be taken without its product.
    for (size_t j = 0; j < stride; ++j) own.z[j] += own.step * own.direction[j];
    own.shift = 1 / T(solver.k) - dot(own.mean, own.z, stride);
    clear(batch.out[q], batch.out.columns);
  }
  batch.targets.data ? write_blends(solver, batch) : write_weights(solver, batch);
}
