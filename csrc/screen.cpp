#include "screen.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "lanes.h"

// What screen.inc needs, which vector extensions cannot name or name only as slow code:
//   widen      half a vector of floats, as doubles
//   at_least   a bit for each lane in which a >= b
//   add_pairs  adds each lane's two products of signed 16-bit values
//   add_narrow adds to each half of a lane its two products of 8-bit values, the rows' unsigned
#define LEAR_PANEL(name, lanes, vectors)                          \
  [[maybe_unused]] LEAR_LANES(name, lanes);                       \
  using Doubles = double __attribute__((vector_size(4 * lanes))); \
  constexpr size_t kVectors = vectors

namespace lear::search {
namespace {

namespace baseline {
#if defined(__x86_64__)
LEAR_PANEL("baseline", 4, 2);
inline unsigned at_least(Floats a, Floats b) { return _mm_movemask_ps(_mm_cmpge_ps(a, b)); }
inline Bits add_pairs(Bits sums, Bits a, Bits b) {
  return sums + (Bits)_mm_madd_epi16((__m128i)a, (__m128i)b);
}
#else
LEAR_PANEL("baseline", 4, 4);
inline unsigned at_least(Floats a, Floats b) {
  const Ints bits = (a >= b) & Ints{1, 2, 4, 8};
  return bits[0] + bits[1] + bits[2] + bits[3];
}
#if defined(__aarch64__)
inline Bits multiply_pairs(Bits a, Bits b) {
  const int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
  return (Bits)vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}
#else
LEAR_PORTABLE_MULTIPLY_PAIRS
#endif
inline Bits add_pairs(Bits sums, Bits a, Bits b) { return sums + multiply_pairs(a, b); }
#endif
inline Doubles widen(const float* from) { return Doubles{from[0], from[1]}; }
#include "screen.inc"
const Screen kScreen = screen_with(&kFine, nullptr);
}  // namespace baseline

#if defined(__x86_64__)
LEAR_BEGIN_TARGET("avx2,fma,popcnt")
namespace avx2 {
LEAR_PANEL("avx2", 8, 2);
inline Doubles widen(const float* from) { return _mm256_cvtps_pd(_mm_loadu_ps(from)); }
inline unsigned at_least(Floats a, Floats b) {
  return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GE_OQ));
}
inline Bits add_pairs(Bits sums, Bits a, Bits b) {
  return sums + (Bits)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}
inline Bits add_narrow(Bits sums, Bits rows, Bits query) {
  Bits products;  // with intrinsics, GCC 12 makes all the products first, and spills the sums
  asm("vpmaddubsw %3, %2, %1; vpaddw %1, %0, %0"
      : "+x"(sums), "=&x"(products)
      : "x"(rows), "x"(query));
  return sums;
}
#include "screen.inc"
#include "screen_narrow.inc"
const Screen kScreen = screen_with(&kFine, &kNarrow);
}  // namespace avx2
LEAR_END_TARGET

LEAR_BEGIN_TARGET("avx2,fma,popcnt,avx512f,avx512bw")
namespace avx512 {
LEAR_PANEL("avx512", 16, 4);
inline Doubles widen(const float* from) {
  return _mm512_maskz_cvtps_pd(0xff, _mm256_loadu_ps(from));
}
inline unsigned at_least(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ); }
inline Bits add_pairs(Bits sums, Bits a, Bits b) {
  return sums + (Bits)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}
inline Bits add_narrow(Bits sums, Bits rows, Bits query) {
  Bits products;
  asm("vpmaddubsw %3, %2, %1; vpaddw %1, %0, %0"
      : "+v"(sums), "=&v"(products)
      : "v"(rows), "v"(query));
  return sums;
}
#include "screen.inc"
#include "screen_narrow.inc"
const Screen kScreen = screen_with(&kFine, &kNarrow);
}  // namespace avx512
LEAR_END_TARGET

LEAR_BEGIN_TARGET("avx2,fma,popcnt,avx512f,avx512bw,avx512vnni")
namespace vnni {
LEAR_PANEL("vnni", 16, 4);
using avx512::at_least;
inline Doubles widen(const float* from) { return avx512::widen(from); }
inline Bits add_pairs(Bits sums, Bits a, Bits b) {
  return (Bits)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
}
// Four products of 8-bit values, of which the rows' are unsigned.
inline Bits add_quads(Bits sums, Bits rows, Bits query) {
  return (Bits)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)rows, (__m512i)query);
}
#include "screen.inc"
const Code kCoarse{4, round_coarse<kUnsigned>, multiply<add_quads, kUnsigned>};
const Screen kScreen = screen_with(&kFine, &kCoarse);
}  // namespace vnni
LEAR_END_TARGET
#elif defined(__aarch64__)
LEAR_BEGIN_DOT_PRODUCT
namespace dotprod {
LEAR_PANEL("dotprod", 4, 4);
using baseline::add_pairs, baseline::at_least;
inline Doubles widen(const float* from) { return baseline::widen(from); }
LEAR_ADD_SIGNED_QUADS
#include "screen.inc"
const Code kCoarse{4, round_coarse<0>, multiply<add_signed_quads>};
const Screen kScreen = screen_with(&kFine, &kCoarse);
}  // namespace dotprod
LEAR_END_TARGET
#endif

}  // namespace

const Screen& screen_for([[maybe_unused]] Target target) {
#if defined(__x86_64__)
  if (target == Target::kAvx512Vnni) return vnni::kScreen;
  if (target == Target::kAvx512) return avx512::kScreen;
  if (target == Target::kAvx2) return avx2::kScreen;
#elif defined(__aarch64__)
  if (target == Target::kDotProduct) return dotprod::kScreen;
#endif
  return baseline::kScreen;
}

}  // namespace lear::search
