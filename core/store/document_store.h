// A store that is filled from files: exports, manifests, and the inputs of a run. Nothing is judged on the way in.
#pragma once

#include <deque>
#include <set>
#include <span>
#include <utility>

#include "core/store/store.h"

namespace kubelith::store {

class DocumentStore final : public Store {
 public:
  // What a cluster holds. Objects that name no namespace are in `default_space`. `loader` is borrowed.
  explicit DocumentStore(const Loader& loader, std::string_view default_space = {});
  // The inputs of a run, which hide the objects of `cluster` that have their identity. That is borrowed too.
  DocumentStore(const Loader& loader, std::string_view default_space, const DocumentStore& cluster);

  // Indexes objects of a document from the file `origin`, or notes that it is an empty typed list. The last object of
  // an identity wins, and those with no kind or name are passed over. Of most, only the text is kept.
  void add(const std::shared_ptr<const Document>& document, std::span<const Object> objects, std::string_view origin);

  // This store's own, of every kind, in the order added.
  const std::deque<Item>& items() const { return items_; }

  const Item* find(KindName kind, std::string_view space, std::string_view name) const override;
  std::vector<const Item*> list(KindName kind, std::optional<std::string_view> space = kAllNamespaces) const override;
  bool is_complete(KindName kind, std::string_view space = {}) const override;
  bool is_surveyed(KindName kind, std::string_view space = {}) const override;
  uint64_t revision(KindName kind) const override;

 private:
  using Names = std::pair<std::string_view, std::string_view>;
  struct OfKind {
    std::map<Names, const Item*> objects;  // by namespace and name
    std::set<std::string_view> exported_spaces;
    bool is_listed_empty = false;
    uint64_t revision = 0;
  };

  const Store& keeper_of(std::initializer_list<KindName> kinds) const override;
  std::string_view intern(std::string_view text);
  OfKind& entry_for(KindName kind);
  const OfKind* entry_of(KindName kind) const;
  std::string_view space_of(const Object& object) const;
  void note_if_empty_list(Value list);
  Item& keep(const std::shared_ptr<const Document>& document, const Object& object, std::string_view origin);

  const Loader& loader_;
  const DocumentStore* cluster_ = nullptr;
  Arena text_;
  std::set<std::string_view> interned_;
  std::string_view default_space_;
  std::deque<Item> items_;
  std::map<Names, OfKind> kinds_;  // by kind and group
};

}  // namespace kubelith::store
