// The one source of the kernels, in GCC and Clang vector extensions.
//
// Include it inside a namespace of its own that has LEAR_LANES and defines kRegisters,
// the primitives listed in kernels.cpp. It calls no library template: the linker could hand a copy
// built for a wide instruction set to a baseline caller.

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

template <class V>
inline auto total(V v) {
  using Value = decltype(v[0] + v[0]);
  typedef Value Quad __attribute__((vector_size(16)));
  Quad quads[kLanes / 4];
  __builtin_memcpy(quads, &v, sizeof v);
  Quad sum = quads[0];
  for (size_t i = 1; i < kLanes / 4; ++i) sum += quads[i];
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

inline float square_of(const float* row, size_t size, Floats even, Floats odd) {
  Floats more[2] = {};
  size_t i = 0;
  for (; i + 4 * kLanes <= size; i += 4 * kLanes) {
    const Floats a = load<Floats>(row + i), b = load<Floats>(row + i + kLanes);
    const Floats c = load<Floats>(row + i + 2 * kLanes), d = load<Floats>(row + i + 3 * kLanes);
    even += a * a, odd += b * b, more[0] += c * c, more[1] += d * d;
  }
  if (i < size) {
    const Floats a = load<Floats>(row + i), b = load<Floats>(row + i + kLanes);
    even += a * a, odd += b * b;
  }
  return total((even + odd) + (more[0] + more[1]));
}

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
  return __builtin_sqrtf(square_of(row, last, tail.low * tail.low, tail.high * tail.high) + 1e-24f);
}

constexpr float kRounder =
    12582912;  // adding 1.5 * 2^23 leaves the nearest integer in the low bits

// Two vectors of floats as one of 16-bit values.
inline Bits pack_unit(Floats low, Floats high, float scale) {
  return ((Bits)(low * scale + kRounder) & 0xffff) | ((Bits)(high * scale + kRounder) << 16);
}

// These two give 65,536 times the values.
inline Floats low_values(Bits unit) { return __builtin_convertvector((Ints)(unit << 16), Floats); }
inline Floats high_values(Bits unit) {
  return __builtin_convertvector((Ints)(unit & 0xffff0000), Floats);
}

// The top byte of each 16-bit value is then that value rounded to 8 bits, plus 128.
inline Halves to_code(Bits unit) { return (Halves)unit + 0x8080; }

inline void pack_row(const float* row, size_t dim, size_t last, float scale, const float* upcoming,
                     uint32_t* unit, uint32_t* code) {
  const auto store_two = [&](size_t at, Bits a, Bits b) {
    store(unit + at / 2, a);
    store(unit + at / 2 + kLanes, b);
    store(code + at / 4, (to_code(a) >> 8) | (to_code(b) & 0xff00));
  };
  const auto pack_at = [&](size_t at) {
    return pack_unit(load<Floats>(row + at), load<Floats>(row + at + kLanes), scale);
  };
  size_t i = 0;
  for (; i + 4 * kLanes <= last; i += 4 * kLanes) {
    for (size_t line = 0; line < 4 * kLanes; line += 16) __builtin_prefetch(upcoming + i + line);
    store_two(i, pack_at(i), pack_at(i + 2 * kLanes));
  }
  __builtin_prefetch(upcoming + i);
  __builtin_prefetch(upcoming + dim - 1);
  const Tail tail = load_tail(row, dim, last);
  const Bits end = pack_unit(tail.low, tail.high, scale);
  if (i < last) return store_two(i, pack_at(i), end);
  using Bytes = uint8_t __attribute__((vector_size(2 * kLanes)));
  store(unit + i / 2, end);
  store(code + i / 4, __builtin_convertvector(to_code(end) >> 8, Bytes));
}

