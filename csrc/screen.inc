// The one source of the search's kernels, in GCC and Clang vector extensions.
//
// Include it inside a namespace of its own that has LEAR_LANES and defines Doubles (as many bytes
// as Floats), kVectors (in a panel), widen, at_least and add_pairs. As kernels.inc, it uses no
// library template.

constexpr size_t kWidth = kVectors * kLanes;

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

inline Doubles widen(const double* from) { return load<Doubles>(from); }
inline Floats larger(Floats a, Floats b) { return a > b ? a : b; }

// Exact scores are summed in 16 strands whatever the instruction set, so all give the same bits
// for an angle: a product of two floats is exact in a double, fused or not.
constexpr size_t kStrands = 16, kHalf = kLanes / 2, kParts = kStrands / kHalf;

inline double total(Doubles* parts) {
  using Two = double __attribute__((vector_size(16)));
  for (size_t n = kParts / 2; n > 0; n /= 2) {
    for (size_t i = 0; i < n; ++i) parts[i] += parts[i + n];
  }
  Two twos[kHalf / 2];
  __builtin_memcpy(twos, parts, sizeof twos);
  for (size_t n = kHalf / 4; n > 0; n /= 2) {
    for (size_t i = 0; i < n; ++i) twos[i] += twos[i + n];
  }
  return twos[0][0] + twos[0][1];
}

