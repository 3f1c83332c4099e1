#include "core/run/run.h"

#include <algorithm>
#include <future>

#include "core/base/text.h"
#include "core/pipeline/schema_files.h"
#include "core/run/loading.h"
#include "core/run/manifests.h"
#include "core/run/threads.h"
#include "core/system/files.h"
#include "core/system/threads.h"

namespace kubelith::run {
namespace {

bool is_path(const Input& operand) { return !operand.kept && !operand.document && !operand.is_found; }

Validators with_schemas(const Validators& validators, const std::vector<SchemaSource>& more) {
  if (more.empty()) return validators;
  std::vector<SchemaSource> all(validators.front()->schemas().begin(), validators.front()->schemas().end());
  all.insert(all.end(), more.begin(), more.end());
  Validators extended;
  for (const auto& validator : validators) extended.push_back(std::make_shared<const Validator>(*validator, all));
  return extended;
}

// Broken text in a folder of previous objects must not block the change that mends it.
void load_previous(std::span<const Input> files, const Reading& reading, PreviousObjects& previous,
                   std::vector<std::string>& notices) {
  const auto add = [&](const Input& file, const std::shared_ptr<const Document>& document,
                       std::span<const Object> objects) { previous.add(file, *document, objects); };
  const auto fail = [&](const Input& file, const Finding& failure) {
    if (file.is_named || failure.position.line == 0) throw_failure("previous", file, failure);
    notices.push_back(
        concat("previous objects are left out, since they cannot be read: ", describe_failure(file, failure)));
  };
  read_objects(files, reading, {add, fail});
}

}  // namespace

// What copies of a run share.
struct Run::Server {
  Validators validators;
  std::shared_ptr<const KnownCluster> cluster;
};

void Run::set(std::string_view name, std::string_view value) {
  if (settings_.set(name, value)) server_ = nullptr;
}

void Run::add(Role role, Input operand) {
  std::vector<Input>& all = operands_[static_cast<size_t>(role)];
  operand.is_named = true;
  operand.operand = all.size();
  all.push_back(std::move(operand));
  if (role == Role::Cluster) server_ = nullptr;
}

void Run::add_path(Role role, std::string path) { add(role, {.path = std::move(path)}); }

void Run::add_text(Role role, std::string name, std::string_view text, std::shared_ptr<const void> owner) {
  add(role, {.path = std::move(name), .kept = std::make_shared<const Contents>(text, std::move(owner))});
}

void Run::add_document(Role role, std::string name, std::shared_ptr<const Document> document,
                       std::span<const Object> objects) {
  add(role, {.path = std::move(name), .document = std::move(document), .objects = objects});
}

Reading Run::reading() const {
  // Asking the system for its cores would be a good part of the time that one small object takes.
  const auto is_small = [](const Input& operand) {
    return operand.kept ? !operand.kept->is_large() : operand.objects.size() == 1;
  };
  const std::vector<Input>& inputs = operands(Role::Input);
  const bool is_short = inputs.size() == 1 && is_small(inputs.front());
  return {settings_.mode, settings_.jobs != 0 ? settings_.jobs : is_short ? 1 : available_cores(), observer_};
}

std::vector<Input> Run::files_of(Role role, const Reading& reading) const {
  const PathFilter is_excluded = [&](const std::string& path) {
    return std::any_of(settings_.excluded_paths.begin(), settings_.excluded_paths.end(),
                       [&](const std::string& glob) { return matches_glob(glob, path); });
  };
  std::vector<Input> files;
  std::vector<std::string> paths;
  for (const Input& operand : operands(role)) {
    if (!is_path(operand)) {
      files.push_back(operand);
      if (role != Role::Input || !settings_.skips_non_manifests || operand.document) continue;
      files.back().is_named = false;
      paths.push_back(operand.path);
      continue;
    }
    paths.push_back(operand.path);
    const bool may_exclude = role != Role::Cluster && !settings_.excluded_paths.empty();
    std::vector<Input> found = find_files(operand.path, may_exclude ? is_excluded : nullptr, reading.threads);
    for (Input& file : found) {
      file.operand = operand.operand;
      if (role == Role::Input && settings_.skips_non_manifests) file.is_named = false;
      // It may be a pipe, which can be read only once.
      if (role != Role::Input && file.is_named) file.kept = file.open(reading.observer);
    }
    if (files.empty()) {
      files = std::move(found);
    } else {
      std::move(found.begin(), found.end(), std::back_inserter(files));
    }
  }
  if (!paths.empty()) skip_kustomize_inputs(files, paths);
  return files;
}

std::vector<Input> Run::apply_selector(std::vector<Input>& files) const {
  if (!selector_) return {};
  std::vector<Input> others;
  auto judged_end = files.begin();
  for (Input& file : files) {
    const Selection selection = selector_(file.path);
    if (selection == Selection::All) {
      if (&file != &*judged_end) *judged_end = std::move(file);
      ++judged_end;
    } else if (selection == Selection::Definitions) {
      // A pipe can be read only once, and that is for the run that judges it.
      if (!file.kept && !system::has_type(file.path, system::FileType::Regular)) file.skip_reason = "a pipe";
      others.push_back(std::move(file));
    }
  }
  files.erase(judged_end, files.end());
  return others;
}

std::shared_ptr<const Validator> Run::validator() const {
  return (server_ ? server_ : load_server(reading()))->validators.front();
}

std::span<const Release> Run::releases() const {
  return settings_.server.releases.empty() ? std::span(&default_release_, 1) : std::span(settings_.server.releases);
}

std::shared_ptr<const Run::Server> Run::load_server(const Reading& reading) const {
  const ServerSettings& wanted = settings_.server;
  const auto server = std::make_shared<Server>();
  if (base_ && wanted.releases.empty() && wanted.feature_gates.empty() && wanted.schema_paths.empty()) {
    server->validators = {base_};
  } else {
    ValidatorOptions options = base_ ? base_->options() : ValidatorOptions();
    options.feature_gates.insert(options.feature_gates.end(), wanted.feature_gates.begin(), wanted.feature_gates.end());
    for (const std::string& path : wanted.schema_paths)
      add_schema_path(options, path == "-" ? system::kStandardInputPath : path);
    for (const Release release : releases()) {
      options.release = release;
      server->validators.push_back(std::make_shared<const Validator>(options));
    }
  }
  if (operands(Role::Cluster).empty()) return server;
  std::vector<Input> files = files_of(Role::Cluster, reading);
  server->validators =
      with_schemas(server->validators, find_definitions(files, reading, SchemaSource::Origin::Cluster));
  server->cluster =
      std::make_unique<const KnownCluster>(server->validators, files, reading, settings_.default_namespace);

  return server;
}

void Run::prepare() {
  if (!server_) server_ = load_server(reading());
}

void Run::add_definitions(const std::vector<SchemaSource>& definitions) {
  prepare();
  const auto server = std::make_shared<Server>(*server_);
  server->validators = with_schemas(server->validators, definitions);
  server_ = server;
}

std::shared_ptr<Cluster> Run::new_cluster() const {
  if (releases().size() > 1) throw std::invalid_argument("a cluster has one --kubernetes-version");
  struct Holder {
    std::shared_ptr<const Server> server;
    std::optional<Cluster> cluster;
  };
  const auto holder = std::make_shared<Holder>();
  holder->server = server_ ? server_ : load_server(reading());
  const KnownCluster* known = holder->server->cluster.get();
  Cluster::Background background{.default_namespace = settings_.default_namespace};
  if (known != nullptr) background.store = &known->store(0);
  if (known != nullptr || settings_.has_admission) background.admission = settings_.admission;
  return {holder, &holder->cluster.emplace(*holder->server->validators.front(), std::move(background))};
}

void Run::refuse_reading_stdin_twice() const {
  ptrdiff_t count = std::count(settings_.server.schema_paths.begin(), settings_.server.schema_paths.end(), "-");
  for (const std::vector<Input>& all : operands_)
    count += std::count_if(all.begin(), all.end(),
                           [](const Input& operand) { return is_path(operand) && operand.path == "-"; });
  if (count > 1) throw std::invalid_argument("standard input (-) can be read only once");
}

void Run::add_closing_notices(const Judge& judge, Collector& collector) const {
  for (const Input& operand : operands(Role::Input)) {
    if (is_path(operand) && !collector.has_results_from(operand.operand) &&
        system::has_type(operand.path, system::FileType::Folder))
      collector.add_notice(concat("there are no manifests in ", quote(operand.path)));
  }
  if (settings_.user.empty() && !settings_.groups.empty())
    collector.add_notice("no rights were checked, since --as-group needs --as: give any name for the user");
  if (judge.has_refused_replacing()) {
    collector.add_notice(
        "updates were judged as replacements, which lose what the cluster has added; if you deploy with "
        "`kubectl apply`, Helm, Flux or Argo CD, give --method apply or server-side");
  }
  if (settings_.is_one_of_many || operands(Role::Previous).empty() || collector.object_count() == 0 ||
      judge.has_paired_any())
    return;
  collector.add_notice(
      concat("no object matched a previous one, so each was judged as a create",
             settings_.default_namespace.empty() ? "; for objects that name no namespace, give --namespace" : ""));
}

void Run::execute(const Receiver& receive) const {
  refuse_reading_stdin_twice();
  if (settings_.renders) return execute_deploys(receive);
  const Reading reading = this->reading();
  std::future<std::shared_ptr<const Server>> loading;
  if (!server_ && reading.threads > 1 && !settings_.server.schema_paths.empty()) {
    loading = std::async(std::launch::async | std::launch::deferred, [&] {
      std::shared_ptr<const Server> loaded;
      system::run_with_full_stack([&] { loaded = load_server(reading); });
      return loaded;
    });
  }
  std::vector<Input> files = files_of(Role::Input, reading);
  std::vector<Input> others = apply_selector(files);
  if (files.empty() && !others.empty()) return;
  std::vector<SchemaSource> definitions = find_definitions(files, reading, SchemaSource::Origin::Input);
  if (!others.empty()) {
    const std::vector<SchemaSource> spare = find_definitions(others, reading, SchemaSource::Origin::Cluster);
    definitions.insert(definitions.end(), spare.begin(), spare.end());
  }
  const std::shared_ptr<const Server> server = server_           ? server_
                                               : loading.valid() ? loading.get()
                                                                 : load_server(reading);
  const Validators validators = with_schemas(server->validators, definitions);

  std::vector<std::string> notices = settings_.server.warnings;
  const std::vector<Input> previous_files = files_of(Role::Previous, reading);
  if (server->cluster)
    notices.insert(notices.end(), server->cluster->notices().begin(), server->cluster->notices().end());
  PreviousObjects previous(*validators.front(), reading, settings_.default_namespace);
  load_previous(previous_files, reading, previous, notices);
  previous.prepare_for(files);

  std::optional<Admitter> admitter;
  if (settings_.has_admission || server->cluster || !settings_.user.empty())
    admitter.emplace(server->cluster.get(), validators, settings_, files, reading);
  const Policy policy(settings_);
  const Catalogues catalogues(settings_.server.schema_paths, launcher_, settings_.allows_downloads);
  std::optional<References> references;
  if (settings_.checks_references)
    references.emplace(*validators.front(), files, reading, server->cluster.get(), settings_.default_namespace);
  const Judge::Context context{settings_,
                               reading,
                               policy,
                               validators,
                               previous,
                               server->cluster.get(),
                               admitter ? &*admitter : nullptr,
                               files.size() == 1,
                               catalogues,
                               references ? &*references : nullptr};
  const Judge judge(context);
  Collector collector(context, admitter ? &*admitter : nullptr, files, receive);
  for (std::string& notice : notices) collector.add_notice(std::move(notice));

  PieceCutter cutter(files, reading);
  run_in_order(threads_for(files, reading.threads), [&]() -> Task {
    std::vector<Piece> batch = cutter.next_batch();
    if (batch.empty()) return nullptr;
    return [&, pieces = std::move(batch)]() mutable -> Delivery {
      std::vector<PieceResults> results = judge.judge(pieces);
      return [&, judged = std::move(results), sources = std::move(pieces)]() mutable {
        for (size_t i = 0; i < sources.size(); ++i) collector.add(sources[i], judged[i]);
      };
    };
  });

  if (settings_.reports_gone) {
    for (const PreviousObjects::Entry& entry : previous.entries())
      collector.add_if_gone(previous.read(entry), entry.file->path, entry.line);
    if (server->cluster)
      server->cluster->for_each_object(
          [&](const Pairing& old, std::string_view file, uint32_t line) { collector.add_if_gone(old, file, line); });
  }
  if (others.empty()) add_closing_notices(judge, collector);
}

}  // namespace kubelith::run
