// The rules of the search: a pair's exact score, and the form in which it is screened.
#pragma once

#include <vector>

#include "screen.h"

namespace lear::search {

struct Estimate {
  double score, margin;
};

class Scoring {
 public:
  struct Query {
    std::vector<double> values;
    std::vector<float> direction;
    double length;
  };

  Scoring(const Request& request, const Screen& screen);

  Query query(size_t index) const;
  // NaN if the row is hidden, or the rule needs a direction and either vector has none.
  double score(const Query& query, size_t row) const;
  // Quicker, for a run of rows. NaN for the same pairs.
  void estimate(const Query& query, size_t begin, size_t end, Estimate* out) const;
  void prefetch(size_t row) const;

  // These fill one lane. `scratch` has room for the dimension and kOverrun, and starts as zeros.
  void encode_row(size_t row, const Code& code, Coded lane, float* scratch) const;
  void encode_query(size_t index, const Code& code, Coded lane, float* scratch) const;

  const Request& request;
  const Screen& screen;
  const Shape shape;
  const float sign;  // of the shape

 private:
  bool angular() const { return request.rule != Rule::kEuclidean; }
  bool hidden(size_t row) const { return request.hidden && request.hidden[row]; }
  double apply_rule(double cosine, double x, double y) const;
  void encode(bool is_query, size_t index, const Code& code, Coded lane, float* scratch) const;

  std::vector<double> centre_;
  double centre_square_ = 0;
};

}  // namespace lear::search
