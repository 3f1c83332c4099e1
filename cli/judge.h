// From a piece of a file to the results for its objects.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "cli/library.h"
#include "cli/pieces.h"
#include "cli/policy.h"

namespace kubelith::cli {

struct PieceResults {
  std::vector<Result> results;
  std::string_view skip_reason;  // if it held no manifest
  bool ends_file = false;        // with an error after which nothing more can be read
};

// Threads share one.
class Judge {
 public:
  struct Settings {
    Mode mode;
    size_t threads;
    bool wants_excerpts;
    std::optional<kl_format> stored_format;  // to have the stored object in each Result::text
  };

  Judge(const Settings& settings, Policy policy, std::vector<Validator> validators, std::vector<LoadedObject> previous);

  PieceResults judge(const Piece& piece) const;
  // "1.33, 1.34"
  std::string releases() const;

 private:
  std::optional<std::vector<Result>> judge_as_long_list(const Piece& piece) const;
  PieceResults judge_documents(const Piece& piece) const;
  void judge_objects(const Piece& piece, const std::vector<Object>& objects, std::vector<Result>& results) const;
  void judge_object(const Object& object, Result& result) const;
  void judge_in_each_release(const Object& object, const Object* previous, Result& result) const;

  Settings settings_;
  Policy policy_;
  std::vector<Validator> validators_;
  std::vector<LoadedObject> previous_;
  std::unordered_map<std::string, const Object*> previous_by_identity_;
  mutable std::atomic<bool> has_lent_threads_ = false;
};

}  // namespace kubelith::cli
