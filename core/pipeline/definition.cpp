#include "core/pipeline/definition.h"

#include <algorithm>

#include "core/codec/json_reader.h"
#include "core/crd/rules.h"
#include "core/groups/apiextensions/schemas.h"
#include "core/pipeline/built_in.h"
#include "core/pipeline/decode.h"

namespace kubelith {
namespace {

using apiextensions::v1::CustomResourceDefinition;
using apiextensions::v1::JSONSchemaProps;

bool is_supported(const SchemaSource& source) { return source.object->value.type() == CustomResourceDefinition::kType; }

CustomResourceDefinition load(const Catalog& catalog, Arena& arena, const SchemaSource& source) {
  return CustomResourceDefinition(&load_built_in(catalog, arena, {source.document.get(), source.object}));
}

}  // namespace

std::string Definition::place_of(const SchemaSource& source) {
  return concat(source.file, ':', source.document->source.position(source.object->begin).line);
}

bool Definition::has_sources_of(const Definition& other) const {
  const auto are_one = [](const SchemaSource& a, const SchemaSource& b) { return a.object == b.object; };
  return are_one(source_, other.source_) &&
         std::equal(rivals_.begin(), rivals_.end(), other.rivals_.begin(), other.rivals_.end(), are_one);
}

const Definition::Decoded& Definition::decoded(const Catalog& catalog) const {
  decode_once_.run([&] { decode(catalog); });
  return decoded_;
}

const CompiledVersion* Definition::version(const Catalog& catalog, std::string_view name) const {
  decoded(catalog);
  for (LazyVersion& version : versions_) {
    if (version.compiled.source.name() != name) continue;
    version.once.run([&] { compile(catalog, version.compiled); });
    return &version.compiled;
  }
  return nullptr;
}

void Definition::decode(const Catalog& catalog) const {
  // An earlier call may have run out of memory half way.
  decoded_ = {};
  versions_.clear();
  if (!is_supported(source_)) {
    decoded_.problem = concat(place(), ": no supported release takes a CRD in ", quote(source_.object->api_version),
                              "; convert it to apiextensions.k8s.io/v1");
    return;
  }
  Report report;
  Checker checker(catalog.release(), catalog.gates(), arena_, *source_.document, *source_.object, &report);
  const Value& written = source_.object->value;
  checker.set_root(&written);
  root_ = kubelith::decode(checker, catalog, written, CustomResourceDefinition::kType,
                           {source_.document->mode, source_.document->source.json});
  open_schema_ =
      read_json(arena_, R"({"type":"object","x-kubernetes-preserve-unknown-fields":true})", JSONSchemaProps::kType);
  decoded_.spec = CustomResourceDefinition(&root_).spec();
  for (const auto version : decoded_.spec.versions()) versions_.emplace_back().compiled.source = version;

  // The status and metadata of a CRD saved from another release do not matter.
  for (const Finding& error : report.errors) {
    if (error.path.empty() || error.path.front().name != "spec") continue;
    if (error.reason != Reason::UnknownField) {
      if (decoded_.problem.empty()) decoded_.problem = describe(error);
    } else if (decoded_.warnings.empty()) {
      decoded_.warnings.emplace_back("advice-crd-unknown-field"_rule,
                                     concat("part of this kind's CRD is ignored: ", describe(error)));
    }
  }
  if (decoded_.problem.empty()) {
    Report outline;
    Checker c(catalog.release(), catalog.gates(), arena_, *source_.document, *source_.object, &outline);
    c.set_root(&root_);
    apiextensions::check_outline(c, CustomResourceDefinition(&root_));
    if (!outline.errors.empty()) decoded_.problem = describe(outline.errors.front());
  }

  if (rivals_.empty()) return;
  Arena scratch;
  const auto own_spec = load(catalog, scratch, source_).spec();
  for (const SchemaSource& rival : rivals_) {
    if (is_supported(rival) && same(own_spec, load(catalog, scratch, rival).spec())) continue;
    decoded_.warnings.emplace_back(
        "advice-crd-conflict"_rule,
        concat("the CRDs at ", place(), " and ", place_of(rival), " define this kind differently; the first is used"));
    break;
  }
}

void Definition::compile(const Catalog& catalog, CompiledVersion& version) const {
  JSONSchemaProps source = version.source.schema().open_apiv3_schema();
  const bool preserves_unknown_fields = decoded_.spec.preserve_unknown_fields().value();
  Arena scratch;
  Report report;
  Checker checker(catalog.release(), catalog.gates(), scratch, *source_.document, *source_.object, &report);
  checker.set_root(&root_);
  if (!source.is_set() && preserves_unknown_fields) source = JSONSchemaProps(&open_schema_);

  if (!source.is_set()) {
    checker.missing(version.source.schema(), "crd-schema-required"_rule, "give this version a schema");
  } else {
    version.schema.emplace(source, catalog.release(), crd::Schema::Purpose::Objects);
    apiextensions::check_schema(checker, *version.schema, apiextensions::demands_of_stored(preserves_unknown_fields));
    version.has_rules = crd::has_reachable_rules(version.schema->root());
  }
  if (report.errors.empty()) return;
  version.schema.reset();
  version.problem = describe(report.errors.front());
}

std::string Definition::describe(const Finding& finding) const {
  return concat(source_.file, ':', finding.position.line, ':', finding.position.column, ": ", finding.field, ": ",
                finding.message);
}

}  // namespace kubelith
