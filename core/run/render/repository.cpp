#include "core/run/render/repository.h"

#include <algorithm>

#include "core/base/names.h"
#include "core/base/text.h"
#include "core/run/manifests.h"
#include "core/run/render/deployers.h"
#include "core/run/render/survey.h"
#include "core/run/threads.h"

namespace kubelith::render {
namespace {

// A chart can make Applications that install it again, under ever new names.
constexpr size_t kMostRounds = 32;
constexpr size_t kMostDeploys = 10'000;
constexpr std::string_view kPutAside = "it is in a hidden folder that neither Flux nor Argo CD deploys";

std::vector<std::string> named_folders(std::span<const std::string> paths) {
  std::vector<std::string> folders;
  for (const std::string& path : paths) folders.push_back(is_folder(path) ? joined(".", path) : folder_of(path));
  return folders;
}

class Renderer {
 public:
  Renderer(Sources& sources, Workshop& workshop, const Checkout& checkout, size_t threads)
      : sources_(sources),
        workshop_(workshop),
        threads_(threads),
        checkout_(checkout),
        folders_(named_folders(checkout.paths)),
        survey_(sources, checkout.files, threads),
        locations_(sources, workshop.downloads(), folders_, checkout.urls),
        surroundings_(sources, locations_) {}

  std::set<std::string> own_urls() const { return locations_.own_urls(); }

  // What Flux or Argo CD deploys must be built as they would build it, so the roots that lead to them go first.
  std::vector<Deploy> render() {
    const std::vector<Deployer> written = read_deployers();
    const std::set<std::string> targets = start_from_the_top(written);
    for (const Survey::Root& root : survey_.roots) {
      if (root.has_deployers && !is_under_any(root.recipe.folder, targets)) add_root(root);
    }
    build_all();
    for (const Survey::Root& root : survey_.roots) add_root(root);
    for (const Deployer& deployer : written) {
      if (is_loose(deployer.manifest.file)) deployers_.push_back(deployer);
    }
    build_all();
    std::erase_if(deploys_, [&](const Deploy& deploy) {
      return deploy.recipe.is_standalone && deployed_folders_.contains(deploy.recipe.folder);
    });
    std::stable_sort(deploys_.begin(), deploys_.end(), [](const Deploy& a, const Deploy& b) { return a.key < b.key; });
    return std::move(deploys_);
  }

  // Drops the files that deploys have taken.
  void keep_others(std::vector<run::Input>& files) const {
    std::erase_if(files, [&](const run::Input& file) {
      const std::string path = joined(".", file.path);
      return is_file(path) && (taken_files_.contains(path) || survey_.kustomized_files.contains(path) ||
                               (!file.is_named && is_in_chart(path)) || file_name_of(path) == "Chart.yaml");
    });
    for (run::Input& file : files) {
      const std::string path = joined(".", file.path);
      if (file.is_named) continue;
      if (survey_.kustomized_folders.contains(folder_of(path)))
        file.skip_reason = "no kustomization uses it, as one does the files beside it";
      if (is_put_aside(path)) file.skip_reason = kPutAside;
      if (passed_over_.contains(path)) file.skip_reason = "what deploys its folder leaves it out";
      if (is_under_any(path, plugin_folders_)) file.skip_reason = "it is for a plugin of Argo CD";
    }
  }

 private:
  struct Task {
    Deploy deploy;
    std::optional<Deployer> deployer;
    std::shared_ptr<const KustomizeTree> tree;
    Build build;
  };

  // A chart at the top of a repository shares its folder with everything else.
  bool is_in_chart(const std::string& path) const {
    for (const std::string& chart : folders_above(path, survey_.chart_folders)) {
      const bool is_shared =
          std::find(folders_.begin(), folders_.end(), chart) != folders_.end() && is_folder(joined(chart, ".git"));
      if (!is_shared || folder_of(path) == chart) return true;
      for (const std::string_view part : {"templates", "charts", "crds", "files", "ci"}) {
        if (is_inside(path, joined(chart, part))) return true;
      }
    }
    return false;
  }

  bool is_in_hidden_folder(const std::string& file) const {
    const auto hides_it = [&](const std::string& folder) {
      return is_inside(file, folder) && is_hidden(path_from(folder, folder_of(file)));
    };
    return std::any_of(folders_.begin(), folders_.end(), hides_it);
  }

