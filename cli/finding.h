#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kubelith::cli {

struct Finding {
  std::string field;
  std::string reason;
  std::string rule;
  std::string message;
  uint32_t line = 0;
  uint32_t column = 0;
  std::vector<std::string> releases;  // in a run over several: those in which it holds
  std::string source_line;            // empty if it is not to be shown
  std::string stage;
  std::string file;  // only if it is not that of its result

  // The field, the message and the releases.
  std::string describe() const;
};

}  // namespace kubelith::cli
