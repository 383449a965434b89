#include "search.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>

#include "memory.h"
#include "shortlist.h"
#include "stages.h"

namespace lear::search {
namespace {

constexpr size_t kFewQueries = 6;  // up to here, plain products cost less than coding the rows
constexpr size_t kTileValues = 1 << 17;    // of the rows in a task
constexpr size_t kSlabValues = 1 << 21;    // of the rows whose codes are held at a time
constexpr size_t kGroupBundles = 16;       // that one task takes over a slab
constexpr size_t kThreadValues = 1 << 20;  // a thread is not worth starting for less work
// Scoring a pair costs about as much as 8 bits save over this many.
constexpr size_t kPairsToAScore = 64;
constexpr std::chrono::milliseconds kPollInterval{50};

size_t parts(size_t total, size_t size) { return (total + size - 1) / size; }

// The rows pass by a slab at a time, in two stages. In the first, the threads share out its tiles
// and prepare them. In the second they share out the queries, so a shortlist needs no lock.
class Pass {
 public:
  Pass(const Scoring& scoring, size_t threads, size_t slab_rows)
      : scoring_(scoring),
        request_(scoring.request),
        threads_(threads),
        tile_rows_(whole_panels(std::min(kTileValues / request_.points.dim, size_t{2048}))),
        slab_rows_(whole_panels(std::min(slab_rows, request_.points.rows))) {
    lists_.reserve(request_.queries.rows);
    for (size_t query = 0; query < request_.queries.rows; ++query) {
      lists_.emplace_back(scoring, query);
    }
  }
  virtual ~Pass() = default;

  void run(size_t group_size, const std::function<void()>& poll) {
    const size_t rows = request_.points.rows, groups = parts(lists_.size(), group_size);
    std::vector<size_t> sizes;
    for (size_t first = 0; first < rows; first += slab_rows_) {
      sizes.push_back(parts(std::min(slab_rows_, rows - first), tile_rows_));
      sizes.push_back(groups);
    }
    sizes.push_back(lists_.size());
    auto polled = std::chrono::steady_clock::now();
    run_stages(threads_, sizes, [&](size_t stage, size_t index, size_t worker) {
      const size_t first = stage / 2 * slab_rows_;
      const Span slab{first, std::min(first + slab_rows_, rows)};
      if (stage + 1 == sizes.size()) {
        lists_[index].finish();
      } else if (stage % 2 == 0) {
        const size_t start = first + index * tile_rows_;
        prepare(slab, {start, std::min(start + tile_rows_, slab.end)});
      } else {
        scan(slab, {index * group_size, std::min((index + 1) * group_size, lists_.size())});
      }
      if (worker == 0 && std::chrono::steady_clock::now() > polled + kPollInterval) {
        poll();
        polled = std::chrono::steady_clock::now();
      }
    });
  }

 protected:
  struct Span {
    size_t begin, end;
  };
  virtual void prepare(Span slab, Span tile) = 0;
  virtual void scan(Span slab, Span queries) = 0;

  size_t whole_panels(size_t rows) const {
    return parts(std::max<size_t>(rows, 1), scoring_.screen.width) * scoring_.screen.width;
  }

  const Scoring& scoring_;
  const Request& request_;
  const size_t threads_, tile_rows_, slab_rows_;
  std::vector<Shortlist> lists_;
};

// One query is bound by memory, so a single reading gives each row's product and length together.
class DirectPass : public Pass {
 public:
  DirectPass(const Scoring& scoring, size_t threads)
      : Pass(scoring, threads, 1 << 16), estimates_(new Estimate[lists_.size() * slab_rows_]) {
    for (size_t query = 0; query < lists_.size(); ++query) queries_.push_back(scoring.query(query));
  }

 private:
  void prepare(Span slab, Span tile) override {
    for (size_t query = 0; query < queries_.size(); ++query) {
      Estimate* out = &estimates_[query * slab_rows_ + tile.begin - slab.begin];
      scoring_.estimate(queries_[query], tile.begin, tile.end, out);
    }
  }

  void scan(Span slab, Span queries) override {
    for (size_t query = queries.begin; query < queries.end; ++query) {
      Shortlist& list = lists_[query];
      const Estimate* estimates = &estimates_[query * slab_rows_];
      for (size_t row = slab.begin; row < slab.end; ++row) {
        const Estimate estimate = estimates[row - slab.begin];
        if (!(estimate.score + estimate.margin >= list.candidates.floor)) continue;
        list.offer(row, estimate);
        list.make_room();
      }
    }
  }

  std::vector<Scoring::Query> queries_;
  std::unique_ptr<Estimate[]> estimates_;
};

// Room for the codes of so many panels or bundles.
class CodeStore {
 public:
  CodeStore(size_t count, size_t width, size_t depth)
      : width_(width), codes_(count * width * depth), fields_(count * width * kFields) {}

