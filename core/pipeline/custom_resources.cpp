#include "core/pipeline/custom_resources.h"

#include "core/pipeline/definition.h"
#include "core/pipeline/served.h"

namespace kubelith {

CustomResources::CustomResources(const std::vector<SchemaSource>& sources, const CustomResources* earlier) {
  using Origin = SchemaSource::Origin;
  for (const Origin origin : {Origin::Given, Origin::Input, Origin::Cluster}) {
    for (const SchemaSource& source : sources) {
      if (source.origin == origin) add(source);
    }
  }
  if (earlier == nullptr) return;
  for (auto& [name, definition] : definitions_) {
    const auto known = earlier->definitions_.find(name);
    if (known != earlier->definitions_.end() && known->second->has_sources_of(*definition)) definition = known->second;
  }
}

void CustomResources::add(const SchemaSource& source) {
  const Object& object = *source.object;
  if (object.kind != "CustomResourceDefinition" || group_of(object.api_version) != "apiextensions.k8s.io") return;
  const Value spec = object.value.get("spec");
  const GroupAndKind name{spec.get("group").as_string(), spec.get("names").get("kind").as_string()};
  if (name.first.empty() || name.second.empty()) {
    // One among the inputs is judged like any other object.
    if (source.origin != SchemaSource::Origin::Given) return;
    throw ReadError("crd-broken"_rule.id, source.document->source.position(object.begin),
                    concat(Definition::place_of(source), ": this CRD needs a spec.group and a spec.names.kind"));
  }
  std::shared_ptr<Definition>& definition = definitions_[name];
  if (definition == nullptr) {
    definition = std::make_shared<Definition>(source);
  } else if (source.origin != SchemaSource::Origin::Cluster) {
    // That the cluster has an older one is no conflict: it is what an upgrade looks like.
    definition->add_rival(source);
  }
}

const Definition* CustomResources::find(std::string_view group, std::string_view kind) const {
  const auto found = definitions_.find({group, kind});
  return found != definitions_.end() ? found->second.get() : nullptr;
}

}  // namespace kubelith
