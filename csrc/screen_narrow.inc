// An 8-bit code for processors whose 8-bit products are summed in 16 bits. Include it after
// screen.inc, with add_narrow defined.
//
// Each half of a lane sums two of an element's four products, over a run of kRun elements. The
// halves are then added to a 32-bit sum. Two limits on the scale make this exact:
//   - The values that one half meets in a run are at most 181 long, so their product fits 16 bits.
//     The rows' offset of 128 may wrap the sum, but the query's start for that run undoes it.
//   - The magnitudes of a half's two values sum to at most 128, so no instruction saturates.

constexpr size_t kRun = 16;

inline Floats magnitude(Floats values) { return (Floats)((Bits)values & 0x7fffffff); }

Rounding round_narrow(const float* centred, size_t depth, double norm, bool is_query,
                      uint32_t* codes) {
  constexpr float kLongest = 178;  // rounding a run's 32 values adds at most 2.83
  const float unit = static_cast<float>(1 / norm);
  float longest = 0;
  Floats peaks{};
  for (size_t first = 0; first < depth; first += kRun) {
    for (const float* half = centred; half < centred + 4 * depth; half += 2 * depth) {
      Floats squares{};
      for (size_t i = first; i < first + kRun && i < depth; i += kLanes) {
        const Floats a = load<Floats>(half + i) * unit, b = load<Floats>(half + depth + i) * unit;
        squares += a * a + b * b;
        peaks = larger(magnitude(a) + magnitude(b), peaks);
      }
      const float square = total(squares);
      longest = square > longest ? square : longest;
    }
  }
  float peak = 1.0f / 512;  // no finite scale otherwise, if all are zero
  for (size_t lane = 0; lane < kLanes; ++lane) peak = peaks[lane] > peak ? peaks[lane] : peak;
  const float by_peak = 126.9f / peak, by_length = kLongest / __builtin_sqrtf(longest);
  const float scale = (by_length < by_peak ? by_length : by_peak) * unit;
  const Rounding rounding = write_codes<4, kUnsigned>(centred, depth, scale, is_query, codes);
  for (size_t first = 0; is_query && first < depth; first += kRun) {
    const size_t end = first + kRun < depth ? first + kRun : depth;
    const uint32_t low = offset_start(codes, first, end, 0, 2);
    const uint32_t high = offset_start(codes, first, end, 2, 4);
    codes[(depth + first / kRun) * kBundle] = (low & 0xffff) | high << 16;
  }
  return rounding;
}

void multiply_narrow(const uint32_t* bundle, const uint32_t* panel, size_t depth, int32_t* out) {
  const uint32_t* starts = bundle + depth * kBundle;
  for (size_t first = 0; first < depth; first += kRun, starts += kBundle) {
    Bits sums[kBundle * kVectors];
#pragma GCC unroll 24
    for (size_t s = 0; s < kBundle * kVectors; ++s) sums[s] = Bits{} + starts[s / kVectors];
    accumulate<add_narrow>(bundle + first * kBundle, panel + first * kWidth,
                           depth - first < kRun ? depth - first : kRun, sums);
#pragma GCC unroll 24
    for (size_t s = 0; s < kBundle * kVectors; ++s) {
      const Bits before = first ? load<Bits>(out + s * kLanes) : Bits{};
      store(out + s * kLanes, add_pairs(before, sums[s], Bits{} + 0x00010001));
    }
  }
}

const Code kNarrow{4, round_narrow, multiply_narrow};
