// Rows of "word number number ..." to and from floats. Words stay bytes: Python decodes them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace lear {

struct Rows {
  std::string words;  // each followed by a line feed
  std::vector<float> values;
  size_t lines = 0;     // those read, blank ones included
  size_t consumed = 0;  // bytes; short of the whole text if a line is not a row of `dim` numbers
};

// Lines end at a line feed. A word may hold spaces, as long as it cannot be taken for a row with
// too many numbers, or be one space. NaN and infinity are not numbers.
Rows parse_rows(std::string_view text, size_t dim);

// Writes each value in the fewest digits that read back exactly. `words` is as in Rows.
std::string format_rows(std::string_view words, const float* values, size_t rows, size_t dim);

}  // namespace lear
