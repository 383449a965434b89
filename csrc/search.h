// The exact top-k search.
//
// A pair's score is computed in double precision. To spare most pairs that, rows and queries are
// rounded to 8 or 16 bits, and their integer product bounds the score from both sides (screen.h).
// Each query keeps the rows that the bounds cannot rule out, and only those are scored
// (shortlist.h). So neither the threads nor the rounding have any say in the result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "problem.h"
#include "targets.h"

namespace lear::search {

// Higher is better. numerics/scores.py has the first four, which leave out all-zero vectors. The
// last is minus half the squared distance.
enum class Rule { kSimilar, kAbove, kBelow, kJustAbove, kEuclidean };

// One of the pointers is set. Doubles are for the Euclidean rule.
struct Matrix {
  const float* floats;
  const double* doubles;
  size_t rows, dim;
};

struct Request {
  Matrix queries, points;
  size_t k;
  Rule rule;
  Distance distance;
  const int32_t* skip;  // null, or for each query a row that it must not take
  const bool* hidden;   // null, or for each row whether all queries pass it over
  // The result: k rows to a query, ascending, and then -1 if it has fewer. Ties go to lower rows.
  int32_t* rows;
  double* scores;  // may be null, and then fewer pairs need scoring
  // Null, or a score for each query below which rows may be passed over, which is faster. A query's
  // result is exact if it has k rows that reach this score.
  const double* floors = nullptr;
};

struct Screen;
const Screen& screen_for(Target target);

// Calls `poll`, which may throw, on the caller's thread a few times a second.
// Throws std::overflow_error if a vector holds NaN or infinity, or its square would.
void top_k(const Request& request, const Screen& screen, size_t threads,
           const std::function<void()>& poll);

}  // namespace lear::search
