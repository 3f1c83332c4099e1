// Completion of kinds, fields and values, and hover.
#include <set>

#include "cli/explain.h"
#include "cli/lsp/assistance.h"
#include "cli/lsp/fields.h"
#include "core/base/text.h"

namespace kubelith::cli::lsp {
namespace {

// As the protocol numbers them.
enum class ItemKind : uint8_t { Class = 7, Module = 9, Property = 10, Value = 12 };

struct Proposal {
  std::string label;
  ItemKind kind;
  std::string detail;
  std::string_view documentation;
  bool is_first = false;
  bool is_text = true;  // and so in quotes in JSON
  bool is_scalar = true;
};

// With a letter typed at the cursor, there is always a word there for the outline to place.
class Completer {
 public:
  Completer(Workspace& workspace, const OpenFile& file, size_t offset)
      : workspace_(workspace),
        file_(file),
        offset_(offset),
        text_(std::string(file.buffer.text()).insert(offset, 1, 'x')),
        outline_(text_),
        node_(outline_.node_at(offset)) {}

  void write(JsonWriter& json) {
    if (node_ != Outline::kNone) propose();
    json.open_list();
    for (const Proposal& proposal : proposals_) write(json, proposal);
    json.close();
  }

 private:
  void propose() {
    const Outline::Node& node = outline_[node_];
    const size_t object = object_around(outline_, node_);
    const std::string_view kind = outline_.value_of(object, "kind");
    const std::string_view api_version = outline_.value_of(object, "apiVersion");
    const bool is_at_value = node.value.holds(offset_);
    word_ = is_at_value ? node.value : node.key;
    const std::string_view head_key = is_at_value && node.parent == object ? outline_.unquoted(node.key) : "";
    const Validator validator =
        workspace_.validator_for(file_.path, file_.buffer.text(), head_key == "apiVersion" ? "" : api_version, kind);
    if (head_key == "kind") return propose_kinds(validator, api_version);
    if (head_key == "apiVersion") return propose_versions(validator, kind);

    const size_t owner = is_at_value ? node_ : node.parent;
    explained_ = explain_node(validator, outline_, owner, 1);
    if (!explained_) {
      if (owner == object) propose_head(object);
      return;
    }
    const auto field = explained_->field;
    if (!is_at_value || may_be_key(node)) propose_fields(owner, field);
    if (is_at_value) propose_values(field);
  }

  // A word on a line of its own or after a dash is a value only until its colon is typed.
  bool may_be_key(const Outline::Node& node) const {
    if (node.is_in_flow) return false;
    return node.kind != Outline::Node::Member || text_.find_first_of("\r\n", node.key.end) < node.value.begin;
  }

  void propose_head(size_t object) {
    for (const char* name : {"apiVersion", "kind", "metadata"}) {
      if (outline_.member(object, name) == Outline::kNone) proposals_.push_back({name, ItemKind::Property});
    }
  }

  void propose_kinds(const Validator& validator, std::string_view api_version) {
    const Object kinds = kinds_of(validator);
    std::map<std::string_view, std::string> versions;
    for (const Value kind : kinds.value()["kinds"].items()) {
      if (!api_version.empty() && kind["apiVersion"].text() != api_version) continue;
      std::string& listed = versions[kind["kind"].text()];
      listed += concat(listed.empty() ? "" : ", ", kind["apiVersion"].text());
    }
    if (versions.empty() && !api_version.empty()) return propose_kinds(validator, "");
    for (auto& [name, listed] : versions) proposals_.push_back({std::string(name), ItemKind::Class, std::move(listed)});
  }

  void propose_versions(const Validator& validator, std::string_view name) {
    const Object kinds = kinds_of(validator);
    std::set<std::string_view> versions;
    for (const Value kind : kinds.value()["kinds"].items()) {
      if (name.empty() || kind["kind"].text() == name) versions.insert(kind["apiVersion"].text());
    }
    if (versions.empty() && !name.empty()) return propose_versions(validator, "");
    for (const std::string_view version : versions) {
      const bool is_stable =
          version.find("alpha") == std::string_view::npos && version.find("beta") == std::string_view::npos;
      proposals_.push_back({.label = std::string(version), .kind = ItemKind::Module, .is_first = is_stable});
    }
  }

