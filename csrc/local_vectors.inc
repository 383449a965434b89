// Vectors of either precision, and passes over a few rows at a time.

template <class T>
struct VectorOf {
  typedef T Type __attribute__((vector_size(4 * kLanes)));
};
template <class T>
using Vector = typename VectorOf<T>::Type;
template <class T>
constexpr size_t kStep = 4 * kLanes / sizeof(T);

template <class T>
inline Vector<T> load(const T* from) {
  Vector<T> value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
inline void store(T* to, Vector<T> value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class T>
inline void clear(T* values, size_t count) {
  __builtin_memset(values, 0, count * sizeof(T));
}

template <class T, size_t kBytes = 4 * kLanes, class V>
inline T total(V vector) {
  if constexpr (kBytes == 2 * sizeof(T)) {
    return vector[0] + vector[1];
  } else {
    typedef T Half __attribute__((vector_size(kBytes / 2)));
    Half halves[2];
    __builtin_memcpy(halves, &vector, kBytes);
    return total<T, kBytes / 2>(halves[0] + halves[1]);
  }
}

// `length` is a whole number of vectors.
template <class T>
inline T dot(const T* a, const T* b, size_t length) {
  Vector<T> sum{};
  for (size_t i = 0; i < length; i += kStep<T>) sum += load(a + i) * load(b + i);
  return total<T>(sum);
}

// Each of a group's rows times `with`.
template <class T>
inline void dot_group(const T* const* rows, const T* with, size_t length, T* out) {
  Vector<T> sums[kGroup] = {};
  for (size_t i = 0; i < length; i += kStep<T>) {
    const Vector<T> value = load(with + i);
#pragma GCC unroll 8
    for (size_t r = 0; r < kGroup; ++r) sums[r] += load(rows[r] + i) * value;
  }
#pragma GCC unroll 8
  for (size_t r = 0; r < kGroup; ++r) out[r] = total<T>(sums[r]);
}

// Adds a group's rows, each times its factor, to `sum`. Fetches the `next` group meanwhile.
template <class T>
inline void add_group(const T* const* rows, const T* factors, const T* const* next, size_t length,
                      T* __restrict sum) {
  size_t i = 0;
  for (; i + kStep<T> <= length; i += kStep<T>) {
    Vector<T> value = load(sum + i);
#pragma GCC unroll 8
    for (size_t r = 0; r < kGroup; ++r) {
      value += load(rows[r] + i) * factors[r];
      __builtin_prefetch(next[r] + i);
    }
    store(sum + i, value);
  }
  for (; i < length; ++i) {
    for (size_t r = 0; r < kGroup; ++r) sum[i] += rows[r][i] * factors[r];
  }
}

template <class T>
void blend_rows(Table<const T> targets, const int32_t* near, const T* weights, size_t k, T* out) {
  clear(out, targets.columns);
  for (size_t first = 0; first < k; first += kGroup) {
    const T *rows[kGroup], *next[kGroup];
    T factors[kGroup];
    for (size_t r = 0; r < kGroup; ++r) {
      const size_t at = first + r;
      rows[r] = targets[near[at < k ? at : first]];
      next[r] = targets[near[at + kGroup < k ? at + kGroup : first]];
      factors[r] = at < k ? weights[at] : 0;
    }
    add_group(rows, factors, next, targets.columns, out);
  }
}
