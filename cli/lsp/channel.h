// The messages of a language server on standard input and output: JSON after a Content-Length header.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/output.h"

namespace kubelith::cli::lsp {

inline constexpr size_t kLargestMessage = size_t{64} << 20;

class Channel {
 public:
  // Waits for the next body. Nothing at the end of the input. A message with no usable length is an empty body.
  std::optional<std::string> receive();
  // Whether more has arrived already.
  bool has_more() const;
  void send(std::string_view json);

 private:
  bool read_more();
  std::optional<std::string> read_line();
  bool discard(size_t size);

  std::string pending_;
  size_t taken_ = 0;
  Output out_;
};

}  // namespace kubelith::cli::lsp
