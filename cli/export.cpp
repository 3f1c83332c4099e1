// `kubelith export`: what a cluster holds, read through the user's kubectl, as JSON Lines for --cluster.
#include <algorithm>
#include <set>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/program.h"
#include "core/base/text.h"
#include "core/codec/json_reader.h"
#include "core/codec/writer.h"

namespace kubelith::cli {
namespace {

using Parsed = kubelith::Value;

constexpr Flag kExportContextFlag{"context", "NAME", "The kubeconfig's context; the current one if not given"};
constexpr Flag kExportKubeconfigFlag{"kubeconfig", "FILE", "As in kubectl"};
constexpr Flag kExportNamespaceFlag{"namespace", "NAMES", "Only these namespaces, with commas, and what has none", 'n'};

// They are many, change all the time, and no verdict on a manifest depends on them.
constexpr std::string_view kUnneededResources[] = {"events",
                                                   "events.events.k8s.io",
                                                   "endpoints",
                                                   "endpointslices.discovery.k8s.io",
                                                   "leases.coordination.k8s.io",
                                                   "controllerrevisions.apps",
                                                   "ipaddresses.networking.k8s.io"};

struct ListedResource {
  std::string api_version;
  std::string kind;
  std::string plural;
  std::string title;  // "deployments.apps"
  bool is_namespaced;
};

std::string path_part(std::string_view text) {
  return percent_encoded(text, [](char c) { return is_ascii_letter(c) || is_ascii_digit(c) || c == '-' || c == '.'; });
}

std::string root_path_of(std::string_view api_version) {
  return concat(api_version == "v1" ? "/api/" : "/apis/", api_version);
}

template <class Keeps>
Parsed only_members(Arena& arena, Parsed map, const Keeps& keeps) {
  std::vector<Entry> kept;
  std::copy_if(map.entries().begin(), map.entries().end(), std::back_inserter(kept),
               [&](const Entry& entry) { return keeps(entry.key.as_string()); });
  return Parsed::map(arena, kept);
}

// Tools copy whole Secrets into annotations, so only those known to be harmless stay. `immutable` goes with the data,
// or every Secret would seem to be changed against it.
Parsed without_secret_values(Arena& arena, Parsed secret) {
  const Parsed stripped =
      only_members(arena, secret, [](std::string_view key) { return key == "metadata" || key == "type"; });
  if (Entry* annotations = stripped.get("metadata").find("annotations")) {
    annotations->value = only_members(arena, annotations->value, [](std::string_view key) {
      return key.starts_with("kubernetes.io/service-account.") || key.starts_with("meta.helm.sh/");
    });
  }
  return stripped;
}

class Exporter {
 public:
  explicit Exporter(const Arguments& arguments) : namespaces_(arguments.list(kExportNamespaceFlag)) {
    for (const Flag* flag : {&kExportContextFlag, &kExportKubeconfigFlag}) {
      if (arguments.has(*flag)) kubectl_.push_back(concat("--", flag->name, '=', arguments.value(*flag)));
    }
  }

  int run() {
    std::set<std::string> exported;
    for (const std::string& api_version : served_versions()) {
      for (const ListedResource& resource : resources_of(api_version)) {
        if (exported.insert(resource.title).second) export_resource(resource);
      }
    }
    out_.flush();
    if (!forbidden_.empty()) {
      const std::vector<std::string_view> titles(forbidden_.begin(), forbidden_.end());
      complain(concat("not allowed to list these, so the checks that need them will be skipped: ", join(titles, ", ")));
    }
    return has_failed_ ? kAnswerIsNo : kAllWell;
  }

 private:
  // One answer of the server. `value` is absent if there is none, and `problem` then says why.
  struct Answer {
    Answer(std::vector<std::string> kubectl, const std::string& path) {
      kubectl.insert(kubectl.end(), {"get", "--raw", path});
      result = run_program(kubectl);
      problem = trim_space(result.errors);
      if (result.status != 0) return;
      try {
        value = read_json(arena, result.output);
      } catch (const ReadError&) {
        // The reader's message could quote a Secret.
        problem = "kubectl's answer is not JSON";
      }
    }
    bool is_forbidden() const { return problem.find("(Forbidden)") != std::string_view::npos; }

    ProgramResult result;
    Arena arena;
    Parsed value;
    std::string_view problem;
  };

  void report(std::string_view title, const Answer& answer) {
    if (answer.is_forbidden()) {
      forbidden_.emplace(title);
      return;
    }
    has_failed_ = true;
    complain(concat("cannot list ", title, ": ", answer.problem));
  }

  // Each group's preferred version comes first.
  std::vector<std::string> served_versions() const {
    const Answer groups(kubectl_, "/apis");
    if (groups.value.is_absent()) throw Failure(concat("kubectl cannot reach the cluster: ", groups.problem));
    std::vector<std::string> versions = {"v1"};
    for (const Parsed group : groups.value.get("groups").items()) {
      for (const Parsed version : group.get("versions").items())
        versions.emplace_back(version.get("groupVersion").as_string());
    }
    return versions;
  }

