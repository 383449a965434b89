// The search against a plain sort of every pair's score.
#include <algorithm>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "check.h"
#include "fixtures.h"
#include "lanes.h"
#include "screen.h"

// The shapes that AVX-512 uses, 16 lanes and both 8-bit codes, in code that any CPU runs.
namespace lear::search {
namespace {
namespace wide {
[[maybe_unused]] LEAR_LANES("portable-16", 16);
LEAR_PORTABLE_MULTIPLY_PAIRS
using Doubles = double __attribute__((vector_size(64)));
constexpr size_t kVectors = 4;
inline Doubles widen(const float* from) {
  return Doubles{from[0], from[1], from[2], from[3], from[4], from[5], from[6], from[7]};
}
inline unsigned at_least(Floats a, Floats b) {
  unsigned bits = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) bits |= (a[lane] >= b[lane]) << lane;
  return bits;
}
inline Bits add_pairs(Bits sums, Bits a, Bits b) { return sums + multiply_pairs(a, b); }
inline Bits add_quads(Bits sums, Bits rows, Bits query) {
  for (const int shift : {0, 8, 16, 24}) {
    sums += (rows << shift >> 24) * (Bits)((Ints)(query << shift) >> 24);
  }
  return sums;
}
// As vpmaddubsw does, this saturates each sum of two products.
inline Bits add_narrow(Bits sums, Bits rows, Bits query) {
  Halves halves = (Halves)sums;
  const Halves a = (Halves)rows, b = (Halves)query;
  for (size_t i = 0; i < 2 * kLanes; ++i) {
    const int sum = (a[i] & 0xff) * int8_t(b[i]) + (a[i] >> 8) * int8_t(b[i] >> 8);
    halves[i] += std::clamp(sum, -32768, 32767);
  }
  return (Bits)halves;
}
#include "screen.inc"
#include "screen_narrow.inc"
const Screen kNarrowScreen = screen_with(&kFine, &kNarrow);
const Code kCoarse{4, round_coarse<kUnsigned>, multiply<add_quads, kUnsigned>};
const Screen kScreen = screen_with(&kFine, &kCoarse);
}  // namespace wide
}  // namespace
}  // namespace lear::search

namespace {

using namespace lear;
using search::Rule;
using search::Screen;

constexpr Rule kRules[] = {Rule::kSimilar, Rule::kAbove, Rule::kBelow, Rule::kJustAbove,
                           Rule::kEuclidean};

struct Job {
  size_t dim, k;
  std::vector<float> queries, points;
  Rule rule = Rule::kAbove;
  Distance distance = Distance::kD2;
  std::vector<int32_t> rows = {};
  std::vector<double> scores = {};

  size_t batch() const { return queries.size() / dim; }
  size_t count() const { return points.size() / dim; }

  search::Request request() {
    rows.assign(batch() * k, -2);
    scores.assign(batch() * k, NAN);
    return {{queries.data(), nullptr, batch(), dim},
            {points.data(), nullptr, count(), dim},
            k,
            rule,
            distance,
            nullptr,
            nullptr,
            rows.data(),
            scores.data()};
  }

  // Minus infinity where the rule has no score.
  double score(size_t query, size_t row) const {
    const float *a = &queries[query * dim], *b = &points[row * dim];
    const double product = exact_dot(a, b, dim);
    const double x = std::sqrt(exact_dot(a, a, dim)), y = std::sqrt(exact_dot(b, b, dim));
    if (rule == Rule::kEuclidean) return product - (x * x + y * y) / 2;
    if (x == 0 || y == 0) return -INFINITY;
    const double cosine = product / (x * y), scales[] = {1, x + y, std::max(x, y)};
    const double gap = (x - y) / scales[static_cast<int>(distance)];
    if (rule == Rule::kSimilar) return cosine;
    if (rule == Rule::kJustAbove) return cosine - std::max(std::log(2 * x / y), 0.0) / 4;
    return cosine - 1 + (rule == Rule::kAbove ? -gap : gap);
  }
};

Job random_job(size_t batch, size_t count, size_t dim, size_t k) {
  return {dim, k, random_values(batch * dim, 1), random_values(count * dim, 2)};
}

std::vector<const Screen*> screens() {
  std::vector<const Screen*> all;
  for (const NamedTarget& named : available_targets()) {
    all.push_back(&search::screen_for(named.target));
  }
  all.push_back(&search::wide::kScreen);
  all.push_back(&search::wide::kNarrowScreen);
  return all;
}

void run(const search::Request& request, const Screen* screen, size_t threads = 1) {
  search::top_k(request, *screen, threads, [] {});
}

// Checks each instruction set's answer, with every fifth row hidden and one skipped by each query.
void check_exact(Job job, size_t threads) {
  const auto hidden = std::make_unique<bool[]>(job.count());
  for (size_t row = 4; row < job.count(); row += 5) hidden[row] = true;
  std::vector<int32_t> skip(job.batch());
  std::iota(skip.begin(), skip.end(), -1);
  std::vector<std::vector<double>> tables, sorted;
  for (size_t query = 0; query < job.batch(); ++query) {
    std::vector<double> table(job.count() + job.k, -INFINITY);
    for (size_t row = 0; row < job.count(); ++row) {
      if (!hidden[row] && static_cast<int32_t>(row) != skip[query]) {
        table[row] = job.score(query, row);
      }
    }
    tables.push_back(table);
    std::partial_sort(table.begin(), table.begin() + job.k, table.end(), std::greater());
    sorted.push_back(table);
  }
  for (const Screen* screen : screens()) {
    search::Request request = job.request();
    request.skip = skip.data();
    request.hidden = hidden.get();
    run(request, screen, threads);
    for (size_t at = 0; at < job.rows.size(); ++at) {
      const size_t query = at / job.k, place = at % job.k;
      CHECK((job.rows[at] == -1) == std::isinf(sorted[query][place]));
      if (job.rows[at] == -1) continue;
      CHECK(place == 0 || job.rows[at - 1] < job.rows[at]);
      CHECK(near(job.scores[at], tables[query].at(job.rows[at]), 1e-9));
      CHECK(job.scores[at] >= sorted[query][job.k - 1] - 1e-9);
    }
  }
}

}  // namespace