  Coded lane(size_t vector, size_t depth) const {
    const size_t first = vector / width_ * width_, lane = vector - first;
    return {codes_.get() + first * depth + lane, fields_.get() + first * kFields + lane};
  }

 private:
  size_t width_;
  Aligned<uint32_t> codes_;
  Aligned<float> fields_;
};

class ScreenedPass : public Pass {
 public:
  ScreenedPass(const Scoring& scoring, size_t threads)
      : Pass(scoring, threads, std::min<size_t>(kSlabValues / scoring.request.points.dim, 8192)),
        screen_(scoring.screen),
        dim_(request_.points.dim),
        panels_(slab_rows_ / screen_.width, screen_.width, screen_.fine->depth(dim_)),
        query_depth_(screen_.fine->depth(dim_) + 1),
        bundles_(parts(lists_.size(), kBundle), kBundle, query_depth_) {
    for (Shortlist& list : lists_) candidates_.push_back(&list.candidates);
    // In 8 bits, about k more rows come within the margin and must be scored.
    const bool coarse = screen_.coarse && request_.points.rows / kPairsToAScore > 2 * request_.k;
    fine_from_ = coarse ? request_.points.rows : 0;
  }

 private:
  const Code& code_at(size_t row) const {
    return row < fine_from_ ? *screen_.coarse : *screen_.fine;
  }

  void prepare(Span slab, Span tile) override {
    const Code& code = code_at(slab.begin);
    const size_t depth = code.depth(dim_), end = tile.begin + whole_panels(tile.end - tile.begin);
    std::vector<float> scratch(dim_ + kOverrun);
    for (size_t row = tile.begin; row < end; ++row) {
      scoring_.prefetch(row + kReadAhead);
      scoring_.encode_row(row, code, panels_.lane(row - slab.begin, depth), scratch.data());
    }
  }

  // Bundles keep the finer code's spacing, since other groups may still hold either code.
  Coded query_lane(size_t query) const { return bundles_.lane(query, query_depth_); }

  void encode_queries(Span queries, const Code& code) {
    std::vector<float> scratch(dim_ + kOverrun);
    for (size_t query = queries.begin; query < queries.end; ++query) {
      scoring_.encode_query(query, code, query_lane(query), scratch.data());
    }
  }

  void scan(Span slab, Span queries) override {
    const Code& code = code_at(slab.begin);
    if (slab.begin == 0 || slab.begin == fine_from_) encode_queries(queries, code);
    const size_t width = screen_.width, depth = code.depth(dim_);
    const Aligned<int32_t> products(kBundle * width);
    size_t scored = 0;
    for (size_t row = slab.begin; row < slab.end; row += width) {
      const Coded panel = panels_.lane(row - slab.begin, depth);
      for (size_t first = queries.begin; first < queries.end; first += kBundle) {
        const Coded bundle = query_lane(first);
        code.multiply(bundle.codes, panel.codes, depth, products.get());
        unsigned grown = screen_.sift(products.get(), bundle.fields, panel.fields,
                                      static_cast<int32_t>(row), scoring_.shape, scoring_.sign,
                                      &candidates_[first], std::min(kBundle, queries.end - first));
        for (; grown; grown &= grown - 1)
          scored += lists_[first + __builtin_ctz(grown)].make_room();
      }
    }
    // In tight clusters, 8 bits rule out too little.
    const size_t pairs = (slab.end - slab.begin) * (queries.end - queries.begin);
    if (&code == screen_.coarse && scored * kPairsToAScore > 2 * pairs) fine_from_ = slab.end;
  }

  const Screen& screen_;
  const size_t dim_;
  CodeStore panels_;
  const size_t query_depth_;
  CodeStore bundles_;
  std::vector<Candidates*> candidates_;
  std::atomic<size_t> fine_from_;  // the row from which codes have 16 bits
};

}  // namespace

void top_k(const Request& request, const Screen& screen, size_t threads,
           const std::function<void()>& poll) {
  const size_t queries = request.queries.rows;
  if (queries == 0 || request.k == 0) return;
  const size_t work = request.points.rows * (request.points.dim + 32) * parts(queries, 16);
  threads = std::clamp<size_t>(work / kThreadValues, 1, threads);
  const Scoring scoring(request, screen);
  if (queries <= kFewQueries) return DirectPass(scoring, threads).run(1, poll);
  const size_t bundles = std::clamp<size_t>(queries / (4 * threads * kBundle), 1, kGroupBundles);
  ScreenedPass(scoring, threads).run(bundles * kBundle, poll);
}

}  // namespace lear::search
