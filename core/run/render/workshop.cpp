#include "core/run/render/workshop.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "core/base/text.h"
#include "core/codec/writer.h"
#include "core/merge/values.h"
#include "core/run/render/complaints.h"
#include "core/run/render/kustomize_copy.h"
#include "core/schema/schema.h"
#include "core/system/files.h"
#include "core/system/paths.h"

namespace kubelith::render {
namespace {

constexpr std::string_view kCopyFolder = "copy";

// Left to itself, helm knows of no kinds, and of only those groups that its own client has.
std::string built_in_versions(Release release) {
  std::set<std::string> versions;
  for (const schema::Kind& kind : schema::kKinds) {
    const std::string_view version = file_name_of(kind.api_version);
    const bool is_stable =
        version.find("alpha") == std::string_view::npos && version.find("beta") == std::string_view::npos;
    if (is_stable && !kind.plural.empty() && kind.releases.contains(release))
      versions.insert({std::string(kind.api_version), concat(kind.api_version, '/', kind.name)});
  }
  return join(std::vector<std::string_view>(versions.begin(), versions.end()), ",");
}

// kustomize heeds these only in the kustomization that it is run on.
std::string options_of_the_top(Value kustomization) {
  std::string json = R"("buildMetadata":["originAnnotations")";
  for (const Value option : kustomization.get("buildMetadata").items()) {
    if (option.as_string() == "managedByLabel") json += R"(,"managedByLabel")";
  }
  json += ']';
  if (const Value order = kustomization.get("sortOptions"); !order.is_absent())
    write_json(json += R"(,"sortOptions":)", order);
  return json;
}

// Asking for origins takes a kustomization of our own, on top of the user's. Its paths must be relative, and their
// start keeps any name from being read as a flag or a URL. `copy` is null if the user's own files are built.
std::string wrapper_for(const Recipe& recipe, Value own, const std::string& work_folder, const KustomizeCopy* copy,
                        bool has_overlay) {
  std::string json = '{' + options_of_the_top(own);
  const auto add_paths = [&](std::string_view key, const std::vector<std::string>& paths) {
    json += concat(",\"", key, "\":[");
    for (const std::string& path : paths) {
      if (!json.ends_with('[')) json += ',';
      append_json_string(json, way_to(copy != nullptr ? copy->copy_of(path) : path, work_folder));
    }
    json += ']';
  };
  add_paths("resources", recipe.resources);
  if (!has_overlay) return json + "}\n";
  for (const auto& [key, value] : recipe.overlay) {
    if (key == "components") {
      std::vector<std::string> folders;
      for (const Value name : value.items()) folders.push_back(joined(recipe.folder, name.as_string()));
      add_paths(key, folders);
    } else {
      json += concat(",\"", key, "\":");
      write_json(json, value);
    }
  }
  return json + "}\n";
}

// What the tree has that kustomize may not be run with.
std::optional<Failure> refusal_of(const KustomizeTree& tree, const Recipe& recipe, const Downloads& downloads) {
  if (tree.refusal) {
    return Failure{"render-refused"_rule, tree.refusal->place(),
                   "kustomize is not run with this, since it could make helm do anything; use "
                   "helmCharts, with no value that starts with '-'"};
  }
  for (const std::string& file : tree.files) {
    if (!recipe.repository.empty() && !downloads.holds(file) && !stays_inside(file, recipe.repository))
      return Failure{"render-refused"_rule, recipe.place,
                     concat(quote(file), " is outside the repository, so it is not read")};
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> renderer_environment(const std::string& work_folder) {
  std::vector<std::string> environment = {concat("HELM_PLUGINS=", work_folder, "/no-plugins")};
  // Both are short-lived Go programs, and by default spend a sixth of their time on collecting garbage.
  if (std::getenv("GOGC") == nullptr && std::getenv("GOMEMLIMIT") == nullptr)  // NOLINT(concurrency-mt-unsafe)
    environment.insert(environment.end(), {"GOGC=400", "GOMEMLIMIT=1GiB"});
  return environment;
}

Workshop::Workshop(Sources& sources, const run::Launcher& launch, Downloads& downloads, Release release,
                   bool skips_tests)
    : sources_(sources),
      launch_(launch),
      downloads_(downloads),
      kube_version_(concat("1.", release, ".0")),
      built_in_versions_(built_in_versions(release)),
      skips_tests_(skips_tests) {}

Workshop::~Workshop() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(system::to_path(folder_), ignored);
}

std::string Workshop::new_work_folder() {
  std::call_once(has_folder_, [&] {
    const std::filesystem::path temporary = std::filesystem::canonical(std::filesystem::temp_directory_path());
    folder_ = system::make_private_folder(system::to_text(temporary / "kubelith-"));
  });
  std::string folder = concat(folder_, '/', work_folder_count_++);
  std::filesystem::create_directory(system::to_path(folder));
  return folder;
}

run::Launched Workshop::launch_kustomize(run::Launch launch) {
  run::Launched done = lacks_kustomize_ ? run::Launched() : launch_(launch);
  if (done.status != run::Launched::kNotFound) return done;
  lacks_kustomize_ = true;
  launch.arguments[0] = "kubectl";
  launch.arguments[1] = "kustomize";
  return launch_(launch);
}

bool Workshop::needs_copy(const KustomizeTree& tree, const std::string& work_folder) const {
  // kustomize takes a base that holds the wrapper for a cycle.
  const auto holds_wrapper = [&](const std::string& folder) {
    return is_inside(work_folder, system::real_path(folder));
  };
  const auto may_download = [&](const std::string& chart) { return may_download_schema(sources_, chart); };
  return !tree.remotes.empty() || std::any_of(tree.folders.begin(), tree.folders.end(), holds_wrapper) ||
         (!downloads_.are_allowed() && std::any_of(tree.chart_folders.begin(), tree.chart_folders.end(), may_download));
}

run::Launched Workshop::build_wrapper(const Recipe& recipe, const KustomizeTree& tree, const std::string& work_folder) {
  run::Launch launch{{"kustomize", "build", work_folder}, renderer_environment(work_folder)};
  if (!recipe.repository.empty()) launch.arguments.emplace_back("--load-restrictor=LoadRestrictionsNone");
  if (!downloads_.are_allowed()) launch.environment.emplace_back("GIT_ALLOW_PROTOCOL=none");
  if (tree.chart_folders.empty()) return launch_kustomize(std::move(launch));

  launch.arguments.emplace_back("--enable-helm");
  // These would take the place of what a chart's entry says itself.
  run::Launch informed = launch;
  if (!tree.sets_kube_version) informed.arguments.push_back(concat("--helm-kube-version=", kube_version_));
  if (!tree.sets_api_versions) informed.arguments.push_back(concat("--helm-api-versions=", built_in_versions_));
  informed.arguments.insert(informed.arguments.end(), recipe.helm_flags.begin(), recipe.helm_flags.end());
  run::Launched done = launch_kustomize(std::move(informed));
  const bool is_before_5_3 = done.errors.find("unknown flag: --helm-") != std::string::npos;
  return is_before_5_3 ? launch_kustomize(std::move(launch)) : std::move(done);
}

Build Workshop::kustomize(Recipe& recipe, const KustomizeTree& planned) {
  const auto tree = std::make_shared<KustomizeTree>(planned);
  const std::string work_folder = new_work_folder();
  const std::string copy_folder = joined(work_folder, kCopyFolder);
  KustomizeCopy copy(sources_, downloads_, copy_folder);
  if (!tree->refusal && !copy.fetch_remotes(*tree, recipe)) return {};
  if (std::optional<Failure> refusal = refusal_of(*tree, recipe, downloads_)) {
    recipe.failure = unreadable_file(sources_, *tree, "").value_or(std::move(*refusal));
    return {};
  }
  for (const Fragment& values : tree->chart_values) sources_.confidences.add_passwords(values.value);
  const Value own = own_kustomization(recipe, sources_);
  const bool edits = needs_editing(recipe, own);
  const bool copies = edits || needs_copy(*tree, work_folder);
  if (copies) copy.write(*tree, recipe, edits);
  write_file(joined(work_folder, "kustomization.yaml"),
             wrapper_for(recipe, own, work_folder, copies ? &copy : nullptr, !edits));
  if (!tree->remotes.empty() && !downloads_.are_allowed()) {
    // A URL that is written with escapes has not been replaced.
    KustomizeTree built(sources_);
    built.add_resource(work_folder);
    recipe.needs_download = !built.remotes.empty() || built.refusal;
    if (recipe.needs_download) return {};
  }

  run::Launched done = build_wrapper(recipe, *tree, work_folder);
  if (done.status == 0) return {&sources_.keep(std::move(done.output)), tree, work_folder};
  if (done.status == run::Launched::kNotFound) {
    recipe.failure = unreadable_file(sources_, *tree, "")
                         .value_or(Failure{"renderer-missing"_rule, recipe.place,
                                           "this needs kustomize or kubectl, and neither is on the PATH"});
  } else {
    if (copies) replace_all(done.errors, copy_folder, "");
    explain_kustomize_failure(recipe, sources_, *tree, done.errors, work_folder);
  }
  return {};
}

void Workshop::take_objects(Deploy& deploy, const Build& build, const Text& output) {
  Recipe& recipe = deploy.recipe;
  if (const std::optional<Finding>& error = output.error()) {
    recipe.failure = {
        "render-failed"_rule, recipe.place,
        concat("line ", error->position.line, " of what ", recipe.name, " gives cannot be read: ", error->message)};
    return;
  }
  // A file is named as the tree has it, and kustomize may have come to it through links, or to its copy.
  std::map<std::string, std::string> files;
  for (const std::string& file : build.tree ? build.tree->files : std::set<std::string>()) {
    if (!is_file(file)) continue;
    files.emplace(system::real_path(file), file);
    files.emplace(copy_of(file, joined(build.work_folder, kCopyFolder)), file);
  }
  for (const std::shared_ptr<Document>& document : output.documents()) {
    for (Object& object : document->objects) {
      if (build.helm) {
        deploy.manifests.push_back({document, &object, template_file(sources_, *build.helm, *document, object),
                                    traced_to_helm(sources_, build.helm, *document, object)});
        continue;
      }
      const auto origin = files.find(joined(build.work_folder, origin_of(object.value)));
      const std::string& file = origin != files.end() ? origin->second : recipe.place.file;
      if (const Value annotations = object.value.get("metadata").get("annotations");
          annotations.find(kOriginAnnotation) != nullptr) {
        const Value others = merge::with_member(document->arena, annotations, {kOriginAnnotation}, {});
        object.value = merge::with_member(document->arena, object.value, {"metadata", "annotations"},
                                          others.entries().empty() ? Value() : others);
      }
      deploy.manifests.push_back(
          {document, &object, file, traced_to_kustomize(sources_, build.tree, file, object.value)});
    }
  }
}

}  // namespace kubelith::render
