// A piece that is one long list, read and judged in parts.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cli/library.h"
#include "cli/pieces.h"

namespace kubelith::cli {

class LongList {
 public:
  using ItemJudge = std::function<void(const Object&, Result&)>;

  explicit LongList(const Piece& piece);

  // Zero if the piece does not look like one.
  size_t part_count() const { return parts_ ? kl_list_parts_count(parts_.get()) : 0; }
  // Nothing if the piece has to be read whole after all, as when there is a mistake in its syntax.
  std::optional<std::vector<Result>> judge(size_t threads, const ItemJudge& judge_item) const;

 private:
  struct JudgedPart {
    std::vector<Result> results;  // their positions are those in the part's own text
    kl_position begin;
    kl_position end;
  };

  std::optional<JudgedPart> judge_parts(size_t first, size_t last, const ItemJudge& judge_item) const;

  const Piece& piece_;
  Handle<kl_list_parts, kl_list_parts_free> parts_;
};

}  // namespace kubelith::cli