void normalise(const float* matrix, const int32_t* rows, size_t count, size_t dim, size_t stride,
               uint32_t* units, uint32_t* codes, float* lengths) {
  // Lengths are taken a row ahead, so that no row waits for its own root and division.
  constexpr size_t kFetch = 2;
  const size_t last = stride - 2 * kLanes, code_size = (stride / 4 + kLanes - 1) / kLanes * kLanes;
  for (size_t r = 0; r <= kFetch && r < count; ++r) prefetch(matrix + rows[r] * dim, dim);
  float scale = 0;
  for (size_t r = 0; r <= count; ++r) {
    float next = 0;
    if (r < count) next = kUnit / (lengths[r] = length_of(matrix + rows[r] * dim, dim, last));
    if (r > 0) {
      const float* upcoming = matrix + rows[r + kFetch < count ? r + kFetch : count - 1] * dim;
      pack_row(matrix + rows[r - 1] * dim, dim, last, scale, upcoming, units, codes);
      units += stride / 2;
      codes += code_size;
    }
    scale = next;
  }
}

inline float to_cosine(Bits sums) {
  return static_cast<float>(static_cast<int32_t>(total(sums))) * (1 / (kUnit * kUnit));
}

float cosine(const uint32_t* a, const uint32_t* b, size_t stride) {
  Bits sums{};
  for (size_t i = 0; i < stride / 2; i += kLanes) {
    sums = add_pairs(sums, load<Bits>(a + i), load<Bits>(b + i));
  }
  return to_cosine(sums);
}

void compare(const uint32_t* units, const int32_t* slots, const int32_t* negatives, size_t pairs,
             size_t stride, Cosines* out) {
  const size_t size = stride / 2;
  for (size_t p = 0; p < pairs; ++p) {
    const uint32_t *left = units + slots[2 * p] * size, *right = units + slots[2 * p + 1] * size;
    const uint32_t* of_left = units + (negatives[2 * p] < 0 ? 0 : negatives[2 * p]) * size;
    const uint32_t* of_right = units + (negatives[2 * p + 1] < 0 ? 0 : negatives[2 * p + 1]) * size;
    Bits sums[3] = {};
    for (size_t i = 0; i < size; i += kLanes) {
      const Bits x = load<Bits>(left + i), y = load<Bits>(right + i);
      sums[0] = add_pairs(sums[0], x, y);
      sums[1] = add_pairs(sums[1], x, load<Bits>(of_left + i));
      sums[2] = add_pairs(sums[2], y, load<Bits>(of_right + i));
    }
    out[p] = {to_cosine(sums[0]), {to_cosine(sums[1]), to_cosine(sums[2])}};
  }
}

#include "mine.inc"

struct Squares {
  Bits sums;
  Ints peaks;  // of two neighbouring values
};

// Sums kVectors vectors of each term in registers, so that `out` is never zeroed or read.
template <size_t kVectors>
inline void combine_span(const Sum& sum, float scale, size_t at, const float* upcoming,
                         uint32_t* out, Squares& squares) {
  Halves sums[kVectors] = {};
  const Term *term = sum.terms, *end = term + sum.count;
  do {
    const uint32_t* unit = term->unit + at;
    const float rounded = term->weight * scale + kRounder;
    const Halves weight = Halves{} + static_cast<uint16_t>(load<uint32_t>(&rounded));
    asm("" : "+r"(unit));  // or GCC keeps `at + v * kLanes` in a register for every v, and spills
#pragma GCC unroll 28
    for (size_t v = 0; v < kVectors; ++v) {
      sums[v] += multiply_fractions(load<Halves>(unit + v * kLanes), weight);
    }
  } while (++term < end);
#pragma GCC unroll 28
  for (size_t v = 0; v < kVectors; ++v) {
    for (size_t line = 0; line < 2 * kLanes; line += 16) {
      __builtin_prefetch(upcoming + 2 * (at + v * kLanes) + line, 0, 2);
    }
    store(out + at + v * kLanes, sums[v]);
    const Ints pairs = (Ints)add_pairs(Bits{}, (Bits)sums[v], (Bits)sums[v]);
    squares.sums += (Bits)pairs;
    squares.peaks = pairs > squares.peaks ? pairs : squares.peaks;
  }
}

