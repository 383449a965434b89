// The one source of floats.h's kernels. Include it inside a namespace that has LEAR_LANES.

inline Floats load(const float* from) {
  Floats value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

inline void store(float* to, Floats value) { __builtin_memcpy(to, &value, sizeof value); }

inline float total(Floats v) {
  using Quad = float __attribute__((vector_size(16)));
  Quad quads[kLanes / 4];
  __builtin_memcpy(quads, &v, sizeof v);
  Quad sum = quads[0];
  for (size_t i = 1; i < kLanes / 4; ++i) sum += quads[i];
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

float dot(const float* a, const float* b, size_t size) {
  Floats even{}, odd{};
  for (size_t i = 0; i < size; i += 2 * kLanes) {
    even += load(a + i) * load(b + i);
    odd += load(a + i + kLanes) * load(b + i + kLanes);
  }
  return total(even + odd);
}

// Sums kVectors vectors of each term in registers, so that `out` is never zeroed or read.
template <size_t kVectors>
inline void combine_span(const Term* terms, size_t count, size_t at, float* out, Floats& squares) {
  Floats sums[kVectors] = {};
  for (size_t t = 0; t < count; ++t) {
    const float* row = terms[t].row + at;
    asm("" : "+r"(row));  // or GCC keeps `at + v * kLanes` in a register for every v, and spills
#pragma GCC unroll 8
    for (size_t v = 0; v < kVectors; ++v) sums[v] += load(row + v * kLanes) * terms[t].weight;
  }
  Floats group[2] = {};
#pragma GCC unroll 8
  for (size_t v = 0; v < kVectors; ++v) {
    store(out + at + v * kLanes, sums[v]);
    group[v % 2] += sums[v] * sums[v];
  }
  squares += group[0] + group[1];
}

float combine(const Term* terms, size_t count, size_t size, float* out) {
  Floats squares{};
  size_t i = 0;
  for (; i + 8 * kLanes <= size; i += 8 * kLanes) combine_span<8>(terms, count, i, out, squares);
  for (; i < size; i += 2 * kLanes) combine_span<2>(terms, count, i, out, squares);
  return total(squares);
}

void descend(float* row, const float* gradient, float rate, size_t size) {
#pragma GCC unroll 2
  for (size_t i = 0; i < size; i += kLanes) {
    store(row + i, load(row + i) - load(gradient + i) * rate);
  }
}

constexpr Kernels kKernels{dot, combine, descend};
