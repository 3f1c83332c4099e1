// One object of a cluster. It is indexed by its identity alone, and read and decoded when somebody first asks for it.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "core/base/once.h"
#include "core/document/document.h"
#include "core/document/view.h"

namespace kubelith::store {

// A kind in all of its versions. The core group is "".
struct KindName {
  std::string_view group;
  std::string_view kind;

  static KindName of(std::string_view api_version, std::string_view kind) {
    const size_t slash = api_version.find('/');
    return {slash == std::string_view::npos ? "" : api_version.substr(0, slash), kind};
  }
  bool operator==(const KindName&) const = default;
};

// What a store needs of the pipeline. Threads call it at the same time, and results live in the arena.
class Loader {
 public:
  virtual ~Loader() = default;

  // Nothing for a kind that is not known.
  virtual std::optional<bool> is_namespaced(const Object& object) const = 0;
  // As the server would hold it, status included: decoded, defaulted and in its hub version. A custom resource is a
  // Map.
  virtual Value load(Arena& arena, const Document& document, const Object& object) const = 0;
  // As the server would send it in `api_version`, which is one of its group's. Absent if it has no such version.
  virtual Value wire_form(Arena& arena, const Document& document, const Object& object,
                          std::string_view api_version) const = 0;
};

class Item {
 public:
  struct Identity {
    std::string_view api_version;
    std::string_view kind;
    std::string_view space;  // empty outside a namespace
    std::string_view name;
  };

  // The loader, `origin` and the text of `identity` are borrowed. This one keeps the document, and so its lines.
  Item(const Loader& loader, const Identity& identity, std::shared_ptr<const Document> document, const Object& object,
       std::string_view origin = {});
  // This one borrows the object's JSON, which takes far less memory than its values.
  Item(const Loader& loader, const Identity& identity, std::string_view json, Position position = {},
       std::string_view origin = {}, bool is_exported = true);
  Item(const Item&) = delete;
  Item& operator=(const Item&) = delete;
  ~Item();

  std::string_view api_version() const { return identity_.api_version; }
  KindName kind() const { return KindName::of(identity_.api_version, identity_.kind); }
  std::string_view space() const { return identity_.space; }
  std::string_view name() const { return identity_.name; }
  // Whether it has a uid, and so came from a server. Otherwise it is a manifest.
  bool is_exported() const { return is_exported_; }
  // The file that it came from, if any, and where it starts there.
  std::string_view origin() const { return origin_; }
  Position position() const;

  struct Written {
    std::shared_ptr<const Document> document;
    const Object* object;
  };
  // As it was written, for one use: the item keeps nothing of it.
  Written read() const;
  // The same, read once and kept.
  const Document& document() const;
  const Object& written() const;
  // See Loader::load(). It is made once, and lives as long as the item.
  View object() const;
  // Unset if it is of another type, as when it is no more than a Map.
  template <class T>
  T as() const {
    const View loaded = object();
    return loaded.raw().type() == T::kType ? T(loaded.slot()) : T();
  }
  // See Loader::wire_form(). It is made once for each version, and lives as long as the item.
  Value wire_form(std::string_view api_version) const;

  // For an object that a run sends, and the cluster does not hold yet: its place among those, from 1. Otherwise 0.
  uint32_t input_number() const { return input_number_; }
  bool is_input() const { return input_number_ != 0; }
  // What the cluster holds under this identity: the item itself or, for an input, the one that it hides, or null.
  const Item* in_cluster() const { return is_input() ? hidden_ : this; }
  void mark_as_input(uint32_t number, const Item* hidden) {
    input_number_ = number;
    hidden_ = hidden;
  }

 private:
  struct Forms;
  Forms& forms() const;

  const Loader& loader_;
  Identity identity_;
  std::string_view origin_;
  std::string_view json_;
  Position position_;
  bool is_exported_;
  uint32_t input_number_ = 0;
  const Item* hidden_ = nullptr;
  mutable std::shared_ptr<const Document> document_;
  mutable const Object* written_ = nullptr;
  mutable Once read_;
  mutable std::unique_ptr<Forms> forms_;
};

}  // namespace kubelith::store
