#include "trainer.h"

#include <algorithm>
#include <atomic>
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
  readers_.fill(Readers(2 * largest * round_size_));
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
  const size_t shards = workers_.size(), start = done_;
  rounds = std::min(rounds, (batches() - start + round_size_ - 1) / round_size_);
  std::vector<double> costs(std::min(rounds * round_size_, batches() - start));
  std::atomic<size_t> next{0};  // within the round
  find_readers(start);
  const auto work = [&](size_t stage, size_t index, size_t thread) {
    Worker& worker = *workers_[thread];
    const size_t first = start + stage / 2 * round_size_;
    const size_t size = std::min(round_size_, batches() - first);
    if (stage % 2 == 1) {
      next = 0;
      for (size_t batch = 0; batch < size; ++batch) {
        adagrad_.apply(gradients_[batch], index, shards, worker.order);
      }
      return;
    }
    if (index == 0) find_readers(first + round_size_);
    // A thread claims one batch ahead, to fetch its rows; but not the last few, which others may
    // be free to start sooner.
    for (size_t batch = next++; batch < size;) {
      const bool early = next + shards <= size;
      const size_t following = early ? next++ : size;
      worker.batch.ahead =
          following < size ? lookahead(first + following) : Lookahead(worker.batch.space);
      costs[first - start + batch] = differentiate(first + batch, worker, gradients_[batch]);
      batch = early ? following : next++;
    }
  };
  run_stages(shards, std::vector<size_t>(2 * rounds, shards), work);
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

Lookahead Trainer::lookahead(size_t step) const {
  const auto [kind, first, count] = steps_[step];
  return Lookahead(workers_[0]->batch.space, &pairs_[kind][first], count);
}

void Trainer::find_readers(size_t first_step) {
  constexpr size_t kLead = 4;  // the steps are shuffled, so their pairs are far apart
  Readers& readers = readers_[parity(first_step)];
  readers.clear();
  for (size_t step = first_step; step < std::min(first_step + round_size_, batches()); ++step) {
    const Step& coming = steps_[std::min(step + kLead, batches() - 1)];
    prefetch(&pairs_[coming.kind][coming.first], coming.count);
    const auto [kind, first, count] = steps_[step];
    readers.add(step - first_step, &pairs_[kind][first], count);
  }
}

const std::vector<int32_t>* Trainer::prepare(size_t step, Worker& worker) const {
  const auto [kind, first, count] = steps_[step];
  worker.batch.gather(&pairs_[kind][first], count);
  const Readers& readers = readers_[parity(step)];
  for (const int32_t row : worker.batch.rows) {
    adagrad_.expect(row, kind);
    readers.expect(row);
  }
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

  descend(worker, readers_[parity(step)], gradients);
  return objective.cost();
}

void Trainer::descend(Worker& worker, const Readers& readers, Gradients& gradients) {
  Batch& batch = worker.batch;
  std::vector<uint32_t>& order = worker.order;  // the slots, and first those of this batch alone
  order.resize(batch.members);
  size_t alone = 0, others = batch.members;
  for (uint32_t slot = 0; slot < batch.members; ++slot) {
    const bool shared = readers.shared(batch.rows[slot]);
    order[alone] = order[others - 1] = slot;  // no branch to mispredict
    alone += !shared;
    others -= shared;
  }
  const auto collect = [&](size_t first, size_t end, Gradients& into) {
    into.count = 0;
    for (size_t i = first; i < end; ++i) {
      if (!worker.objective.moves(order[i])) continue;
      if (i < alone) {
        prefetch_for_writing(batch.space.row(batch.rows[order[i]]), batch.space.dim);
      } else if (into.count + kReadAhead < into.rows.size()) {
        prefetch_for_writing(into.of(into.count + kReadAhead), batch.stride / 2);
      }
      into.rows[into.count] = batch.rows[order[i]];
      into.sizes[into.count] =
          worker.objective.gradient(order[i], batch.ahead.take(), into.of(into.count));
      ++into.count;
    }
  };
  Gradients& group = worker.group;
  group.kind = gradients.kind;
  for (size_t first = 0; first < alone; first += AdaGrad::kGroup) {
    collect(first, std::min(first + AdaGrad::kGroup, alone), group);
    adagrad_.apply_group(group);
  }
  collect(alone, batch.members, gradients);
}

}  // namespace lear
