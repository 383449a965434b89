// The instruction sets that kernels are compiled for, and the names that choose among them.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace lear {

enum class Target { kBaseline, kAvx2, kAvx512, kAvx512Vnni, kDotProduct };

struct NamedTarget {
  const char* name;
  Target target;
};

// Those that this processor can run, fastest first. VNNI changes no result, so "avx512" takes it
// where it can, and "avx512bw" is the way to go without. ARM's "dotprod" changes none either.
inline std::vector<NamedTarget> available_targets() {
  std::vector<NamedTarget> found;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw")) {
      const bool vnni = __builtin_cpu_supports("avx512vnni");
      found.push_back({"avx512", vnni ? Target::kAvx512Vnni : Target::kAvx512});
      found.push_back({"avx512bw", Target::kAvx512});
    }
    found.push_back({"avx2", Target::kAvx2});
  }
#elif defined(__ARM_FEATURE_DOTPROD) && defined(__aarch64__)  // as on every Apple processor
  found.push_back({"dotprod", Target::kDotProduct});
#elif defined(__aarch64__) && defined(__linux__)
  if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) found.push_back({"dotprod", Target::kDotProduct});
#endif
  found.push_back({"baseline", Target::kBaseline});
  return found;
}

inline Target target_named(const std::string& name) {
  for (const NamedTarget& named : available_targets()) {
    if (name == named.name) return named.target;
  }
  throw std::invalid_argument("this processor cannot run those kernels");
}

}  // namespace lear
