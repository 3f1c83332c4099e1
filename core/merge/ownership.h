// Who owns which field, and how an update or a server-side apply changes that.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/merge/managers.h"
#include "core/merge/type.h"

namespace kubelith::merge {

// The versions of one kind. Each manager's fields are paths in the version that it wrote in.
class Versions {
 public:
  // Unset for a version that the server no longer has.
  virtual std::optional<Type> type(std::string_view api_version) const = 0;
  // With no defaults added.
  virtual Value convert(Value object, std::string_view from, std::string_view to) const = 0;
  // Those of `fields` that this request can change at all: a write to an object leaves its status alone.
  virtual FieldSet writable(FieldSet fields, std::string_view api_version) const = 0;

 protected:
  ~Versions() = default;
};

// One write. Objects are in the writer's version, as the server writes them.
struct Write {
  Arena& arena;
  const Versions& versions;
  Writer writer;
  std::string_view now;  // may be empty
};

// Gives the writer what it changed, and takes from all what it removed.
void record_update(const Write& write, Managers& managers, Value before, Value after);

// Fields that another manager owns, and that an apply would change.
struct Conflict {
  Writer owner;
  FieldSet fields;
};

struct Applied {
  Value object;  // with the managedFields of the live one
  std::vector<Conflict> conflicts;
};

// The result as if conflicts were forced. Neither object may have a misfit.
Applied record_apply(const Write& write, Managers& managers, Value live, Value applied);

}  // namespace kubelith::merge