// Calls add(part, x, y) along two vectors. A last, partial round overlaps the one before it, with
// what was already seen set to zero.
template <class T, class Add>
inline void for_strands(const double* a, const T* b, size_t dim, Add add) {
  using Flags = int64_t __attribute__((vector_size(sizeof(Doubles))));
  static constexpr int64_t kFresh[2 * kStrands] = {0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,
                                                   0,  0,  0,  0,  0,  -1, -1, -1, -1, -1, -1,
                                                   -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
  double short_a[kStrands];
  T short_b[kStrands];
  if (dim < kStrands) {
    for (size_t i = 0; i < kStrands; ++i) short_a[i] = short_b[i] = 0;
    for (size_t i = 0; i < dim; ++i) short_a[i] = a[i], short_b[i] = b[i];
    a = short_a, b = short_b, dim = kStrands;
  }
  for (size_t i = 0; i + kStrands <= dim; i += kStrands) {
#pragma GCC unroll 8
    for (size_t p = 0; p < kParts; ++p) add(p, widen(a + i + p * kHalf), widen(b + i + p * kHalf));
  }
#pragma GCC unroll 8
  for (size_t p = 0; p < kParts; ++p) {
    const Flags fresh = load<Flags>(kFresh + dim % kStrands + p * kHalf);
    const size_t at = dim - kStrands + p * kHalf;
    add(p, (Doubles)((Flags)widen(a + at) & fresh), (Doubles)((Flags)widen(b + at) & fresh));
  }
}

struct AddAngle {
  Doubles *products, *squares;
  void operator()(size_t p, Doubles x, Doubles y) { products[p] += x * y, squares[p] += y * y; }
};

struct AddSeparation {
  Doubles* squares;
  void operator()(size_t p, Doubles x, Doubles y) { squares[p] += (x - y) * (x - y); }
};

Sums angle(const double* vector, const float* row, size_t dim) {
  Doubles products[kParts] = {}, squares[kParts] = {};
  for_strands(vector, row, dim, AddAngle{products, squares});
  return {total(products), total(squares)};
}

inline float total(Floats values) {
  using Four = float __attribute__((vector_size(16)));
  Four fours[kLanes / 4];
  __builtin_memcpy(fours, &values, sizeof fours);
  for (size_t n = kLanes / 8; n > 0; n /= 2) {
    for (size_t i = 0; i < n; ++i) fours[i] += fours[i + n];
  }
  return (fours[0][0] + fours[0][2]) + (fours[0][1] + fours[0][3]);
}

Sums rough_angle(const float* vector, const float* row, size_t dim) {
  Floats products[2] = {}, squares[2] = {};
  size_t i = 0;
  for (; i + 2 * kLanes <= dim; i += 2 * kLanes) {
#pragma GCC unroll 2
    for (size_t p = 0; p < 2; ++p) {
      const Floats y = load<Floats>(row + i + p * kLanes);
      products[p] += load<Floats>(vector + i + p * kLanes) * y, squares[p] += y * y;
    }
  }
  if (dim < kLanes) {
    for (; i < dim; ++i) products[0][0] += vector[i] * row[i], squares[0][0] += row[i] * row[i];
  }
  for (; i < dim; i += kLanes) {  // as in for_strands, the last round may overlap
    static constexpr int32_t kOrder[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const size_t at = i + kLanes <= dim ? i : dim - kLanes;
    const Ints fresh = load<Ints>(kOrder) >= static_cast<int32_t>(i - at);
    const Floats y = (Floats)(load<Ints>(row + at) & fresh);
    products[1] += load<Floats>(vector + at) * y, squares[1] += y * y;
  }
  return {total(products[0] + products[1]), total(squares[0] + squares[1])};
}

double separation(const double* vector, const Matrix& matrix, size_t row) {
  Doubles squares[kParts] = {};
  const size_t dim = matrix.dim;
  if (matrix.floats) {
    for_strands(vector, matrix.floats + row * dim, dim, AddSeparation{squares});
  } else {
    for_strands(vector, matrix.doubles + row * dim, dim, AddSeparation{squares});
  }
  return total(squares);
}

void recentre(const Matrix& matrix, size_t row, double scale, const double* centre,
              float* __restrict out) {
  const size_t dim = matrix.dim, at = row * dim;
  if (const float* from = matrix.floats) {
    for (size_t i = 0; i < dim; ++i) out[i] = static_cast<float>(from[at + i] * scale - centre[i]);
  } else {
    const double* wide = matrix.doubles;
    for (size_t i = 0; i < dim; ++i) out[i] = static_cast<float>(wide[at + i] * scale - centre[i]);
  }
}

// Element i holds values i, i + depth and so on: a product does not mind their order. The lanes
// past `depth` count some errors twice, which is safe.
template <size_t kValues, uint32_t kOffset>
Rounding write_codes(const float* centred, size_t depth, float scale, bool is_query,
                     uint32_t* codes) {
  constexpr size_t kBits = 32 / kValues;
  constexpr float kRounder = 12582912;  // adding 1.5 * 2^23 leaves the nearest integer's bits
  const size_t width = is_query ? kBundle : kWidth;
  const uint32_t offset = is_query ? 0 : kOffset;
  Floats errors{};
  for (size_t i = 0; i < depth; i += kLanes) {
    Bits elements{};
#pragma GCC unroll 4
    for (size_t v = 0; v < kValues; ++v) {
      const Floats scaled = load<Floats>(centred + v * depth + i) * scale;
      const Floats shifted = scaled + kRounder, error = scaled - (shifted - kRounder);
      errors += error * error;
      elements |= ((Bits)shifted & ((1u << kBits) - 1)) << (v * kBits);
    }
    uint32_t lanes[kLanes];
    store(lanes, elements ^ offset);
    const size_t count = depth - i < kLanes ? depth - i : kLanes;
    for (size_t lane = 0; lane < count; ++lane) codes[(i + lane) * width] = lanes[lane];
  }
  float square = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) square += errors[lane];
  return {1.0 / scale, 1.01 * __builtin_sqrtf(square) / scale};
}

constexpr uint32_t kUnsigned = 0x80808080;  // xored into a row's element, it adds 128 to each value

// What cancels that offset in a sum over some of a query's elements, and some of their bytes.
inline uint32_t offset_start(const uint32_t* codes, size_t first, size_t end, int from, int to) {
  int32_t sum = 0;
  for (size_t i = first; i < end; ++i) {
    for (int byte = from; byte < to; ++byte) sum += int8_t(codes[i * kBundle] >> 8 * byte);
  }
  return -128 * sum;
}

Rounding round_fine(const float* centred, size_t depth, double norm, bool is_query,
                    uint32_t* codes) {
  const float scale = static_cast<float>(32000 / norm);  // then a product fits 32 bits
  return write_codes<2, 0>(centred, depth, scale, is_query, codes);
}

template <uint32_t kOffset>
Rounding round_coarse(const float* centred, size_t depth, double norm, bool is_query,
                      uint32_t* codes) {
  Floats peaks{};
  for (size_t i = 0; i < 4 * depth; i += kLanes) {
    peaks = larger((Floats)(load<Bits>(centred + i) & 0x7fffffff), peaks);
  }
  float peak = static_cast<float>(norm / 512);  // no finite scale otherwise, if all are zero
  for (size_t lane = 0; lane < kLanes; ++lane) peak = peaks[lane] > peak ? peaks[lane] : peak;
  const Rounding rounding = write_codes<4, kOffset>(centred, depth, 127 / peak, is_query, codes);
  if (kOffset && is_query) codes[depth * kBundle] = offset_start(codes, 0, depth, 0, 4);
  return rounding;
}

using Add = Bits (*)(Bits sums, Bits rows, Bits query);

template <Add kAdd>
[[gnu::always_inline]] inline void accumulate(const uint32_t* bundle, const uint32_t* panel,
                                              size_t depth, Bits (&sums)[kBundle * kVectors]) {
  const uint32_t* end = bundle + depth * kBundle;
  do {
    Bits rows[kVectors];
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectors; ++v) rows[v] = load<Bits>(panel + v * kLanes);
#pragma GCC unroll 24
    for (size_t s = 0; s < kBundle * kVectors; ++s) {
      sums[s] = kAdd(sums[s], rows[s % kVectors], Bits{} + bundle[s / kVectors]);
    }
    panel += kWidth, bundle += kBundle;
  } while (bundle < end);
}

