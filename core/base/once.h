#pragma once

#include <atomic>
#include <mutex>

namespace kubelith {

// Runs work until it has once returned without throwing. std::call_once would unwind through the C library, which
// glibc does by loading another library, and it aborts if there is no memory for that.
class Once {
 public:
  template <class Work>
  void run(const Work& work) {
    if (is_done_.load(std::memory_order_acquire)) return;
    const std::lock_guard lock(mutex_);
    if (is_done_.load(std::memory_order_relaxed)) return;
    work();
    is_done_.store(true, std::memory_order_release);
  }

 private:
  std::atomic<bool> is_done_ = false;
  std::mutex mutex_;
};

}  // namespace kubelith
