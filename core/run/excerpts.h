// The lines of the user's file that findings are shown with.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/run/result.h"

namespace kubelith::run {

class Excerpts {
 public:
  Excerpts(std::string_view text, uint32_t first_line) : text_(text), first_line_(first_line) {}

  // Fills in each finding's source_line, unless it might show a secret.
  void add_to(Result& result);

 private:
  std::string_view line(uint32_t number);
  bool may_show_any_line(const Result& result, const Finding& finding);

  std::string_view text_;
  uint32_t first_line_;
  std::vector<std::string_view> lines_;
  std::optional<bool> is_plain_manifest_;
};

}  // namespace kubelith::run
