#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace lear {

constexpr size_t kCacheLine = 64;

// Zeroed scratch that starts on a cache line, so that no vector load straddles two.
template <class T>
class Aligned {
 public:
  explicit Aligned(size_t count) : data_(new (std::align_val_t{kCacheLine}) T[count]()) {}
  T* get() const { return data_.get(); }

 private:
  struct Free {
    void operator()(T* data) const { operator delete[](data, std::align_val_t{kCacheLine}); }
  };
  std::unique_ptr<T[], Free> data_;
};

constexpr size_t kReadAhead = 2;  // rows

// Rows are scattered over a matrix far larger than the cache, and too short for the hardware
// prefetcher to learn.
template <class T>
__attribute__((always_inline)) inline void prefetch(const T* row, size_t size) {
  for (size_t i = 0; i < size; i += kCacheLine / sizeof(T)) __builtin_prefetch(row + i);
  __builtin_prefetch(row + size - 1);
}

}  // namespace lear
