// The one source of the kernels, in GCC and Clang vector extensions.
//
// Include it inside a namespace of its own that defines kName, kLanes, the vector types Floats,
// Ints and Bits, and multiply_pairs. It uses no library template: the linker could hand a copy
// built for a wide instruction set to a baseline caller.

template <class V, class T>
inline V load(const T* from) {
  V value;
  __builtin_memcpy(&value, from, sizeof value);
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

float normalise(const float* row, size_t dim, size_t stride, float* unit, uint32_t* coarse) {
  store(unit + stride - 2 * kLanes, Floats{});
  store(unit + stride - kLanes, Floats{});
  __builtin_memcpy(unit, row, dim * sizeof(float));
  const float length = __builtin_sqrtf(dot(unit, unit, stride) + 1e-24f);
  const float scale = 1 / length;
  for (size_t i = 0; i < stride; i += 2 * kLanes) {
    const Floats low = load<Floats>(unit + i) * scale;
    const Floats high = load<Floats>(unit + i + kLanes) * scale;
    store(unit + i, low);
    store(unit + i + kLanes, high);
    store(coarse + i / 2, (fixed_point(low) & 0xffff) | (fixed_point(high) << 16));
  }
  return length;
}

// The best slot so far for kLanes queries. With a query to each lane, a tile of scores is reduced
// as it is produced and no lane ever talks to another.
struct Leaders {
  Ints own, partner, score, slot;

  void offer(Ints scores, int32_t candidate) {
    const Ints wins = (scores > score) & (own != candidate) & (partner != candidate);
    score = (wins & scores) | (~wins & score);
    slot = (wins & candidate) | (~wins & slot);
  }
};

template <size_t kRows>
inline void score_tile(const Search& search, size_t first, Leaders (&leaders)[2]) {
  const size_t depth = search.stride / 2;
  const uint32_t* rows = search.coarse + first * depth;
  Bits sums[kRows][2] = {};
  for (size_t i = 0; i < depth; ++i) {
    const Bits left = load<Bits>(search.panel + 2 * i * kLanes);
    const Bits right = load<Bits>(search.panel + (2 * i + 1) * kLanes);
#pragma GCC unroll 8
    for (size_t r = 0; r < kRows; ++r) {
      const Bits value = Bits{} + rows[r * depth + i];
      sums[r][0] += multiply_pairs(left, value);
      sums[r][1] += multiply_pairs(right, value);
    }
  }
  const int32_t flip = search.furthest ? -1 : 0;
#pragma GCC unroll 8
  for (size_t r = 0; r < kRows; ++r) {
    leaders[0].offer((Ints)sums[r][0] ^ flip, static_cast<int32_t>(first + r));
    leaders[1].offer((Ints)sums[r][1] ^ flip, static_cast<int32_t>(first + r));
  }
}

void mine(const Search& search) {
  constexpr size_t kWidth = 2 * kLanes, kRows = 4;
  const size_t depth = search.stride / 2;
  for (size_t start = 0; start < search.count; start += kWidth) {
    const size_t width = search.count - start < kWidth ? search.count - start : kWidth;
    Leaders leaders[2] = {};
    for (size_t q = 0; q < width; ++q) {
      const Query query = search.queries[start + q];
      const uint32_t* __restrict row = search.coarse + query.slot * depth;
      uint32_t* __restrict column = search.panel + q;
#pragma GCC unroll 4
      for (size_t i = 0; i < depth; ++i) column[i * kWidth] = row[i];
      leaders[q / kLanes].own[q % kLanes] = query.slot;
      leaders[q / kLanes].partner[q % kLanes] = query.partner;
    }
    leaders[0].score = leaders[1].score = Ints{} + INT32_MIN;
    size_t slot = 0;
    for (; slot + kRows <= search.slots; slot += kRows) score_tile<kRows>(search, slot, leaders);
    for (; slot < search.slots; ++slot) score_tile<1>(search, slot, leaders);
    for (size_t q = 0; q < width; ++q) {
      search.found[start + q] = leaders[q / kLanes].slot[q % kLanes];
    }
  }
}

// Sums kVectors vectors of each term in registers, so that `out` is never zeroed or read.
template <size_t kVectors>
inline Floats combine_span(const Term* terms, size_t count, size_t at, float* out) {
  Floats sums[kVectors] = {};
  for (size_t t = 0; t < count; ++t) {
#pragma GCC unroll 8
    for (size_t v = 0; v < kVectors; ++v) {
      sums[v] += load<Floats>(terms[t].row + at + v * kLanes) * terms[t].weight;
    }
  }
  Floats squares[2] = {};
#pragma GCC unroll 8
  for (size_t v = 0; v < kVectors; ++v) {
    store(out + at + v * kLanes, sums[v]);
    squares[v % 2] += sums[v] * sums[v];
  }
  return squares[0] + squares[1];
}

float combine(const Term* terms, size_t count, size_t stride, float limit, float* out) {
  Floats squares{};
  size_t i = 0;
  for (; i + 8 * kLanes <= stride; i += 8 * kLanes)
    squares += combine_span<8>(terms, count, i, out);
  for (; i < stride; i += 2 * kLanes) squares += combine_span<2>(terms, count, i, out);
  const float square = total(squares);
  if (square <= limit * limit) return square;  // no element can be past the limit
  for (i = 0; i < stride; ++i) {
    const float value = out[i] > limit ? limit : out[i];
    out[i] = value < -limit ? -limit : value;
  }
  return dot(out, out, stride);
}

void descend(float* row, const float* gradient, float rate, size_t dim) {
  size_t i = 0;
  for (; i + kLanes <= dim; i += kLanes) {
    store(row + i, load<Floats>(row + i) - load<Floats>(gradient + i) * rate);
  }
  for (; i < dim; ++i) row[i] -= gradient[i] * rate;
}

const Kernels kKernels{kName, kLanes, normalise, dot, mine, combine, descend};
