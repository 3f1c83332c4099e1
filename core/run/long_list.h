// A piece that is one long list, read in parts.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/codec/list_parts.h"
#include "core/run/pieces.h"
#include "core/run/result.h"

namespace kubelith::run {

class LongList {
 public:
  using ItemJudge = std::function<void(Arena& scratch, const std::shared_ptr<const Document>&, const Object&, Result&)>;

  // Nothing if the piece does not look like one.
  static std::optional<LongList> of(const Piece& piece, InputMode mode);

  // Nothing if the piece has to be read whole after all, as when there is a mistake in its syntax.
  std::optional<std::vector<Result>> judge(size_t threads, const ItemJudge& judge_item) const;
  // Visits one part at a time, each with its true lines. False in the same case, perhaps after some were visited.
  bool read(const std::function<void(const std::shared_ptr<const Document>&)>& visit) const;

 private:
  struct JudgedPart {
    std::vector<Result> results;  // their positions are those in the part's own text
    Position begin;
    Position end;
  };

  LongList(const Piece& piece, const ListParts& parts) : piece_(piece), parts_(parts) {}
  std::optional<JudgedPart> judge_parts(size_t first, size_t last, const ItemJudge& judge_item) const;

  const Piece& piece_;
  ListParts parts_;
};

}  // namespace kubelith::run