  // Where Flux or Argo CD says what is deployed, a folder such as .archive holds what no longer is.
  bool is_put_aside(const std::string& file) const { return has_deployers_ && is_in_hidden_folder(file); }

  bool is_loose(const std::string& file) const {
    return !taken_files_.contains(file) && !survey_.kustomized_folders.contains(folder_of(file));
  }

  // The same in another checkout.
  std::string portable(const std::string& path) const {
    const auto holds = [&](const std::string& folder) { return is_inside(path, folder); };
    const auto found = std::find_if(folders_.begin(), folders_.end(), holds);
    if (path.empty() || folders_.empty() || workshop_.downloads().holds(path)) return path;
    const std::string& top = found != folders_.end() ? *found : folders_.front();
    return concat(found != folders_.end() ? found - folders_.begin() : 0, ':', path_from(top, path));
  }

  std::vector<Deployer> read_deployers() {
    std::vector<Deployer> found;
    for (const std::string& file : survey_.deployer_files) {
      for (const Manifest& manifest : manifests_of(sources_, file)) {
        if (is_deployer(manifest)) found.push_back({manifest, folder_of(file)});
        has_deployers_ = has_deployers_ || (is_deployer(manifest) && !is_in_hidden_folder(file));
      }
    }
    std::erase_if(found, [&](const Deployer& deployer) { return is_put_aside(deployer.manifest.file); });
    for (const std::string& file : survey_.deployer_files) {
      if (is_put_aside(file)) continue;
      for (const Manifest& manifest : manifests_of(sources_, file)) surroundings_.add(manifest, "");
    }
    return found;
  }

  std::vector<Recipe> recipes_of(const Deployer& deployer) const {
    if (is_resource_set(deployer.manifest)) {
      Recipe recipe = recipe_named_after(deployer);
      recipe.skip_reason = "the templates of a ResourceSet are not run";
      return {recipe};
    }
    if (is_application_set(deployer.manifest)) return application_set_recipes(deployer, surroundings_, workshop_);
    if (is_application(deployer.manifest)) return application_recipes(deployer, surroundings_);
    return {is_helm_release(deployer.manifest) ? helm_release_recipe(deployer, surroundings_)
                                               : flux_kustomization_recipe(deployer, surroundings_)};
  }

  // Queues the deployers that no other deploys: those that deploy themselves, as a cluster's first one does, and those
  // outside every target. Returns the targets.
  std::set<std::string> start_from_the_top(const std::vector<Deployer>& written) {
    std::set<std::string> targets;
    for (const Deployer& deployer : written) {
      for (const Recipe& recipe : recipes_of(deployer)) {
        if (recipe.folder.empty()) continue;
        targets.insert(recipe.folder);
        if (!is_inside(deployer.manifest.file, recipe.folder)) continue;
        const std::shared_ptr<const KustomizeTree> tree = tree_of(recipe);
        if (tree->files.contains(deployer.manifest.file)) deployers_.push_back({deployer.manifest, recipe.folder});
      }
    }
    for (const Deployer& deployer : written) {
      if (is_loose(deployer.manifest.file) && !is_under_any(deployer.manifest.file, targets))
        deployers_.push_back(deployer);
    }
    return targets;
  }

  std::shared_ptr<const KustomizeTree> tree_of(const Recipe& recipe) const {
    const auto tree = std::make_shared<KustomizeTree>(sources_);
    if (recipe.tool == Recipe::Tool::Helm) return tree;
    if (recipe.overlay_source) tree->add_kustomization(*recipe.overlay_source, recipe.folder);
    for (const std::string& resource : recipe.resources) tree->add_resource(resource);
    return tree;
  }

  // `file` declares it. `name` tells it from the others of its cluster.
  void add_task(Recipe recipe, std::optional<Deployer> deployer, const std::string& file, const std::string& name) {
    Deploy deploy;
    deploy.cluster = deployer ? deployer->cluster : recipe.folder;
    deploy.key = deployer ? concat(portable(deploy.cluster), ' ', portable(file), ' ', name)
                          : concat(portable(recipe.folder), name);
    deploy.identity = concat(portable(deploy.cluster), ' ', name);
    if (!keys_.insert(deploy.key).second) return;
    if (deployer) deploy.route = deployer->route;
    deploy.route.push_back(recipe.place.file);
    if (!recipe.variant.empty()) deploy.route.push_back(recipe.variant);
    std::shared_ptr<const KustomizeTree> tree = tree_of(recipe);
    taken_files_.insert(tree->files.begin(), tree->files.end());
    passed_over_.insert(recipe.passed_over.begin(), recipe.passed_over.end());
    if (deployer && !recipe.folder.empty()) {
      deployed_folders_.insert(recipe.folder);
      deployed_folders_.insert(tree->folders.begin(), tree->folders.end());
      if (!recipe.skip_reason.empty() && recipe.resources.empty()) plugin_folders_.insert(recipe.folder);
    }
    deploy.recipe = std::move(recipe);
    if (!checkout_.is_wanted(deploy.route) && !may_serve_others(deploy.recipe, *tree))
      deploy.recipe.skip_reason = "it is not wanted";
    tasks_.push_back({std::move(deploy), std::move(deployer), std::move(tree)});
  }

