// The one source of the kernels, in GCC and Clang vector extensions.
//
// Include it inside a namespace of its own that defines kName, kLanes, the vector types Floats,
// Ints and Bits, and multiply_pairs. It uses no library template: the linker could hand a copy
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
  const size_t last = stride - 2 * kLanes;
  float tail[2 * kLanes] = {};
  for (size_t i = last; i < dim; ++i) tail[i - last] = row[i];
  const float length = __builtin_sqrtf(dot(row, row, last) + dot(tail, tail, 2 * kLanes) + 1e-24f);
  const float scale = 1 / length;
  for (size_t i = 0; i < stride; i += 2 * kLanes) {
    const float* from = i < last ? row + i : tail;
    const Floats low = load<Floats>(from) * scale, high = load<Floats>(from + kLanes) * scale;
    store(unit + i, low);
    store(unit + i + kLanes, high);
    store(coarse + i / 2, (fixed_point(low) & 0xffff) | (fixed_point(high) << 16));
  }
  return length;
}

// The two highest keys so far, in each lane if T is a vector. A key is a score with a slot in its
// low bits, so the order in which they are offered does not matter.
template <class T>
struct Podium {
  T first = T{} + INT32_MIN, second = first;

  void offer(T key) {
    const T lower = key < first ? key : first;
    first = key < first ? first : key;
    second = lower < second ? second : lower;
  }
};

// 2 * kLanes seekers, one to a lane, so that a tile of scores is reduced as it is produced.
struct Panel {
  size_t end;  // in the order
  Ints slots[2];
  Podium<Ints> leaders[2];
};

constexpr int32_t kSlotBits = kMaxSlots - 1;

template <size_t kRows>
inline void score_tile(const Search& search, size_t first, Panel& panel) {
  const size_t depth = search.stride / 2;
  const uint32_t* rows[kRows];
  for (size_t r = 0; r < kRows; ++r) rows[r] = search.coarse + search.order[first + r] * depth;
  Bits sums[kRows][2] = {};
#pragma GCC unroll 2
  for (size_t i = 0; i < depth; ++i) {
    const Bits left = load<Bits>(search.columns + 2 * i * kLanes);
    const Bits right = load<Bits>(search.columns + (2 * i + 1) * kLanes);
#pragma GCC unroll 8
    for (size_t r = 0; r < kRows; ++r) {
      const Bits value = Bits{} + rows[r][i];
      sums[r][0] += multiply_pairs(left, value);
      sums[r][1] += multiply_pairs(right, value);
    }
  }
  const int32_t flip = search.furthest ? -1 : 0;
#pragma GCC unroll 8
  for (size_t r = 0; r < kRows; ++r) {
    const size_t place = first + r;
    const int32_t slot = search.order[place];
    Ints scores[2];
    for (size_t h = 0; h < 2; ++h) {
      scores[h] = ((Ints)sums[r][h] ^ flip) & ~kSlotBits;
      panel.leaders[h].offer(panel.slots[h] == slot ? Ints{} + INT32_MIN : scores[h] | slot);
    }
    if (place < panel.end || place >= search.seekers) continue;
    // This row seeks too, in a later panel, which then need not score the pair again.
    auto mirror = load<Podium<Ints>>(search.mirrors + 2 * kLanes * place);
    for (size_t h = 0; h < 2; ++h) mirror.offer(scores[h] | panel.slots[h]);
    store(search.mirrors + 2 * kLanes * place, mirror);
  }
}

void mine(const Search& search) {
  constexpr size_t kWidth = 2 * kLanes, kRows = 4;
  const size_t depth = search.stride / 2;
  for (size_t i = 0; i < search.seekers * kWidth; ++i) search.mirrors[i] = INT32_MIN;
  for (size_t start = 0; start < search.seekers; start += kWidth) {
    const size_t width = search.seekers - start < kWidth ? search.seekers - start : kWidth;
    Panel panel{start + width, {}, {}};
    for (size_t q = 0; q < width; ++q) {
      const int32_t slot = panel.slots[q / kLanes][q % kLanes] = search.order[start + q];
      const uint32_t* __restrict row = search.coarse + slot * depth;
      uint32_t* __restrict column = search.columns + q;
#pragma GCC unroll 4
      for (size_t i = 0; i < depth; ++i) column[i * kWidth] = row[i];
    }
    size_t place = start;
    for (; place + kRows <= search.slots; place += kRows) score_tile<kRows>(search, place, panel);
    for (; place < search.slots; ++place) score_tile<1>(search, place, panel);
    for (size_t q = 0; q < width; ++q) {
      const Podium<Ints>& lanes = panel.leaders[q / kLanes];
      Podium<int32_t> best{lanes.first[q % kLanes], lanes.second[q % kLanes]};
      for (size_t i = 0; i < kWidth; ++i) best.offer(search.mirrors[(start + q) * kWidth + i]);
      search.found[search.order[start + q]] = {best.first & kSlotBits, best.second & kSlotBits};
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
