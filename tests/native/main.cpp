// Runs every case, or those whose name starts with an argument.
#include <algorithm>
#include <string_view>

#include "check.h"

int main(int count, char** arguments) {
  size_t passed = 0;
  for (const Case& test : cases) {
    const auto names = [&](const char* prefix) {
      return std::string_view(test.name).find(prefix) == 0;
    };
    if (count > 1 && std::none_of(arguments + 1, arguments + count, names)) continue;
    std::fprintf(stderr, "%s\n", test.name);
    test.run();
    ++passed;
  }
  std::fprintf(stderr, "%zu passed\n", passed);
  return passed == 0;
}
