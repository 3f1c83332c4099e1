#include "cli/progress.h"

#include "core/base/text.h"

namespace kubelith::cli {

using namespace std::chrono_literals;

Progress::Progress(bool is_wanted) : is_wanted_(is_wanted && out_.is_terminal()), due_(Clock::now() + 1s) {}

void Progress::update(const Totals& totals, size_t file_count) {
  if (!is_wanted_ || Clock::now() < due_) return;
  due_ = Clock::now() + 100ms;
  is_shown_ = true;
  out_.write(concat("\r\x1b[KFile ", totals.files + totals.skipped_files, " of ", file_count, ": ",
                    count_of(totals.objects(), "object"), ", ", totals.invalid, " invalid"));
}

void Progress::hide() {
  if (is_shown_) out_.write("\r\x1b[K");
  is_shown_ = false;
}

}  // namespace kubelith::cli
