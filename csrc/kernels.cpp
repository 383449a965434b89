#include "kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include <utility>

#include "lanes.h"
#include "memory.h"

namespace lear {
namespace {

// add_pairs: each lane holds two signed 16-bit values, and gains the sum of their two products.
// add_quads: each lane holds four 8-bit values, unsigned in `rows` and signed in `columns`, and
//   gains the sum of their four products. It may keep two 16-bit partial sums, which wrap.
// top_sum: the low 16 bits of each lane's whole sum, moved to its top.
// multiply_fractions: the rounded product of signed 16-bit values, over 2^15.
// load_first: reads the first `count` lanes alone, and the rest are 0.
namespace baseline {
LEAR_LANES("baseline", 4);
constexpr size_t kRegisters = 16;
#if defined(__x86_64__)
inline Bits add_pairs(Bits sum, Bits a, Bits b) {
  return sum + (Bits)_mm_madd_epi16((__m128i)a, (__m128i)b);
}
inline Halves multiply_fractions(Halves a, Halves b) {
  return ((Halves)_mm_mulhi_epi16((__m128i)a, (__m128i)b) << 1) + ((((a * b) >> 14) + 1) >> 1);
}
#elif defined(__aarch64__)
inline Bits add_pairs(Bits sum, Bits a, Bits b) {
  const int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
  return sum + (Bits)vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}
inline Halves multiply_fractions(Halves a, Halves b) {
  return (Halves)vqrdmulhq_s16((int16x8_t)a, (int16x8_t)b);
}
#else
LEAR_PORTABLE_MULTIPLY_PAIRS
LEAR_PORTABLE_MULTIPLY_FRACTIONS
inline Bits add_pairs(Bits sum, Bits a, Bits b) { return sum + multiply_pairs(a, b); }
#endif
LEAR_PORTABLE_ADD_QUADS
inline Floats load_first(const float* from, size_t count) {
  Floats values{};
  for (size_t i = 0; i < kLanes; ++i) values[i] = i < count ? from[i] : 0;
  return values;
}
#include "kernels.inc"
}  // namespace baseline

#if defined(__x86_64__)
LEAR_BEGIN_TARGET("avx2,fma")
namespace avx2 {
LEAR_LANES("avx2", 8);
constexpr size_t kRegisters = 16;
inline Bits add_pairs(Bits sum, Bits a, Bits b) {
  return sum + (Bits)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}
inline Halves multiply_fractions(Halves a, Halves b) {
  return (Halves)_mm256_mulhrs_epi16((__m256i)a, (__m256i)b);
}
inline Bits add_quads(Bits sums, Bits rows, Bits columns) {
  sums = (Bits)((Halves)sums + (Halves)_mm256_maddubs_epi16((__m256i)rows, (__m256i)columns));
  asm("" : "+x"(sums));  // or the compiler reorders the additions, and spills their operands
  return sums;
}
LEAR_TOP_SUM_OF_HALVES
inline Floats load_first(const float* from, size_t count) {
  const Ints mask = Ints{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<int32_t>(count);
  return _mm256_maskload_ps(from, (__m256i)mask);
}
#include "kernels.inc"
}  // namespace avx2
LEAR_END_TARGET

LEAR_BEGIN_TARGET("avx2,fma,avx512f,avx512bw")
namespace avx512 {
LEAR_LANES("avx512", 16);
constexpr size_t kRegisters = 32;
inline Bits add_pairs(Bits sum, Bits a, Bits b) {
  return sum + (Bits)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}
inline Halves multiply_fractions(Halves a, Halves b) {
  return (Halves)_mm512_mulhrs_epi16((__m512i)a, (__m512i)b);
}
inline Bits add_quads(Bits sums, Bits rows, Bits columns) {
  sums = (Bits)((Halves)sums + (Halves)_mm512_maddubs_epi16((__m512i)rows, (__m512i)columns));
  asm("" : "+v"(sums));
  return sums;
}
LEAR_TOP_SUM_OF_HALVES
inline Floats load_first(const float* from, size_t count) {
  return _mm512_maskz_loadu_ps((1u << count) - 1, from);
}
#include "kernels.inc"
}  // namespace avx512
LEAR_END_TARGET

// Only mining differs.
LEAR_BEGIN_TARGET("avx2,fma,avx512f,avx512bw,avx512vnni")
namespace vnni {
using avx512::Bits, avx512::Ints, avx512::kLanes, avx512::kRegisters, avx512::load, avx512::store;
inline Bits add_quads(Bits sums, Bits rows, Bits columns) {
  // With the intrinsic, GCC 12 copies and spills every sum at every step.
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(rows), "v"(columns));
  return sums;
}
inline Bits top_sum(Bits sums) { return sums << 16; }
#include "mine.inc"
}  // namespace vnni
LEAR_END_TARGET

constexpr Kernels kVnniKernels = [] {
  Kernels kernels = avx512::kKernels;
  kernels.mine = vnni::mine;
  return kernels;
}();
#elif defined(__aarch64__)
// Only mining differs.
LEAR_BEGIN_DOT_PRODUCT
namespace dotprod {
using baseline::Bits, baseline::Ints, baseline::kLanes, baseline::load, baseline::store;
constexpr size_t kRegisters = 32;
LEAR_ADD_SIGNED_QUADS
// This takes off the rows' offset of 128, so mining finds no excess to cancel.
inline Bits add_quads(Bits sums, Bits rows, Bits columns) {
  return add_signed_quads(sums, rows ^ 0x80808080, columns);
}
inline Bits top_sum(Bits sums) { return sums << 16; }
#include "mine.inc"
}  // namespace dotprod
LEAR_END_TARGET

constexpr Kernels kDotProductKernels = [] {
  Kernels kernels = baseline::kKernels;
  kernels.name = "dotprod";
  kernels.mine = dotprod::mine;
  return kernels;
}();
#endif

}  // namespace

const Kernels& kernels_for([[maybe_unused]] Target target) {
#if defined(__x86_64__)
  if (target == Target::kAvx512Vnni) return kVnniKernels;
  if (target == Target::kAvx512) return avx512::kKernels;
  if (target == Target::kAvx2) return avx2::kKernels;
#elif defined(__aarch64__)
  if (target == Target::kDotProduct) return kDotProductKernels;
#endif
  return baseline::kKernels;
}

}  // namespace lear
