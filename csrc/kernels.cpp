#include "kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "lanes.h"

namespace lear {
namespace {

namespace baseline {
LEAR_LANES("baseline", 4);
#if defined(__x86_64__)
inline Bits multiply_pairs(Bits a, Bits b) { return (Bits)_mm_madd_epi16((__m128i)a, (__m128i)b); }
#elif defined(__aarch64__)
inline Bits multiply_pairs(Bits a, Bits b) {
  const int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
  return (Bits)vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}
#else
LEAR_PORTABLE_MULTIPLY_PAIRS
#endif
#include "kernels.inc"
}  // namespace baseline

#if defined(__x86_64__)
LEAR_BEGIN_TARGET("avx2,fma")
namespace avx2 {
LEAR_LANES("avx2", 8);
inline Bits multiply_pairs(Bits a, Bits b) {
  return (Bits)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}
#include "kernels.inc"
}  // namespace avx2
LEAR_END_TARGET

LEAR_BEGIN_TARGET("avx2,fma,avx512f,avx512bw")
namespace avx512 {
LEAR_LANES("avx512", 16);
inline Bits multiply_pairs(Bits a, Bits b) {
  return (Bits)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}
#include "kernels.inc"
}  // namespace avx512
LEAR_END_TARGET
#endif

}  // namespace

const Kernels& kernels_for([[maybe_unused]] Target target) {
#if defined(__x86_64__)
  if (target == Target::kAvx512 || target == Target::kAvx512Vnni) return avx512::kKernels;
  if (target == Target::kAvx2) return avx2::kKernels;
#endif
  return baseline::kKernels;
}

}  // namespace lear
