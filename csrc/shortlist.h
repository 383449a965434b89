// One query's way from bounds to its exact top k.
#pragma once

#include <memory>

#include "scoring.h"

namespace lear::search {

class Shortlist {
 public:
  Shortlist(const Scoring& scoring, size_t query);

  // Call it after each row or panel is added. Returns the number of rows that it had to score.
  size_t make_room() { return candidates.count < limit_ ? 0 : shrink(); }
  void offer(size_t row, Estimate estimate);
  // Writes the query's part of the result.
  void finish();

  Candidates candidates;

 private:
  size_t shrink();
  void drop_skipped();
  void raise_floor();
  size_t settle(bool all_scores, std::vector<double>& scores);
  float threshold(const float* values) const;

  const Scoring& scoring_;
  const size_t query_, k_, capacity_;
  size_t limit_;
  std::unique_ptr<int32_t[]> rows_;
  std::unique_ptr<float[]> bounds_;
};

}  // namespace lear::search
