// The neighbourhoods' kernels against Gaussian elimination in double precision.
#include <algorithm>
#include <memory>
#include <numeric>
#include <thread>

#include "check.h"
#include "fixtures.h"
#include "local.h"

namespace {

using namespace lear;
using local::padded;
using local::Table;
using Doubles = std::vector<double>;

// Solves a positive definite system.
Doubles solution(Doubles matrix, Doubles x) {
  const size_t n = x.size();
  for (size_t j = 0; j < n; ++j) {
    for (size_t i = j + 1; i < n; ++i) {
      const double factor = matrix[i * n + j] / matrix[j * n + j];
      for (size_t c = j; c < n; ++c) matrix[i * n + c] -= factor * matrix[j * n + c];
      x[i] -= factor * x[j];
    }
  }
  for (size_t j = n; j-- > 0;) {
    for (size_t c = j + 1; c < n; ++c) x[j] -= matrix[j * n + c] * x[c];
    x[j] /= matrix[j * n + j];
  }
  return x;
}

// Every array has just the size that the header asks for, so that the sanitizers see an overrun.
template <class T>
struct Job {
  size_t count, dim, k, batch;
  std::vector<T> points, queries;
  std::vector<int32_t> rows;

  Job(size_t count, size_t dim, size_t k, size_t batch)
      : count(count), dim(dim), k(k), batch(batch) {
    const auto values = random_values((count + batch) * dim, k);
    points.assign(values.begin(), values.begin() + count * dim);
    queries.assign(values.begin() + count * dim, values.end());
    std::vector<int32_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    std::mt19937 engine(dim);
    for (size_t q = 0; q < batch; ++q) {
      std::sample(all.begin(), all.end(), std::back_inserter(rows), k, engine);
    }
  }

  Table<const T> all() const { return {points.data(), count, dim}; }
  Table<const T> asked() const { return {queries.data(), batch, dim}; }
  local::Near hoods() const { return {rows.data(), batch, k}; }
  double g(size_t q, size_t i, size_t j) const {
    return double{all()[hoods()[q][i]][j]} - asked()[q][j];
  }

  Doubles weights(size_t q, double regularisation) const {
    Doubles gram(k * k);
    double trace = 0;
    for (size_t a = 0; a < k; ++a) {
      for (size_t b = 0; b < k; ++b) {
        for (size_t j = 0; j < dim; ++j) gram[a * k + b] += g(q, a, j) * g(q, b, j);
      }
      trace += gram[a * k + a];
    }
    for (size_t a = 0; a < k; ++a) gram[a * k + a] += regularisation * trace;
    Doubles w = solution(gram, Doubles(k, 1));
    const double sum = std::accumulate(w.begin(), w.end(), 0.0);
    for (double& value : w) value /= sum;
    return w;
  }

