// The inner loops of the search, compiled once per instruction set and chosen at run time.
//
// Every score is u.v + bias(u) + bias(v) + shape(key(u), key(v)), where u and v are the query and
// the row (or their directions) less a common centre. With u' and v' their roundings,
//   |u.v - u'.v'| <= |u - u'| |v| + |u'| |v - v'|,
// which is the margin. The centre keeps it narrow for vectors that all point one way.
#pragma once

#include "search.h"

namespace lear::search {

constexpr size_t kBundle = 6;  // queries that meet a panel of rows together

// With x the query's key and y the row's: 0; (y - x) / (x + y); (y - x) / max(x, y); min(y - x, 0).
enum class Shape { kNone, kOverSum, kOverLarger, kHinge };

enum Field {
  kStep,   // what one unit of the integer code is worth
  kBias,   // NaN for a row that no query may take
  kKey,    // of the length
  kNorm,   // at least |v| and |v'|
  kError,  // at least |v - v'|
  kSlack,  // covers float32's rounding; infinite for a vector past its range
  kFields
};

// Vectors side by side, one to a lane: a panel of rows, or a bundle of queries.
struct Coded {
  uint32_t* codes;  // [depth][width], four 8-bit or two 16-bit values to an element
  float* fields;    // [kFields][width]
};

// The rows that a query has not ruled out, in ascending order, with the bounds of their scores.
struct Candidates {
  int32_t* rows;
  float *lower, *upper;
  size_t count;
  float floor;  // k rows are known to score this much, or the request wants none below it
};

struct Sums {
  double product, square;
};

struct Rounding {
  double step, error;
};

// A precision to screen in.
struct Code {
  size_t values;  // to an element
  // Rounds `norm`-long centred values, zero past their end, into `depth` elements of a lane. Where
  // the product wants the rows unsigned, a query's lane goes on with the starts of its sums, which
  // cancel the rows' offset. They take no more room than the fine code and one element.
  Rounding (*round)(const float* centred, size_t depth, double norm, bool is_query,
                    uint32_t* codes);
  // out[query][row] = the product of their codes
  void (*multiply)(const uint32_t* bundle, const uint32_t* panel, size_t depth, int32_t* out);

  size_t depth(size_t dim) const { return (dim + values - 1) / values; }
};

struct Screen {
  size_t width;  // rows in a panel
  const Code* fine;
  const Code* coarse;  // null where 8 bits are no faster
  // The vector's product with the row, and the row's square.
  Sums (*angle)(const double* vector, const float* row, size_t dim);
  // The same in float32.
  Sums (*rough_angle)(const float* vector, const float* row, size_t dim);
  // Their squared distance.
  double (*separation)(const double* vector, const Matrix& matrix, size_t row);
  // out = row * scale - centre
  void (*recentre)(const Matrix& matrix, size_t row, double scale, const double* centre,
                   float* out);
  // Appends to each of a bundle's `count` lists the panel's rows whose upper bound reaches its
  // floor. Returns a bit for each list that grew. `sign` multiplies the shape.
  unsigned (*sift)(const int32_t* products, const float* bundle, const float* panel,
                   int32_t first_row, Shape shape, float sign, Candidates* const* lists,
                   size_t count);
  size_t (*count_at_least)(const float* values, size_t count, float bound);
};

constexpr size_t kOverrun = 32;  // floats that `round` may read past the dimension

}  // namespace lear::search
