// Takes the results of pieces in the order of the input, and hands them on.
#pragma once

#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/run/judge.h"
#include "core/run/rendered.h"

namespace kubelith::run {

struct Progress {
  size_t file;  // the position of the result's file among those of the run
  size_t file_count;
};

// Called by one thread at a time, which need not be the caller's. It may move from the result.
using Receiver = std::function<void(Result&, Progress)>;

class Collector {
 public:
  // All is borrowed. `admitter` may be null.
  Collector(const Judge::Context& context, Admitter* admitter, std::span<const Input> files, const Receiver& receive)
      : context_(context), admitter_(admitter), files_(files), receive_(receive) {}

  void add(const Piece& piece, PieceResults& judged);
  void add_notice(std::string text);
  // Gives a result for `previous` unless an input had its identity.
  void add_if_gone(const Pairing& previous, std::string_view file, uint32_t line);

  size_t object_count() const { return object_count_; }
  bool has_results_from(size_t operand) const { return fruitful_operands_.contains(operand); }

 private:
  struct FileState {
    std::shared_ptr<const std::string> name;
    bool has_results;
    bool has_ended;
  };

  void hand_on(const Input& file, Result& result, const Piece* piece = nullptr);
  void note_skipped_kind(const ObjectName& object);
  void finish_file(const Input& file, std::string_view skip_reason);

  Judge::Context context_;
  Admitter* admitter_;
  std::span<const Input> files_;
  const Receiver& receive_;
  FileState file_{};
  PipedSources piped_;
  size_t position_ = 0;
  size_t object_count_ = 0;
  std::unordered_set<std::string> noted_kinds_;
  std::unordered_set<size_t> fruitful_operands_;
  std::unordered_set<std::string> identities_;  // only if gone objects are to be reported
};

}  // namespace kubelith::run
