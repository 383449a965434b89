#include "trainer.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "stages.h"

namespace lear {
namespace {

constexpr uint64_t kShuffleStream = ~uint64_t{0};

// Gradients go stale within a round, so it takes a small part of an epoch; and they wait in the
// cache, so it has a ceiling. A power of two divides evenly among the usual numbers of cores.
size_t choose_round_size(size_t batches, size_t batch_size) {
  constexpr size_t kMinRounds = 64, kMaxPairs = 4096;
  const size_t most =
      std::min({batches / kMinRounds, std::max<size_t>(kMaxPairs / batch_size, 8), kMaxRound});
  size_t size = 1;
  while (2 * size <= most) size *= 2;
  return size;
}

// The paper's constant of 1e-9 asks for steps far below float32's resolution. Leaving such steps
// out saves reading the original rows.
bool regularises(const Settings& settings) {
  return settings.regularisation * settings.learning_rate / std::sqrt(AdaGrad::kInitial) > 0x1p-28f;
}

void check(const Pair& pair, const Space& space) {
  for (const int32_t row : {pair.left, pair.right}) {
    if (row < 0 || static_cast<size_t>(row) >= space.rows) {
      throw std::invalid_argument("row " + std::to_string(row) + " is out of range");
    }
    if (!(space.lengths[row] > 0)) throw std::invalid_argument("a pair names an all-zero row");
  }
  if (pair.left == pair.right) throw std::invalid_argument("a pair names one row twice");
}

}  // namespace

Trainer::Trainer(const Kernels& kernels, const Space& space, Pairs pairs, const Settings& settings,
                 size_t threads)
    : settings_(settings),
      pairs_(std::move(pairs)),
      adagrad_(kernels, space, settings.learning_rate) {
  if (space.dim == 0 || settings.batch_size == 0 || threads == 0) {
    throw std::invalid_argument("the dimension, batch size and threads must be positive");
  }
  size_t largest = 1;
  for (const Kind kind : {kSynonym, kHypernym, kAntonym}) {
    for (const Pair& pair : pairs_[kind]) check(pair, space);
    for (size_t first = 0; first < pairs_[kind].size(); first += steps_.back().count) {
      steps_.push_back({kind, first, std::min(settings.batch_size, pairs_[kind].size() - first)});
      largest = std::max(largest, steps_.back().count);
    }
  }
  if (2 * largest > kMaxSlots) throw std::invalid_argument("the batch size is too large");
  round_size_ = choose_round_size(steps_.size(), largest);
  readers_ = Readers(2 * largest * round_size_);
  for (size_t i = 0; i < round_size_; ++i) {
    gradients_.emplace_back(2 * largest, kernels.stride(space.dim));
    if (i < threads) workers_.push_back(std::make_unique<Worker>(kernels, space, largest));
  }
}

void Trainer::shuffle(uint64_t epoch) {
  Random random(settings_.seed, epoch, kShuffleStream);
  for (auto& pairs : pairs_) random.shuffle(pairs);
  random.shuffle(steps_);
  epoch_ = epoch;
  done_ = pairs_seen_ = 0;
  cost_ = 0;
}

size_t Trainer::run(size_t rounds) {
  const size_t shards = workers_.size();
  std::vector<size_t> sizes;  // two stages to a round
  size_t count = 0;
  for (; rounds > 0 && done_ + count < batches(); --rounds) {
    const size_t size = std::min(round_size_, batches() - done_ - count);
    sizes.insert(sizes.end(), {size, shards});
    count += size;
  }
  std::vector<double> costs(count);
  find_readers(done_);
  run_stages(workers_.size(), sizes, [&](size_t stage, size_t index, size_t thread) {
    Worker& worker = *workers_[thread];
    if (stage % 2 == 0) {
      const size_t offset = stage / 2 * round_size_ + index;
      costs[offset] = differentiate(done_ + offset, worker, gradients_[index]);
    } else {
      if (index == 0) find_readers(done_ + (stage / 2 + 1) * round_size_);
      for (size_t batch = 0; batch < sizes[stage - 1]; ++batch) {
        adagrad_.apply(gradients_[batch], index, shards, worker.own);
      }
    }
  });
  for (const double cost : costs) {
    cost_ += cost;
    pairs_seen_ += steps_[done_++].count;
  }
  return done_;
}

std::vector<Trainer::Trace> Trainer::preview() {
  std::vector<Trace> traces;
  Worker& worker = *workers_[0];
  for (size_t step = done_; step < std::min(done_ + round_size_, batches()); ++step) {
    const auto [kind, first, count] = steps_[step];
    const Pair* pairs = &pairs_[kind][first];
    traces.push_back({kind, {pairs, pairs + count}, {}});
    if (const auto* negatives = prepare(step, worker)) {
      for (const int32_t slot : *negatives) {
        traces.back().negatives.push_back(slot == kNoNegative ? slot : worker.batch.rows[slot]);
      }
    }
  }
  return traces;
}

void Trainer::find_readers(size_t first_step) {
  readers_.clear();
  for (size_t step = first_step; step < std::min(first_step + round_size_, batches()); ++step) {
    const auto [kind, first, count] = steps_[step];
    readers_.add(step - first_step, &pairs_[kind][first], count);
  }
}

const std::vector<int32_t>* Trainer::prepare(size_t step, Worker& worker) const {
  const auto [kind, first, count] = steps_[step];
  worker.batch.gather(&pairs_[kind][first], count);
  if (kind == kHypernym && !settings_.attract_hypernyms) return nullptr;
  Random random(settings_.seed, epoch_, step);
  return &worker.miner.choose(worker.batch, kind == kAntonym, settings_.random_negatives, random);
}

double Trainer::differentiate(size_t step, Worker& worker, Gradients& gradients) {
  const Settings& s = settings_;
  const auto* negatives = prepare(step, worker);
  Objective& objective = worker.objective;
  objective.start();
  gradients.kind = steps_[step].kind;
  if (gradients.kind == kSynonym) {
    objective.add_margins(*negatives, 1, s.attract_margin, 1);
  } else if (gradients.kind == kAntonym) {
    objective.add_margins(*negatives, -1, s.repel_margin, s.repel_weight);
  } else {
    if (negatives) objective.add_margins(*negatives, 1, s.hypernym_margin, 1);
    objective.add_entailment(s.distance, s.entailment_weight);
  }
  if (regularises(s)) objective.add_regularisation(s.regularisation);
  objective.finish();

  gradients.words.clear();
  const Batch& batch = worker.batch;
  for (size_t slot = 0; slot < batch.members; ++slot)
    adagrad_.expect(batch.rows[slot], gradients.kind);
  for (size_t slot = 0; slot < batch.members; ++slot) {
    float* gradient = gradients.of(gradients.words.size());
    const Gradients::Word word{batch.rows[slot], objective.gradient(slot, gradient)};
    if (word.square == 0) continue;
    if (readers_.shared(word.row)) {
      gradients.words.push_back(word);
    } else {
      adagrad_.step(word, gradients.kind, gradient);
    }
  }
  return objective.cost();
}

}  // namespace lear
