// Trains HierarchyEncoder's network together with a free row for each concept.
//
// The network maps a unit vector x to x + sum_j relu(key_j . x + bias_j) value_j. A concept's row
// is a unit direction and a log length. The score of "a is a kind of b" is their cosine plus
// (|b| - |a|) / (|b| + |a|), and the loss is logistic in scale * (score - threshold).
//
// A step has two stages. First, each block draws its own batch and computes its gradients from
// the same parameters. Then each parameter's gradients are summed in block order and applied. So
// the result does not depend on the number of threads.
//
// Only the two forward products are dense. Few hidden units are active for a text, and few pairs
// are hard enough to have a gradient, so everything after those products is sparse.
#pragma once

#include <cstdint>
#include <vector>

#include "floats.h"
#include "random.h"

namespace lear::hierarchy {

using floats::Kernels, floats::Term;

// BLAS's sgemm, which must run on the calling thread alone.
using Gemm = void (*)(const char*, const char*, const int*, const int*, const int*, const float*,
                      const float*, const int*, const float*, const int*, const float*, float*,
                      const int*);

// One list for each concept, as compressed sparse rows.
struct Lists {
  struct Span {
    const int32_t *first, *last;
    const int32_t* begin() const { return first; }
    const int32_t* end() const { return last; }
    size_t size() const { return last - first; }
  };
  Span operator[](size_t row) const {
    return {items.data() + starts[row], items.data() + starts[row + 1]};
  }

  std::vector<int32_t> starts, items;
};

struct Data {
  const float* texts;  // unit rows
  size_t dim;
  Lists names;  // rows of `texts`, the label first; a sampled concept has at least one
  Lists ancestors, synonyms, antonyms;
  Lists siblings;                  // a few for each concept, which are its hardest negatives
  std::vector<int32_t> outsiders;  // rows of `texts` that are beneath no concept
  std::vector<int32_t> inner;      // the concepts that have descendants
  std::vector<float> weights;      // of each concept as a negative
};

// Parameters that are updated a row at a time: a vector, and optionally a scalar, in each row.
struct Table {
  float *vectors, *scalars;
  size_t rows;
};

struct Parameters {
  Table keys;      // with the biases
  Table values;    // without scalars
  Table concepts;  // unit directions, with the log lengths
};

struct Settings {
  size_t blocks, block_size;  // a step samples blocks * block_size concepts
  // What each block adds to its sampled texts.
  size_t general_texts, outsider_texts, own_rows, ancestor_rows, negatives;
  float noise, mixing;  // the mean lengths of a random vector and another text, added to a text
  float dropout;        // of the hidden units
  float scale, threshold;
  float own_target;  // the probability that a concept's own text is a kind of it
  float synonym_cosine, antonym_cosine;   // the thresholds of those pairs, which ignore lengths
  float ancestor_margin, sibling_margin;  // by which a concept's row must clear the threshold
  float cutoff;  // a negative is mined if its logit plus the log of its weight exceeds -cutoff
  float key_rate, bias_rate, value_rate, direction_rate, length_rate;
  uint64_t seed;
};

constexpr int32_t kOutsider = -1;

// What a block trains on. Each query is scored against each candidate's row, and against the
// general texts, which are the first queries and belong to the first candidates.
struct Batch {
  std::vector<int32_t> queries;  // concepts or kOutsider: the texts first, and then the rows
  std::vector<int32_t> candidates;
  size_t texts = 0, general_texts = 0;
  std::vector<float> inputs;  // a noisy unit row for each text
  uint64_t dropout_seed = 0;
};

// Whether dropout removes a hidden unit for one text of a batch.
inline bool is_dropped(const Batch& batch, size_t text, size_t unit, float dropout) {
  return Random(batch.dropout_seed, text, unit).uniform() < dropout;
}

// A term of the gradient of one row of a Table.
struct Gradient {
  int32_t row;
  float scalar;
  Term vector;
};

// One block of a step. Its gradients point into its own buffers, and last until the next step.
class Block {
 public:
  Block(const Data& data, const Parameters& parameters, const Settings& settings,
        const Kernels& kernels, Gemm gemm);

  // Builds the batch around `settings.block_size` concepts.
  void sample(const int32_t* concepts, Random& random);
  void compute_gradients();

  Batch batch;
  std::vector<Gradient> keys, values, concepts;
  double loss = 0;

 private:
  enum Relation : uint8_t { kUnrelated, kSibling, kAncestor, kOwn, kSynonym, kAntonym, kIgnored };

  void add_candidate(int32_t id);
  void add_text(int32_t id, Random& random);
  int32_t random_text(int32_t id, Random& random) const;
  void forward();
  void gather_candidates();
  void mine(size_t query);
  void score_pairs(size_t query);
  void backward();
  void multiply(const float* left, size_t rows, const float* right, size_t columns);
  float sum_terms(float* out);

  const Data& data_;
  const Parameters& parameters_;
  const Settings& settings_;
  const Kernels& kernels_;
  const Gemm gemm_;
  const size_t dim_;

  std::vector<int32_t> columns_;  // of each concept among the candidates, or -1
  std::vector<bool> is_inner_;
  std::vector<float> products_;
  std::vector<float> query_units_, query_lengths_, unit_gradients_, length_gradients_;
  std::vector<float> column_units_, column_lengths_, column_weights_, column_floors_;
  std::vector<size_t> active_ends_;  // where each text's entries in `values` end
  std::vector<uint8_t> flags_;
  std::vector<Relation> relations_;
  std::vector<Term> terms_;
  std::vector<float> scratch_;
};

// AdaGrad with one accumulator for each row's vector, and one for its scalar.
class Optimiser {
 public:
  static constexpr float kInitial = 1e-2f;

  // With `unit`, vectors stay on the unit sphere.
  Optimiser(const Table& table, size_t dim, float vector_rate, float scalar_rate, bool unit,
            const Kernels& kernels);

  // Updates the rows that belong to one of `shards`. Shards share no row, so they may run at once.
  void apply(const std::vector<Block>& blocks, std::vector<Gradient> Block::* gradients, float rate,
             size_t shard, size_t shards);

 private:
  const Table table_;
  const size_t dim_;
  const float vector_rate_, scalar_rate_;
  const bool unit_;
  const Kernels& kernels_;
  std::vector<float> vector_sums_, scalar_sums_;
  std::vector<int32_t> last_;  // each row's latest gradient in its shard's list, or -1
};

// It updates the parameters in place. They and `data.texts` must outlive it.
class Trainer {
 public:
  Trainer(Data data, const Parameters& parameters, const Settings& settings, size_t threads,
          const Kernels& kernels, Gemm gemm);
  Trainer(const Trainer&) = delete;

  // Takes a step for each rate, which multiplies all the learning rates. Each step reads
  // blocks * block_size concepts. Returns the mean loss per sampled concept.
  double run(const int32_t* concepts, const float* rates, size_t steps);

  const Data& data() const { return data_; }
  size_t hidden_units() const { return parameters_.keys.rows; }
  const Settings& settings() const { return settings_; }
  // A block's batch in the latest step.
  const Batch& batch(size_t block) const { return blocks_.at(block).batch; }

 private:
  const Data data_;
  const Parameters parameters_;
  const Settings settings_;
  const size_t threads_;
  std::vector<Block> blocks_;
  Optimiser keys_, values_, concepts_;
  uint64_t steps_taken_ = 0;
};

}  // namespace lear::hierarchy
