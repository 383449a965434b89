// Which batches of a round read each word. Most words are read by one alone, which may then update
// them at once, while they are in its cache: the result is the same as at the end of the round.
#pragma once

#include <algorithm>
#include <vector>

#include "problem.h"

namespace lear {

class Readers {
 public:
  // Words that collide in the table only count as shared.
  Readers() = default;
  explicit Readers(size_t words) : marks_(16 * words) {}

  void clear() {
    std::fill(marks_.begin(), marks_.end(), kNone);
    anyone_ = false;
  }

  // `batch` is its place in the round.
  void add(size_t batch, const Pair* pairs, size_t count) {
    const auto own = static_cast<uint8_t>(batch);
    bool third_word = false;
    for (size_t p = 0; p < count; ++p) {
      for (const int32_t row : {pairs[p].left, pairs[p].right}) {
        uint8_t& mark = marks_[place(row)];
        mark = ((mark == kNone) | (mark == own)) ? own : kShared;
        third_word |= (row != pairs[0].left) & (row != pairs[0].right);
      }
    }
    anyone_ |= !third_word;  // its negative is drawn from the whole vocabulary
  }

  void expect(int32_t row) const { __builtin_prefetch(&marks_[place(row)]); }
  bool shared(int32_t row) const { return anyone_ || marks_[place(row)] == kShared; }

 private:
  static constexpr uint8_t kNone = 254, kShared = 255;
  static_assert(kMaxRound <= kNone);

  size_t place(int32_t row) const { return spread(row, marks_.size()); }

  std::vector<uint8_t> marks_;
  bool anyone_ = false;
};

}  // namespace lear
