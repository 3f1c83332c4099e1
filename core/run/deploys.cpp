// A run that renders: each deploy of the repository is judged by a run of its own.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/base/text.h"
#include "core/run/loading.h"
#include "core/run/render/repository.h"
#include "core/run/rendered.h"
#include "core/run/run.h"

namespace kubelith::run {
namespace {

using render::Deploy;

std::vector<Input> inputs_of(const Deploy& deploy) {
  std::vector<Input> inputs;
  if (deploy.recipe.tool == render::Recipe::Tool::None) {
    for (const std::string& path : deploy.recipe.resources) inputs.push_back({.path = path, .is_found = true});
    return inputs;
  }
  for (const render::Manifest& manifest : deploy.manifests)
    inputs.push_back(
        {.path = manifest.file, .is_named = true, .document = manifest.document, .objects = {manifest.object, 1}});
  return inputs;
}

std::vector<Input> as_found(std::vector<Input> files) {
  for (Input& file : files) file.is_found = true;
  return files;
}

// Hands on the results of all the runs as those of one.
class DeployResults {
 public:
  DeployResults(const Settings& settings, render::Sources& sources, const Receiver& receive, size_t file_count)
      : settings_(settings), policy_(settings), sources_(sources), receive_(receive), file_count_(file_count) {}

  void add_sources(const Deploy& deploy) {
    for (const render::Manifest& manifest : deploy.manifests) {
      if (deploy.recipe.tool != render::Recipe::Tool::None) manifests_[manifest.object] = &manifest;
    }
  }

  // `deploy` is null for the files that belong to none.
  void add(Result& result, const Deploy* deploy) {
    if (result.type == Result::Type::Notice && !notices_.insert(result.note).second) return;
    if (result.type == Result::Type::Gone) return note_gone(result);
    if (const auto found = manifests_.find(result.written); found != manifests_.end() && deploy != nullptr) {
      // A base may be in many deploys, so a finding there says which.
      const bool is_plain =
          deploy->recipe.is_standalone && render::is_inside(found->second->file, deploy->recipe.folder);
      move_to_sources(result, found->second->root, sources_, settings_.keeps_source_lines,
                      is_plain ? "" : concat(" (in ", deploy->recipe.name, ')'));
    }
    if (!settings_.keeps_written) {
      result.document = nullptr;
      result.written = nullptr;
    }
    hand_on(result);
  }

  // Returns whether the deploy was not built.
  bool add_if_unbuilt(const Deploy& deploy) {
    const render::Recipe& recipe = deploy.recipe;
    Result result{.type = Result::Type::SkippedFile, .file = std::make_shared<const std::string>(recipe.place.file)};
    if (deploy.failure) {
      const auto& [rule, place, message] = *deploy.failure;
      result = {.type = Result::Type::Unreadable,
                .line = place.position.line,
                .file = std::make_shared<const std::string>(place.file),
                .report = {.errors = {{"", Reason::Unreadable, rule.id, capped(message), place.position}}}};
      policy_.drop_ignored(result);
      if (result.is_valid())
        result = {.type = Result::Type::SkippedFile, .file = result.file, .note = concat(recipe.name, " is not built")};
    } else if (deploy.needs_download || !recipe.skip_reason.empty()) {
      ++(deploy.needs_download ? download_count_ : skip_count_);
      result.note = concat(recipe.name, " is not built, since ",
                           deploy.needs_download ? "it needs a download" : recipe.skip_reason);
    } else {
      return false;
    }
    hand_on(result);
    return true;
  }

  // What the cluster or a plain previous file holds is gone only if it is gone from each of the runs.
  void finish(size_t run_count) {
    for (auto& [place, gone] : gone_) {
      if (gone.count >= run_count || own_files_.contains(place.first)) hand_on(gone.result);
    }
    const auto tell = [&](size_t count, std::string_view why) {
      Result notice{.type = Result::Type::Notice,
                    .note = concat(count, count == 1 ? " deploy was" : " deploys were", " not built", why)};
      if (count > 0) hand_on(notice);
    };
    tell(download_count_, " for want of a download; --allow-downloads allows those");
    tell(skip_count_, "; --verbose says why");
  }

  void mark_as_of_one_run(const std::vector<Input>& previous) {
    for (const Input& file : previous) own_files_.insert(file.path);
  }

 private:
  struct Gone {
    Result result;
    size_t count = 0;
  };

  void note_gone(Result& result) {
    const ObjectName& name = result.object;
    Gone& gone = gone_[{*result.file, concat(name.kind, '/', name.namespace_name, '/', name.name)}];
    ++gone.count;
    gone.result = std::move(result);
  }

  void hand_on(Result& result) {
    const size_t position =
        result.file != nullptr ? positions_.emplace(*result.file, positions_.size()).first->second : 0;
    receive_(result, {position, std::max(file_count_, positions_.size())});
  }

