// From a piece of an input to the results for its objects.
#pragma once

#include <atomic>
#include <optional>
#include <string_view>
#include <vector>

#include "core/run/catalogues.h"
#include "core/run/cluster.h"
#include "core/run/ignore_comments.h"
#include "core/run/pieces.h"
#include "core/run/policy.h"
#include "core/run/references.h"

namespace kubelith::run {

struct PieceResults {
  std::vector<Result> results;
  std::string_view skip_reason;  // if it held no manifest
  bool has_document = false;
  bool ends_file = false;  // with an error after which nothing more can be read
};

// Threads share one. It borrows all that it is given.
class Judge {
 public:
  struct Context {
    const Settings& settings;
    const Reading& reading;
    const Policy& policy;
    const Validators& validators;
    const PreviousObjects& previous;
    const KnownCluster* cluster;
    const Admitter* admitter;
    bool has_one_input;
    const Catalogues& catalogues;
    const References* references;
  };

  explicit Judge(const Context& context) : context_(context) {}

  std::vector<PieceResults> judge(std::span<const Piece> pieces) const;
  bool has_paired_any() const { return has_paired_any_; }
  // Whether a manifest was refused as the replacement of an exported object, with no method chosen.
  bool has_refused_replacing() const { return has_refused_replacing_; }

 private:
  using DocumentPointer = std::shared_ptr<const Document>;
  // What one piece hands on to the next.
  struct Workspace {
    Arena scratch;
    DocumentStream stream;
  };

  PieceResults judge_piece(Workspace& space, const Piece& piece) const;
  std::optional<std::vector<Result>> judge_as_long_list(const Piece& piece) const;
  PieceResults judge_documents(Workspace& space, const Piece& piece) const;
  void judge_objects(Arena& scratch, const Piece& piece, const DocumentPointer& document,
                     std::span<const Object> objects, std::vector<Result>& results) const;
  void judge_object(Arena& scratch, const Piece& piece, const DocumentPointer& document, const Object& object,
                    Result& result) const;
  Ignorer judge_as_commented(Arena& scratch, const Piece& piece, Request request, Result& result) const;
  Pairing pair(const Piece& piece, const Object& object) const;
  Pairing pair_scale(const Piece& piece, const Object& scale) const;
  bool holds_one_object(const Piece& piece) const;
  Request request_for(Subject subject, Subject previous) const;
  void judge_in_each_release(Arena& scratch, Request request, Result& result) const;

  Context context_;
  mutable Once is_alone_known_;
  mutable bool is_alone_ = false;
  mutable std::atomic<bool> has_lent_threads_ = false;
  mutable std::atomic<bool> has_paired_any_ = false;
  mutable std::atomic<bool> has_refused_replacing_ = false;
};

}  // namespace kubelith::run