template <size_t kVectors>
inline void combine_rest(const Sum& sum, float scale, size_t at, size_t size, const float* upcoming,
                         uint32_t* out, Squares& squares) {
  if (size - at == kVectors * kLanes) {
    return combine_span<kVectors>(sum, scale, at, upcoming, out, squares);
  }
  if constexpr (kVectors > 1)
    combine_rest<kVectors - 1>(sum, scale, at, size, upcoming, out, squares);
}

// The slower way: it can clip, and its rounding does not grow with the number of terms.
Gradient combine_in_floats(const Sum& sum, size_t stride, uint32_t* out) {
  const float bound = sum.mass < sum.limit ? sum.mass : sum.limit;
  const Floats ceiling = Floats{} + bound;
  const auto clip = [&](Floats values) {
    values *= 1 / (kUnit * 65536);
    values = values > ceiling ? ceiling : values;
    return values < -ceiling ? -ceiling : values;
  };
  Floats squares{};
  for (size_t i = 0; i < stride / 2; i += kLanes) {
    Floats low{}, high{};
    for (size_t t = 0; t < sum.count; ++t) {
      const Bits values = load<Bits>(sum.terms[t].unit + i);
      low += low_values(values) * sum.terms[t].weight;
      high += high_values(values) * sum.terms[t].weight;
    }
    low = clip(low), high = clip(high);
    squares += low * low + high * high;
    store(out + i, pack_unit(low, high, kUnit / bound));
  }
  return {bound / kUnit, total(squares)};
}

// The weights are scaled to magnitudes that sum to 1, so no 16-bit sum can overflow.
Gradient combine(const Sum& sum, size_t stride, const float* upcoming, uint32_t* out) {
  constexpr size_t kMaxTerms = 16, kSpan = kRegisters - 6;
  constexpr float kNegligible = 1e-20f, kOne = 32767;
  if (sum.mass < kNegligible) return {0, 0};
  if (sum.count > kMaxTerms) return combine_in_floats(sum, stride, out);
  const float scale = kOne / sum.mass, step = sum.mass * (32768 / kOne / kUnit);
  const size_t size = stride / 2;
  Squares squares{};
  size_t i = 0;
  for (; size - i > kSpan * kLanes; i += kSpan * kLanes) {
    combine_span<kSpan>(sum, scale, i, upcoming, out, squares);
  }
  combine_rest<kSpan>(sum, scale, i, size, upcoming, out, squares);
  const Floats peaks = __builtin_convertvector(squares.peaks, Floats) * (step * step);
  if (total(peaks <= sum.limit * sum.limit) != -int{kLanes}) {
    return combine_in_floats(sum, stride, out);
  }
  return {step, static_cast<float>(total(squares.sums)) * (step * step)};
}

void descend(float* row, const uint32_t* values, float factor, size_t dim) {
  factor *= 1.0f / 65536;
  size_t i = 0;
#pragma GCC unroll 2
  for (; i + 2 * kLanes <= dim; i += 2 * kLanes) {
    const Bits both = load<Bits>(values + i / 2);
    store(row + i, load<Floats>(row + i) - low_values(both) * factor);
    store(row + i + kLanes, load<Floats>(row + i + kLanes) - high_values(both) * factor);
  }
  if (i == dim) return;
  using Quad = float __attribute__((vector_size(16)));
  float tail[2 * kLanes];
  store(tail, low_values(load<Bits>(values + i / 2)));
  store(tail + kLanes, high_values(load<Bits>(values + i / 2)));
  const float* next = tail;
  for (; i + 4 <= dim; i += 4, next += 4) {
    store(row + i, load<Quad>(row + i) - load<Quad>(next) * factor);
  }
  for (; i < dim; ++i) row[i] -= *next++ * factor;
}

constexpr Kernels kKernels{kName, kLanes, normalise, cosine, compare, mine, combine, descend};
