// The life of a CustomResourceDefinition: its names are accepted, its kind is served, and in the end it is emptied.
#pragma once

#include "core/api/cluster.h"

namespace kubelith::api {

inline constexpr store::KindName kDefinitionKind{"apiextensions.k8s.io", "CustomResourceDefinition"};

inline bool is_definition(const Key& key) { return key.kind_name() == kDefinitionKind; }

// The CRD that serves a kind, if any does.
std::optional<Key> definition_of(const Cluster& cluster, store::KindName kind);

void mark_definition_terminating(Tree& definition);

// Both run under the storage's lock for writing.
void note_definition(Cluster& cluster, Agenda& agenda, const Change& change);
void look_at_definition(Cluster& cluster, Agenda& agenda, const Key& key);

}  // namespace kubelith::api
