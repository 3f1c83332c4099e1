// A store that is filled from files: exports, manifests, and the inputs of a run. Nothing is judged on the way in.
#pragma once

#include <deque>
#include <set>
#include <span>
#include <utility>

#include "core/store/store.h"

namespace kubelith::store {

enum class Layer : uint8_t {
  Cluster,  // what the cluster holds before the run
  Inputs,   // what the run sends, which hides the cluster's object of the same identity
};

class DocumentStore final : public Store {
 public:
  // `loader` must outlive the store. Objects that name no namespace are in `default_space`.
  explicit DocumentStore(const Loader& loader, std::string_view default_space = "default");

  // Indexes the objects of a document from the file `origin`. Within a layer, the last of an identity wins.
  // Those with no kind or name are passed over. Of an exported object only the text is kept, unless it is a policy.
  void add(const std::shared_ptr<const Document>& document, std::string_view origin, Layer layer);
  void add(const std::shared_ptr<const Document>& document, std::span<const Object> objects, std::string_view origin,
           Layer layer);

  // The cluster's own object, whatever the inputs hold. Null if there is none.
  const Item* previous(KindName kind, std::string_view space, std::string_view name) const;
  const Item* previous(const Object& object) const;
  // Of every kind, in the order added, hidden ones included.
  const std::deque<Item>& items() const { return items_; }

  const Item* find(KindName kind, std::string_view space, std::string_view name) const override;
  std::vector<const Item*> list(KindName kind, std::optional<std::string_view> space = kAllNamespaces) const override;
  bool is_complete(KindName kind, std::string_view space = {}) const override;
  uint64_t revision(KindName kind) const override;

 private:
  using Names = std::pair<std::string_view, std::string_view>;
  struct Layers {
    Item* cluster = nullptr;
    Item* input = nullptr;
    const Item* top() const { return input != nullptr ? input : cluster; }
  };
  struct OfKind {
    std::map<Names, Layers> objects;  // by namespace and name
    std::set<std::string_view> exported_spaces;
    bool is_listed_empty = false;
    uint64_t revision = 0;
  };

  std::string_view intern(std::string_view text);
  OfKind& entry_for(KindName kind);
  const OfKind* entry_of(KindName kind) const;
  const Layers* layers_of(KindName kind, std::string_view space, std::string_view name) const;
  std::string_view space_of(const Object& object) const;
  Item& keep(const std::shared_ptr<const Document>& document, const Object& object, std::string_view origin,
             Layer layer);

  const Loader& loader_;
  Arena text_;
  std::set<std::string_view> interned_;
  std::string_view default_space_;
  std::deque<Item> items_;
  std::map<Names, OfKind> kinds_;  // by kind and group
};

}  // namespace kubelith::store