  // What is left of x outside G's columns.
  Doubles projected(size_t q, Doubles x) const {
    Doubles gram(dim * dim), along(dim);
    for (size_t i = 0; i < k; ++i) {
      Doubles row(dim);
      for (size_t a = 0; a < dim; ++a) row[a] = g(q, i, a);
      for (size_t a = 0; a < dim; ++a) {
        along[a] += row[a] * x[i];
        for (size_t b = 0; b < dim; ++b) gram[a * dim + b] += row[a] * row[b];
      }
    }
    along = solution(gram, along);
    for (size_t i = 0; i < k; ++i) {
      for (size_t a = 0; a < dim; ++a) x[i] -= g(q, i, a) * along[a];
    }
    return x;
  }
};

struct Shape {
  size_t k, dim;
};

TEST(local_barycenter_weights_solve_the_regularised_system) {
  for (const auto& [k, dim] :
       {Shape{1, 1}, {2, 17}, {31, 3}, {33, 40}, {64, 16}, {98, 37}, {201, 9}}) {
    const Job<float> job(k + 5, dim, k, 2);
    const Doubles expected = job.weights(1, 0.01);
    const std::vector<float> scales(2 * k, 1);
    for (const auto& named : available_targets()) {
      std::vector<float> found(2 * k);
      CHECK(barycenter_weights(named.target, job.all(), job.asked(), job.hoods(),
                               {scales.data(), 2, k}, 0.01, {found.data(), 2, k}));
      for (size_t i = 0; i < k; ++i) CHECK(near(found[k + i], expected[i], 1e-4));
    }
  }
}

TEST(local_barycenter_weights_refuse_squares_that_overflow) {
  Job<float> job(5, 3, 4, 1);
  job.queries[0] = 1e30;
  std::vector<float> scales(4, 1), found(4);
  for (const auto& named : available_targets()) {
    CHECK(!barycenter_weights(named.target, job.all(), job.asked(), job.hoods(),
                              {scales.data(), 1, 4}, 0.01, {found.data(), 1, 4}));
  }
}

// Each block is probed by one product with the sum that holds it.
TEST(local_alignment_blocks_follow_their_formula) {
  for (const auto& [k, dim] : {Shape{7, 1}, {32, 16}, {65, 33}, {290, 195}}) {
    const size_t batch = k < 100 ? 7 : 2, count = k + 20;
    const Job<float> job(count, dim, k, batch);
    const auto probe = random_values(count, 1);
    Doubles weights(batch * k), expected(count), expected_means;
    for (size_t i = 0; i < batch * k; ++i) weights[i] = (1 + probe[i % count] / 2) / k;
    for (size_t q = 0; q < batch; ++q) {
      const int32_t* rows = job.hoods()[q];
      const double* w = &weights[q * k];
      Doubles x(k), v = job.projected(q, Doubles(k, 1));
      for (size_t i = 0; i < k; ++i) x[i] = probe[rows[i]];
      const double s = k - dim, alpha = std::sqrt(std::accumulate(v.begin(), v.end(), 0.0) / s);
      const double beta = 1 - alpha, wx = std::inner_product(x.begin(), x.end(), w, 0.0);
      const double vx = std::inner_product(x.begin(), x.end(), v.begin(), 0.0) / alpha;
      x = job.projected(q, x);
      for (size_t i = 0; i < k; ++i) {
        expected[rows[i]] += x[i] + beta * (v[i] / alpha * wx + w[i] * (vx + beta * s * wx));
        expected_means.push_back(v[i] / (alpha * s) + beta * w[i]);
      }
    }
    for (const auto& named : available_targets()) {
      Doubles means(batch * k), matrix(count * count), found(count);
      std::vector<float> blocks(batch * k * padded(k));
      CHECK(alignment_blocks(named.target, job.all(), job.asked(), job.hoods(),
                             {weights.data(), batch, k}, {means.data(), batch, k}, blocks.data()));
      local::add_blocks<float>({matrix.data(), count, count}, job.hoods(),
                               {blocks.data(), batch * k, padded(k)});
      for (size_t a = 0; a < count; ++a) {
        for (size_t b = 0; b < count; ++b) {
          found[a] += matrix[std::max(a, b) * count + std::min(a, b)] * probe[b];
        }
        CHECK(near(found[a], expected[a], 1e-3));
      }
      for (size_t i = 0; i < batch * k; ++i) CHECK(near(means[i], expected_means[i], 1e-4));
    }
  }
}

TEST(local_alignment_blocks_refuse_a_deficient_rank) {
  Job<float> job(30, 5, 20, 1);
  for (size_t i = 0; i < 30; ++i) job.points[5 * i + 4] = job.points[5 * i];
  job.queries[4] = job.queries[0];
  Doubles weights(20, 0.05), means(20);
  std::vector<float> blocks(20 * padded(20));
  for (const auto& named : available_targets()) {
    CHECK(!alignment_blocks(named.target, job.all(), job.asked(), job.hoods(),
                            {weights.data(), 1, 20}, {means.data(), 1, 20}, blocks.data()));
  }
}

template <class T>
void check_blend() {
  for (const auto& [k, dim] : {Shape{1, 1}, {4, 16}, {7, 37}}) {
    const Job<T> job(9, dim, k, 3);
    const auto values = random_values(3 * k, 2);
    const std::vector<T> weights(values.begin(), values.end());
    for (const auto& named : available_targets()) {
      std::vector<T> found(3 * dim, NAN);
      local::blend<T>(named.target, {weights.data(), 3, k}, job.hoods(), job.all(),
                      {found.data(), 3, dim});
      for (size_t at = 0; at < 3 * dim; ++at) {
        double sum = 0;
        for (size_t i = at / dim * k; i < (at / dim + 1) * k; ++i) {
          sum += weights[i] * job.all()[job.rows[i]][at % dim];
        }
        CHECK(near(found[at], sum));
      }
    }
  }
}

TEST(local_blend_is_the_weighted_sum) {
  check_blend<float>();
  check_blend<double>();
}

template <class T>
void check_projection() {
  for (const auto& [count, dim] : {Shape{3, 1}, {8, 32}, {35, 45}}) {
    Job<T> job(count, dim, 1, 1);
    std::fill_n(job.points.begin() + dim, dim, 0);
    const auto matrix = random_values(dim * dim, 3);
    const Doubles mean(job.queries.begin(), job.queries.end());
    for (const auto& named : available_targets()) {
      const local::Projection projection(named.target, mean.data(), 0.5, {matrix.data(), dim, dim});
      std::vector<float> found(count * dim, NAN);
      CHECK(projection.apply(job.all(), {found.data(), count, dim}) == count);
      for (size_t at = 0; at < count * dim; ++at) {
        double sum = 0;
        for (size_t j = 0; j < dim && at / dim != 1; ++j) {
          sum += (job.all()[at / dim][j] - mean[j]) / 2 * matrix[j * dim + at % dim];
        }
        CHECK(near(found[at], sum));
      }
      Job<T> spoilt = job;
      spoilt.points[2 * dim] = INFINITY;
      CHECK(projection.apply(spoilt.all(), {found.data(), count, dim}) == 2);
    }
  }
}

TEST(local_projection_keeps_zeros_and_finds_the_first_bad_row) {
  check_projection<float>();
  check_projection<double>();
}

// The base is pairs of opposite points on the axes, so it is centred and its scatter is diagonal.
template <class T>
void check_overlap() {
  for (const size_t dim : {1, 9, 17}) {
    const size_t k = 2 * dim, count = k + 1 + dim * dim / 4, batch = 35;
    Job<T> job(count, dim, k, batch);
    std::fill_n(job.points.begin(), k * dim, 0);
    for (size_t i = 0; i < k; ++i) job.points[i * dim + i / 2] = i % 2 ? 3 : -3;
    std::vector<int32_t> base(k);
    std::iota(base.begin(), base.end(), 0);
    Doubles expected(batch * count);
    for (size_t q = 0; q < batch; ++q) {
      const Doubles w = job.weights(q, 0.01);
      for (size_t i = 0; i < k; ++i) expected[q * count + job.hoods()[q][i]] = w[i];
    }
    for (const auto& named : available_targets()) {
      const local::OverlapSolver<T> solver(named.target, job.all(), base.data(), k);
      const auto solve = [&] {
        std::vector<T> found(batch * count, NAN);
        const std::unique_ptr<bool[]> solved(new bool[batch]);
        solver.solve(job.asked(), job.hoods(), 0.01, 1e-5, {found.data(), batch, count},
                     solved.get());
        CHECK(std::count(solved.get(), solved.get() + batch, false) == 0);
        for (size_t i = 0; i < found.size(); ++i) CHECK(near(found[i], expected[i], 1e-4));
      };
      std::thread other(solve);
      solve();
      other.join();
    }
  }
}

TEST(local_overlap_solver_gives_the_barycenter_weights_to_threads_that_share_it) {
  check_overlap<float>();
  check_overlap<double>();
}

}  // namespace
