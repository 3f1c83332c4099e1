// The changes that one watcher has yet to read. A writer never waits for a watcher: one that falls too far behind is
// closed, and its client starts again from the last version that it saw.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "core/api/stored.h"

namespace kubelith::api {

class Feed {
 public:
  using Clock = std::chrono::steady_clock;

  // Either may be empty, for all.
  Feed(std::string space, std::string name) : space_(std::move(space)), name_(std::move(name)) {}

  // False once it is closed or has finished.
  bool push(const Change& change);
  // Ends it after what it holds, or at once.
  void finish();
  void close();
  void set_waker(std::function<void()> wake);

  // Takes a batch, waiting for one until `until`. False once there will be no more.
  bool take(std::vector<Change>& batch, Clock::time_point until);
  bool is_empty() const;

 private:
  void wake();

  const std::string space_;
  const std::string name_;
  mutable std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<Change> changes_;
  size_t bytes_ = 0;
  Clock::time_point waiting_since_;
  bool has_finished_ = false;
  std::function<void()> waker_;
};

// About how much memory a change keeps alive.
size_t weight_of(const Change& change);

}  // namespace kubelith::api
