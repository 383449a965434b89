// The module: training, search and text, for Python.
#include "bindings.h"

#include <pybind11/stl.h>

#include <cstring>
#include <optional>

#include "rows.h"
#include "search.h"
#include "text.h"
#include "trainer.h"

namespace py = pybind11;
using namespace py::literals;

namespace lear {
namespace {

using Unlocked = py::call_guard<py::gil_scoped_release>;

bool same_matrix_shape(const py::array& a, const py::array& b) {
  return a.ndim() == 2 && b.ndim() == 2 && a.shape(0) == b.shape(0) && a.shape(1) == b.shape(1);
}

std::unique_ptr<Trainer> make_trainer(Array<float> weights, const Array<float>& original,
                                      const Array<double>& lengths,
                                      const std::array<Array<int32_t>, kKinds>& arrays,
                                      const Settings& settings, size_t threads,
                                      const std::string& kernels) {
  require(same_matrix_shape(weights, original) && lengths.size() == weights.shape(0),
          "the weights, originals and lengths differ in shape");
  Trainer::Pairs pairs;
  for (size_t kind = 0; kind < kKinds; ++kind) {
    require(arrays[kind].ndim() == 2 && arrays[kind].shape(1) == 2, "pairs need two columns");
    const auto* first = reinterpret_cast<const Pair*>(arrays[kind].data());
    pairs[kind].assign(first, first + arrays[kind].shape(0));
  }
  const Space space{weights.mutable_data(), original.data(), lengths.data(),
                    static_cast<size_t>(weights.shape(0)), static_cast<size_t>(weights.shape(1))};
  const py::gil_scoped_release unlocked;
  return std::make_unique<Trainer>(kernels_for(target_named(kernels)), space, std::move(pairs),
                                   settings, threads);
}

py::list preview(Trainer& trainer) {
  py::list batches;
  for (const auto& [kind, pairs, negatives] : trainer.preview()) {
    py::list rows;
    for (const Pair& pair : pairs) rows.append(py::make_tuple(pair.left, pair.right));
    batches.append(py::make_tuple(static_cast<int>(kind), rows, negatives));
  }
  return batches;
}

Array<double> measure_rows(const Array<float>& matrix, std::optional<Array<float>> units) {
  require(same_matrix_shape(matrix, units.value_or(matrix)), "two matrices of one shape needed");
  const size_t rows = matrix.shape(0), dim = matrix.shape(1);
  Array<double> result(rows);
  const float* in = matrix.data();
  float* out = units ? units->mutable_data() : nullptr;
  double* lengths = result.mutable_data();
  {
    const py::gil_scoped_release unlocked;
    for (size_t row = 0; row < rows; ++row) {
      const double length = lengths[row] = row_length(in + row * dim, dim);
      if (out) scale_row(in + row * dim, length > 0 ? 1 / length : 0, dim, out + row * dim);
    }
  }
  return result;
}

template <class T>
void top_k(const Array<T>& queries, const Array<T>& points, int rule, int distance,
           const std::optional<Array<int32_t>>& skip, const std::optional<Array<bool>>& hidden,
           const std::optional<Array<double>>& floors, Array<int32_t> rows,
           std::optional<Array<double>> scores, size_t threads, const std::string& kernels) {
  require(queries.ndim() == 2 && points.ndim() == 2 && queries.shape(1) == points.shape(1),
          "the queries and points differ in dimension");
  require(points.shape(1) >= 1 && points.shape(1) <= 65536 && points.shape(0) < INT32_MAX - 64,
          "a search takes 1 to 65,536 dimensions, and fewer than 2**31 points");
  require(rows.ndim() == 2 && rows.shape(0) == queries.shape(0) &&
              (!scores || same_matrix_shape(rows, *scores)),
          "the result needs a row for each query");
  require(
      (!skip || skip->size() == queries.shape(0)) && (!hidden || hidden->size() == points.shape(0)),
      "skip needs an entry for each query, and hidden one for each point");
  require(!floors || floors->size() == queries.shape(0), "floors needs an entry for each query");
  constexpr bool kFloats = std::is_same_v<T, float>;
  require(rule >= (kFloats ? 0 : 4) && rule <= 4 && distance >= 0 && distance <= 2 && threads >= 1,
          "no such rule, distance or number of threads");
  const auto view = [](const Array<T>& array) {
    search::Matrix matrix{nullptr, nullptr, size_t(array.shape(0)), size_t(array.shape(1))};
    std::get<const T*&>(std::tie(matrix.floats, matrix.doubles)) = array.data();
    return matrix;
  };
  const search::Request request{view(queries),
                                view(points),
                                size_t(rows.shape(1)),
                                static_cast<search::Rule>(rule),
                                static_cast<Distance>(distance),
                                skip ? skip->data() : nullptr,
                                hidden ? hidden->data() : nullptr,
                                rows.mutable_data(),
                                scores ? scores->mutable_data() : nullptr,
                                floors ? floors->data() : nullptr};
  const py::gil_scoped_release unlocked;
  search::top_k(request, search::screen_for(target_named(kernels)), threads, [] {
    const py::gil_scoped_acquire locked;
    if (PyErr_CheckSignals()) throw py::error_already_set();
  });
}

template <class T>
void define_top_k(py::module_& module) {
  module.def("top_k", top_k<T>, "queries"_a.noconvert(), "points"_a.noconvert(), "rule"_a,
             "distance"_a, "skip"_a, "hidden"_a, "floors"_a, "rows"_a.noconvert(),
             "scores"_a.noconvert(), "threads"_a, "kernels"_a);
}

py::tuple parse(std::string_view text, size_t dim) {
  Rows rows;
  {
    const py::gil_scoped_release unlocked;
    rows = parse_rows(text, dim);
  }
  return py::make_tuple(py::bytes(rows.words), Array<float>(rows.values.size(), rows.values.data()),
                        rows.lines, rows.consumed);
}

py::bytes format(std::string_view words, const Array<float>& matrix) {
  require(matrix.ndim() == 2, "a matrix is needed");
  std::string text;
  {
    const py::gil_scoped_release unlocked;
    text = format_rows(words, matrix.data(), matrix.shape(0), matrix.shape(1));
  }
  return py::bytes(text);
}

}  // namespace
}  // namespace lear

