#include <cfloat>
#include <random>

#include "text_oracle.h"

namespace {

// checked_parse compares what it reads with strtof.
bool reads(const std::string& number) { return checked_parse("word " + number, 1).consumed > 0; }

std::string printed(const char* format, int digits, double value) {
  char text[512];
  std::snprintf(text, sizeof text, format, digits, value);
  return text;
}

std::vector<float> floats_of_every_size(size_t count) {
  std::mt19937 engine(1);
  std::vector<float> values{0.0f, -0.0f, FLT_MIN, FLT_TRUE_MIN, -FLT_TRUE_MIN};
  while (values.size() < count) {
    const uint32_t bits = engine();
    float value;
    std::memcpy(&value, &bits, sizeof value);
    if (std::abs(value) < 3e38f) values.push_back(value);
  }
  return values;
}

}  // namespace

TEST(text_reads_numbers_as_strtof_does) {
  for (const char* number : {"0", "-0", "+1.", ".5", "1E5", "1e+05", "16777217", "7e-46", "1e-999",
                             "3.4028235e38", "0e999", "9999999999999999999", "18446744073709551616",
                             "0.000000000000000000000000123", "1.00000005960464477539062500001"}) {
    CHECK(reads(number));
  }
  int digits = 0;
  for (const float value : floats_of_every_size(3000)) {
    digits = (digits + 1) % 25;
    CHECK(reads(printed("%.*e", digits, value)) && reads(printed("%.*f", digits, value)));
  }
}

TEST(text_rounds_halfway_cases_as_strtof_does) {
  for (const float value : floats_of_every_size(2000)) {
    const double halfway = (double{value} + std::nextafter(value, FLT_MAX)) / 2;
    for (const int digits : {15, 16, 17, 18, 120}) CHECK(reads(printed("%.*e", digits, halfway)));
  }
}

// Found by fuzzing: an exponent of over nine digits was refused, whatever its value.
TEST(text_reads_exponents_of_any_length) {
  CHECK(reads("07e-96547906252") && reads("1e0000000001") && reads("0e99999999999999999999999"));
  CHECK(reads("1e-18446744073709551617") && !reads("1e18446744073709551617"));
}

TEST(text_refuses_what_is_not_a_finite_number) {
  for (const char* field : {"", "-", ".", "e5", "1e", "1e+", "1e5x", "1.2.3", "--1", "1,5", "0x10",
                            "nan", "inf", "-infinity", "3.4028236e38", "1e39"}) {
    CHECK(!reads(field));
  }
}

TEST(text_keeps_phrases_and_skips_blank_lines) {
  const auto rows = checked_parse("a 1 2\r\n\n \t\n. . . 3 4 \nroute 66\t5 6\n1990 7 8", 2);
  CHECK(rows.words == "a\n. . .\nroute 66\n1990\n" && rows.lines == 6);
  CHECK(rows.values == std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8});
}

TEST(text_stops_at_the_first_bad_line) {
  for (const std::string bad : {"b 1", "b 1 2 3", "b 1 nan", "b 1 2 c 3 4", "b"}) {
    const auto rows = checked_parse("a 1 2\n" + bad + "\nc 5 6\n", 2);
    CHECK(rows.words == "a\n" && rows.lines == 1 && rows.consumed == 6);
  }
}

TEST(text_writes_the_fewest_digits_that_read_back) {
  const float values[] = {0.1f, -2, 1e-10f, 0.27204f};
  CHECK(lear::format_rows("a\nb c\n", values, 2, 2) == "a 0.1 -2\nb c 1e-10 0.27204\n");
  check_round_trip(floats_of_every_size(50000));
  check_round_trip({FLT_MAX, -FLT_MAX});
}
