// The lines of the user's file that findings are shown with.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cli/result.h"

namespace kubelith::cli {

class Excerpts {
 public:
  Excerpts(std::string_view text, uint32_t first_line) : text_(text), first_line_(first_line) {}

  // Fills in each finding's source_line, unless it might show part of a Secret.
  void add_to(Result& result);

 private:
  std::string_view line(uint32_t number);

  std::string_view text_;
  uint32_t first_line_;
  std::vector<std::string_view> lines_;
  std::optional<bool> has_secret_;
};

}  // namespace kubelith::cli