  // With its CRDs or its deployers or, in a cluster, with the values of its ConfigMaps.
  bool may_serve_others(const Recipe& recipe, const KustomizeTree& tree) const {
    const bool is_chart = recipe.tool == Recipe::Tool::Helm;
    if ((!is_chart && !recipe.is_standalone) || recipe.remote_chart || !tree.chart_folders.empty() ||
        !tree.remotes.empty())
      return true;
    std::vector<std::string> files(tree.files.begin(), tree.files.end());
    if (is_chart && !recipe.folder.empty()) {
      if (!dependencies_of(sources_, recipe.folder).empty()) return true;
      for (const run::Input& file : run::find_files(recipe.folder)) files.push_back(file.path);
    }
    return std::any_of(files.begin(), files.end(), [&](const std::string& file) {
      const std::string_view text = sources_.file(file).bytes();
      return mentions_deployers(text) || text.find("CustomResourceDefinition") != std::string_view::npos;
    });
  }

  void add_root(const Survey::Root& root) {
    if (deployed_folders_.contains(root.recipe.folder)) return;
    Recipe recipe = root.recipe;
    if (is_put_aside(recipe.place.file)) recipe.skip_reason = kPutAside;
    add_task(std::move(recipe), std::nullopt, root.recipe.place.file, std::string(file_name_of(root.recipe.variant)));
  }

  // A HelmRelease waits for the others, which bring its repository and its values.
  void follow_deployers() {
    const auto can_wait = [](const Deployer& deployer) { return is_helm_release(deployer.manifest); };
    const auto waiting = std::stable_partition(deployers_.begin(), deployers_.end(), std::not_fn(can_wait));
    const auto end = waiting != deployers_.begin() || !tasks_.empty() ? waiting : deployers_.end();
    const std::vector<Deployer> due(deployers_.begin(), end);
    deployers_.erase(deployers_.begin(), end);
    for (const Deployer& deployer : due) {
      std::map<std::string, size_t> counts;
      for (Recipe& recipe : recipes_of(deployer)) {
        const std::string name = concat(recipe.name, ' ', counts[recipe.name]++);
        if (is_helm_release(deployer.manifest)) recipe.name += concat(" of ", deployer.cluster);
        add_task(std::move(recipe), deployer, deployer.manifest.file, name);
      }
    }
  }

  void build(Task& task) {
    Recipe& recipe = task.deploy.recipe;
    if (recipe.is_unbuilt()) return;
    if (recipe.tool == Recipe::Tool::Kustomize) task.build = workshop_.kustomize(recipe, *task.tree);
    if (recipe.tool == Recipe::Tool::Helm) {
      // A chart may ask the cluster for the kinds that the repository itself uses.
      task.build = recipe.is_standalone ? workshop_.helm(recipe, {}) : workshop_.helm(recipe, custom_versions_);
    }
    if (task.build.output != nullptr) workshop_.take_objects(task.deploy, task.build, *task.build.output);
    if (recipe.tool != Recipe::Tool::None) return;
    for (const std::string& file : recipe.resources) {
      for (Manifest& manifest : manifests_of(sources_, file)) task.deploy.manifests.push_back(std::move(manifest));
    }
    task.deploy.is_as_written = !workshop_.downloads().holds(recipe.folder);
    if (task.deploy.is_as_written) return;
    std::erase_if(task.deploy.manifests,
                  [](const Manifest& manifest) { return !run::why_not_a_manifest(*manifest.object).empty(); });
    for (const std::string& file : recipe.resources) {
      const std::optional<Finding>& error = sources_.file(file).error();
      if (!error) continue;
      const std::string message = concat(file_name_of(file), ':', error->position.line, ": ", error->message);
      recipe.failure = Failure{Rule{error->rule}, recipe.place, message};
    }
  }

