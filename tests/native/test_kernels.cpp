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
inline Bits add_products(Bits sum, Bits a, Bits b) { return sum + multiply_pairs(a, b); }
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

template <class Check>
static void for_each_shape(Check check) {
  for (const Kernels* kernels : kernel_sets()) {
    for (const size_t dim : {1, 2, 7, 8, 9, 31, 32, 33, 64, 127, 129, 300, 400, 769}) {
      check(*kernels, dim, kernels->stride(dim));
    }
  }
}

TEST(kernels_normalise_and_pad_with_zeros) {
  for_each_shape([](const Kernels& kernels, size_t dim, size_t stride) {
    const auto matrix = random_values(5 * dim, 1);
    const int32_t rows[] = {4, 0, 2, 1};
    for (const size_t count : {1, 4}) {
      std::vector<float> units(count * stride, NAN), lengths(count);
      std::vector<uint32_t> coarse(count * stride / 2);
      kernels.normalise(matrix.data(), rows, count, dim, stride, units.data(), coarse.data(),
                        lengths.data());
      for (size_t r = 0; r < count; ++r) {
        const float *row = &matrix[rows[r] * dim], *unit = &units[r * stride];
        const double length = std::sqrt(exact_dot(row, row, dim));
        CHECK(near(lengths[r], length));
        for (size_t i = 0; i < dim; ++i) CHECK(near(unit[i], row[i] / length));
        for (size_t i = dim; i < stride; ++i) CHECK(unit[i] == 0);
      }
    }
  });
}

TEST(kernels_compare_as_dot_does) {
  for_each_shape([](const Kernels& kernels, size_t, size_t stride) {
    const auto units = random_values(4 * stride, 7);
    const int32_t slots[] = {0, 1, 3, 1}, negatives[] = {2, 3, 2, 0};
    const auto dot = [&](size_t a, size_t b) {
      return kernels.dot(&units[a * stride], &units[b * stride], stride);
    };
    Cosines found[2];
    kernels.compare(units.data(), slots, negatives, 2, stride, found);
    for (size_t at = 0; at < 4; ++at) {
      CHECK(near(found[at / 2].together, dot(slots[at], slots[at ^ 1])));
      CHECK(near(found[at / 2].apart[at % 2], dot(slots[at], negatives[at])));
    }
  });
}

TEST(kernels_dot) {
  for_each_shape([](const Kernels& kernels, size_t, size_t stride) {
    const auto a = random_values(stride, 2), b = random_values(stride, 3);
    CHECK(near(kernels.dot(a.data(), b.data(), stride), exact_dot(a.data(), b.data(), stride)));
  });
}

TEST(kernels_mine_the_two_hardest_for_each_seeker) {
  for_each_shape([](const Kernels& kernels, size_t dim, size_t stride) {
    constexpr size_t kSlots = 71;
    const auto rows = random_values(kSlots * dim, 9);
    std::vector<float> units(kSlots * stride);
    std::vector<uint32_t> coarse(kSlots * stride / 2), columns(stride * kernels.lanes);
    std::vector<int32_t> order(kSlots), mirrors(kSlots * 2 * kernels.lanes);
    std::iota(order.begin(), order.end(), 0);
    std::vector<float> lengths(kSlots);
    kernels.normalise(rows.data(), order.data(), kSlots, dim, stride, units.data(), coarse.data(),
                      lengths.data());
    std::shuffle(order.begin(), order.end(), std::mt19937(10));
    for (const size_t seekers : {1, 16, 17, 32, 33, 66, 71}) {
      const bool furthest = seekers % 2;
      std::vector<Hardest> found(kSlots);
      Lookahead nothing;
      kernels.mine({coarse.data(), order.data(), kSlots, seekers, stride, furthest, columns.data(),
                    mirrors.data(), found.data(), &nothing});
      for (size_t place = 0; place < seekers; ++place) {
        const int32_t own = order[place];
        std::vector<double> scores(kSlots, -2);
        for (const int32_t s : order) {
          const double cosine = exact_dot(&units[own * stride], &units[s * stride], dim);
          if (s != own) scores[s] = furthest ? -cosine : cosine;
        }
        for (const int32_t slot : {found[own].first, found[own].second}) {
          CHECK(near(scores[slot], *std::max_element(scores.begin(), scores.end()), 2e-4));
          scores[slot] = -2;
        }
      }
    }
  });
}

TEST(kernels_combine_and_clip) {
  for_each_shape([](const Kernels& kernels, size_t, size_t stride) {
    const auto rows = random_values(3 * stride, 4);
    const Term terms[] = {{&rows[0], 0.5f}, {&rows[stride], -1.5f}, {&rows[2 * stride], 2}};
    for (const double limit : {0.25, 1000.0}) {
      std::vector<float> out(stride, NAN);
      const float square = kernels.combine(terms, 3, stride, limit, out.data());
      for (size_t i = 0; i < stride; ++i) {
        double sum = 0;
        for (const Term& term : terms) sum += double{term.row[i]} * term.weight;
        CHECK(near(out[i], std::clamp(sum, -limit, limit)));
      }
      CHECK(near(square, exact_dot(out.data(), out.data(), stride)));
    }
  });
}

TEST(kernels_descend_within_the_row_and_alike_at_any_address) {
  for_each_shape([](const Kernels& kernels, size_t dim, size_t stride) {
    const auto before = random_values(dim, 5), gradient = random_values(stride, 6);
    auto after = before;
    kernels.descend(after.data(), gradient.data(), 0.3f, dim);
    for (size_t i = 0; i < dim; ++i) CHECK(near(after[i], before[i] - 0.3 * gradient[i]));
    for (size_t offset = 1; offset <= kernels.lanes; ++offset) {
      std::vector<float> found(offset + dim + 1, 7), expected = found;
      std::copy(before.begin(), before.end(), &found[offset]);
      std::copy(after.begin(), after.end(), &expected[offset]);
      kernels.descend(&found[offset], gradient.data(), 0.3f, dim);
      CHECK(found == expected);
    }
  });
}
