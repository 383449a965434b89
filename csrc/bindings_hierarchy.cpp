// hierarchy.h, for Python. Every index is checked here, since the trainer trusts them.
#include <algorithm>
#include <memory>

#include "bindings.h"
#include "hierarchy.h"

namespace py = pybind11;
using namespace py::literals;

namespace lear::hierarchy {
namespace {

constexpr const char* kShapes = "the arrays differ in shape";

std::vector<int32_t> indices(py::handle source, size_t bound) {
  const auto array = source.cast<Array<int32_t>>();
  std::vector<int32_t> values(array.data(), array.data() + array.size());
  const auto valid = [&](int32_t value) { return static_cast<size_t>(value) < bound; };
  require(std::all_of(values.begin(), values.end(), valid), "an index is out of range");
  return values;
}

// Reads a SciPy CSR matrix.
Lists lists(py::handle matrix, size_t rows, size_t bound) {
  Lists found;
  found.items = indices(matrix.attr("indices"), bound);
  found.starts = indices(matrix.attr("indptr"), found.items.size() + 1);
  require(found.starts.size() == rows + 1, kShapes);
  require(std::is_sorted(found.starts.begin(), found.starts.end()), "the lists are out of order");
  return found;
}

// The trainer points into these arrays, so they are never converted.
Array<float> floats(py::handle owner, const char* name) {
  const py::object array = owner.attr(name);
  require(Array<float>::check_(array), "a contiguous float32 array is needed");
  return py::reinterpret_borrow<Array<float>>(array);
}

Table table(py::handle parameters, const char* vectors_name, const char* scalars_name, size_t dim) {
  Array<float> vectors = floats(parameters, vectors_name);
  require(vectors.ndim() == 2 && vectors.shape(0) > 0 && size_t(vectors.shape(1)) == dim, kShapes);
  Table found{vectors.mutable_data(), nullptr, size_t(vectors.shape(0))};
  if (scalars_name) {
    Array<float> scalars = floats(parameters, scalars_name);
    require(size_t(scalars.size()) == found.rows, kShapes);
    found.scalars = scalars.mutable_data();
  }
  return found;
}

Settings read_settings(py::handle source, uint64_t seed) {
  const auto count = [&](const char* name) { return source.attr(name).cast<uint16_t>(); };
  const auto number = [&](const char* name) { return source.attr(name).cast<float>(); };
  return {count("blocks"),           count("block_size"),      count("general_texts"),
          count("outsider_texts"),   count("own_rows"),        count("ancestor_rows"),
          count("negatives"),        number("noise"),          number("mixing"),
          number("dropout"),         number("scale"),          number("threshold"),
          number("own_target"),      number("synonym_cosine"), number("antonym_cosine"),
          number("ancestor_margin"), number("sibling_margin"), number("cutoff"),
          number("key_rate"),        number("bias_rate"),      number("value_rate"),
          number("direction_rate"),  number("length_rate"),    seed};
}

Gemm scipy_sgemm() {
  const py::object functions = py::module_::import("scipy.linalg.cython_blas").attr("__pyx_capi__");
  return reinterpret_cast<Gemm>(functions["sgemm"].cast<py::capsule>().get_pointer());
}

// `problem` and `arrays` are the named tuples of lear_fast/hierarchy/training.py.
std::unique_ptr<Trainer> make_trainer(const py::tuple& problem, const py::tuple& arrays,
                                      py::handle settings, uint64_t seed, size_t threads,
                                      const std::string& kernels) {
  const Array<float> texts = floats(problem, "texts"), weights = floats(problem, "weights");
  require(texts.ndim() == 2, kShapes);
  const size_t count = texts.shape(0), dim = texts.shape(1);
  require(dim > 0 && dim % floats::kMultiple == 0, "the dimension must be a multiple of 32");
  const Parameters parameters{table(arrays, "keys", "biases", dim),
                              table(arrays, "values", nullptr, dim),
                              table(arrays, "directions", "log_lengths", dim)};
  const size_t concepts = parameters.concepts.rows;
  require(parameters.keys.rows == parameters.values.rows, kShapes);
  require(size_t(weights.size()) == concepts, kShapes);
  Data data{texts.data(),
            dim,
            lists(problem.attr("names"), concepts, count),
            lists(problem.attr("ancestors"), concepts, concepts),
            lists(problem.attr("synonyms"), concepts, concepts),
            lists(problem.attr("antonyms"), concepts, concepts),
            lists(problem.attr("siblings"), concepts, concepts),
            indices(problem.attr("outsiders"), count),
            indices(problem.attr("inner"), concepts),
            {weights.data(), weights.data() + concepts}};
  const Settings chosen = read_settings(settings, seed);
  require(chosen.blocks > 0 && chosen.block_size > 0, "a step needs at least one concept");
  return std::make_unique<Trainer>(std::move(data), parameters, chosen, threads,
                                   floats::kernels_for(target_named(kernels)), scipy_sgemm());
}

double run(Trainer& trainer, py::handle sampled, const Array<float>& rates) {
  const std::vector<int32_t> concepts = indices(sampled, trainer.data().weights.size());
  const size_t steps = rates.size();
  require(concepts.size() == steps * trainer.settings().blocks * trainer.settings().block_size,
          kShapes);
  for (int32_t id : concepts) require(trainer.data().names[id].size(), "a concept has no text");
  const py::gil_scoped_release unlocked;
  return trainer.run(concepts.data(), rates.data(), steps);
}

py::tuple batch(const Trainer& trainer, size_t block) {
  const Batch& found = trainer.batch(block);
  Array<bool> kept({found.texts, trainer.hidden_units()});
  bool* flag = kept.mutable_data();
  for (size_t text = 0; text < found.texts; ++text) {
    for (size_t unit = 0; unit < trainer.hidden_units(); ++unit) {
      *flag++ = !is_dropped(found, text, unit, trainer.settings().dropout);
    }
  }
  return py::make_tuple(Array<float>({found.texts, trainer.data().dim}, found.inputs.data()), kept,
                        Array<int32_t>(found.queries.size(), found.queries.data()),
                        Array<int32_t>(found.candidates.size(), found.candidates.data()),
                        found.general_texts);
}

}  // namespace
}  // namespace lear::hierarchy

void lear::bind_hierarchy(py::module_& module) {
  py::class_<hierarchy::Trainer>(module, "HierarchyTrainer")
      .def(py::init(&hierarchy::make_trainer), "problem"_a, "parameters"_a, "settings"_a, "seed"_a,
           "threads"_a, "kernels"_a, py::keep_alive<1, 2>(), py::keep_alive<1, 3>())
      .def("run", hierarchy::run, "concepts"_a, "rates"_a)
      .def("batch", hierarchy::batch, "block"_a);
}
