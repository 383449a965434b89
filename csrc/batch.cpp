#include "batch.h"

#include <algorithm>

namespace lear {
namespace {

constexpr int32_t kEmpty = -1;

size_t table_size(size_t slots) {
  size_t size = 1;
  while (size < 8 * slots) size *= 2;
  return size;
}

}  // namespace

Batch::Batch(const Kernels& kernels, const Space& space, size_t max_pairs)
    : kernels(kernels),
      space(space),
      stride(kernels.stride(space.dim)),
      code_size(kernels.code_size(space.dim)),
      max_slots(2 * max_pairs + 1),
      lengths(max_slots),
      ahead(space),
      table_(table_size(2 * max_pairs)),
      units_(max_slots * stride / 2),
      codes_(max_slots * code_size) {}

void Batch::gather(const Pair* pairs, size_t count) {
  std::fill(table_.begin(), table_.end(), kEmpty);
  slots.clear();
  rows.clear();
  for (size_t p = 0; p < count; ++p) {
    slots.push_back(slot_of(pairs[p].left));
    slots.push_back(slot_of(pairs[p].right));
  }
  members = rows.size();
  read(0);
}

int32_t Batch::add_outsider(int32_t row) {
  rows.push_back(row);
  read(rows.size() - 1);
  return static_cast<int32_t>(rows.size() - 1);
}

int32_t Batch::slot_of(int32_t row) {
  for (size_t probe = spread(row, table_.size());; ++probe) {
    int32_t& slot = table_[probe & (table_.size() - 1)];
    if (slot == kEmpty) {
      slot = static_cast<int32_t>(rows.size());
      rows.push_back(row);
    }
    if (rows[slot] == row) return slot;
  }
}

void Batch::read(size_t first) {
  kernels.normalise(space.weights, &rows[first], rows.size() - first, space.dim, stride,
                    unit(first), code(first), &lengths[first]);
}

}  // namespace lear
