// The objects as they are now, and which of them an input is an update of.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/base/once.h"
#include "core/pipeline/validator.h"
#include "core/run/pieces.h"

namespace kubelith::run {

struct Pairing {
  Subject previous;                          // empty for a create
  std::shared_ptr<const Document> document;  // keeps it alive
  std::string doubt;                         // if several could be meant: a warning that says so
};

// Each is kept as JSON and read again when it is needed, which takes a small part of the memory of its document.
class PreviousObjects {
 public:
  struct Entry {
    const Input* file;
    const Object* object;  // if the file is a document; otherwise the next four stand for it
    std::string_view json;
    std::string_view api_version;
    std::string_view kind;
    schema::TypeId type;
    uint32_t line;
  };

  // All are borrowed, as are the files given to add().
  PreviousObjects(const Validator& validator, const Reading& reading, std::string_view default_namespace)
      : validator_(validator), reading_(reading), default_namespace_(default_namespace) {}

  void add(const Input& file, const Document& document, std::span<const Object> objects);
  // After the last add(), and before the inputs are judged.
  void prepare_for(std::span<const Input> inputs);

  bool empty() const { return entries_.empty(); }
  // The one object that there is, unless it is the item of a list. Else null.
  const Entry* lone() const { return entries_.size() == 1 && !has_list_ ? &entries_.front() : nullptr; }
  const std::deque<Entry>& entries() const { return entries_; }

  // Threads may call these at once.
  Pairing pair(const Input& file, const Object& object) const;
  Pairing read(const Entry& entry) const;

 private:
  using Candidates = std::vector<const Entry*>;
  // An input that has the relative path of a previous file.
  struct Successor {
    Input file;
    Once is_read;
    std::unordered_set<std::string> identities;
  };

  std::string_view intern(std::string_view text);
  bool has_own_successor(const Entry& entry, const std::string& identity) const;
  Candidates candidates_for(const Input& file, const std::string& identity, const Candidates& all) const;
  Pairing choose(const Input& file, const Object& object, Candidates candidates) const;

  const Validator& validator_;
  const Reading& reading_;
  std::string_view default_namespace_;
  Arena text_;
  std::string buffer_;
  std::unordered_set<std::string_view> interned_;
  std::deque<Entry> entries_;
  bool has_list_ = false;
  std::unordered_map<std::string, Candidates> by_identity_;  // each sorted by relative path
  mutable std::map<std::string, Successor, std::less<>> successors_;
};

}  // namespace kubelith::run
