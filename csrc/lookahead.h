// The rows of a thread's next batch, for the kernels to fetch one at a time: they are bound by
// arithmetic and leave the memory idle. Asking for them all at once would only wait for them.
#pragma once

#include "problem.h"

namespace lear {

class Lookahead {
 public:
  explicit Lookahead(const Space& space, const Pair* pairs = nullptr, size_t count = 0)
      : space_(space), pairs_(pairs), current_(space.weights), words_(2 * count) {}

  // The next row that has not been fetched. After the last, it repeats that one.
  const float* take() {
    if (done_ < words_) {
      if (done_ % kGroup == 0) touch_group();
      current_ = row(done_++);
    }
    return current_;
  }

 private:
  static constexpr size_t kGroup = 8;

  const float* row(size_t word) const {
    return space_.row(word % 2 ? pairs_[word / 2].right : pairs_[word / 2].left);
  }

  // The first access to a row waits for its page's address, and side by side these waits overlap.
  // It is to the row's end, which may lie one cache line past those that the kernels fetch.
  void touch_group() const {
    for (size_t word = done_; word < done_ + kGroup && word < words_; ++word) {
      __builtin_prefetch(row(word) + space_.dim - 1, 0, 2);
    }
  }

  Space space_;
  const Pair* pairs_;
  const float* current_;
  size_t words_, done_ = 0;
};

}  // namespace lear
