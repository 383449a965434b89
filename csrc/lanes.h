// What kernels.inc needs to know of an instruction set.
#pragma once

#define LEAR_LANES(name, lanes)                                 \
  [[maybe_unused]] constexpr const char* kName = name;          \
  constexpr size_t kLanes = lanes;                              \
  using Floats = float __attribute__((vector_size(4 * lanes))); \
  using Ints = int32_t __attribute__((vector_size(4 * lanes))); \
  using Bits = uint32_t __attribute__((vector_size(4 * lanes)))

// Each lane holds two signed 16-bit values, and gets the sum of their two products. Vector
// extensions cannot name the instruction that does this; here it is for targets without one.
#define LEAR_PORTABLE_MULTIPLY_PAIRS                                   \
  inline Bits multiply_pairs(Bits a, Bits b) {                         \
    return (Bits)(((Ints)(a << 16) >> 16) * ((Ints)(b << 16) >> 16)) + \
           (Bits)(((Ints)a >> 16) * ((Ints)b >> 16));                  \
  }

#define LEAR_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define LEAR_BEGIN_TARGET(features) \
  LEAR_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define LEAR_END_TARGET LEAR_PRAGMA(clang attribute pop)
#else
#define LEAR_BEGIN_TARGET(features) LEAR_PRAGMA(GCC push_options) LEAR_PRAGMA(GCC target(features))
#define LEAR_END_TARGET LEAR_PRAGMA(GCC pop_options)
#endif