PYBIND11_MODULE(_core, module) {
  using namespace lear;
  module.attr("FINGERPRINT") = PYBIND11_TOSTRING(LEAR_FINGERPRINT);
  bind_hierarchy(module);
  bind_local(module);

  module.def("kernels", [] {
    std::vector<std::string> names;
    for (const NamedTarget& named : available_targets()) names.emplace_back(named.name);
    return names;
  });
  module.def("measure_rows", measure_rows, "matrix"_a, "units"_a.noconvert() = py::none());
  define_top_k<float>(module);
  define_top_k<double>(module);
  module.def("parse_rows", parse, "text"_a, "dim"_a);
  module.def("format_rows", format, "words"_a, "matrix"_a);

  py::class_<Settings>(module, "Settings")
      .def(py::init([](int distance, size_t batch_size, float attract_margin, float hypernym_margin,
                       float repel_margin, float regularisation, float learning_rate,
                       float random_negatives, float entailment_weight, float repel_weight,
                       bool attract_hypernyms, uint64_t seed) {
             require(distance >= 1 && distance <= 3, "the distance is 1, 2 or 3");
             return Settings{static_cast<Distance>(distance - 1),
                             batch_size,
                             attract_margin,
                             hypernym_margin,
                             repel_margin,
                             regularisation,
                             learning_rate,
                             random_negatives,
                             entailment_weight,
                             repel_weight,
                             attract_hypernyms,
                             seed};
           }),
           py::kw_only(), "distance"_a, "batch_size"_a, "attract_margin"_a, "hypernym_margin"_a,
           "repel_margin"_a, "regularisation"_a, "learning_rate"_a, "random_negatives"_a,
           "entailment_weight"_a, "repel_weight"_a, "attract_hypernyms"_a, "seed"_a);

  // The trainer points into the first three arrays: they are kept alive, and never converted.
  py::class_<Trainer>(module, "Trainer")
      .def(py::init(&make_trainer), "weights"_a.noconvert(), "original"_a.noconvert(),
           "lengths"_a.noconvert(), "pairs"_a, "settings"_a, "threads"_a, "kernels"_a,
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), py::keep_alive<1, 4>())
      .def_property_readonly("batches", &Trainer::batches)
      .def_property_readonly("round_size", &Trainer::round_size)
      .def_property_readonly("loss", &Trainer::loss)
      .def("shuffle", &Trainer::shuffle, "epoch"_a, Unlocked())
      .def("run", &Trainer::run, "rounds"_a, Unlocked())
      .def("preview", preview);
}
