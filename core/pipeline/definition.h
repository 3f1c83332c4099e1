// One loaded CustomResourceDefinition. It is decoded, and each version compiled, when first needed and only once.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/base/once.h"
#include "core/crd/schema.h"
#include "core/pipeline/custom_resources.h"

namespace kubelith {

struct CompiledVersion {
  apiextensions::v1::CustomResourceDefinitionVersion source;
  // Set unless there is a `problem`. A version with no schema has one that allows anything.
  std::optional<crd::Schema> schema;
  std::string problem;  // "file:line:column: ...": why no server could be serving it
  bool has_rules = false;
};

// Threads may share it. Every call must pass the same catalog.
class Definition {
 public:
  struct Decoded {
    apiextensions::v1::CustomResourceDefinitionSpec spec;
    std::string problem;  // as in CompiledVersion, for the whole CRD
    // For every object of the kind: another CRD defines it differently, or this one has unknown fields.
    std::vector<std::pair<Rule, std::string>> warnings;
  };

  explicit Definition(SchemaSource source) : source_(std::move(source)) {}

  // Notes another CRD for the same kind, which is not used.
  void add_rival(SchemaSource rival) { rivals_.push_back(std::move(rival)); }

  bool has_sources_of(const Definition& other) const;

  std::string_view plural() const { return source_.object->value.get("spec").get("names").get("plural").as_string(); }
  bool is_namespaced() const { return source_.object->value.get("spec").get("scope").as_string() != "Cluster"; }
  // "file:line".
  std::string place() const { return place_of(source_); }
  static std::string place_of(const SchemaSource& source);

  const Decoded& decoded(const Catalog& catalog) const;
  // Null if the CRD has no such version.
  const CompiledVersion* version(const Catalog& catalog, std::string_view name) const;

 private:
  struct LazyVersion {
    Once once;
    CompiledVersion compiled;
  };

  void decode(const Catalog& catalog) const;
  void compile(const Catalog& catalog, CompiledVersion& version) const;
  std::string describe(const Finding& finding) const;

  SchemaSource source_;
  std::vector<SchemaSource> rivals_;

  mutable Once decode_once_;
  mutable Arena arena_;
  mutable Value root_;
  mutable Value open_schema_;
  mutable Decoded decoded_;
  mutable std::deque<LazyVersion> versions_;
};

}  // namespace kubelith
