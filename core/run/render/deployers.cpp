#include "core/run/render/deployers.h"

#include <algorithm>

#include "core/base/base64.h"
#include "core/base/text.h"
#include "core/merge/values.h"
#include "core/run/unknown_values.h"

namespace kubelith::render {
namespace {

constexpr size_t kDeepestSetting = 32;

size_t shared_start(std::string_view a, std::string_view b) {
  return static_cast<size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin());
}

void add_values(Recipe& recipe, std::vector<Fragment> documents) {
  for (Fragment& values : documents) {
    if (is_mapping(values.value) || values.text().find("${") != std::string_view::npos) {
      recipe.values.push_back(std::move(values));
    } else if (merge::is_null(values.value) || recipe.failure) {
      continue;
    } else if (recipe.is_standalone) {
      // Only its name has suggested that the file holds values.
      recipe.skip_reason = "its values are no mapping";
    } else {
      recipe.failure = {"render-failed"_rule, values.place(),
                        "helm takes values only as a mapping, such as `replicas: 2`"};
    }
  }
}

}  // namespace

void Surroundings::add(const Manifest& manifest, const std::string& cluster) {
  const bool holds_data = manifest.is("v1", "ConfigMap") || manifest.is("v1", "Secret");
  if (holds_data || manifest.object->api_version.find(".fluxcd.io/") != std::string_view::npos)
    known_[concat(manifest.object->kind, '/', manifest.name())].push_back({manifest, cluster});
}

const Manifest* Surroundings::find(std::string_view kind, std::string_view space, std::string_view name,
                                   const Deployer& asker) const {
  const auto found = known_.find(concat(kind, '/', name));
  if (found == known_.end()) return nullptr;
  const Manifest* best = nullptr;
  std::pair<bool, size_t> best_rank;
  for (const auto& [manifest, cluster] : found->second) {
    const std::string_view its_space = manifest.namespace_name();
    if (!space.empty() && !its_space.empty() && its_space != space) continue;
    // Another cluster's values would be a guess, and a wrong one gives false errors.
    const bool is_own = cluster == asker.cluster;
    if (!is_own && !cluster.empty() && !asker.cluster.empty() && (kind == "ConfigMap" || kind == "Secret")) continue;
    const std::pair rank(is_own, shared_start(manifest.file, asker.manifest.file));
    if (best != nullptr && rank < best_rank) continue;
    best = &manifest;
    best_rank = rank;
  }
  return best;
}

std::vector<const Manifest*> Surroundings::all(std::string_view kind, const Deployer& asker) const {
  std::vector<const Manifest*> manifests;
  const std::string prefix = concat(kind, '/');
  for (auto at = known_.lower_bound(prefix); at != known_.end() && at->first.starts_with(prefix); ++at) {
    if (const Manifest* found = find(kind, "", at->second.front().manifest.name(), asker)) manifests.push_back(found);
  }
  return manifests;
}

Recipe recipe_named_after(const Deployer& deployer) {
  const Manifest& manifest = deployer.manifest;
  const std::string_view space = deployer.namespace_name();
  return {.name = capped(concat(manifest.object->kind, ' ', space, space.empty() ? "" : "/", manifest.name())),
          .place = manifest.root.place()};
}

Fragment entry_of(const Manifest& holder, std::string_view key, Sources& sources) {
  const bool is_encoded = holder.object->kind == "Secret" && holder.root["stringData"][key].value.is_absent();
  Fragment entry = holder.root[holder.object->kind == "Secret" && !is_encoded ? "stringData" : "data"][key];
  if (is_encoded && !entry.value.is_absent() && !run::is_encrypted(entry.text())) {
    std::string json = "[";
    append_json_string(json, base64_decode(entry.text()).value_or(""));
    const auto& decoded = sources.keep(json + ']').documents();
    entry.value = decoded.empty() ? Value::null() : decoded.front()->root.items().front();
  }
  // A generator encodes what SOPS has encrypted in its file.
  if (run::is_encrypted(entry.text())) entry.value = Value::null();
  return entry;
}

void add_values_file(Recipe& recipe, Sources& sources, const std::string& path) {
  if (const std::optional<Finding>& error = sources.file(path).error())
    recipe.failure = {{error->rule}, {path, error->position}, error->message};
  add_values(recipe, documents_of(sources, path));
}

void add_values_text(Recipe& recipe, Sources& sources, const Fragment& text) {
  const Text& inner = sources.keep(std::string(text.text()));
  if (const std::optional<Finding>& error = inner.error()) {
    // A variable that is not known may stand for what would mend it.
    if (text.text().find("${") == std::string_view::npos) {
      recipe.failure = {
          {error->rule}, text.place(), concat("in line ", error->position.line, " of these values: ", error->message)};
    }
    recipe.has_unknown_inputs = true;
  }
  add_values(recipe, documents_in(sources, text, inner));
}

void add_overlay(Recipe& recipe, std::string_view key, Value value) {
  if (!value.as_string().empty() || !value.items().empty() || merge::has_members(value))
    recipe.overlay.emplace_back(key, value);
}

void add_labels(Recipe& recipe, Arena& arena, Value labels, bool includes_templates) {
  if (!merge::has_members(labels)) return;
  merge::ObjectDraft draft(arena);
  draft.set("pairs", labels);
  draft.set("includeTemplates", Value::boolean(includes_templates));
  const Value entry = draft.finish();
  add_overlay(recipe, "labels", Value::list(arena, {&entry, 1}));
}

void add_components(Recipe& recipe, Arena& arena, Value options) {
  const std::span<Value> all = options.get("components").items();
  std::vector<Value> kept(all.begin(), all.end());
  if (options.get("ignoreMissingComponents").as_bool())
    std::erase_if(kept, [&](Value name) { return !is_folder(joined(recipe.folder, name.as_string())); });
  add_overlay(recipe, "components", Value::list(arena, kept));
}

void add_setting(Recipe& recipe, Arena& arena, std::string_view flag, std::string_view name, std::string_view text,
                 const Fragment& value) {
  recipe.settings.push_back(concat(flag, '=', name, '=', text));
  Value values = value.value;
  const std::vector<std::string_view> names = split(name, '.');
  for (size_t i = std::min(names.size(), kDeepestSetting); i-- > 0;)
    values = merge::with_member(arena, {}, {names[i].substr(0, names[i].find('['))}, values);
  recipe.setting_sources.push_back({values, [value](Steps /*steps*/, bool /*at_key*/) { return value.place(); }});
}

}  // namespace kubelith::render
