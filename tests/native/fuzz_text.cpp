// The libFuzzer target. The first byte chooses the dimension.
#include <cstdint>

#include "text_oracle.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const size_t dim = 1 + data[0] % 4;
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
  checked_parse(text, dim);

  // The writer gets the same bytes, as words and as floats.
  std::vector<float> values(text.size() / sizeof(float));
  std::copy_n(text.data(), values.size() * sizeof(float), reinterpret_cast<char*>(values.data()));
  lear::format_rows(text, values.data(), values.size() / dim, dim);
  const auto unreadable = [](float value) { return !std::isfinite(value); };
  values.erase(std::remove_if(values.begin(), values.end(), unreadable), values.end());
  check_round_trip(values);
  return 0;
}
