// local.h, for Python. No array is converted, so each call takes the overload of its precision.
#include <algorithm>

#include "bindings.h"
#include "local.h"

namespace py = pybind11;

namespace lear::local {
namespace {

constexpr size_t kAny = -1;

template <class T>
Table<const T> input(const Array<T>& array, size_t rows = kAny, size_t columns = kAny) {
  require(array.ndim() == 2 && array.shape(1) > 0, "a matrix is needed");
  const Table<const T> table{array.data(), size_t(array.shape(0)), size_t(array.shape(1))};
  require((rows == kAny || rows == table.rows) && (columns == kAny || columns == table.columns),
          "the arrays differ in shape");
  return table;
}

template <class T>
Table<T> output(Array<T>& array, size_t rows, size_t columns) {
  input(array, rows, columns);
  return {array.mutable_data(), rows, columns};
}

Near neighbours(const Array<int32_t>& array, size_t points, size_t k = kAny) {
  const Near near = input(array, kAny, k);
  uint32_t last = 0;
  for (size_t i = 0; i < near.rows * near.columns; ++i) {
    last = std::max<uint32_t>(last, near.data[i]);
  }
  require(last < points, "a neighbour is not among the points");
  return near;
}

bool bound_barycenter_weights(const Array<float>& all, const Array<float>& queries,
                              const Array<int32_t>& rows, const Array<float>& scales,
                              float regularisation, Array<float> out, const std::string& kernels) {
  const auto points = input(all);
  const Near near = neighbours(rows, points.rows);
  const py::gil_scoped_release unlocked;
  return barycenter_weights(
      target_named(kernels), points, input(queries, near.rows, points.columns), near,
      input(scales, near.rows, near.columns), regularisation, output(out, near.rows, near.columns));
}

bool bound_alignment_blocks(const Array<float>& all, const Array<float>& queries,
                            const Array<int32_t>& rows, const Array<double>& weights,
                            Array<double> means, Array<float> blocks, const std::string& kernels) {
  const auto points = input(all);
  const Near near = neighbours(rows, points.rows);
  const size_t k = near.columns;
  require(k > points.columns, "there must be more neighbours than dimensions");
  const py::gil_scoped_release unlocked;
  return alignment_blocks(target_named(kernels), points, input(queries, near.rows, points.columns),
                          near, input(weights, near.rows, k), output(means, near.rows, k),
                          output(blocks, near.rows * k, padded(k)).data);
}

template <class T>
void bound_add_blocks(Array<double> matrix, const Array<int32_t>& rows, const Array<T>& all) {
  const size_t count = input(matrix).rows;
  const Near near = neighbours(rows, count);
  const auto blocks = input(all, near.rows * near.columns);
  require(blocks.columns >= near.columns, "the blocks are too narrow");
  const py::gil_scoped_release unlocked;
  add_blocks(output(matrix, count, count), near, blocks);
}

template <class T>
void bound_blend(const Array<T>& weights, const Array<int32_t>& rows, const Array<T>& all,
                 Array<T> out, const std::string& kernels) {
  const auto targets = input(all);
  const Near near = neighbours(rows, targets.rows);
  const py::gil_scoped_release unlocked;
  blend(target_named(kernels), input(weights, near.rows, near.columns), near, targets,
        output(out, near.rows, targets.columns));
}

template <class T>
size_t bound_apply(const Projection& projection, const Array<T>& all, Array<float> out) {
  const auto rows = input(all, kAny, projection.dim());
  const py::gil_scoped_release unlocked;
  return projection.apply(rows, output(out, rows.rows, rows.columns));
}

template <class T>
void bind_precision(py::module_& module, py::class_<Projection>& projection, const char* solver) {
  const auto exact = [](const char* name) { return py::arg(name).noconvert(); };
  module.def("add_blocks", bound_add_blocks<T>, exact("matrix"), exact("near"), exact("blocks"));
  module.def("blend", bound_blend<T>, exact("weights"), exact("near"), exact("targets"),
             exact("out"), py::arg("kernels"));
  projection.def("apply", bound_apply<T>, exact("rows"), exact("out"));

  using Solver = OverlapSolver<T>;
  py::class_<Solver>(module, solver)
      .def(py::init([](const Array<T>& all, const Array<int32_t>& rows, const std::string& name) {
        const auto points = input(all);
        const Near base = neighbours(rows, points.rows);
        require(base.rows == 1, "the base is one neighbourhood");
        return new Solver(target_named(name), points, base.data, base.columns);
      }))
      .def("solve",
           [](const Solver& self, const Array<T>& queries, const Array<int32_t>& rows,
              T regularisation, T tolerance) {
             const Near near = neighbours(rows, self.count, self.k);
             Array<T> weights({near.rows, self.count});
             Array<bool> solved(near.rows);
             {
               const py::gil_scoped_release unlocked;
               self.solve(input(queries, near.rows, self.dim), near, regularisation, tolerance,
                          output(weights, near.rows, self.count), solved.mutable_data());
             }
             return py::make_tuple(weights, solved);
           })
      .def("blend", [](const Solver& self, const Array<T>& queries, const Array<int32_t>& rows,
                       T regularisation, T tolerance, const Array<T>& all) {
        const Near near = neighbours(rows, self.count, self.k);
        const auto targets = input(all, self.count);
        Array<T> partial({near.rows, targets.columns}), coefficients({near.rows, self.dim + 1});
        Array<bool> solved(near.rows);
        {
          const py::gil_scoped_release unlocked;
          self.blend(input(queries, near.rows, self.dim), near, regularisation, tolerance, targets,
                     output(partial, near.rows, targets.columns),
                     output(coefficients, near.rows, self.dim + 1), solved.mutable_data());
        }
        return py::make_tuple(partial, coefficients, solved);
      });
}

}  // namespace
}  // namespace lear::local

void lear::bind_local(py::module_& module) {
  using namespace local;
  const auto exact = [](const char* name) { return py::arg(name).noconvert(); };
  module.def("padded", padded);
  module.def("barycenter_weights", bound_barycenter_weights, exact("points"), py::arg("queries"),
             py::arg("near"), py::arg("scales"), py::arg("regularisation"), exact("out"),
             py::arg("kernels"));
  module.def("alignment_blocks", bound_alignment_blocks, exact("points"), py::arg("queries"),
             py::arg("near"), py::arg("weights"), exact("means"), exact("blocks"),
             py::arg("kernels"));
  py::class_<Projection> projection(module, "Projection");
  projection.def(py::init([](const Array<double>& mean, double scale, const Array<float>& all,
                             const std::string& name) {
    const size_t dim = mean.size();
    return new Projection(target_named(name), mean.data(), scale, input(all, dim, dim));
  }));
  bind_precision<float>(module, projection, "OverlapSolver32");
  bind_precision<double>(module, projection, "OverlapSolver64");
}
