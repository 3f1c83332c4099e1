// Work on all cores, with results in order.
#pragma once

#include <cstddef>
#include <functional>

namespace kubelith::run {

size_t available_cores();

// Calls `work` for each index below `count`, on up to `threads` threads of which the caller's is one.
// The first exception is thrown again here.
void for_each_index(size_t count, size_t threads, const std::function<void(size_t)>& work);

// A task does its work and returns what is to be done with the result. Those last steps run one at a time, in the
// order of their tasks.
using Delivery = std::function<void()>;
using Task = std::function<Delivery()>;

// Runs the tasks that `next` gives until it gives none. Only a few are ever ahead of the deliveries, which bounds
// memory.
void run_in_order(size_t threads, const std::function<Task()>& next, size_t tasks_ahead_per_thread = 32);

}  // namespace kubelith::run
