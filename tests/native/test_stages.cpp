#include <algorithm>
#include <atomic>
#include <chrono>
#include <new>
#include <stdexcept>
#include <thread>

#include "check.h"
#include "stages.h"

using lear::run_stages;

// The counters are plain on purpose: ThreadSanitizer then checks the order of the stages too.
TEST(stages_run_in_order_and_each_task_once) {
  const std::vector<size_t> sizes{3, 0, 1, 17, 2, 0, 0, 40, 1, 0};
  for (const size_t threads : {1, 2, 5, 64}) {
    std::vector<std::vector<int>> runs;
    for (const size_t size : sizes) runs.emplace_back(size, 0);
    const auto finished = [](const std::vector<int>& counts) {
      return std::all_of(counts.begin(), counts.end(), [](int count) { return count == 1; });
    };
    std::vector<std::atomic<bool>> busy(threads);
    run_stages(threads, sizes, [&](size_t stage, size_t index, size_t worker) {
      CHECK(!busy.at(worker).exchange(true));
      CHECK(std::all_of(runs.begin(), runs.begin() + stage, finished));
      // Long enough for the other threads to stop spinning and sleep.
      if (index == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
      ++runs.at(stage).at(index);
      busy[worker] = false;
    });
    CHECK(std::all_of(runs.begin(), runs.end(), finished));
  }
}

TEST(stages_may_be_none) {
  run_stages(3, {}, [](size_t, size_t, size_t) { CHECK(false); });
}

TEST(stages_rethrow_the_exception_of_any_thread_and_stop) {
  constexpr size_t kThreads = 3;
  for (size_t failing = 0; failing < kThreads; ++failing) {
    std::atomic<size_t> arrived{0}, left{0};
    const auto task = [&](size_t stage, size_t, size_t worker) {
      CHECK(stage == 0);
      for (++arrived; arrived < kThreads;) std::this_thread::yield();  // a task to each thread
      if (worker == failing) throw std::bad_alloc();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      ++left;
    };
    CHECK(throws<std::bad_alloc>([&] { run_stages(kThreads, {kThreads, 5}, task); }));
    CHECK(left == kThreads - 1);
  }
}

TEST(stages_wake_sleeping_threads_on_an_exception) {
  const auto task = [](size_t, size_t, size_t) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    throw std::runtime_error("late");
  };
  CHECK(throws<std::runtime_error>([&] { run_stages(4, {1, 8}, task); }));
  CHECK(throws<std::runtime_error>([&] { run_stages(4, {8}, task); }));
}
