// A minimal test runner: TEST defines a case, and a failed CHECK aborts with its place.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

struct Case {
  const char* name;
  void (*run)();
};
inline std::vector<Case> cases;

[[noreturn]] inline void fail(const char* file, int line, const char* condition) {
  std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  std::abort();
}

#define CHECK(...) ((__VA_ARGS__) ? void() : fail(__FILE__, __LINE__, #__VA_ARGS__))

#define TEST(name)                                                         \
  static void name();                                                      \
  static const bool name##_known = (cases.push_back({#name, name}), true); \
  static void name()

template <class Error, class Call>
bool throws(Call call) {
  try {
    call();
  } catch (const Error&) {
    return true;
  }
  return false;
}
