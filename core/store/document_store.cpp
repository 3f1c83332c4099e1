#include "core/store/document_store.h"

namespace kubelith::store {
namespace {

constexpr std::string_view kListSuffix = "List";

// A fault in one of these is reported at its line, which only the document knows.
bool needs_lines(KindName kind) {
  return kind.group == "admissionregistration.k8s.io" || kind.group == "apiextensions.k8s.io";
}

// The kind that an empty typed list, such as a RuntimeClassList, says the cluster has none of.
std::optional<KindName> emptied_kind(Value list) {
  const std::string_view kind = list.get("kind").as_string();
  if (kind.size() <= kListSuffix.size() || !kind.ends_with(kListSuffix)) return std::nullopt;
  const Value items = list.get("items");
  if (items.is_absent() || !items.items().empty()) return std::nullopt;
  return KindName::of(list.get("apiVersion").as_string(), kind.substr(0, kind.size() - kListSuffix.size()));
}

}  // namespace

DocumentStore::DocumentStore(const Loader& loader, std::string_view default_space)
    : loader_(loader), default_space_(intern(default_space)) {}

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

Item& DocumentStore::keep(const std::shared_ptr<const Document>& document, const Object& object,
                          std::string_view origin, Layer layer) {
  const Value metadata = object.value.get("metadata");
  const Item::Identity identity{intern(object.api_version), intern(object.kind), intern(space_of(object)),
                                text_.copy(metadata.get("name").as_string())};
  if (layer == Layer::Inputs || metadata.get("uid").as_string().empty() ||
      needs_lines(KindName::of(object.api_version, object.kind))) {
    return items_.emplace_back(loader_, identity, document, object, origin);
  }
  const std::string_view json = document->source.json.substr(object.begin, object.end - object.begin);
  return items_.emplace_back(loader_, identity, text_.copy(json), document->source.position(object.begin), origin);
}

void DocumentStore::add(const std::shared_ptr<const Document>& document, std::string_view origin, Layer layer) {
  add(document, document->objects, origin, layer);
}

void DocumentStore::add(const std::shared_ptr<const Document>& document, std::span<const Object> objects,
                        std::string_view origin, Layer layer) {
  const auto note_if_empty_list = [&](Value list) {
    const std::optional<KindName> kind = layer == Layer::Cluster ? emptied_kind(list) : std::nullopt;
    if (!kind) return;
    OfKind& entry = entry_for(*kind);
    entry.is_listed_empty = true;
    ++entry.revision;
  };
  if (document->objects.empty()) note_if_empty_list(document->root);
  origin = intern(origin);
  for (const Object& object : objects) {
    if (object.kind.empty() || object.value.get("metadata").get("name").as_string().empty()) {
      note_if_empty_list(object.value);
      continue;
    }
    Item& item = keep(document, object, origin, layer);
    OfKind& entry = entry_for(item.kind());
    Layers& layers = entry.objects[{item.space(), item.name()}];
    (layer == Layer::Cluster ? layers.cluster : layers.input) = &item;
    if (layers.input != nullptr) layers.input->hide(layers.cluster);
    if (layer == Layer::Cluster && item.is_exported()) entry.exported_spaces.insert(item.space());
    ++entry.revision;
  }
}

const DocumentStore::Layers* DocumentStore::layers_of(KindName kind, std::string_view space,
                                                      std::string_view name) const {
  const OfKind* entry = entry_of(kind);
  if (entry == nullptr) return nullptr;
  const auto found = entry->objects.find({space, name});
  return found != entry->objects.end() ? &found->second : nullptr;
}

const Item* DocumentStore::previous(KindName kind, std::string_view space, std::string_view name) const {
  const Layers* layers = layers_of(kind, space, name);
  return layers != nullptr ? layers->cluster : nullptr;
}

const Item* DocumentStore::previous(const Object& object) const {
  return previous(KindName::of(object.api_version, object.kind), space_of(object),
                  object.value.get("metadata").get("name").as_string());
}

const Item* DocumentStore::find(KindName kind, std::string_view space, std::string_view name) const {
  const Layers* layers = layers_of(kind, space, name);
  return layers != nullptr ? layers->top() : nullptr;
}

std::vector<const Item*> DocumentStore::list(KindName kind, std::optional<std::string_view> space) const {
  std::vector<const Item*> found;
  const OfKind* entry = entry_of(kind);
  if (entry == nullptr) return found;
  for (auto next = entry->objects.lower_bound({space.value_or(""), ""}); next != entry->objects.end(); ++next) {
    if (space && next->first.first != *space) break;
    found.push_back(next->second.top());
  }
  return found;
}

bool DocumentStore::is_complete(KindName kind, std::string_view space) const {
  const OfKind* entry = entry_of(kind);
  return entry != nullptr && (entry->is_listed_empty || entry->exported_spaces.contains(space));
}

uint64_t DocumentStore::revision(KindName kind) const {
  const OfKind* entry = entry_of(kind);
  return entry != nullptr ? entry->revision : 0;
}

}  // namespace kubelith::store