template <Add kAdd, uint32_t kOffset = 0>
void multiply(const uint32_t* bundle, const uint32_t* panel, size_t depth, int32_t* out) {
  Bits sums[kBundle * kVectors];
#pragma GCC unroll 24
  for (size_t s = 0; s < kBundle * kVectors; ++s) {
    sums[s] = Bits{} + (kOffset ? bundle[depth * kBundle + s / kVectors] : 0);
  }
  accumulate<kAdd>(bundle, panel, depth, sums);
#pragma GCC unroll 24
  for (size_t s = 0; s < kBundle * kVectors; ++s) store(out + s * kLanes, sums[s]);
}

// `query` points into its bundle's fields. Returns whether any row was appended.
template <Shape kShape>
[[gnu::always_inline]] inline bool sift_query(const int32_t* products, const float* query,
                                              const float* panel, int32_t first_row, float sign,
                                              Candidates& candidates) {
  const Floats x = Floats{} + query[kKey * kBundle];
  Floats uppers[kVectors], margins[kVectors];
  uint64_t passed = 0;
#pragma GCC unroll 4
  for (size_t v = 0; v < kVectors; ++v) {
    const float* rows = panel + v * kLanes;
    const Floats y = load<Floats>(rows + kKey * kWidth);
    margins[v] = load<Floats>(rows + kSlack * kWidth) + query[kSlack * kBundle] +
                 load<Floats>(rows + kNorm * kWidth) * query[kError * kBundle] +
                 load<Floats>(rows + kError * kWidth) * query[kNorm * kBundle];
    Floats upper = load<Floats>(rows + kBias * kWidth) + query[kBias * kBundle] + margins[v];
    upper += __builtin_convertvector(load<Ints>(products + v * kLanes), Floats) *
             load<Floats>(rows + kStep * kWidth) * query[kStep * kBundle];
    if (kShape == Shape::kOverSum) upper += (y - x) / (x + y) * sign;
    if (kShape == Shape::kOverLarger) upper += (y - x) / larger(x, y) * sign;
    if (kShape == Shape::kHinge) upper -= larger(x - y, Floats{});
    uppers[v] = upper;
    passed |= uint64_t{at_least(upper, Floats{} + candidates.floor)} << (v * kLanes);
  }
  if (__builtin_expect(!passed, true)) return false;
  float upper[kWidth], lower[kWidth];
#pragma GCC unroll 4
  for (size_t v = 0; v < kVectors; ++v) {
    store(upper + v * kLanes, uppers[v]);
    // Infinity less infinity is NaN, which `larger` drops.
    store(lower + v * kLanes, larger(uppers[v] - 2 * margins[v], Floats{} - __builtin_inff()));
  }
  size_t count = candidates.count;
  for (; passed; passed &= passed - 1, ++count) {
    const int lane = __builtin_ctzll(passed);
    candidates.rows[count] = first_row + lane;
    candidates.lower[count] = lower[lane];
    candidates.upper[count] = upper[lane];
  }
  candidates.count = count;
  return true;
}

template <Shape kShape = Shape::kNone>
unsigned sift(const int32_t* products, const float* bundle, const float* panel, int32_t first_row,
              Shape shape, float sign, Candidates* const* lists, size_t count) {
  if constexpr (kShape != Shape::kHinge) {  // the last
    constexpr auto kNext = static_cast<Shape>(static_cast<int>(kShape) + 1);
    if (shape != kShape) {
      return sift<kNext>(products, bundle, panel, first_row, shape, sign, lists, count);
    }
  }
  unsigned grown = 0;
  for (size_t q = 0; q < count; ++q) {
    if (sift_query<kShape>(products + q * kWidth, bundle + q, panel, first_row, sign, *lists[q])) {
      grown |= 1u << q;
    }
  }
  return grown;
}

size_t count_at_least(const float* values, size_t count, float bound) {
  size_t i = 0, found = 0;
  for (; i + kLanes <= count; i += kLanes) {
    found += __builtin_popcount(at_least(load<Floats>(values + i), Floats{} + bound));
  }
  for (; i < count; ++i) found += values[i] >= bound;
  return found;
}

const Code kFine{2, round_fine, multiply<add_pairs>};

constexpr Screen screen_with(const Code* fine, const Code* coarse) {
  return {kWidth, fine, coarse, angle, rough_angle, separation, recentre, sift<>, count_at_least};
}
