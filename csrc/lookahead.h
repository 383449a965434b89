// The rows of a thread's next batch, for mining to fetch a few at a time: it is bound by arithmetic
// and leaves the memory idle. Asking for them all at once would only wait for them.
#pragma once

#include "problem.h"

namespace lear {

class Lookahead {
 public:
  Lookahead() = default;
  Lookahead(const Space& space, const Pair* pairs, size_t count)
      : space_(space), pairs_(pairs), words_(2 * count) {}

  // Writes the addresses of up to `words` rows that have not been fetched, and returns how many.
  size_t take(size_t words, const float** rows) {
    size_t count = 0;
    for (; count < words && done_ < words_; ++done_) {
      const Pair& pair = pairs_[done_ / 2];
      rows[count++] = space_.row(done_ % 2 ? pair.right : pair.left);
    }
    return count;
  }

 private:
  Space space_{};
  const Pair* pairs_ = nullptr;
  size_t words_ = 0, done_ = 0;
};

}  // namespace lear
