// What kernels.inc needs to know of an instruction set.
#pragma once

#define LEAR_LANES(name, lanes)                                                     \
  [[maybe_unused]] constexpr const char* kName = name;                              \
  constexpr size_t kLanes = lanes;                                                  \
  using Floats = float __attribute__((vector_size(4 * lanes)));                     \
  using Ints [[maybe_unused]] = int32_t __attribute__((vector_size(4 * lanes)));    \
  using Halves [[maybe_unused]] = uint16_t __attribute__((vector_size(4 * lanes))); \
  using Bits [[maybe_unused]] = uint32_t __attribute__((vector_size(4 * lanes)))

// Each lane holds two signed 16-bit values, and gets the sum of their two products. Vector
// extensions cannot name the instruction that does this; here it is for targets without one.
#define LEAR_PORTABLE_MULTIPLY_PAIRS                                   \
  inline Bits multiply_pairs(Bits a, Bits b) {                         \
    return (Bits)(((Ints)(a << 16) >> 16) * ((Ints)(b << 16) >> 16)) + \
           (Bits)(((Ints)a >> 16) * ((Ints)b >> 16));                  \
  }

// Likewise for the rounded product of signed 16-bit values, over 2^15.
#define LEAR_PORTABLE_MULTIPLY_FRACTIONS                                                           \
  inline Halves multiply_fractions(Halves a, Halves b) {                                           \
    for (size_t i = 0; i < 2 * kLanes; ++i) a[i] = (int16_t(a[i]) * int16_t(b[i]) + 0x4000) >> 15; \
    return a;                                                                                      \
  }

// Mining's add_quads and top_sum (see kernels.cpp), for targets without an 8-bit product.
#define LEAR_PORTABLE_ADD_QUADS                                                 \
  inline Bits add_quads(Bits sums, Bits rows, Bits columns) {                   \
    using Shorts = int16_t __attribute__((vector_size(sizeof(Bits))));          \
    const Halves a = (Halves)rows, b = (Halves)columns;                         \
    return (Bits)((Halves)sums + (a & 0xff) * (Halves)((Shorts)(b << 8) >> 8) + \
                  (a >> 8) * (Halves)((Shorts)b >> 8));                         \
  }                                                                             \
  LEAR_TOP_SUM_OF_HALVES
#define LEAR_TOP_SUM_OF_HALVES \
  inline Bits top_sum(Bits sums) { return (sums & 0xffff0000) + (sums << 16); }

#define LEAR_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define LEAR_BEGIN_TARGET(features) \
  LEAR_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define LEAR_END_TARGET LEAR_PRAGMA(clang attribute pop)
#else
#define LEAR_BEGIN_TARGET(features) LEAR_PRAGMA(GCC push_options) LEAR_PRAGMA(GCC target(features))
#define LEAR_END_TARGET LEAR_PRAGMA(GCC pop_options)
#endif

// ARM's dot-product extension. Each lane gains the four products of its signed 8-bit values. It is
// assembly because older compilers declare the intrinsic only if the whole file may use it.
#ifdef __clang__
#define LEAR_BEGIN_DOT_PRODUCT LEAR_BEGIN_TARGET("dotprod")
#elif defined(__ARM_FEATURE_DOTPROD)
#define LEAR_BEGIN_DOT_PRODUCT LEAR_BEGIN_TARGET("+dotprod")
#else
#define LEAR_BEGIN_DOT_PRODUCT LEAR_BEGIN_TARGET("arch=armv8.2-a+dotprod")
#endif
#define LEAR_ADD_SIGNED_QUADS                                        \
  inline Bits add_signed_quads(Bits sums, Bits a, Bits b) {          \
    asm("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b)); \
    return sums;                                                     \
  }
