#include "text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace lear {
namespace {

constexpr int kMaxPower = 60;
constexpr ptrdiff_t kMaxDigits = 19;                // what 64 bits hold
constexpr int64_t kMaxExponent = int64_t{1} << 48;  // any larger one gives the same float

const auto kPowers = [] {
  std::array<double, 2 * kMaxPower + 1> powers{};
  for (int i = 0; i <= 2 * kMaxPower; ++i) powers[i] = std::pow(10.0, i - kMaxPower);
  return powers;
}();

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

const char* skip_blanks(const char* at, const char* end) {
  while (at != end && is_blank(*at)) ++at;
  return at;
}

const char* skip_field(const char* at, const char* end) {
  while (at != end && !is_blank(*at)) ++at;
  return at;
}

bool read_sign(const char*& at, const char* end) {
  if (at == end) return false;
  const bool negative = *at == '-';
  at += negative | (*at == '+');
  return negative;
}

ptrdiff_t read_digits(const char*& at, const char* end, uint64_t& number) {
  const char* start = at;
  for (; at != end && is_digit(*at); ++at) number = number * 10 + (*at - '0');
  return at - start;
}

// The same, with no branch on the first eight digits: a fraction's length cannot be predicted.
ptrdiff_t read_fraction(const char*& at, const char* end, uint64_t& number) {
  constexpr uint64_t kBytes = 0x0101010101010101;
  static constexpr uint64_t kTens[] = {1,      10,      100,      1000,     10000,
                                       100000, 1000000, 10000000, 100000000};
  if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || end - at < 8)
    return read_digits(at, end, number);
  uint64_t word;
  std::memcpy(&word, at, sizeof word);
  word ^= '0' * kBytes;
  // Set in each byte over 9. A carry spoils only those after the first.
  const uint64_t others = ((word + 0x76 * kBytes) | word) & 0x80 * kBytes;
  const int count = others ? __builtin_ctzll(others) / 8 : 8;
  if (count == 0) return 0;
  word <<= 64 - 8 * count;
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;  // digits join in twos, fours and eights
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  word = (word * 10000 + (word >> 32)) & 0xffffffff;
  number = number * kTens[count] + word;
  at += count;
  return count + read_digits(at, end, number);
}

// The product is within a few units of a double's last place, which settles the nearest float
// unless it lies that close to halfway between two.
bool round_quickly(uint64_t digits, int64_t power, float& value) {
  if (std::abs(power) > kMaxPower) return false;
  const double product = static_cast<double>(digits) * kPowers[power + kMaxPower];
  if (digits != 0 && (product < 1e-37 || product > 1e38)) return false;
  uint64_t bits;
  std::memcpy(&bits, &product, sizeof bits);
  value = static_cast<float>(product);
  return (bits & 0x1fffffff) - (0x10000000 - 8) > 16;
}

// Without its decimal point, a number reads the same in every locale.
float round_slowly(const char* begin, const char* end, int64_t power) {
  std::string text;
  std::copy_if(begin, end, std::back_inserter(text), is_digit);
  return std::strtof((text + 'e' + std::to_string(power)).c_str(), nullptr);
}

// Returns the end of the field at `at`, or null if it is not a finite number.
const char* read_number(const char* at, const char* end, float& value) {
  const bool negative = read_sign(at, end);
  const char* first = at;
  uint64_t digits = 0;
  const ptrdiff_t whole = read_digits(at, end, digits);
  const ptrdiff_t fraction = at != end && *at == '.' ? read_fraction(++at, end, digits) : 0;
  if (whole + fraction == 0) return nullptr;
  const char* last = at;
  int64_t power = -fraction;
  if (at != end && !is_blank(*at)) {
    if (*at != 'e' && *at != 'E') return nullptr;
    const bool down = read_sign(++at, end);
    const char* start = at;
    int64_t exponent = 0;
    for (; at != end && is_digit(*at); ++at) {
      exponent = std::min(exponent * 10 + (*at - '0'), kMaxExponent);
    }
    if (at == start || (at != end && !is_blank(*at))) return nullptr;
    power += down ? -exponent : exponent;
  }
  const auto significant = [&] {
    return last - std::find_if(first, last, [](char c) { return c > '0'; });
  };
  const bool fits = whole + fraction <= kMaxDigits || significant() <= kMaxDigits;
  if (!fits || !round_quickly(digits, power, value)) {
    value = round_slowly(first, last, power);
    if (std::isinf(value)) return nullptr;
  }
  value *= static_cast<float>(1 - 2 * negative);  // no branch: signs cannot be predicted
  return at;
}

// Reads the numbers that follow `word_end`, which moves past any field that is not a number.
bool read_values(const char*& word_end, const char* end, size_t dim, float* values) {
  size_t count = 0;
  for (const char* at = word_end; (at = skip_blanks(at, end)) != end;) {
    float value;
    if (const char* next = read_number(at, end, value)) {
      if (count == dim) return false;
      values[count++] = value;
      at = next;
    } else {
      if (count > 0 && count + 1 >= dim) return false;  // two rows run together, not a phrase
      word_end = at = skip_field(at, end);
      count = 0;
    }
  }
  return count == dim;
}

// Returns the end of the line's word, or null if the line is not a row.
const char* read_row(const char* begin, const char* end, size_t dim, float* values) {
  const char* word_end = skip_field(begin, end);
  if (read_values(word_end, end, dim, values)) return word_end;
  word_end = std::find(begin, end, '\t');  // a tab sets off a phrase that ends in a number
  return read_values(word_end, end, dim, values) ? word_end : nullptr;
}

}  // namespace

Rows parse_rows(std::string_view text, size_t dim) {
  Rows rows;
  std::vector<float> values(dim);
  rows.values.reserve(text.size() / 6);
  for (; rows.consumed < text.size(); ++rows.lines) {
    const size_t stop = std::min(text.find('\n', rows.consumed), text.size());
    const char* end = text.data() + stop;
    const char* line = text.data() + rows.consumed;
    const char* begin = skip_blanks(line, end);
    if (begin != end) {
      const char* word_end = read_row(begin, end, dim, values.data());
      if (!word_end && begin == line + 2 && *line == ' ') {  // the word may be that space
        begin = line;
        word_end = line + 1;
        if (!read_values(word_end, end, dim, values.data()) || word_end != line + 1) break;
      }
      if (!word_end) break;
      rows.words.append(begin, word_end).push_back('\n');
      rows.values.insert(rows.values.end(), values.begin(), values.end());
    }
    rows.consumed = std::min(stop + 1, text.size());
  }
  return rows;
}

std::string format_rows(std::string_view words, const float* values, size_t rows, size_t dim) {
  constexpr size_t kWidest = 16;  // " -1.23456789e-38"
  std::string text(words.size() + rows * (dim * kWidest + 1), '\0');
  char* at = text.data();
  for (size_t row = 0; row < rows; ++row) {
    const std::string_view word = words.substr(0, words.find('\n'));
    words.remove_prefix(std::min(word.size() + 1, words.size()));
    at = std::copy(word.begin(), word.end(), at);
    for (size_t i = 0; i < dim; ++i) {
      *at++ = ' ';
      at = std::to_chars(at, at + kWidest - 1, *values++).ptr;
    }
    *at++ = '\n';
  }
  text.resize(at - text.data());
  return text;
}

}  // namespace lear
