// Each kernel against a scalar loop.
#include <algorithm>
#include <numeric>
#include <utility>

#include "check.h"
#include "fixtures.h"
#include "lanes.h"
#include "memory.h"

namespace lear {
namespace {
namespace wide {
LEAR_LANES("portable-16", 16);
LEAR_PORTABLE_MULTIPLY_PAIRS
constexpr size_t kRegisters = 32;
LEAR_PORTABLE_MULTIPLY_FRACTIONS
LEAR_PORTABLE_ADD_QUADS
inline Bits add_pairs(Bits sum, Bits a, Bits b) { return sum + multiply_pairs(a, b); }
inline Floats load_first(const float* from, size_t count) {
  Floats values{};
  __builtin_memcpy(&values, from, count * sizeof(float));
  return values;
}
#include "kernels.inc"
}  // namespace wide
}  // namespace
}  // namespace lear

using namespace lear;

std::vector<const Kernels*> kernel_sets() {
  std::vector<const Kernels*> sets;
  for (const NamedTarget& named : available_targets()) sets.push_back(&kernels_for(named.target));
  sets.push_back(&wide::kKernels);
  return sets;
}

namespace {

// Rows, as the kernels hold them.
struct Rows {
  Rows(const Kernels& kernels, std::vector<float> values, size_t dim)
      : kernels(kernels),
        dim(dim),
        stride(kernels.stride(dim)),
        count(values.size() / dim),
        values(std::move(values)),
        lengths(count),
        units(count * stride / 2, ~0u),
        codes(count * kernels.code_size(dim), ~0u) {
    std::vector<int32_t> rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    kernels.normalise(this->values.data(), rows.data(), count, dim, stride, units.data(),
                      codes.data(), lengths.data());
  }

  const uint32_t* unit(size_t row) const { return &units[row * stride / 2]; }
  double direction(size_t row, size_t i) const {
    const float* first = &values[row * dim];
    return first[i] / std::sqrt(exact_dot(first, first, dim));
  }
  double cosine(size_t a, size_t b) const {
    const float *x = &values[a * dim], *y = &values[b * dim];
    return exact_dot(x, y, dim) / std::sqrt(exact_dot(x, x, dim) * exact_dot(y, y, dim));
  }
  // Value i of a unit row or a gradient.
  int value(const uint32_t* row, size_t i) const {
    const size_t lanes = kernels.lanes;
    return static_cast<int16_t>(row[i / (2 * lanes) * lanes + i % lanes] >> (i / lanes % 2 * 16));
  }
  int code_product(size_t a, size_t b) const {
    int sum = 0;
    for (size_t i = 0; i < dim; ++i) {
      sum += ((value(unit(a), i) + 128) >> 8) * ((value(unit(b), i) + 128) >> 8);
    }
    return sum;
  }

  const Kernels& kernels;
  size_t dim, stride, count;
  std::vector<float> values, lengths;
  std::vector<uint32_t> units, codes;
};

template <class Check>
void for_each_shape(Check check) {
  for (const Kernels* kernels : kernel_sets()) {
    for (const size_t dim : {1, 2, 7, 8, 9, 31, 32, 33, 64, 127, 129, 300, 400, 900}) {
      check(*kernels, dim);
    }
  }
}

// Mining must give exactly the best two by the integer product of the codes.
void check_mining(const Rows& rows) {
  const Kernels& kernels = rows.kernels;
  const size_t count = rows.count, code_size = kernels.code_size(rows.dim);
  std::vector<int> products(count * count);
  for (size_t at = 0; at < products.size(); ++at) {
    products[at] = rows.code_product(at / count, at % count);
  }
  std::vector<uint32_t> columns(2 * code_size * kernels.lanes);
  std::vector<int32_t> order(count), mirrors(count * 2 * kernels.lanes, INT32_MAX);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(10));
  for (const size_t seekers :
       {size_t{1}, size_t{16}, size_t{17}, size_t{32}, size_t{33}, count - 5, count}) {
    const bool furthest = seekers % 2;
    std::vector<Hardest> found(count);
    std::vector<float> spare(rows.stride);
    Lookahead nothing({spare.data(), nullptr, nullptr, 1, rows.dim});
    kernels.mine({rows.codes.data(), order.data(), count, seekers, rows.stride, code_size, furthest,
                  columns.data(), mirrors.data(), found.data(), &nothing});
    for (size_t place = 0; place < seekers; ++place) {
      const int32_t own = order[place];
      std::vector<std::pair<int, int32_t>> ranked;
      for (const int32_t slot : order) {
        if (slot != own)
          ranked.emplace_back(products[own * count + slot] * (furthest ? -1 : 1), slot);
      }
      std::partial_sort(ranked.begin(), ranked.begin() + 2, ranked.end(), std::greater());
      CHECK(found[own].first == ranked[0].second && found[own].second == ranked[1].second);
    }
  }
}

}  // namespace

