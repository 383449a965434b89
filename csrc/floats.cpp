#include "floats.h"

#include <cstdint>

#include "lanes.h"

namespace lear::floats {
namespace {

namespace baseline {
LEAR_LANES("baseline", 4);
#include "floats.inc"
}  // namespace baseline

#if defined(__x86_64__)
LEAR_BEGIN_TARGET("avx2,fma")
namespace avx2 {
LEAR_LANES("avx2", 8);
#include "floats.inc"
}  // namespace avx2
LEAR_END_TARGET

LEAR_BEGIN_TARGET("avx2,fma,avx512f,avx512bw")
namespace avx512 {
LEAR_LANES("avx512", 16);
#include "floats.inc"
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

}  // namespace lear::floats