  void propose_fields(size_t owner, Value object) {
    std::set<std::string_view> present;
    for (const size_t child : outline_.children(owner)) present.insert(outline_.unquoted(outline_[child].key));
    for (const Value field : object["fields"].items()) {
      if (present.contains(field["name"].text())) continue;
      const std::string_view type = field["type"].text();
      proposals_.push_back({.label = std::string(field["name"].text()),
                            .kind = ItemKind::Property,
                            .detail = concat(type_text(field), field["required"].is_set() ? ", required" : ""),
                            .documentation = field["description"].text(),
                            .is_first = field["required"].is_set(),
                            .is_scalar = type != "object" && type != "list" && type != "map"});
    }
  }

  void propose_values(Value field) {
    const std::string standard = field["default"].is_set() ? json_of(field["default"]) : "";
    const auto add = [&](std::string label, const std::string& json, bool is_text) {
      proposals_.push_back(
          {std::move(label), ItemKind::Value, json == standard ? "default" : "", "", json == standard, is_text});
    };
    const auto add_value = [&](Value value) {
      const bool is_text = kl_value_kind_of(value.handle) == KL_VALUE_STRING;
      add(is_text ? std::string(value.text()) : json_of(value), json_of(value), is_text);
    };
    for (const Value value : field["enum"].items()) add_value(value);
    if (!proposals_.empty()) return;
    if (field["type"].text() == "boolean") {
      for (const char* value : {"true", "false"}) add(value, value, false);
    } else if (!standard.empty()) {
      add_value(field["default"]);
    }
  }

  // Whether YAML reads the bare word as that very text.
  static bool is_plain(const std::string& word) {
    const std::string text = concat("a: [", word, ']');
    kl_document* document = nullptr;
    if (kl_document_read(text.data(), text.size(), 0, nullptr, &document, nullptr) != KL_OK) return false;
    const Object owner(document);
    const std::vector<Value> items = owner.value()["a"].items();
    return items.size() == 1 && !word.empty() && items[0].text() == word;
  }

  std::string new_text(const Proposal& proposal) const {
    const bool is_json = trim_space(text_).starts_with('{');
    const bool needs_quotes =
        is_json || text_[word_.begin] == '"' || text_[word_.begin] == '\'' || !is_plain(proposal.label);
    std::string text = proposal.is_text && needs_quotes ? json_string(proposal.label) : proposal.label;
    const bool has_colon = outline_[node_].has_colon && outline_[node_].key.holds(offset_);
    if (proposal.kind != ItemKind::Property || has_colon) return text;
    return text + (proposal.is_scalar || outline_[node_].is_in_flow ? ": " : ":");
  }

  void write(JsonWriter& json, const Proposal& proposal) const {
    json.open_object();
    json.key("label").text(proposal.label);
    json.key("kind").number(static_cast<int64_t>(proposal.kind));
    if (!proposal.detail.empty()) json.key("detail").text(proposal.detail);
    if (!proposal.documentation.empty()) json.key("documentation").text(proposal.documentation);
    json.key("sortText").text(concat(proposal.is_first ? '0' : '1', proposal.label));
    if (const char first = text_[word_.begin]; first == '"' || first == '\'')
      json.key("filterText").text(first + proposal.label);
    json.key("textEdit").open_object();
    file_.buffer.write_range(json.key("range"), {word_.begin, word_.end - 1});
    json.key("newText").text(new_text(proposal));
    json.close();
    json.close();
  }

  Workspace& workspace_;
  const OpenFile& file_;
  size_t offset_;
  std::string text_;
  Outline outline_;
  size_t node_;
  Span word_;
  std::optional<Explained> explained_;
  std::vector<Proposal> proposals_;
};

}  // namespace

void write_completions(JsonWriter& json, Workspace& workspace, const OpenFile& file, size_t offset) {
  Completer(workspace, file, offset).write(json);
}

void write_hover(JsonWriter& json, Workspace& workspace, const OpenFile& file, size_t offset) {
  const Outline outline(file.buffer.text());
  const size_t node = outline.node_at(offset);
  if (node == Outline::kNone) return json.null();
  const size_t object = object_around(outline, node);
  const Validator validator = workspace.validator_for(
      file.path, file.buffer.text(), outline.value_of(object, "apiVersion"), outline.value_of(object, "kind"));
  const bool is_at_value = outline[node].value.holds(offset);
  const bool is_at_kind = is_at_value && node == outline.member(object, "kind");
  const std::optional<Explained> explained = explain_node(validator, outline, is_at_kind ? object : node, 0);
  if (!explained) return json.null();
  json.open_object();
  json.key("contents").open_object();
  json.key("kind").text("plaintext");
  json.key("value").text(explanation_text(explained->answer.value(), false));
  json.close();
  file.buffer.write_range(json.key("range"), is_at_value ? outline[node].value : outline[node].key);
  json.close();
}

}  // namespace kubelith::cli::lsp
