// Where things stand in the user's file.
#pragma once

#include <cstdint>
#include <mutex>
#include <string_view>
#include <vector>

namespace kubelith {

// Both count from 1, and columns count characters. Zero means unknown.
struct Position {
  uint32_t line = 0;
  uint32_t column = 0;

  // The position after `text`, which starts here.
  Position after(std::string_view text) const;
};

// Every document is read from JSON: the user's own, or what their YAML was turned into.
class Source {
 public:
  struct Mark {
    uint32_t offset;
    Position position;
  };

  std::string_view json;
  // For the user's own JSON: where its first byte stands in the file.
  Position start{1, 1};
  // For YAML: where each key and value of `json` came from, sorted by offset.
  std::vector<Mark> marks;

  Position position(uint32_t offset) const;

 private:
  // Positions at even steps through `json`, made as they are needed, so that no look-up reads far.
  mutable std::mutex checkpoints_mutex_;
  mutable std::vector<Position> checkpoints_;
};

}  // namespace kubelith
