#include <algorithm>
#include <stdexcept>

#include "check.h"
#include "fixtures.h"
#include "trainer.h"

using namespace lear;

namespace {

// Random rows, and `count` random pairs of each kind.
struct Problem {
  Problem(size_t rows, size_t dim, size_t count, size_t batch_size)
      : dim(dim), original(random_values(rows * dim, 7)), weights(original), lengths(rows) {
    for (size_t row = 0; row < rows; ++row) {
      lengths[row] = std::sqrt(exact_dot(&original[row * dim], &original[row * dim], dim));
      for (size_t i = 0; i < dim; ++i) weights[row * dim + i] /= lengths[row];
    }
    std::mt19937 engine(8);
    for (auto& kind : pairs) {
      while (kind.size() < count) {
        const int32_t left = engine() % rows, right = engine() % rows;
        if (left != right) kind.push_back({left, right});
      }
    }
    settings.batch_size = batch_size;
    settings.attract_margin = settings.hypernym_margin = 0.6f;
    settings.entailment_weight = settings.repel_weight = 1;
    settings.regularisation = 0.01f;
    settings.learning_rate = 0.05f;
    settings.random_negatives = 0.5f;
  }

  Trainer trainer(const Kernels& kernels, size_t threads) {
    const Space space{weights.data(), original.data(), lengths.data(), lengths.size(), dim};
    return Trainer(kernels, space, pairs, settings, threads);
  }

  // The weights after two epochs, run `rounds` rounds at a time.
  std::vector<float> trained(const Kernels& kernels, size_t threads, size_t rounds) const {
    Problem copy = *this;
    Trainer trainer = copy.trainer(kernels, threads);
    for (uint64_t epoch = 0; epoch < 2; ++epoch) {
      trainer.shuffle(epoch);
      for (size_t done = 0; done < trainer.batches();) done = trainer.run(rounds);
    }
    return copy.weights;
  }

  double cosine(size_t a, size_t b) const {
    return exact_dot(&weights[a * dim], &weights[b * dim], dim);
  }

  size_t dim;
  std::vector<float> original, weights;
  std::vector<double> lengths;
  Trainer::Pairs pairs;
  Settings settings;
};

void check_hardest(const Problem& problem, const Trainer::Trace& trace) {
  std::vector<int32_t> words;
  for (const Pair& pair : trace.pairs) words.insert(words.end(), {pair.left, pair.right});
  CHECK(trace.negatives.size() == words.size());
  const double sign = trace.kind == kAntonym ? -1 : 1;
  const double rounding = 0.03;  // about six standard errors of two 8-bit cosines
  for (size_t i = 0; i < words.size(); ++i) {
    const int32_t word = words[i], partner = words[i ^ 1], negative = trace.negatives[i];
    CHECK(negative != word && negative != partner);
    CHECK(std::count(words.begin(), words.end(), negative) > 0);
    const double chosen = sign * problem.cosine(word, negative);
    for (const int32_t other : words) {
      if (other == word || other == partner) continue;
      CHECK(sign * problem.cosine(word, other) <= chosen + rounding);
    }
  }
}

}  // namespace

TEST(trainer_gives_the_same_bits_for_any_threads_and_slices) {
  Problem problem(200, 19, 1500, 8);
  for (const Kernels* kernels : kernel_sets()) {
    CHECK(problem.trainer(*kernels, 1).round_size() >= 5);
    const auto expected = problem.trained(*kernels, 1, 1000);
    CHECK(expected != problem.weights);
    CHECK(problem.trained(*kernels, 2, 1000) == expected);
    CHECK(problem.trained(*kernels, 5, 3) == expected);
  }
}

TEST(trainer_gives_the_same_bits_where_negatives_come_from_the_vocabulary) {
  const Problem problem(60, 5, 400, 1);
  const Kernels& kernels = *kernel_sets()[0];
  CHECK(problem.trained(kernels, 3, 1000) == problem.trained(kernels, 1, 1000));
}

TEST(trainer_mines_the_hardest_negatives) {
  for (const Kernels* kernels : kernel_sets()) {
    for (const size_t dim : {1, 5, 32, 33, 300}) {
      for (const size_t batch_size : {3, 16, 17, 70}) {
        Problem problem(90, dim, batch_size, batch_size);
        problem.settings.random_negatives = 0;
        problem.settings.learning_rate = 0;  // the rows stay at unit length
        Trainer trainer = problem.trainer(*kernels, 1);
        trainer.shuffle(0);
        do {
          check_hardest(problem, trainer.preview().at(0));
        } while (trainer.run(1) < trainer.batches());
      }
    }
  }
}

TEST(trainer_agrees_across_instruction_sets) {
  for (const size_t dim : {3, 33, 300}) {
    Problem problem(40, dim, 25, 10);
    problem.settings.random_negatives = 1;  // rounding may decide a close contest either way
    const auto expected = problem.trained(kernels_for(Target::kBaseline), 1, 1);
    for (const Kernels* kernels : kernel_sets()) {
      const auto weights = problem.trained(*kernels, 1, 1);
      for (size_t i = 0; i < weights.size(); ++i) CHECK(near(weights[i], expected[i], 1e-4));
    }
  }
}

TEST(trainer_takes_one_pair_with_or_without_a_third_word) {
  for (const Kernels* kernels : kernel_sets()) {
    for (const size_t rows : {2, 3}) {
      const Problem problem(rows, 5, 1, 128);
      const auto weights = problem.trained(*kernels, 2, 1);
      CHECK(weights != problem.weights);
      for (const float weight : weights) CHECK(std::isfinite(weight));
    }
  }
}

TEST(trainer_stays_in_bounds_when_it_diverges) {
  Problem problem(50, 9, 300, 4);
  problem.settings.learning_rate = 1e38f;
  for (const Kernels* kernels : kernel_sets()) {
    const auto weights = problem.trained(*kernels, 2, 1000);
    CHECK(std::any_of(weights.begin(), weights.end(), [](float x) { return !(x < 1e18f); }));
  }
}

TEST(trainer_refuses_pairs_that_it_cannot_train) {
  for (const Pair pair : {Pair{0, 10}, Pair{-1, 0}, Pair{3, 3}, Pair{0, 9}}) {
    Problem problem(10, 4, 0, 8);
    problem.lengths[9] = 0;
    problem.pairs[kHypernym] = {pair};
    CHECK(throws<std::invalid_argument>([&] { problem.trainer(*kernel_sets()[0], 1); }));
  }
}

TEST(trainer_refuses_more_words_in_a_batch_than_mining_can_number) {
  Problem problem(10, 4, kMaxSlots / 2 + 1, kMaxSlots);
  CHECK(throws<std::invalid_argument>([&] { problem.trainer(*kernel_sets()[0], 1); }));
}
