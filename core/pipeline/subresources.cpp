#include "core/pipeline/subresources.h"

#include <utility>

#include "core/pipeline/definition.h"
#include "core/pipeline/discovery.h"
#include "core/pipeline/object_metadata.h"
#include "core/pipeline/stages.h"
#include "core/schema/traits.h"

namespace kubelith {
namespace {

constexpr std::pair<Subresource, std::string_view> kSubresourceNames[] = {
    {Subresource::Status, "status"},
    {Subresource::Scale, "scale"},
    {Subresource::Approval, "approval"},
    {Subresource::Finalize, "finalize"},
    {Subresource::EphemeralContainers, "ephemeralcontainers"},
    {Subresource::Resize, "resize"},
};

Passage& presumed_previous(const Exchange& exchange, const ServedKind& kind) {
  const Request& sent = exchange.request;
  const Value& written = sent.subject.object->value;
  const Exchange silent{exchange.validator, exchange.catalog, exchange.arena,
                        make_in<Request>(exchange.arena, Request{.subject = sent.subject}), nullptr};
  Passage& previous = start_passage(silent, kind);
  previous.decode(written, true);
  Editor& editor = previous.editor();
  prepare_namespace(editor, previous.metadata(), kind.scope,
                    sent.default_namespace.empty() ? kDefaultNamespace : sent.default_namespace);
  // What only the server sets is believed, since the write may be an edited copy of a stored object.
  const auto own = editor.scratch<meta::v1::ObjectMeta>(clone(exchange.arena, previous.metadata().raw()));
  previous.prepare_to_stand_in(name_of(sent.subresource));
  if (own.uid().is_set()) editor.copy(previous.metadata().uid(), own.uid());
  if (own.generation().value() > 0) editor.copy(previous.metadata().generation(), own.generation());
  editor.copy(previous.metadata().name(), own.name());
  previous.store(kind);
  return previous;
}

}  // namespace

std::string_view name_of(Subresource subresource) {
  for (const auto& [known, name] : kSubresourceNames) {
    if (known == subresource) return name;
  }
  return {};
}

std::optional<Subresource> subresource_named(std::string_view name) {
  for (const auto& [subresource, known] : kSubresourceNames) {
    if (known == name) return subresource;
  }
  return std::nullopt;
}

bool has_subresource(const ServedKind& kind, Release release, Subresource subresource) {
  if (kind.built_in != nullptr) return schema::resource(*kind.built_in).has_subresource(name_of(subresource), release);
  const auto declared = kind.version->source.subresources();
  return (subresource == Subresource::Status && declared.status().is_set()) ||
         (subresource == Subresource::Scale && declared.scale().is_set());
}

bool check_has_subresource(const Exchange& exchange, const ServedKind& kind) {
  const Request& request = exchange.request;
  if (has_subresource(kind, exchange.catalog.release(), request.subresource)) return true;
  const std::string_view name = name_of(request.subresource);
  Checker checker = exchange.checker();
  checker.set_stage(stage::kKubectl);
  checker.report(top_field(request.subject.object->value, "kind"), Reason::UnknownKind, "subresource-missing"_rule,
                 concat(quote(kind.name), " has no subresource ", name, "; write to the object itself",
                        kind.built_in == nullptr ? ", or declare it under subresources in the CRD" : ""));
  return false;
}

const Passage* previous_for_subresource(const Exchange& exchange, const ServedKind& kind) {
  if (!exchange.request.previous) return &presumed_previous(exchange, kind);
  const Passage* previous = stored_previous(exchange, kind);
  if (previous == nullptr) {
    exchange.checker().not_found(Path(View()).as(""), "subresource-previous-invalid"_rule,
                                 "the server would have refused the previous object, so there is none to write to");
  }
  return previous;
}

bool check_subresource(const Exchange& exchange, Passage& passage, const Passage* previous) {
  if (exchange.request.subresource == Subresource::Scale) return true;  // judge_scale() goes on with its object
  return passage.write_subresource(name_of(exchange.request.subresource), *previous);
}

}  // namespace kubelith
