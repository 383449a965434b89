// One block of a step: sampling, the forward pass, mining, and the gradients.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "hierarchy.h"

namespace lear::hierarchy {
namespace {

constexpr float kShortest = 1e-6f;  // guards the divisions by a length

void scale(float* vector, size_t dim, float factor) {
  for (size_t i = 0; i < dim; ++i) vector[i] *= factor;
}

void add(float* sum, const float* vector, size_t dim, float factor) {
  for (size_t i = 0; i < dim; ++i) sum[i] += factor * vector[i];
}

// Visits the places of the flags that are 1, in order. Most are 0, so it tests eight at a time.
template <class Visit>
void for_each_flag(const std::vector<uint8_t>& flags, Visit visit) {
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
  for (size_t start = 0; start < flags.size(); start += 8) {
    uint64_t word;
    std::memcpy(&word, &flags[start], 8);
    for (; word; word &= word - 1) visit(start + __builtin_ctzll(word) / 8);
  }
}

size_t whole_words(size_t flags) { return (flags + 7) / 8 * 8; }

}  // namespace

Block::Block(const Data& data, const Parameters& parameters, const Settings& settings,
             const Kernels& kernels, Gemm gemm)
    : data_(data),
      parameters_(parameters),
      settings_(settings),
      kernels_(kernels),
      gemm_(gemm),
      dim_(data.dim),
      columns_(parameters.concepts.rows, -1),
      is_inner_(parameters.concepts.rows),
      scratch_(data.dim) {
  for (int32_t id : data.inner) is_inner_[id] = true;
}

void Block::sample(const int32_t* sampled, Random& random) {
  std::vector<int32_t>& candidates = batch.candidates;
  for (int32_t id : candidates) columns_[id] = -1;
  candidates.clear();
  batch.queries.clear();
  batch.inputs.clear();

  // The batch's ancestors come first, in random order: the first few are queries as well.
  const size_t count = settings_.block_size;
  for (size_t i = 0; i < count; ++i) {
    for (int32_t ancestor : data_.ancestors[sampled[i]]) add_candidate(ancestor);
  }
  random.shuffle(candidates);
  const size_t ancestors = candidates.size();
  for (size_t i = 0; i < ancestors; ++i) columns_[candidates[i]] = static_cast<int32_t>(i);

  batch.general_texts = 0;
  while (batch.general_texts < std::min(settings_.general_texts, ancestors) &&
         data_.names[candidates[batch.general_texts]].size()) {
    add_text(candidates[batch.general_texts++], random);
  }
  for (size_t i = 0; i < count; ++i) add_text(sampled[i], random);
  if (!data_.outsiders.empty()) {
    for (size_t i = 0; i < settings_.outsider_texts; ++i) add_text(kOutsider, random);
  }
  batch.texts = batch.queries.size();
  batch.queries.insert(batch.queries.end(), sampled, sampled + std::min(settings_.own_rows, count));
  batch.queries.insert(batch.queries.end(), candidates.begin(),
                       candidates.begin() + std::min(settings_.ancestor_rows, ancestors));

  for (int32_t id : batch.queries) {
    if (id == kOutsider) continue;
    add_candidate(id);
    for (const Lists* lists :
         {&data_.ancestors, &data_.siblings, &data_.synonyms, &data_.antonyms}) {
      for (int32_t other : (*lists)[id]) add_candidate(other);
    }
  }
  if (!data_.inner.empty()) {
    for (size_t i = 0; i < settings_.negatives; ++i) {
      add_candidate(data_.inner[random.below(data_.inner.size())]);
    }
  }
  batch.dropout_seed = random.below(uint64_t{1} << 32);
}

void Block::add_candidate(int32_t id) {
  if (columns_[id] >= 0) return;
  columns_[id] = static_cast<int32_t>(batch.candidates.size());
  batch.candidates.push_back(id);
}

// A concept's label is drawn at least half of the time, however many other names it has.
int32_t Block::random_text(int32_t id, Random& random) const {
  if (id == kOutsider) return data_.outsiders[random.below(data_.outsiders.size())];
  const Lists::Span names = data_.names[id];
  return names.first[random.below(2) ? random.below(names.size()) : 0];
}

// The noise stands in for the texts that the network will meet later. Adding or subtracting
// another text moves it in the directions in which real texts differ. Their strength varies, since
// some texts are close to a known name and others are far from all.
void Block::add_text(int32_t id, Random& random) {
  batch.queries.push_back(id);
  const float* text = data_.texts + dim_ * random_text(id, random);
  const std::vector<int32_t>& names = data_.names.items;
  const float* other = data_.texts + dim_ * names[random.below(names.size())];
  batch.inputs.insert(batch.inputs.end(), text, text + dim_);
  float* input = &batch.inputs[batch.inputs.size() - dim_];
  const float strength = 2 * random.uniform();
  add(input, other, dim_, strength * (random.below(2) ? settings_.mixing : -settings_.mixing));
  const float width = strength * settings_.noise * std::sqrt(12.0f / dim_);
  for (size_t i = 0; i < dim_; ++i) input[i] += width * (random.uniform() - 0.5f);
  scale(input, dim_, 1 / std::max(std::sqrt(kernels_.dot(input, input, dim_)), kShortest));
}

void Block::compute_gradients() {
  const size_t queries = batch.queries.size();
  loss = 0;
  concepts.clear();
  query_units_.resize(queries * dim_);
  query_lengths_.resize(queries);
  unit_gradients_.assign(queries * dim_, 0);
  length_gradients_.assign(queries, 0);
  forward();
  gather_candidates();
  multiply(query_units_.data(), queries, column_units_.data(), column_lengths_.size());
  for (size_t query = 0; query < queries; ++query) {
    mine(query);
    score_pairs(query);
  }
  backward();
}

// Sets products_ to left * right^T. To BLAS, these row-major matrices are transposed.
void Block::multiply(const float* left, size_t rows, const float* right, size_t columns) {
  if (products_.size() < rows * columns) products_.resize(rows * columns);
  const int m = static_cast<int>(columns), n = static_cast<int>(rows), k = static_cast<int>(dim_);
  const float one = 1, zero = 0;
  gemm_("T", "N", &m, &n, &k, &one, right, &k, left, &k, &zero, products_.data(), &m);
}

// Writes the sum of terms_, and returns its squared length.
float Block::sum_terms(float* out) {
  return kernels_.combine(terms_.data(), terms_.size(), dim_, out);
}

// Gives each query its direction and length, and lists each text's active units in `values`.
void Block::forward() {
  const size_t units = parameters_.keys.rows;
  const float* biases = parameters_.keys.scalars;
  multiply(batch.inputs.data(), batch.texts, parameters_.keys.vectors, units);
  values.clear();
  active_ends_.clear();
  flags_.assign(whole_words(units), 0);
  for (size_t text = 0; text < batch.texts; ++text) {
    const float* products = &products_[text * units];
    uint8_t* __restrict flags = flags_.data();
    for (size_t j = 0; j < units; ++j) flags[j] = products[j] + biases[j] > 0;
    terms_.assign(1, {&batch.inputs[text * dim_], 1});
    for_each_flag(flags_, [&](size_t j) {
      if (is_dropped(batch, text, j, settings_.dropout)) return;
      const float activation = (products[j] + biases[j]) / (1 - settings_.dropout);
      terms_.push_back({parameters_.values.vectors + j * dim_, activation});
      values.push_back({static_cast<int32_t>(j), 0, {&unit_gradients_[text * dim_], activation}});
    });
    active_ends_.push_back(values.size());
    float* output = &query_units_[text * dim_];
    query_lengths_[text] = std::max(std::sqrt(sum_terms(output)), kShortest);
    scale(output, dim_, 1 / query_lengths_[text]);
  }
  for (size_t query = batch.texts; query < batch.queries.size(); ++query) {
    const size_t id = batch.queries[query];
    std::copy_n(parameters_.concepts.vectors + id * dim_, dim_, &query_units_[query * dim_]);
    query_lengths_[query] = std::exp(parameters_.concepts.scalars[id]);
  }
}

// The columns are the candidates' rows, and then the general texts.
void Block::gather_candidates() {
  const size_t rows = batch.candidates.size(), columns = rows + batch.general_texts;
  column_units_.resize(columns * dim_);
  for (auto* list : {&column_lengths_, &column_weights_, &column_floors_}) list->resize(columns);
  for (size_t column = 0; column < rows; ++column) {
    const size_t id = batch.candidates[column];
    std::copy_n(parameters_.concepts.vectors + id * dim_, dim_, &column_units_[column * dim_]);
    column_lengths_[column] = std::exp(parameters_.concepts.scalars[id]);
    column_weights_[column] = data_.weights[id];
  }
  std::copy_n(query_units_.data(), batch.general_texts * dim_, column_units_.data() + rows * dim_);
  std::copy_n(query_lengths_.data(), batch.general_texts, column_lengths_.data() + rows);
  std::fill(column_weights_.begin() + rows, column_weights_.end(), 1.0f);
  for (size_t column = 0; column < columns; ++column) {
    const float logit = -settings_.cutoff - std::log(column_weights_[column]);
    column_floors_[column] = settings_.threshold + logit / settings_.scale;
  }
  flags_.assign(whole_words(columns), 0);
  relations_.assign(columns, kUnrelated);
}

// Flags the columns that are related to a query, and the unrelated ones that score too high.
void Block::mine(size_t query) {
  const size_t rows = batch.candidates.size(), columns = column_lengths_.size();
  const int32_t id = batch.queries[query];
  uint8_t* __restrict flags = flags_.data();
  if (id == kOutsider || is_inner_[id] || data_.ancestors[id].size()) {
    const float *cosines = &products_[query * columns], *floors = column_floors_.data();
    const float *lengths = column_lengths_.data(), length = query_lengths_[query];
    for (size_t j = 0; j < columns; ++j) {
      flags[j] = (cosines[j] - floors[j]) * (lengths[j] + length) > length - lengths[j];
    }
  } else {
    std::fill_n(flags, columns, 0);  // nothing says where a concept without edges does not belong
  }
  if (id == kOutsider) return;

  const auto mark = [&](size_t column, Relation relation) {
    flags[column] = 1;
    relations_[column] = relation;
  };
  const auto relate = [&](int32_t other, Relation relation) {
    const size_t column = columns_[other];
    mark(column, relation);
    if (column < batch.general_texts) mark(rows + column, relation);
  };
  for (int32_t other : data_.siblings[id]) relate(other, kSibling);
  for (int32_t other : data_.antonyms[id]) relate(other, kAntonym);
  for (int32_t other : data_.synonyms[id]) relate(other, kSynonym);
  for (int32_t other : data_.ancestors[id]) relate(other, kAncestor);
  relate(id, kOwn);
  if (query < batch.general_texts) mark(rows + query, kIgnored);
  if (query >= batch.texts) mark(columns_[id], kIgnored);
}

// Adds the flagged pairs' losses, and their gradients by direction and by log length.
void Block::score_pairs(size_t query) {
  const size_t rows = batch.candidates.size();
  const float* cosines = &products_[query * column_lengths_.size()];
  const float *unit = &query_units_[query * dim_], length = query_lengths_[query];
  const bool is_row = query >= batch.texts;
  terms_.clear();
  for_each_flag(flags_, [&](size_t column) {
    const Relation relation = relations_[column];
    relations_[column] = kUnrelated;
    if (relation == kIgnored) return;
    float margin = cosines[column], length_slope = 0;
    if (relation == kSynonym || relation == kAntonym) {
      margin -= relation == kSynonym ? settings_.synonym_cosine : settings_.antonym_cosine;
    } else {
      const float gap = (column_lengths_[column] - length) / (column_lengths_[column] + length);
      margin += gap - settings_.threshold;
      if (is_row && relation == kAncestor) margin -= settings_.ancestor_margin;
      if (is_row && relation == kSibling) margin += settings_.sibling_margin;
      length_slope = (1 - gap * gap) / 2;
    }
    const bool positive = relation == kAncestor || relation == kSynonym;
    const float target = relation == kOwn ? settings_.own_target : positive;
    const float weight = relation == kUnrelated ? column_weights_[column] : 1;
    const float logit = settings_.scale * margin, small = std::exp(-std::abs(logit));
    loss += weight * (std::max(logit, 0.0f) - target * logit + std::log(1 + small));
    const float probability = (logit > 0 ? 1 : small) / (1 + small);
    const float slope = weight * settings_.scale * (probability - target);

    terms_.push_back({&column_units_[column * dim_], slope});
    length_gradients_[query] -= slope * length_slope;
    if (column < rows) {
      concepts.push_back({batch.candidates[column], slope * length_slope, {unit, slope}});
    } else {
      add(&unit_gradients_[(column - rows) * dim_], unit, dim_, slope);
      length_gradients_[column - rows] += slope * length_slope;
    }
  });
  sum_terms(scratch_.data());
  add(&unit_gradients_[query * dim_], scratch_.data(), dim_, 1);
}

// Turns each text's gradients into that of its output, in place, and passes it to the keys.
void Block::backward() {
  keys.clear();
  for (size_t text = 0; text < batch.texts; ++text) {
    float* gradient = &unit_gradients_[text * dim_];
    const float* unit = &query_units_[text * dim_];
    add(gradient, unit, dim_, length_gradients_[text] - kernels_.dot(gradient, unit, dim_));
    scale(gradient, dim_, 1 / query_lengths_[text]);
    while (keys.size() < active_ends_[text]) {
      const int32_t row = values[keys.size()].row;
      const float* value = parameters_.values.vectors + row * dim_;
      const float slope = kernels_.dot(gradient, value, dim_) / (1 - settings_.dropout);
      keys.push_back({row, slope, {&batch.inputs[text * dim_], slope}});
    }
  }
  for (size_t query = batch.texts; query < batch.queries.size(); ++query) {
    concepts.push_back(
        {batch.queries[query], length_gradients_[query], {&unit_gradients_[query * dim_], 1}});
  }
}

}  // namespace lear::hierarchy
