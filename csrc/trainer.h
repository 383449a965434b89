// Training in rounds. The batches of a round all read the same snapshot of the weights, in
// parallel; their gradients are then applied in batch order, with the rows divided among the
// threads (but see readers.h). The result does not depend on the number of threads.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "adagrad.h"
#include "mining.h"
#include "objective.h"
#include "readers.h"

namespace lear {

class Trainer {
 public:
  using Pairs = std::array<std::vector<Pair>, kKinds>;

  struct Step {
    Kind kind;
    size_t first, count;  // within the kind's pairs
  };
  struct Trace {
    Kind kind;
    std::vector<Pair> pairs;
    std::vector<int32_t> negatives;
  };

  // Throws std::invalid_argument on a pair that training could not survive.
  Trainer(const Kernels& kernels, const Space& space, Pairs pairs, const Settings& settings,
          size_t threads);

  size_t batches() const { return steps_.size(); }
  size_t round_size() const { return round_size_; }

  void shuffle(uint64_t epoch);
  // Trains on the epoch's next `rounds` rounds, or those that remain. Returns the batches done.
  size_t run(size_t rounds);
  // The epoch's mean cost per pair so far.
  double loss() const { return cost_ / static_cast<double>(pairs_seen_); }

  // The pairs and negatives that the next round will use, for checking it against an oracle.
  std::vector<Trace> preview();

 private:
  struct alignas(kCacheLine) Worker {
    Worker(const Kernels& kernels, const Space& space, size_t max_pairs)
        : batch(kernels, space, max_pairs),
          miner(batch),
          objective(batch),
          group(AdaGrad::kGroup, batch.stride) {}
    Batch batch;
    Miner miner;
    Objective objective;
    Gradients group;
    std::vector<uint32_t> order;  // scratch
  };

  size_t parity(size_t step) const { return step / round_size_ % 2; }
  Lookahead lookahead(size_t step) const;
  void find_readers(size_t first_step);
  // Gathers a step's batch. Returns its negatives, or null if its cost has no use for them.
  const std::vector<int32_t>* prepare(size_t step, Worker& worker) const;
  // Trains on a step's batch, and returns its cost.
  double differentiate(size_t step, Worker& worker, Gradients& gradients);
  // Updates the words that this batch alone reads, and keeps the others' gradients.
  void descend(Worker& worker, const Readers& readers, Gradients& gradients);

  const Settings settings_;
  Pairs pairs_;
  std::vector<Step> steps_;
  size_t round_size_;
  AdaGrad adagrad_;
  std::array<Readers, 2> readers_;  // of the round under way and the next, by parity
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Gradients> gradients_;  // one per batch of a round

  uint64_t epoch_ = 0;
  size_t done_ = 0, pairs_seen_ = 0;
  double cost_ = 0;
};

}  // namespace lear
