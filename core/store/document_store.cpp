#include "core/store/document_store.h"

#include <algorithm>

namespace kubelith::store {
namespace {

constexpr std::string_view kListSuffix = "List";

// A fault in a policy is reported at its line, which only the document knows.
bool needs_lines(KindName kind) { return kind.group == "admissionregistration.k8s.io"; }

bool comes_before(const Item* a, const Item* b) {
  return std::pair(a->space(), a->name()) < std::pair(b->space(), b->name());
}

}  // namespace

DocumentStore::DocumentStore(const Loader& loader, std::string_view default_space)
    : loader_(loader), default_space_(default_space.empty() ? "default" : intern(default_space)) {}

DocumentStore::DocumentStore(const Loader& loader, std::string_view default_space, const DocumentStore& cluster)
    : DocumentStore(loader, default_space) {
  cluster_ = &cluster;
}

std::string_view DocumentStore::intern(std::string_view text) {
  const auto found = interned_.find(text);
  return found != interned_.end() ? *found : *interned_.insert(text_.copy(text)).first;
}

DocumentStore::OfKind& DocumentStore::entry_for(KindName kind) {
  return kinds_[{intern(kind.kind), intern(kind.group)}];
}

const DocumentStore::OfKind* DocumentStore::entry_of(KindName kind) const {
  const auto found = kinds_.find({kind.kind, kind.group});
  return found != kinds_.end() ? &found->second : nullptr;
}

std::string_view DocumentStore::space_of(const Object& object) const {
  const std::string_view written = object.value.get("metadata").get("namespace").as_string();
  const std::optional<bool> is_namespaced = loader_.is_namespaced(object);
  if (!is_namespaced) return written;
  if (!*is_namespaced) return {};
  return written.empty() ? default_space_ : written;
}

// An empty RuntimeClassList, say, tells that the cluster has no RuntimeClass.
void DocumentStore::note_if_empty_list(Value list) {
  std::string_view kind = list.get("kind").as_string();
  const Value items = list.get("items");
  if (cluster_ != nullptr || kind == kListSuffix || !kind.ends_with(kListSuffix)) return;
  if (items.is_absent() || !items.items().empty()) return;
  kind.remove_suffix(kListSuffix.size());
  OfKind& entry = entry_for(KindName::of(list.get("apiVersion").as_string(), kind));
  entry.is_listed_empty = true;
  ++entry.revision;
}

Item& DocumentStore::keep(const std::shared_ptr<const Document>& document, const Object& object,
                          std::string_view origin) {
  const Value metadata = object.value.get("metadata");
  const Item::Identity identity{intern(object.api_version), intern(object.kind), intern(space_of(object)),
                                text_.copy(metadata.get("name").as_string())};
  // An object that a program has built has no text.
  if (object.begin == object.end || needs_lines(KindName::of(object.api_version, object.kind))) {
    return items_.emplace_back(loader_, identity, document, object, origin);
  }
  const std::string_view json = document->source.json.substr(object.begin, object.end - object.begin);
  return items_.emplace_back(loader_, identity, text_.copy(json), document->source.position(object.begin), origin,
                             !metadata.get("uid").as_string().empty());
}

void DocumentStore::add(const std::shared_ptr<const Document>& document, std::span<const Object> objects,
                        std::string_view origin) {
  if (document->objects.empty()) note_if_empty_list(document->root);
  origin = intern(origin);
  for (const Object& object : objects) {
    if (object.kind.empty() || object.value.get("metadata").get("name").as_string().empty()) {
      note_if_empty_list(object.value);
      continue;
    }
    Item& item = keep(document, object, origin);
    OfKind& entry = entry_for(item.kind());
    // An export is sorted already.
    entry.objects.insert_or_assign(entry.objects.end(), {item.space(), item.name()}, &item);
    ++entry.revision;
    if (cluster_ != nullptr) {
      item.mark_as_input(static_cast<uint32_t>(items_.size()), cluster_->find(item.kind(), item.space(), item.name()));
    } else if (item.is_exported()) {
      entry.exported_spaces.insert(item.space());
    }
  }
}

const Item* DocumentStore::find(KindName kind, std::string_view space, std::string_view name) const {
  if (const OfKind* entry = entry_of(kind)) {
    if (const auto found = entry->objects.find({space, name}); found != entry->objects.end()) return found->second;
  }
  return cluster_ != nullptr ? cluster_->find(kind, space, name) : nullptr;
}

std::vector<const Item*> DocumentStore::list(KindName kind, std::optional<std::string_view> space) const {
  std::vector<const Item*> own;
  if (const OfKind* entry = entry_of(kind)) {
    auto next = entry->objects.lower_bound({space.value_or(""), ""});
    for (; next != entry->objects.end() && (!space || next->first.first == *space); ++next) own.push_back(next->second);
  }
  if (cluster_ == nullptr) return own;
  const std::vector<const Item*> below = cluster_->list(kind, space);
  std::vector<const Item*> all;
  std::set_union(own.begin(), own.end(), below.begin(), below.end(), std::back_inserter(all), comes_before);
  return all;
}

bool DocumentStore::is_complete(KindName kind, std::string_view space) const {
  if (cluster_ != nullptr) return cluster_->is_complete(kind, space);
  const OfKind* entry = entry_of(kind);
  return entry != nullptr && (entry->is_listed_empty || entry->exported_spaces.contains(space));
}

bool DocumentStore::is_surveyed(KindName kind, std::string_view space) const {
  if (cluster_ != nullptr) return cluster_->is_surveyed(kind, space);
  if (is_complete(kind, space)) return true;
  const OfKind* entry = entry_of(kind);
  const Item* of_namespace = find({"", "Namespace"}, {}, space);
  return entry != nullptr && !entry->exported_spaces.empty() && of_namespace != nullptr && of_namespace->is_exported();
}

uint64_t DocumentStore::revision(KindName kind) const {
  const OfKind* entry = entry_of(kind);
  return (entry != nullptr ? entry->revision : 0) + (cluster_ != nullptr ? cluster_->revision(kind) : 0);
}

// So a cluster's policies are compiled once, however many runs there are.
const Store& DocumentStore::keeper_of(std::initializer_list<KindName> kinds) const {
  const auto is_own = [&](KindName kind) { return entry_of(kind) != nullptr; };
  return cluster_ == nullptr || std::any_of(kinds.begin(), kinds.end(), is_own) ? *this : *cluster_;
}

}  // namespace kubelith::store
