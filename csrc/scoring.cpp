#include "scoring.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "memory.h"

namespace lear::search {
namespace {

constexpr size_t kCentreSample = 64;  // rows
constexpr double kRounding = 2e-6;    // well over what a dozen float32 operations lose
constexpr double kRange = 1e17;       // products of two values within this factor of 1 fit float32

double finite(double square) {
  if (!(square < 1e300)) throw std::overflow_error("a vector is not finite");
  return square;
}

Shape shape_of(const Request& request) {
  if (request.rule == Rule::kJustAbove) return Shape::kHinge;
  if (request.rule != Rule::kAbove && request.rule != Rule::kBelow) return Shape::kNone;
  if (request.distance == Distance::kD1) return Shape::kNone;  // it is in the biases
  return request.distance == Distance::kD2 ? Shape::kOverSum : Shape::kOverLarger;
}

double asymmetry(double specific, double general, Distance distance) {
  const double gap = specific - general;
  if (distance == Distance::kD1) return gap;
  return gap / (distance == Distance::kD2 ? specific + general : std::max(specific, general));
}

void copy_row(const Matrix& matrix, size_t row, double* out) {
  if (matrix.floats) {
    std::copy_n(matrix.floats + row * matrix.dim, matrix.dim, out);
  } else {
    std::copy_n(matrix.doubles + row * matrix.dim, matrix.dim, out);
  }
}

}  // namespace

Scoring::Scoring(const Request& request, const Screen& screen)
    : request(request),
      screen(screen),
      shape(shape_of(request)),
      sign(request.rule == Rule::kBelow ? -1 : 1),
      centre_(request.points.dim) {
  const Matrix& points = request.points;
  const size_t sample = std::min(points.rows, kCentreSample);
  std::vector<double> values(points.dim);
  for (size_t s = 0; s < sample; ++s) {
    const size_t row = s * points.rows / sample;
    if (hidden(row)) continue;
    copy_row(points, row, values.data());
    double scale = 1.0 / sample;
    if (angular()) {
      const Sums sums = screen.angle(values.data(), points.floats + row * points.dim, points.dim);
      scale = sums.square > 0 ? scale / std::sqrt(sums.square) : 0;
    }
    for (size_t i = 0; i < points.dim; ++i) centre_[i] += values[i] * scale;
  }
  for (const double value : centre_) centre_square_ += value * value;
}

Scoring::Query Scoring::query(size_t index) const {
  const Matrix& queries = request.queries;
  Query query{std::vector<double>(queries.dim), {}, 0};
  copy_row(queries, index, query.values.data());
  if (angular()) {
    const float* row = queries.floats + index * queries.dim;
    query.length = std::sqrt(finite(screen.angle(query.values.data(), row, queries.dim).square));
    if (query.length == 0) return query;
    const double scale = 1 / query.length;
    query.direction.resize(queries.dim);
    for (size_t i = 0; i < queries.dim; ++i) query.direction[i] = row[i] * scale;
  }
  return query;
}

double Scoring::score(const Query& query, size_t row) const {
  const Matrix& points = request.points;
  if (hidden(row)) return NAN;
  if (!angular()) return -finite(screen.separation(query.values.data(), points, row)) / 2;
  const Sums sums = screen.angle(query.values.data(), points.floats + row * points.dim, points.dim);
  const double x = query.length, y = std::sqrt(finite(sums.square));
  if (x == 0 || y == 0) return NAN;
  return apply_rule(std::clamp(sums.product / (x * y), -1.0, 1.0), x, y);
}

void Scoring::estimate(const Query& query, size_t begin, size_t end, Estimate* out) const {
  const size_t dim = request.points.dim;
  // In any order, float32 sums lose at most this share of the length and of its square.
  const double loss = (dim + 16) * 0x1p-24;
  const bool by_length = request.distance == Distance::kD1 &&
                         (request.rule == Rule::kAbove || request.rule == Rule::kBelow);
  const auto sums_of = [&](size_t row) -> Sums {
    prefetch(row + kReadAhead);
    if (row == end || query.direction.empty() || hidden(row)) return {0, 0};
    return screen.rough_angle(query.direction.data(), request.points.floats + row * dim, dim);
  };
  Sums next = sums_of(begin);  // a row ahead, so that the root and divisions do not wait for it
  for (size_t row = begin; row < end; ++row) {
    const Sums sums = std::exchange(next, sums_of(row + 1));
    if (sums.square > 1e-25 && sums.square < 1e25) {
      const double y = std::sqrt(sums.square);
      *out++ = {apply_rule(sums.product / y, query.length, y), loss * (by_length ? 3 + y : 3)};
    } else {
      *out++ = {score(query, row), 0};
    }
  }
}

inline double Scoring::apply_rule(double cosine, double x, double y) const {
  switch (request.rule) {
    case Rule::kAbove:
      return cosine - 1 - asymmetry(x, y, request.distance);
    case Rule::kBelow:
      return cosine - 1 - asymmetry(y, x, request.distance);
    case Rule::kJustAbove:
      return y < 2 * x ? cosine - std::log(2 * x / y) / 4 : cosine;
    default:
      return cosine;
  }
}

void Scoring::prefetch(size_t row) const {
  const Matrix& points = request.points;
  if (points.floats && row < points.rows)
    lear::prefetch(points.floats + row * points.dim, points.dim);
}

void Scoring::encode_row(size_t row, const Code& code, Coded lane, float* scratch) const {
  lane.fields[kBias * screen.width] = NAN;
  if (row < request.points.rows && !hidden(row)) encode(false, row, code, lane, scratch);
}

void Scoring::encode_query(size_t index, const Code& code, Coded lane, float* scratch) const {
  lane.fields[kBias * kBundle] = NAN;
  encode(true, index, code, lane, scratch);
}

void Scoring::encode(bool is_query, size_t index, const Code& code, Coded lane,
                     float* scratch) const {
  const Matrix& matrix = is_query ? request.queries : request.points;
  const size_t width = is_query ? kBundle : screen.width;
  double scale = 1, square, bias, key = 1, slack = 1e-30;
  if (angular()) {
    const Sums sums = screen.angle(centre_.data(), matrix.floats + index * matrix.dim, matrix.dim);
    const double length = std::sqrt(finite(sums.square));
    if (length == 0) return;
    scale = 1 / length;
    const double along = sums.product * scale;
    square = 1 - 2 * along + centre_square_ + 1e-10;  // a little more than cancellation can lose
    bias = along - centre_square_ / 2;
    if (shape == Shape::kHinge) {
      key = std::log(is_query ? 2 * length : length) / 4;
      slack += kRounding * std::abs(key);
    } else if (request.rule != Rule::kSimilar) {
      if (is_query) bias -= 1;
      if (shape == Shape::kNone) {
        bias += (is_query ? -sign : sign) * length;
      } else {
        key = length;
      }
    }
    slack += kRounding;
  } else {
    square = finite(screen.separation(centre_.data(), matrix, index));
    bias = -square / 2;
  }

  const auto set = [&](Field field, double value) { lane.fields[field * width] = value; };
  const double norm = std::sqrt(square);
  const bool odd_length = shape != Shape::kHinge && (key < 1e-36 || key > 1e36);
  if (norm > kRange || std::abs(bias) > 1e36 || odd_length) {  // no bounds: it is always scored
    for (const Field field : {kStep, kBias, kNorm, kError}) set(field, 0);
    set(kKey, 1);
    set(kSlack, INFINITY);
    return;
  }
  Rounding rounding{0, norm};  // whatever the codes, they then count as zeros
  if (norm > 1 / kRange) {
    screen.recentre(matrix, index, scale, centre_.data(), scratch);
    rounding = code.round(scratch, code.depth(matrix.dim), norm, is_query, lane.codes);
  }
  const double error = rounding.error + kRounding * norm;
  set(kStep, rounding.step);
  set(kBias, bias);
  set(kKey, key);
  set(kNorm, norm + error);
  set(kError, error);
  set(kSlack, slack + kRounding * std::abs(bias));
}

}  // namespace lear::search
