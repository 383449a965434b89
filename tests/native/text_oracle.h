// What must hold of the text parser on any bytes. The fuzzer and the tests share it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>

#include "check.h"
#include "text.h"

inline std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> fields;
  for (size_t at = 0; (at = text.find_first_not_of(separators, at)) != text.npos;) {
    const size_t end = std::min(text.find_first_of(separators, at), text.size());
    fields.emplace_back(text.substr(at, end - at));
    at = end;
  }
  return fields;
}

// Unlike ==, it tells -0 from 0.
inline bool same_bits(float a, float b) { return std::memcmp(&a, &b, sizeof a) == 0; }

inline bool is_number(const std::string& field, float& value) {
  char* end;
  value = std::strtof(field.c_str(), &end);
  return field.find_first_not_of("0123456789+-.eE") == field.npos && *end == '\0' &&
         std::isfinite(value);
}

inline void check_round_trip(const std::vector<float>& values) {
  if (values.empty()) return;
  const std::string text = lear::format_rows("word", values.data(), 1, values.size());
  const lear::Rows rows = lear::parse_rows(text, values.size());
  CHECK(rows.words == "word\n");
  CHECK(std::equal(values.begin(), values.end(), rows.values.begin(), same_bits));
}

// The last `dim` fields of each line read are its values, as strtof has them, and the others its
// word. A line of one word and `dim` numbers is never refused.
inline lear::Rows checked_parse(std::string_view text, size_t dim) {
  constexpr std::string_view kBlanks = " \t\r";
  const std::vector<char> exact(text.begin(), text.end());  // no terminator hides an overrun
  const lear::Rows rows = lear::parse_rows({exact.data(), exact.size()}, dim);
  CHECK(rows.consumed <= text.size());
  const std::string_view read = text.substr(0, rows.consumed);
  const size_t unended = !read.empty() && read.back() != '\n';
  CHECK(rows.lines == std::count(read.begin(), read.end(), '\n') + unended);
  const auto words = split(rows.words, "\n");
  CHECK(rows.values.size() == words.size() * dim);
  size_t row = 0;
  float value;
  for (const std::string& line : split(read, "\n")) {
    auto fields = split(line, kBlanks);
    if (fields.empty()) continue;
    CHECK(row < words.size() && fields.size() + (words[row] == " ") > dim);
    for (size_t i = dim; i-- > 0; fields.pop_back()) {
      CHECK(is_number(fields.back(), value) && same_bits(value, rows.values[row * dim + i]));
    }
    CHECK(fields == split(words[row++], kBlanks));
  }
  CHECK(row == words.size());
  if (const std::string_view rest = text.substr(rows.consumed); !rest.empty()) {
    const auto fields = split(rest.substr(0, rest.find('\n')), kBlanks);
    const auto number = [&](const std::string& field) { return is_number(field, value); };
    CHECK(!unended && !fields.empty());
    CHECK(fields.size() != dim + 1 || !std::all_of(fields.begin() + 1, fields.end(), number));
  }
  check_round_trip(rows.values);
  return rows;
}