TEST(search_is_exact_at_every_edge_of_a_panel_or_bundle) {
  size_t turn = 0;
  for (const size_t dim : {1, 3, 16, 17, 67}) {
    for (const size_t count : {0, 1, 63, 65, 700}) {
      for (const Rule rule : kRules) {
        constexpr size_t kBatches[] = {1, 2, 12, 6, 7, 13, 8}, kCounts[] = {1, 4, 64, 800};
        Job job = random_job(kBatches[turn % 7], count, dim, kCounts[turn % 4]);
        std::fill_n(job.points.begin(), count > 1 ? dim : 0, 0);
        job.rule = rule;
        job.distance = static_cast<Distance>(turn++ % 3);
        check_exact(job, 1);
      }
    }
  }
}

TEST(search_is_exact_on_threads_over_many_slabs) {
  check_exact(random_job(25, 20'000, 24, 10), 3);
  check_exact(random_job(2, 70'000, 16, 10), 3);
}

TEST(search_is_exact_where_a_tight_cluster_makes_it_change_codes) {
  Job job = random_job(25, 20'000, 24, 5);
  for (std::vector<float>* values : {&job.queries, &job.points}) {
    for (size_t i = 0; i < values->size(); ++i) {
      (*values)[i] = 1e-3f * (*values)[i] + (i % job.dim == i / job.dim % 3);
    }
  }
  check_exact(job, 3);
}

// A run of equal values meets itself and its opposite, which fills the 16-bit sums.
TEST(search_codes_give_products_within_their_margin_for_extreme_vectors) {
  for (const Screen* screen : screens()) {
    for (const search::Code* code : {screen->fine, screen->coarse}) {
      for (const size_t dim : {1, 2, 5, 64, 67, 300}) {
        for (size_t run = 1; code && run <= dim; run += 1 + run / 3) {
          const size_t depth = code->depth(dim), width = screen->width;
          std::vector<uint32_t> bundle((screen->fine->depth(dim) + 1) * search::kBundle);
          std::vector<uint32_t> panel(depth * width);
          std::vector<float> values(dim + search::kOverrun);
          const double norm = std::sqrt(run);
          search::Rounding query[2], row[2];
          for (const size_t side : {0, 1}) {
            // The first two values share half a lane.
            for (size_t i = 0, left = run; left > 0; ++i) {
              const size_t at = i / (2 * depth) * 2 * depth + i % 2 * depth + i / 2 % depth;
              if (at < dim) values[at] = side ? -1 : 1, --left;
            }
            query[side] = code->round(values.data(), depth, norm, true, &bundle[side]);
            row[side] = code->round(values.data(), depth, norm, false, &panel[side]);
          }
          std::vector<int32_t> out(search::kBundle * width);
          code->multiply(bundle.data(), panel.data(), depth, out.data());
          for (const size_t q : {0, 1}) {
            for (const size_t r : {0, 1}) {
              const double found = out[q * width + r] * query[q].step * row[r].step;
              const double margin = (query[q].error + row[r].error) * 1.1 * norm + 1e-5 * run;
              CHECK(std::abs(found - (q == r ? 1.0 : -1.0) * run) <= margin && margin < 0.1 * run);
            }
          }
        }
      }
    }
  }
}

TEST(search_of_a_few_queries_ranks_rows_that_float32_cannot_tell_apart) {
  Job job = random_job(3, 2000, 67, 5);
  for (float& value : job.points) value = 1 + 1e-6f * value;
  for (const Rule rule : kRules) {
    for (const Distance distance : {Distance::kD1, Distance::kD2, Distance::kD3}) {
      job.rule = rule, job.distance = distance;
      check_exact(job, 1);
    }
  }
}

TEST(search_gives_ties_to_the_lower_row_in_doubles_and_without_scores) {
  const std::vector<double> ones(3 * 5000, 1);
  for (const Screen* screen : screens()) {
    Job job = random_job(8, 5000, 3, 7);
    search::Request request = job.request();
    request.queries = {nullptr, ones.data(), 8, 3};
    request.points = {nullptr, ones.data(), 5000, 3};
    request.rule = Rule::kEuclidean;
    request.scores = nullptr;
    run(request, screen);
    for (size_t at = 0; at < job.rows.size(); ++at) CHECK(job.rows[at] == int32_t(at % 7));
  }
}

TEST(search_ends_cleanly_at_a_value_that_is_not_finite) {
  for (const size_t batch : {1, 20}) {
    for (const size_t row : {0, 39'999}) {
      Job job = random_job(batch, 40'000, 24, 3);
      job.points[row * job.dim] = row ? NAN : INFINITY;
      CHECK(throws<std::overflow_error>([&] { run(job.request(), screens()[0], 3); }));
    }
  }
}

TEST(search_polls_on_the_callers_thread_and_stops_when_that_throws) {
  Job job{64, 3, std::vector<float>(64 * 3000, 1), std::vector<float>(64 * 30'000, 1)};
  const auto caller = std::this_thread::get_id();
  CHECK(throws<std::domain_error>([&] {
    search::top_k(job.request(), search::screen_for(Target::kBaseline), 3, [&] {
      CHECK(std::this_thread::get_id() == caller);
      throw std::domain_error("stop");
    });
  }));
  CHECK(job.rows.back() == -2);
}
