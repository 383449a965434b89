#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace lear {

using Task = std::function<void(size_t stage, size_t index, size_t worker)>;

// Runs stages in order, and the `sizes[stage]` tasks of each on up to `threads` threads, the
// caller's among them. All threads are joined before it returns or rethrows a task's exception.
//
// A stage waits for the previous stage's tasks, not for the threads: one that the system has put
// aside between tasks holds nobody up.
void run_stages(size_t threads, const std::vector<size_t>& sizes, const Task& task);

}  // namespace lear
