#include "cli/lsp/channel.h"

#include <poll.h>

#include <cerrno>
#include <utility>

#include "core/base/text.h"

namespace kubelith::cli::lsp {
namespace {

constexpr std::string_view kLengthHeader = "content-length:";
constexpr size_t kReadBytes = 64 << 10;
constexpr size_t kLongestHeader = 8 << 10;

bool can_read(int timeout) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return poll(&input, 1, timeout) > 0;
}

}  // namespace

bool Channel::read_more() {
  pending_.erase(0, std::exchange(taken_, 0));
  const size_t size = pending_.size();
  pending_.resize(size + kReadBytes);
  ssize_t count = 0;
  while ((count = ::read(STDIN_FILENO, pending_.data() + size, kReadBytes)) < 0 &&
         (errno == EINTR || errno == EAGAIN)) {
    can_read(-1);
  }
  pending_.resize(size + static_cast<size_t>(std::max<ssize_t>(count, 0)));
  return count > 0;
}

// Of a line that is too long for a header, only the end is kept.
std::optional<std::string> Channel::read_line() {
  size_t end = 0;
  while ((end = pending_.find('\n', taken_)) == std::string::npos) {
    if (pending_.size() - taken_ > kLongestHeader) taken_ = pending_.size() - kLongestHeader;
    if (!read_more()) return std::nullopt;
  }
  const size_t begin = std::exchange(taken_, end + 1);
  return ascii_lower(trim_space(std::string_view(pending_).substr(begin, end - begin)));
}

bool Channel::discard(size_t size) {
  while (pending_.size() - taken_ < size) {
    size -= pending_.size() - taken_;
    taken_ = pending_.size();
    if (!read_more()) return false;
  }
  taken_ += size;
  return true;
}

std::optional<std::string> Channel::receive() {
  int64_t length = -1;
  for (bool has_header = false;;) {
    const std::optional<std::string> line = read_line();
    if (!line) return std::nullopt;
    if (line->empty() && has_header) break;
    has_header |= !line->empty();
    // What a wrong length left of the last body stands before the header.
    if (const size_t name = line->rfind(kLengthHeader); name != std::string::npos) {
      length = parse_int64(trim_space(std::string_view(*line).substr(name + kLengthHeader.size()))).value_or(-1);
    }
  }
  if (length < 0) return "";
  const auto size = static_cast<size_t>(length);
  if (size > kLargestMessage) return discard(size) ? std::optional<std::string>("") : std::nullopt;
  while (pending_.size() - taken_ < size) {
    if (!read_more()) return std::nullopt;
  }
  return pending_.substr(std::exchange(taken_, taken_ + size), size);
}

bool Channel::has_more() const { return !trim_space(std::string_view(pending_).substr(taken_)).empty() || can_read(0); }

void Channel::send(std::string_view json) {
  out_.write(concat("Content-Length: ", json.size(), "\r\n\r\n", json));
  out_.flush();
}

}  // namespace kubelith::cli::lsp
