// One object on its way through the stages. Built-in and custom kinds differ behind this interface, and nowhere else.
#pragma once

#include <new>
#include <type_traits>
#include <utility>

#include "core/gen/meta_v1.h"
#include "core/pipeline/catalog.h"
#include "core/pipeline/request.h"
#include "core/rules/metadata.h"

namespace kubelith {

class Definition;
class Validator;
struct CompiledVersion;

// A kind in one version that is served: either `built_in` is set, or `definition` and `version` are.
struct ServedKind {
  std::string_view api_version;
  std::string_view name;
  std::string_view plural;
  Scope scope;
  const schema::Kind* built_in = nullptr;
  const Definition* definition = nullptr;
  const CompiledVersion* version = nullptr;
};

// One request while it is judged.
struct Exchange {
  const Validator& validator;
  const Catalog& catalog;
  Arena& arena;
  const Request& request;
  Outcome* outcome;  // null if findings are only counted, as are those about a previous object

  Checker checker() const;
};

// Its working copy lives in the arena, as does the passage itself. The steps are in the order that they are taken.
class Passage {
 public:
  Passage(const Passage&) = delete;
  Passage& operator=(const Passage&) = delete;

  const ServedKind& kind() const { return kind_; }
  Checker& checker() { return checker_; }
  Editor& editor() { return editor_; }
  bool is_valid() const { return !checker_.has_errors_to_report(); }

  // Of a built-in kind: a record, in the hub version once it has its defaults. Of a custom kind: maps, but for the
  // metadata until it is stored.
  View object() const { return View(&object_); }
  // Unset for the few built-in kinds that have none.
  virtual meta::v1::ObjectMeta metadata() const = 0;
  // False for a question to the server, such as an access review.
  virtual bool is_ever_stored() const = 0;

  // Makes the working copy from `written`, in this passage's version: the subject's value, or maps and records that
  // came of a merge or a plugin. It may be called again, to start over. `as_stored` drops unknown fields in silence.
  virtual void decode(const Value& written, bool as_stored) = 0;
  // Only for a stage that must see the defaults before prepare(), which otherwise applies them in its own walk.
  virtual void apply_defaults() = 0;
  // What the server sets, resets and drops. `previous` is null on a create. False if it cannot go on to check.
  virtual bool prepare(const Passage* previous) = 0;
  virtual void check(const Passage* previous) = 0;
  // In place of those two, for a subresource that takes the whole object.
  virtual bool write_subresource(std::string_view name, const Passage& previous) = 0;
  // In place of them, for an object that stands in for its own previous self in a write to that subresource.
  virtual void prepare_to_stand_in(std::string_view subresource) = 0;
  // The trip to etcd and back, which even a dry run takes. It is read back in the version of `wanted`.
  virtual void store(const ServedKind& wanted) = 0;
  // For an object that was decoded as stored: what the server would hold, with nothing checked.
  virtual void assume_stored(const ServedKind& wanted) = 0;

  // A copy of the object as it stands, as the server would write it in `version`, which is any of this kind's.
  virtual Value wire(const ServedKind& version) const = 0;
  // After store(): wire(), less what only a cluster can choose.
  virtual Value response(const ServedKind& version) const = 0;

 protected:
  Passage(const Exchange& exchange, const ServedKind& kind)
      : catalog_(exchange.catalog),
        subject_(exchange.request.subject),
        choices_(exchange.request.choices),
        kind_(kind),
        checker_(exchange.checker()),
        editor_(checker_) {}
  ~Passage() = default;

  Arena& arena() const { return checker_.arena(); }

  const Catalog& catalog_;
  Subject subject_;
  const ServerChoices* choices_;
  ServedKind kind_;
  Checker checker_;
  Editor editor_;
  Value object_;
};

template <class T, class... Arguments>
T& make_in(Arena& arena, Arguments&&... arguments) {
  static_assert(std::is_trivially_destructible_v<T>);
  return *new (arena.allocate<T>()) T(std::forward<Arguments>(arguments)...);
}

}  // namespace kubelith
