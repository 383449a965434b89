// One thread's working copy of a batch. Each distinct word has one slot, however often it occurs:
// general words recur in every batch of hypernyms, and are read, mined and updated once.
#pragma once

#include <vector>

#include "kernels.h"
#include "memory.h"
#include "problem.h"

namespace lear {

class Batch {
 public:
  Batch(const Kernels& kernels, const Space& space, size_t max_pairs);

  void gather(const Pair* pairs, size_t count);
  // Adds a word from outside the batch. It serves as a negative and is not trained.
  int32_t add_outsider(int32_t row);

  uint32_t* unit(size_t slot) const { return units_.get() + slot * stride / 2; }
  uint32_t* code(size_t slot) const { return codes_.get() + slot * code_size; }

  const Kernels& kernels;
  const Space space;
  const size_t stride, code_size;
  const size_t max_slots;

  std::vector<int32_t> slots;  // by position: pair p holds positions 2p and 2p + 1
  std::vector<int32_t> rows;   // by slot
  std::vector<float> lengths;  // by slot
  size_t members = 0;          // the slots before any outsider
  Lookahead ahead;             // the batch that this thread takes next

 private:
  int32_t slot_of(int32_t row);
  void read(size_t first);  // the slots from this one on

  std::vector<int32_t> table_;  // open addressing, row to slot
  Aligned<uint32_t> units_, codes_;
};

}  // namespace lear
