#include "cli/launcher.h"

#include <mutex>
#include <optional>
#include <system_error>
#include <utility>

#include "cli/library.h"
#include "cli/output.h"
#include "cli/system/process.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

// There is one terminal, whatever the number of runs.
struct LaunchCount {
  std::mutex mutex;
  size_t started = 0;
  size_t ended = 0;
  bool is_shown = false;
};
LaunchCount launch_count;

void count_launch(size_t LaunchCount::*counter) {
  const std::lock_guard lock(launch_count.mutex);
  ++(launch_count.*counter);
  launch_count.is_shown = true;
  Output(Stream::Errors)
      .write(concat("\r\x1b[KRendering: ", launch_count.ended, " done, ", launch_count.started - launch_count.ended,
                    " running"));
}

// Any other failure to start it, such as too long a command line, is told as the program's own.
std::optional<system::ProgramResult> run_if_there(const std::vector<std::string>& words,
                                                  const std::vector<std::string>& environment) {
  constexpr int kCannotStart = 126;
  try {
    return system::run_to_end(words, environment, SIZE_MAX);
  } catch (const std::system_error& error) {
    // The second comes of a folder on the PATH that may not be searched.
    if (error.code() == std::errc::no_such_file_or_directory || error.code() == std::errc::permission_denied)
      return std::nullopt;
    return system::ProgramResult{kCannotStart, "", concat("cannot run ", words[0], ": ", error.code().message())};
  }
}

template <bool ShowsProgress>
void launch_program(void* /*context*/, const char* const* arguments, const char* const* environment,
                    kl_launch* launch) {
  const auto all = [](const char* const* words) {
    std::vector<std::string> copy;
    for (; *words != nullptr; ++words) copy.emplace_back(*words);
    return copy;
  };
  if (ShowsProgress) count_launch(&LaunchCount::started);
  try {
    if (const std::optional<system::ProgramResult> result = run_if_there(all(arguments), all(environment))) {
      kl_launch_finish(launch, result->status, result->output.data(), result->output.size(), result->errors.data(),
                       result->errors.size());
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // Left unfinished, it counts as a program that is not there.
  }
  if (ShowsProgress) count_launch(&LaunchCount::ended);
}

}  // namespace

void let_run_programs(kl_run* run, bool shows_progress) {
  const bool is_shown = shows_progress && Output(Stream::Errors).is_terminal();
  kl_error* error = nullptr;
  check(kl_run_set_launcher(run, is_shown ? launch_program<true> : launch_program<false>, nullptr, &error), error);
}

void hide_launches() {
  const std::lock_guard lock(launch_count.mutex);
  if (std::exchange(launch_count.is_shown, false)) Output(Stream::Errors).write("\r\x1b[K");
}

}  // namespace kubelith::cli
