// What the bindings share. They alone know Python: they check shapes, and release the GIL around
// all real work.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <stdexcept>

namespace lear {

template <class T>
using Array = pybind11::array_t<T, pybind11::array::c_style>;

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

void bind_hierarchy(pybind11::module_& module);
void bind_local(pybind11::module_& module);

}  // namespace lear