  // Those that can be both listed and written.
  std::vector<ListedResource> resources_of(const std::string& api_version) {
    // Metrics are never written, and their server is often down.
    if (api_version.find("metrics.k8s.io/") != std::string::npos) return {};
    const Answer listed(kubectl_, root_path_of(api_version));
    if (listed.value.is_absent()) report(api_version, listed);
    const std::string group = api_version == "v1" ? "" : concat('.', split(api_version, '/')[0]);
    std::vector<ListedResource> resources;
    for (const Parsed resource : listed.value.get("resources").items()) {
      const std::span<const Parsed> verbs = resource.get("verbs").items();
      const auto allows = [&](std::string_view verb) {
        return std::any_of(verbs.begin(), verbs.end(), [&](Parsed one) { return one.as_string() == verb; });
      };
      const std::string plural(resource.get("name").as_string());
      const std::string title = plural + group;
      if (!allows("list") || !allows("create") ||
          std::count(std::begin(kUnneededResources), std::end(kUnneededResources), title) > 0)
        continue;
      resources.push_back({api_version, std::string(resource.get("kind").as_string()), plural, title,
                           resource.get("namespaced").as_bool()});
    }
    return resources;
  }

  void export_resource(const ListedResource& resource) {
    const std::string root = root_path_of(resource.api_version);
    if (namespaces_.empty() || (!resource.is_namespaced && resource.title != "namespaces")) {
      // An empty list says that the whole cluster has none.
      if (export_list(resource, concat(root, '/', path_part(resource.plural))) == 0) {
        write_line(concat("{\"apiVersion\":", json_string(resource.api_version),
                          ",\"kind\":", json_string(resource.kind + "List"), ",\"items\":[]}"));
      }
      return;
    }
    for (const std::string_view space : namespaces_) {
      const std::string path = concat(root, "/namespaces/", path_part(space));
      if (resource.is_namespaced) {
        export_list(resource, concat(path, '/', path_part(resource.plural)));
      } else if (Answer own(kubectl_, path); own.value.is_absent()) {
        report(resource.title, own);
      } else {
        write_line(line_of(own.arena, resource, own.value));
      }
    }
  }

  // How many objects there are, or nothing if they cannot all be had. A part of a list would make the rest seem absent.
  std::optional<size_t> export_list(const ListedResource& resource, const std::string& path) {
    std::vector<std::string> lines;
    std::string next_page;
    do {
      Answer page(kubectl_, concat(path, "?limit=500", next_page.empty() ? "" : "&continue=", path_part(next_page)));
      if (page.value.is_absent()) {
        report(resource.title, page);
        return std::nullopt;
      }
      for (const Parsed object : page.value.get("items").items())
        lines.push_back(line_of(page.arena, resource, object));
      next_page = page.value.get("metadata").get("continue").as_string();
    } while (!next_page.empty());
    for (const std::string& line : lines) write_line(line);
    return lines.size();
  }

  // The items of a built-in list do not name their kind.
  static std::string line_of(Arena& arena, const ListedResource& resource, Parsed object) {
    if (resource.title == "secrets") object = without_secret_values(arena, object);
    std::vector<Entry> members = {{Parsed::string(arena, "apiVersion"), Parsed::string(arena, resource.api_version)},
                                  {Parsed::string(arena, "kind"), Parsed::string(arena, resource.kind)}};
    for (const Entry& member : object.entries()) {
      if (member.key.as_string() != "apiVersion" && member.key.as_string() != "kind") members.push_back(member);
    }
    std::string line;
    write_json(line, Parsed::map(arena, members));
    return line;
  }

  void write_line(std::string_view json) {
    out_.write(terminal_safe_json(json));
    out_.write("\n");
  }

  std::vector<std::string> kubectl_ = {"kubectl"};
  std::vector<std::string_view> namespaces_;
  Output out_;
  std::set<std::string, std::less<>> forbidden_;
  bool has_failed_ = false;
};

int export_cluster(const Arguments& arguments) {
  if (!arguments.operands().empty()) throw Failure("export takes no operands, and writes to standard output");
  return Exporter(arguments).run();
}

constexpr const Flag* kExportFlags[] = {&kExportContextFlag, &kExportKubeconfigFlag, &kExportNamespaceFlag};

}  // namespace

constexpr Command kExportCommand{
    .name = "export",
    .operands = "",
    .summary = "Write what a cluster holds, for --cluster",
    .details =
        "It runs your kubectl, and only reads. Each object is a line of JSON on standard output, and a kind that has "
        "none\n"
        "is an empty list. Secrets come without their values. The kinds that you may not list are named on standard\n"
        "error. The exit status is 1 if a kind is missing for any other reason.\n\n"
        "Examples:\n"
        "  kubelith export > cluster.jsonl\n"
        "  kubelith export --context staging -n shop > shop.jsonl\n"
        "  kubelith validate --cluster cluster.jsonl manifests/\n",
    .flags = kExportFlags,
    .run = export_cluster,
};

}  // namespace kubelith::cli
