// The one source of the kernels, in GCC and Clang vector extensions.
//
// Include it inside a namespace of its own that has LEAR_LANES and defines kRegisters,
// add_products and load_first. It calls no library template: the linker could hand a copy built for
// a wide instruction set to a baseline caller.

template <class V, class T>
inline V load(const T* from) {
  V value;
  __builtin_memcpy(static_cast<void*>(&value), from, sizeof value);
  return value;
}

template <class V, class T>
inline void store(T* to, V value) {
  __builtin_memcpy(to, &value, sizeof value);
}

inline float total(Floats v) {
  using Quad = float __attribute__((vector_size(16)));
  Quad quads[kLanes / 4];
  __builtin_memcpy(quads, &v, sizeof v);
  Quad sum = quads[0];
  for (size_t i = 1; i < kLanes / 4; ++i) sum += quads[i];
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

float dot(const float* a, const float* b, size_t stride) {
  Floats even{}, odd{};
  for (size_t i = 0; i < stride; i += 2 * kLanes) {
    even += load<Floats>(a + i) * load<Floats>(b + i);
    odd += load<Floats>(a + i + kLanes) * load<Floats>(b + i + kLanes);
  }
  return total(even + odd);
}

// Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits. At this scale the dot
// product of two unit rows fits 32 bits.
inline Bits fixed_point(Floats unit) { return (Bits)(unit * 32000.0f + 12582912.0f); }

// The two vectors at the end of a row of `dim` values, zero past it.
struct Tail {
  Floats low, high;
};

inline Tail load_tail(const float* row, size_t dim, size_t last) {
  const size_t rest = dim - last;
  if (rest <= kLanes) return {load_first(row + last, rest), Floats{}};
  return {load<Floats>(row + last), load_first(row + last + kLanes, rest - kLanes)};
}

inline float length_of(const float* row, size_t dim, size_t last) {
  const Tail tail = load_tail(row, dim, last);
  Floats even{}, odd{};
  even += tail.low * tail.low;
  odd += tail.high * tail.high;
  return __builtin_sqrtf(dot(row, row, last) + total(even + odd) + 1e-24f);
}

inline void store_unit(Floats low, Floats high, float* unit, uint32_t* coarse) {
  store(unit, low);
  store(unit + kLanes, high);
  store(coarse, (fixed_point(low) & 0xffff) | (fixed_point(high) << 16));
}

void normalise(const float* matrix, const int32_t* rows, size_t count, size_t dim, size_t stride,
               float* units, uint32_t* coarse, float* lengths) {
  // Lengths are taken a row ahead, so that no row waits for its own root and division.
  constexpr size_t kLead = 1, kFetch = 2;
  const size_t last = stride - 2 * kLanes;
  for (size_t r = 0; r < count + kLead; ++r) {
    if (r + kFetch < count) prefetch(matrix + rows[r + kFetch] * dim, dim);
    if (r < count) lengths[r] = length_of(matrix + rows[r] * dim, dim, last);
    if (r < kLead) continue;
    const float* row = matrix + rows[r - kLead] * dim;
    const float scale = 1 / lengths[r - kLead];
    for (size_t i = 0; i < last; i += 2 * kLanes) {
      store_unit(load<Floats>(row + i) * scale, load<Floats>(row + i + kLanes) * scale, units + i,
                 coarse + i / 2);
    }
    const Tail tail = load_tail(row, dim, last);
    store_unit(tail.low * scale, tail.high * scale, units + last, coarse + last / 2);
    units += stride;
    coarse += stride / 2;
  }
}

void compare(const float* units, const int32_t* slots, const int32_t* negatives, size_t pairs,
             size_t stride, Cosines* out) {
  for (size_t p = 0; p < pairs; ++p) {
    const float *left = units + slots[2 * p] * stride, *right = units + slots[2 * p + 1] * stride;
    const float* of_left = units + (negatives[2 * p] < 0 ? 0 : negatives[2 * p]) * stride;
    const float* of_right = units + (negatives[2 * p + 1] < 0 ? 0 : negatives[2 * p + 1]) * stride;
    Floats sums[3][2] = {};
    for (size_t i = 0; i < stride; i += 2 * kLanes) {
#pragma GCC unroll 2
      for (size_t h = 0; h < 2; ++h) {
        const size_t at = i + h * kLanes;
        const Floats x = load<Floats>(left + at), y = load<Floats>(right + at);
        sums[0][h] += x * y;
        sums[1][h] += x * load<Floats>(of_left + at);
        sums[2][h] += y * load<Floats>(of_right + at);
      }
    }
    out[p] = {total(sums[0][0] + sums[0][1]),
              {total(sums[1][0] + sums[1][1]), total(sums[2][0] + sums[2][1])}};
  }
}

#include "mine.inc"

// Sums kVectors vectors of each term in registers, so that `out` is never zeroed or read. The
// squares are added in eights, then in twos, so the size of a span changes no result.
template <size_t kVectors>
inline void combine_span(const Term* terms, size_t count, size_t at, float* out, Floats& squares) {
  Floats sums[kVectors] = {};
  for (size_t t = 0; t < count; ++t) {
    const float* row = terms[t].row + at;
    asm("" : "+r"(row));  // or GCC keeps `at + v * kLanes` in a register for every v, and spills
#pragma GCC unroll 24
    for (size_t v = 0; v < kVectors; ++v)
      sums[v] += load<Floats>(row + v * kLanes) * terms[t].weight;
  }
  Floats group[2] = {};
#pragma GCC unroll 24
  for (size_t v = 0; v < kVectors; ++v) {
    store(out + at + v * kLanes, sums[v]);
    group[v % 2] += sums[v] * sums[v];
    if (v % 8 == 7 || (v >= kVectors / 8 * 8 && v % 2 == 1)) {
      squares += group[0] + group[1];
      group[0] = group[1] = Floats{};
    }
  }
}

template <size_t kVectors>
inline void combine_rest(const Term* terms, size_t count, size_t at, size_t stride, float* out,
                         Floats& squares) {
  if (stride - at == kVectors * kLanes)
    return combine_span<kVectors>(terms, count, at, out, squares);
  if constexpr (kVectors > 2) combine_rest<kVectors - 2>(terms, count, at, stride, out, squares);
}

float combine(const Term* terms, size_t count, size_t stride, float limit, float* out) {
  constexpr size_t kSpan = kRegisters / 2, kLongest = kSpan + 6;
  Floats squares{};
  size_t i = 0;
  for (; stride - i > kLongest * kLanes; i += kSpan * kLanes) {
    combine_span<kSpan>(terms, count, i, out, squares);
  }
  combine_rest<kLongest>(terms, count, i, stride, out, squares);
  const float square = total(squares);
  if (square <= limit * limit) return square;  // no element can be past the limit
  for (i = 0; i < stride; ++i) {
    const float value = out[i] > limit ? limit : out[i];
    out[i] = value < -limit ? -limit : value;
  }
  return dot(out, out, stride);
}

void descend(float* row, const float* gradient, float rate, size_t dim) {
  if (dim < kLanes) {
    for (size_t i = 0; i < dim; ++i) row[i] -= gradient[i] * rate;
    return;
  }
  // The stores between the two ends are aligned. The ends overlap them, with the same values.
  const size_t last = dim - kLanes;
  const Floats head = load<Floats>(row) - load<Floats>(gradient) * rate;
  const Floats tail = load<Floats>(row + last) - load<Floats>(gradient + last) * rate;
  size_t i = kLanes - reinterpret_cast<uintptr_t>(row) / sizeof(float) % kLanes;
  for (; i < last; i += kLanes) {
    store(row + i, load<Floats>(row + i) - load<Floats>(gradient + i) * rate);
  }
  store(row, head);
  store(row + last, tail);
}

constexpr Kernels kKernels{kName, kLanes, normalise, dot, compare, mine, combine, descend};
