#include "hierarchy.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "memory.h"
#include "stages.h"

namespace lear::hierarchy {

Optimiser::Optimiser(const Table& table, size_t dim, float vector_rate, float scalar_rate,
                     bool unit, const Kernels& kernels)
    : table_(table),
      dim_(dim),
      vector_rate_(vector_rate),
      scalar_rate_(scalar_rate),
      unit_(unit),
      kernels_(kernels),
      vector_sums_(table.rows, kInitial),
      scalar_sums_(table.rows, kInitial),
      last_(table.rows, -1) {}

void Optimiser::apply(const std::vector<Block>& blocks, std::vector<Gradient> Block::* gradients,
                      float rate, size_t shard, size_t shards) {
  // Each row's gradients form a linked list, whose order does not depend on the shards.
  struct Link {
    const Gradient* gradient;
    int32_t previous;
  };
  std::vector<Link> links;
  std::vector<int32_t> rows;
  const size_t first = table_.rows * shard / shards, end = table_.rows * (shard + 1) / shards;
  for (const Block& block : blocks) {
    for (const Gradient& gradient : block.*gradients) {
      if (gradient.row - first >= end - first) continue;
      int32_t& last = last_[gradient.row];
      if (last < 0) rows.push_back(gradient.row);
      links.push_back({&gradient, last});
      last = static_cast<int32_t>(links.size() - 1);
    }
  }

  std::vector<Term> terms;
  std::vector<float> sum(dim_);
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t row = rows[i];
    if (i + kReadAhead < rows.size()) prefetch(table_.vectors + rows[i + kReadAhead] * dim_, dim_);
    terms.clear();
    float scalar = 0;
    for (int32_t at = std::exchange(last_[row], -1); at >= 0; at = links[at].previous) {
      terms.push_back(links[at].gradient->vector);
      scalar += links[at].gradient->scalar;
    }
    float* vector = table_.vectors + row * dim_;
    float square = kernels_.combine(terms.data(), terms.size(), dim_, sum.data());
    if (unit_) {  // only the part of the gradient that turns the vector counts
      kernels_.descend(sum.data(), vector, kernels_.dot(sum.data(), vector, dim_), dim_);
      square = kernels_.dot(sum.data(), sum.data(), dim_);
    }
    vector_sums_[row] += square;
    kernels_.descend(vector, sum.data(), rate * vector_rate_ / std::sqrt(vector_sums_[row]), dim_);
    if (unit_) {
      const float factor = 1 / std::sqrt(kernels_.dot(vector, vector, dim_));
      for (size_t j = 0; j < dim_; ++j) vector[j] *= factor;
    }
    if (table_.scalars) {
      scalar_sums_[row] += scalar * scalar;
      table_.scalars[row] -= rate * scalar_rate_ * scalar / std::sqrt(scalar_sums_[row]);
    }
  }
}

Trainer::Trainer(Data data, const Parameters& parameters, const Settings& settings, size_t threads,
                 const Kernels& kernels, Gemm gemm)
    : data_(std::move(data)),
      parameters_(parameters),
      settings_(settings),
      threads_(std::clamp<size_t>(threads, 1, settings.blocks)),
      blocks_(settings.blocks, Block(data_, parameters_, settings_, kernels, gemm)),
      keys_(parameters.keys, data_.dim, settings.key_rate, settings.bias_rate, false, kernels),
      values_(parameters.values, data_.dim, settings.value_rate, 0, false, kernels),
      concepts_(parameters.concepts, data_.dim, settings.direction_rate, settings.length_rate, true,
                kernels) {}

double Trainer::run(const int32_t* concepts, const float* rates, size_t steps) {
  const size_t blocks = blocks_.size();
  std::vector<size_t> sizes;
  for (size_t step = 0; step < steps; ++step) sizes.insert(sizes.end(), {blocks, 3 * threads_});
  std::vector<double> losses(steps * blocks);
  run_stages(threads_, sizes, [&](size_t stage, size_t index, size_t) {
    const size_t step = stage / 2;
    if (stage % 2 == 0) {
      Random random(settings_.seed, steps_taken_ + step, index);
      blocks_[index].sample(concepts + (step * blocks + index) * settings_.block_size, random);
      blocks_[index].compute_gradients();
      losses[step * blocks + index] = blocks_[index].loss;
      return;
    }
    const size_t table = index / threads_, shard = index % threads_;
    if (table == 0) concepts_.apply(blocks_, &Block::concepts, rates[step], shard, threads_);
    if (table == 1) keys_.apply(blocks_, &Block::keys, rates[step], shard, threads_);
    if (table == 2) values_.apply(blocks_, &Block::values, rates[step], shard, threads_);
  });
  steps_taken_ += steps;
  const size_t sampled = std::max<size_t>(losses.size() * settings_.block_size, 1);
  return std::accumulate(losses.begin(), losses.end(), 0.0) / sampled;
}

}  // namespace lear::hierarchy