  const Settings& settings_;
  Policy policy_;
  render::Sources& sources_;
  const Receiver& receive_;
  std::unordered_map<const Object*, const render::Manifest*> manifests_;
  std::set<std::string> notices_;
  std::map<std::pair<std::string, std::string>, Gone> gone_;  // by file and identity
  std::set<std::string> own_files_;
  std::unordered_map<std::string, size_t> positions_;  // of files
  size_t file_count_;
  size_t download_count_ = 0;
  size_t skip_count_ = 0;
};

// One deploy often installs the CRDs of another. Its own come first, so these count as the cluster's.
std::vector<SchemaSource> definitions_of(render::Rendering& rendering, const Reading& reading) {
  std::vector<SchemaSource> definitions = find_definitions(rendering.others, reading, SchemaSource::Origin::Cluster);
  std::set<std::string_view> names;
  for (const Deploy& deploy : rendering.deploys) {
    for (const render::Manifest& manifest : deploy.manifests) {
      if (manifest.object->kind == "CustomResourceDefinition" && names.insert(manifest.name()).second)
        definitions.push_back({manifest.file, manifest.document, manifest.object, SchemaSource::Origin::Cluster});
    }
  }
  return definitions;
}

}  // namespace

void Run::execute_deploys(const Receiver& receive) const {
  if (!launcher_)
    throw std::invalid_argument("rendering runs kustomize and helm, and this run was given no way to run a program");
  const Reading reading = this->reading();
  render::Sources sources;
  render::Downloads downloads(launcher_, settings_.allows_downloads);
  render::Workshop workshop(sources, launcher_, downloads, releases().front());
  const auto render = [&](Role role) {
    std::vector<std::string> paths;
    for (const Input& operand : operands(role)) {
      if (!operand.kept && !operand.document && operand.path != "-") paths.push_back(operand.path);
    }
    std::vector<Input> files = files_of(role, reading);
    if (selector_ && role == Role::Input)
      std::erase_if(files, [&](const Input& file) { return selector_(file.path) == Selection::Nothing; });
    return render::render_repository(sources, workshop, paths, std::move(files), reading.threads);
  };
  // A deploy is selected whole, by the file that declares it.
  const auto is_selected = [&](const Deploy& deploy) {
    return !selector_ || selector_(deploy.recipe.place.file) == Selection::All;
  };
  render::Rendering now = render(Role::Input);
  const render::Rendering before = render(Role::Previous);

  Run shared = *this;
  shared.settings_.renders = false;
  shared.settings_.keeps_written = true;
  shared.add_definitions(definitions_of(now, reading));
  DeployResults results(settings_, sources, receive, now.others.size() + now.deploys.size());
  size_t run_count = 0;
  const auto judge = [&](const Deploy* deploy, std::vector<Input> inputs, std::vector<Input> previous) {
    Run run = shared;
    run.settings_.unknowns =
        deploy == nullptr || deploy->recipe.may_hold_variables ? Unknowns::EncryptedAndVariables : Unknowns::Encrypted;
    if (deploy != nullptr && !deploy->recipe.default_namespace.empty())
      run.settings_.default_namespace = deploy->recipe.default_namespace;
    if (deploy != nullptr) run.selector_ = nullptr;
    if (deploy == nullptr) run.settings_.keeps_written = settings_.keeps_written;
    run.settings_.is_one_of_many = true;
    run.operands_[static_cast<size_t>(Role::Input)] = std::move(inputs);
    run.operands_[static_cast<size_t>(Role::Previous)] = std::move(previous);
    run.execute([&](Result& result, Progress /*progress*/) { results.add(result, deploy); });
    ++run_count;
  };

  // A previous file that was named is an export, which holds what any deploy may update.
  std::vector<Input> exports = as_found(before.others);
  std::erase_if(exports, [](const Input& file) { return !file.is_named; });
  std::map<std::string_view, const Deploy*> earlier;
  for (const Deploy& deploy : before.deploys) earlier[deploy.key] = &deploy;
  const auto previous_of = [&](const Deploy& deploy) {
    std::vector<Input> previous = exports;
    if (const auto found = earlier.extract(deploy.key)) {
      const std::vector<Input> own = inputs_of(*found.mapped());
      results.mark_as_of_one_run(own);
      previous.insert(previous.end(), own.begin(), own.end());
    }
    return previous;
  };
  for (const Deploy& deploy : now.deploys) {
    std::vector<Input> previous = previous_of(deploy);
    if (!is_selected(deploy) || results.add_if_unbuilt(deploy)) continue;
    results.add_sources(deploy);
    judge(&deploy, inputs_of(deploy), std::move(previous));
  }
  while (settings_.reports_gone && !earlier.empty()) {
    const Deploy& removed = *earlier.begin()->second;
    judge(&removed, {}, previous_of(removed));
  }
  std::vector<Input> unnamed = before.others;
  std::erase_if(unnamed, [](const Input& file) { return file.is_named; });
  results.mark_as_of_one_run(unnamed);
  judge(nullptr, as_found(std::move(now.others)), as_found(before.others));
  results.finish(run_count);
}

}  // namespace kubelith::run
