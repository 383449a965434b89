// Each kernel against a scalar loop.
#include <algorithm>
#include <numeric>

#include "check.h"
#include "fixtures.h"
#include "lanes.h"

namespace lear {
namespace {
namespace wide {
LEAR_LANES("portable-16", 16);
LEAR_PORTABLE_MULTIPLY_PAIRS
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
    for (const size_t dim : {1, 2, 7, 8, 9, 31, 32, 33, 64, 127, 129, 300}) {
      check(*kernels, dim, kernels->stride(dim));
    }
  }
}

TEST(kernels_normalise_and_pad_with_zeros) {
  for_each_shape([](const Kernels& kernels, size_t dim, size_t stride) {
    const auto row = random_values(dim, 1);
    std::vector<float> unit(stride, NAN);
    std::vector<uint32_t> coarse(stride / 2);
    const double length = std::sqrt(exact_dot(row.data(), row.data(), dim));
    CHECK(near(kernels.normalise(row.data(), dim, stride, unit.data(), coarse.data()), length));
    for (size_t i = 0; i < dim; ++i) CHECK(near(unit[i], row[i] / length));
    for (size_t i = dim; i < stride; ++i) CHECK(unit[i] == 0);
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
    for (size_t s = 0; s < kSlots; ++s) {
      kernels.normalise(&rows[s * dim], dim, stride, &units[s * stride], &coarse[s * stride / 2]);
    }
    std::vector<int32_t> order(kSlots), mirrors(kSlots * 2 * kernels.lanes);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(10));
    for (const size_t seekers : {1, 32, 33, 66, 71}) {
      const bool furthest = seekers % 2;
      std::vector<Hardest> found(kSlots);
      kernels.mine({coarse.data(), order.data(), kSlots, seekers, stride, furthest, columns.data(),
                    mirrors.data(), found.data()});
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

TEST(kernels_descend_within_the_row) {
  for_each_shape([](const Kernels& kernels, size_t dim, size_t stride) {
    const auto before = random_values(dim + 1, 5), gradient = random_values(stride, 6);
    auto row = before;
    kernels.descend(row.data(), gradient.data(), 0.3f, dim);
    for (size_t i = 0; i < dim; ++i) CHECK(near(row[i], before[i] - 0.3 * gradient[i]));
    CHECK(row[dim] == before[dim]);
  });
}