TEST(kernels_normalise_and_pad_with_zeros) {
  for_each_shape([](const Kernels& kernels, size_t dim) {
    for (const size_t count : {1, 5}) {
      const Rows rows(kernels, random_values(count * dim, 1), dim);
      for (size_t r = 0; r < count; ++r) {
        const float* row = &rows.values[r * dim];
        CHECK(near(rows.lengths[r], std::sqrt(exact_dot(row, row, dim))));
        for (size_t i = 0; i < rows.stride; ++i) {
          const double expected = i < dim ? rows.direction(r, i) * kUnit : 0;
          CHECK(std::abs(rows.value(rows.unit(r), i) - expected) < 0.51);
        }
      }
    }
  });
}

TEST(kernels_give_cosines) {
  for_each_shape([](const Kernels& kernels, size_t dim) {
    const Rows rows(kernels, random_values(4 * dim, 7), dim);
    const int32_t slots[] = {0, 1, 3, 1}, negatives[] = {2, 3, 2, 0};
    Cosines found[2];
    kernels.compare(rows.unit(0), slots, negatives, 2, rows.stride, found);
    for (size_t at = 0; at < 4; ++at) {
      const float apart = found[at / 2].apart[at % 2];
      CHECK(near(found[at / 2].together, rows.cosine(slots[at], slots[at ^ 1]), 5e-5));
      CHECK(near(apart, rows.cosine(slots[at], negatives[at]), 5e-5));
      CHECK(apart == kernels.cosine(rows.unit(slots[at]), rows.unit(negatives[at]), rows.stride));
    }
  });
}

TEST(kernels_mine_the_two_hardest_for_each_seeker) {
  for_each_shape([](const Kernels& kernels, size_t dim) {
    check_mining(Rows(kernels, random_values(71 * dim, 9), dim));
  });
}

TEST(kernels_mine_without_overflow_where_two_values_hold_a_whole_row) {
  for (const Kernels* kernels : kernel_sets()) {
    const size_t lanes = kernels->lanes, dim = 4 * lanes, count = 40;
    for (const size_t other : {size_t{1}, lanes, 2 * lanes}) {
      std::vector<float> values(count * dim);
      for (size_t r = 0; r < count; ++r) {
        values[r * dim] = std::cos(r * M_PI / 16);
        values[r * dim + other] = std::sin(r * M_PI / 16);
      }
      check_mining(Rows(*kernels, values, dim));
    }
  }
}

TEST(kernels_combine_and_clip) {
  for_each_shape([](const Kernels& kernels, size_t dim) {
    for (const size_t count : {1, 3, 16, 17, 90}) {
      const Rows rows(kernels, random_values(count * dim, 4), dim);
      const auto weights = random_values(count, 5);
      std::vector<Term> terms;
      float mass = 0;
      for (size_t t = 0; t < count; ++t) {
        terms.push_back({rows.unit(t), weights[t]});
        mass += std::abs(weights[t]);
      }
      for (const float limit : {1e-3f, 0.25f, 1000.0f}) {
        std::vector<uint32_t> out(rows.stride / 2, ~0u);
        const std::vector<float> spare(rows.stride);
        const auto [step, square] = kernels.combine({terms.data(), count, mass, limit}, rows.stride,
                                                    spare.data(), out.data());
        double squares = 0;
        for (size_t i = 0; i < rows.stride; ++i) {
          double sum = 0;
          for (size_t t = 0; t < count && i < dim; ++t) sum += rows.direction(t, i) * weights[t];
          const double found = rows.value(out.data(), i) * step;
          CHECK(std::abs(found - std::clamp<double>(sum, -limit, limit)) < 2e-4 * mass);
          CHECK(std::abs(found) <= 1.0001 * limit);
          squares += found * found;
        }
        CHECK(near(square / squares, 1, 1e-3));
      }
    }
  });
}

TEST(kernels_descend_within_the_row) {
  for_each_shape([](const Kernels& kernels, size_t dim) {
    const Rows gradient(kernels, random_values(dim, 6), dim);
    const auto before = random_values(dim + 2, 5);
    auto after = before;
    kernels.descend(&after[1], gradient.unit(0), 1e-4f, dim);
    CHECK(after.front() == before.front() && after.back() == before.back());
    for (size_t i = 0; i < dim; ++i) {
      CHECK(near(after[i + 1], before[i + 1] - 1e-4 * gradient.value(gradient.unit(0), i)));
    }
  });
}
