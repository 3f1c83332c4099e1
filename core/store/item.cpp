#include "core/store/item.h"

#include <map>
#include <string>

#include "core/codec/json_reader.h"

namespace kubelith::store {

struct Item::Forms {
  std::mutex mutex;  // for the arena and `wire`
  Arena arena;
  Once loaded;
  Value object;
  std::map<std::string, Value, std::less<>> wire;
};

Item::Item(const Loader& loader, const Identity& identity, std::shared_ptr<const Document> document,
           const Object& object, std::string_view origin)
    : loader_(loader),
      identity_(identity),
      origin_(origin),
      is_exported_(!object.value.get("metadata").get("uid").as_string().empty()),
      document_(std::move(document)),
      written_(&object) {}

Item::Item(const Loader& loader, const Identity& identity, std::string_view json, Position position,
           std::string_view origin, bool is_exported)
    : loader_(loader),
      identity_(identity),
      origin_(origin),
      json_(json),
      position_(position),
      is_exported_(is_exported) {}

Item::~Item() = default;

Position Item::position() const { return json_.empty() ? document_->source.position(written_->begin) : position_; }

Item::Written Item::read() const {
  if (json_.empty()) return {document_, written_};
  const auto document = std::make_shared<Document>();
  const schema::Kind* kind = schema::find_kind(identity_.api_version, identity_.kind);
  document->source.json = json_;
  if (position_.line != 0) document->source.marks.push_back({0, position_});
  document->root = read_json(document->arena, json_, kind != nullptr ? kind->type : schema::kAnyType);
  document->objects.push_back(
      {document->root, identity_.api_version, identity_.kind, 0, static_cast<uint32_t>(json_.size())});
  return {document, document->objects.data()};
}

Item::Forms& Item::forms() const {
  read_.run([&] {
    forms_ = std::make_unique<Forms>();
    if (json_.empty()) return;
    Written written = read();
    document_ = std::move(written.document);
    written_ = written.object;
  });
  return *forms_;
}

const Document& Item::document() const {
  forms();
  return *document_;
}

const Object& Item::written() const {
  forms();
  return *written_;
}

View Item::object() const {
  Forms& made = forms();
  made.loaded.run([&] {
    const std::lock_guard lock(made.mutex);
    made.object = loader_.load(made.arena, *document_, *written_);
  });
  return View(&made.object);
}

Value Item::wire_form(std::string_view api_version) const {
  Forms& made = forms();
  const std::lock_guard lock(made.mutex);
  if (const auto found = made.wire.find(api_version); found != made.wire.end()) return found->second;
  const Value wire = loader_.wire_form(made.arena, *document_, *written_, made.arena.copy(api_version));
  made.wire.emplace(api_version, wire);
  return wire;
}

}  // namespace kubelith::store
