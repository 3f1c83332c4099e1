#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kubelith {

// A regular expression in Go's syntax, matched in linear time. Copies are cheap, and threads may share one.
class Pattern {
 public:
  // Later releases take more syntax. On failure `*error`, unless it is null, says what is wrong.
  static std::optional<Pattern> compile(std::string_view source, uint8_t release = 0, std::string* error = nullptr);

  // Such a failure may have taken a second, so a caller should not go on to more.
  static bool is_too_large(std::string_view error) { return error.starts_with("pattern too large"); }

  std::string_view source() const;
  // In instructions: a measure of the time and memory that compiling it took.
  size_t size() const;

  // Whether some part of `text` matches.
  bool search(std::string_view text) const;
  // The leftmost match.
  std::optional<std::string_view> find(std::string_view text) const;
  // Successive matches, as Go's FindAllString: an empty match right after another match does not count.
  std::vector<std::string_view> find_all(std::string_view text, size_t most = SIZE_MAX) const;

 private:
  struct Program;
  Pattern() = default;
  std::optional<std::string_view> find_from(std::string_view text, size_t start) const;

  std::shared_ptr<const Program> program_;
};

}  // namespace kubelith
