#include "shortlist.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace lear::search {
namespace {

constexpr size_t kSpare = 32;      // places, so that a short list is not shrunk at every row
constexpr size_t kScoreAhead = 4;  // rows that are on their way from memory
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Floats as integers in the same order, and back: the map is its own inverse.
int32_t flipped(int32_t bits) { return bits < 0 ? bits ^ INT32_MAX : bits; }

int32_t rank_of(float value) {
  int32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return flipped(bits);
}

float value_at(int64_t rank) {
  const int32_t bits = flipped(static_cast<int32_t>(rank));
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// Rounded outwards, so that they bound the double.
float float_below(double value) { return std::nextafter(static_cast<float>(value), -INFINITY); }
float float_above(double value) { return std::nextafter(static_cast<float>(value), INFINITY); }

}  // namespace

Shortlist::Shortlist(const Scoring& scoring, size_t query)
    : scoring_(scoring),
      query_(query),
      k_(scoring.request.k),
      capacity_(std::min(8 * k_ + 8 * kSpare, scoring.request.points.rows + 1)),
      limit_(std::min(2 * k_ + kSpare, capacity_)) {
  const size_t room = capacity_ + scoring.screen.width;
  rows_.reset(new int32_t[room]);
  bounds_.reset(new float[2 * room]);
  const double* floors = scoring.request.floors;
  const float floor = floors ? float_below(floors[query]) : -INFINITY;
  candidates = {rows_.get(), bounds_.get(), bounds_.get() + room, 0, floor};
}

void Shortlist::offer(size_t row, Estimate estimate) {
  const size_t at = candidates.count++;
  candidates.rows[at] = static_cast<int32_t>(row);
  candidates.lower[at] = float_below(estimate.score - estimate.margin);
  candidates.upper[at] = float_above(estimate.score + estimate.margin);
}

size_t Shortlist::shrink() {
  raise_floor();
  size_t scored = 0;
  if (2 * candidates.count + kSpare > capacity_ && capacity_ <= scoring_.request.points.rows) {
    std::vector<double> scores;
    scored = settle(true, scores);
    candidates.count = 0;
    for (size_t i = 0; i < scores.size(); ++i) offer(candidates.rows[i], {scores[i], 0});
    raise_floor();
  }
  limit_ = std::min(2 * candidates.count + kSpare, capacity_);
  return scored;
}

// Testing for it here, and not as each row is added, keeps it out of the inner loop.
void Shortlist::drop_skipped() {
  if (!scoring_.request.skip) return;
  Candidates& list = candidates;
  const int32_t skip = scoring_.request.skip[query_];
  const size_t at = std::lower_bound(list.rows, list.rows + list.count, skip) - list.rows;
  if (at == list.count || list.rows[at] != skip) return;
  std::copy(list.rows + at + 1, list.rows + list.count, list.rows + at);
  std::copy(list.lower + at + 1, list.lower + list.count, list.lower + at);
  std::copy(list.upper + at + 1, list.upper + list.count, list.upper + at);
  --list.count;
}

// A bound that k of the values reach and at most k pass, given that there are k. Counting
// has no branch to mispredict, which makes bisection several times faster than a partition.
float Shortlist::threshold(const float* values) const {
  int64_t low = rank_of(-INFINITY), high = int64_t{rank_of(INFINITY)} + 1;
  while (high - low > 1) {
    const int64_t middle = low + (high - low) / 2;
    const size_t count = scoring_.screen.count_at_least(values, candidates.count, value_at(middle));
    if (count == k_) return value_at(middle);
    (count > k_ ? low : high) = middle;
  }
  return value_at(low);
}

void Shortlist::raise_floor() {
  drop_skipped();
  Candidates list = candidates;
  if (list.count < k_) return;
  list.floor = std::max(list.floor, threshold(list.lower));
  list.count = 0;
  for (size_t i = 0; i < candidates.count; ++i) {
    const float upper = list.upper[i];
    list.rows[list.count] = list.rows[i];
    list.lower[list.count] = list.lower[i];
    list.upper[list.count] = upper;
    list.count += upper >= list.floor;
  }
  candidates = list;
}

// Leaves the rows of the top k at the front, and gives their scores. Without `all_scores`, a row
// that the bounds alone put among them gets infinity. Returns the number of rows that it scored.
size_t Shortlist::settle(bool all_scores, std::vector<double>& scores) {
  const Candidates& list = candidates;
  const Scoring::Query query = scoring_.query(query_);
  const float floor = list.count < k_ ? -INFINITY : threshold(list.lower);
  const float ceiling = all_scores         ? INFINITY
                        : list.count <= k_ ? -INFINITY
                                           : threshold(list.upper);
  scores.assign(list.count, NAN);
  std::vector<uint32_t> due(list.count + 1);
  size_t scored = 0;
  const auto score_where = [&](auto wanted) {
    size_t count = 0;
    for (size_t i = 0; i < list.count; ++i) {
      due[count] = static_cast<uint32_t>(i);
      count += wanted(i);
    }
    for (size_t d = 0; d < count + kScoreAhead; ++d) {
      if (d < count) scoring_.prefetch(list.rows[due[d]]);
      if (d < kScoreAhead) continue;
      const size_t i = due[d - kScoreAhead];
      scores[i] = scoring_.score(query, list.rows[i]);
    }
    scored += count;
  };

  // First the k most promising. The least of their scores rules out most of the others.
  score_where([&](size_t i) { return (list.lower[i] >= floor) & (list.lower[i] <= ceiling); });
  double least = kInfinity;
  for (size_t i = 0; i < list.count; ++i) {
    if (list.lower[i] > ceiling) {
      scores[i] = kInfinity;
      least = std::min<double>(least, list.lower[i]);
    } else if (scores[i] < least) {
      least = scores[i];
    }
  }
  score_where([&](size_t i) { return (list.lower[i] < floor) & (list.upper[i] >= least); });

  std::vector<double> best(list.count + 1);
  size_t count = 0;
  for (const double score : scores) {
    best[count] = score;
    count += score >= least;
  }
  size_t ties = count;  // places for rows that score just `least`
  if (count > k_) {
    std::nth_element(best.begin(), best.begin() + k_ - 1, best.begin() + count, std::greater());
    least = best[k_ - 1];
    ties = std::count(best.begin(), best.begin() + k_, least);
  }
  count = 0;
  for (size_t i = 0; i < list.count; ++i) {
    const double score = scores[i];
    list.rows[count] = list.rows[i];
    scores[count] = score;
    count += score > least;
    if (score == least && ties > 0) ++count, --ties;
  }
  scores.resize(count);
  return scored;
}

void Shortlist::finish() {
  const Request& request = scoring_.request;
  std::vector<double> scores;
  raise_floor();
  settle(request.scores != nullptr, scores);
  int32_t* rows = request.rows + query_ * k_;
  std::fill(std::copy_n(candidates.rows, scores.size(), rows), rows + k_, -1);
  if (!request.scores) return;
  std::copy(scores.begin(), scores.end(), request.scores + query_ * k_);
  std::fill_n(request.scores + query_ * k_ + scores.size(), k_ - scores.size(), -kInfinity);
}

}  // namespace lear::search