  // The user cannot mend what was downloaded, only what asks for it.
  void point_out_of_cache(Deploy& deploy) const {
    const auto outside = [&downloads = workshop_.downloads(), own = deploy.recipe.place](const Place& place) {
      return downloads.holds(place.file) ? own : place;
    };
    if (deploy.recipe.failure) deploy.recipe.failure->place = outside(deploy.recipe.failure->place);
    for (Manifest& manifest : deploy.manifests) {
      manifest.root.locate = [outside, locate = std::move(manifest.root.locate)](Steps steps, bool at_key) {
        return outside(locate(steps, at_key));
      };
    }
  }

  // Before its variables are set, a build shows the ConfigMaps that hold them.
  void substitute(Task& task) {
    const std::optional<Fragment>& post_build = task.deploy.recipe.post_build;
    if (!post_build || !task.deployer || task.build.output == nullptr) return;
    const Variables variables = flux_variables(*task.deployer, *post_build, surroundings_);
    // With no variables at all, Flux leaves the text as it is.
    if (variables.values.empty() && !variables.has_unknown_names &&
        (*post_build)["substituteStrategy"].text() != "Always") {
      task.deploy.recipe.may_hold_variables = false;
      return;
    }
    task.deploy.manifests.clear();
    workshop_.take_objects(task.deploy, task.build, sources_.keep(substituted(task.build.output->bytes(), variables)));
    note_objects(task.deploy);
  }

  void note_objects(const Deploy& deploy) {
    constexpr size_t kMostVersions = 400;
    for (const Manifest& manifest : deploy.manifests) {
      surroundings_.add(manifest, deploy.cluster);
      const std::string_view version = manifest.object->api_version;
      if (manifest.object->value.is(Value::Kind::Map) && is_qualified_name(version) &&
          is_c_identifier(manifest.object->kind) && custom_versions_.size() < kMostVersions)
        custom_versions_.insert({std::string(version), concat(version, '/', manifest.object->kind)});
    }
  }

  void build_all() {
    for (size_t round = 0; !tasks_.empty() || !deployers_.empty(); ++round) {
      follow_deployers();
      std::vector<Task> tasks = std::exchange(tasks_, {});
      if (!tasks.empty() && (round == kMostRounds || deploys_.size() + tasks.size() > kMostDeploys))
        return give_up(std::move(tasks.front().deploy));
      run::for_each_index(tasks.size(), threads_, [&](size_t i) { build(tasks[i]); });
      for (const Task& task : tasks) note_objects(task.deploy);
      for (Task& task : tasks) {
        substitute(task);
        point_out_of_cache(task.deploy);
        for (const Manifest& manifest : task.deploy.manifests) {
          if (is_deployer(manifest))
            deployers_.push_back(
                {manifest, task.deploy.cluster, task.deploy.recipe.default_namespace, task.deploy.route});
        }
        deploys_.push_back(std::move(task.deploy));
      }
    }
  }

  void give_up(Deploy deploy) {
    deploy.recipe.failure = {"render-refused"_rule, deploy.recipe.place,
                             concat("this and the rest are not built: the limits are ", kMostDeploys,
                                    " deploys, nested ", kMostRounds, " deep")};
    deploys_.push_back(std::move(deploy));
    deployers_.clear();
  }

  Sources& sources_;
  Workshop& workshop_;
  size_t threads_;
  const Checkout& checkout_;
  std::vector<std::string> folders_;
  Survey survey_;
  Locations locations_;
  Surroundings surroundings_;
  std::vector<Deployer> deployers_;  // still to be followed
  std::vector<Task> tasks_;          // still to be built
  std::vector<Deploy> deploys_;
  std::set<std::string> keys_;
  std::set<std::string> taken_files_;
  std::set<std::string> passed_over_;
  std::set<std::string> deployed_folders_;
  std::set<std::string> plugin_folders_;
  std::set<std::string> custom_versions_;
  bool has_deployers_ = false;
};

}  // namespace

Rendering render_repository(Sources& sources, Workshop& workshop, Checkout checkout, size_t threads) {
  Renderer renderer(sources, workshop, checkout, threads);
  std::vector<Deploy> deploys = renderer.render();
  renderer.keep_others(checkout.files);
  return {std::move(deploys), std::move(checkout.files), renderer.own_urls()};
}

}  // namespace kubelith::render
