#include "stages.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <numeric>
#include <thread>

namespace lear {
namespace {

// About two batches. Waking a sleeping thread costs a good part of one.
constexpr std::chrono::microseconds kPatience{300};

class Schedule {
 public:
  Schedule(const std::vector<size_t>& sizes, const Task& task)
      : starts_(sizes.size() + 1), task_(task) {
    std::partial_sum(sizes.begin(), sizes.end(), starts_.begin() + 1);
  }

  void work(size_t worker) noexcept {
    try {
      size_t stage = 0;
      for (size_t ticket; (ticket = next_) < starts_.back() && !failed_;) {
        while (ticket >= starts_[stage + 1]) ++stage;
        if (done_ < starts_[stage]) {
          wait_for(starts_[stage]);
        } else if (next_.compare_exchange_weak(ticket, ticket + 1)) {
          task_(stage, ticket - starts_[stage], worker);
          if (++done_ == starts_[stage + 1]) wake();
        }
      }
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
      wake();
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void wait_for(size_t tasks) {
    const auto ready = [&] { return done_ >= tasks || failed_; };
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (std::chrono::steady_clock::now() < deadline) {
      if (ready()) return;
      std::this_thread::yield();
    }
    std::unique_lock lock(mutex_);
    changed_.wait(lock, ready);
  }

  void wake() {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  }

  std::vector<size_t> starts_;
  const Task& task_;
  std::atomic<size_t> next_{0}, done_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace

void run_stages(size_t threads, const std::vector<size_t>& sizes, const Task& task) {
  Schedule schedule(sizes, task);
  std::vector<std::thread> helpers;
  try {
    for (size_t worker = 1; worker < threads; ++worker) {
      helpers.emplace_back([&schedule, worker] { schedule.work(worker); });
    }
  } catch (const std::exception&) {
    // The system has no more threads to give. Fewer reach the same result.
  }
  schedule.work(0);
  for (std::thread& helper : helpers) helper.join();
  schedule.rethrow();
}

}  // namespace lear
