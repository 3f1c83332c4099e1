#include "cli/decide.h"
#include "cli/inputs.h"
#include "cli/json_writer.h"
#include "cli/output.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr Flag kEveryNodeFlag{"verbose", "", "Also list every node under each pod", 'v'};
constexpr size_t kMostCausesShown = 10;

std::string joined_texts(Value list) {
  std::vector<std::string_view> texts;
  for (const Value item : list.items()) texts.push_back(item.text());
  return join(texts, ", ");
}

// Is given the answer for each pod in turn.
class PlacementPrinter {
 public:
  virtual ~PlacementPrinter() = default;
  virtual std::string pod(Value answer) = 0;
  virtual std::string ending(Value not_checked) = 0;
};

class PlacementText : public PlacementPrinter {
 public:
  std::string pod(Value answer) override {
    const int64_t fits = answer["fits"].integer();
    std::string heading = concat(answer["kind"].text(), ' ', answer["pod"].text(), ": ", fits, '/',
                                 answer["nodes"].integer(), " nodes are available");
    if (fits != 0) heading += ": " + joined_texts(answer["firstFits"]);
    const auto named = static_cast<int64_t>(kl_value_size(answer["firstFits"].handle));
    if (fits > named) heading += concat(" and ", fits - named, " more");
    return concat(printable(heading), '\n', causes(answer["causes"].items()), nodes(answer["placements"].items()));
  }

  std::string ending(Value not_checked) override { return concat("\nNot checked: ", joined_texts(not_checked), ".\n"); }

 private:
  static std::string label_of(Value cause) {
    const std::string_view reason = cause["reason"].text();
    if (reason == "resources") return concat("insufficient ", cause["subject"].text());
    if (reason == "taint") return concat("with the taint ", cause["subject"].text());
    if (reason == "admission") return "out of reach";
    if (reason == "host_port") return "with a host port taken";
    if (reason == "unschedulable") return "cordoned";
    return reason == "node_name" ? "not named by nodeName" : "not selected";
  }

  static std::string causes(const std::vector<Value>& causes) {
    std::vector<std::vector<std::string>> rows;
    for (const Value cause : causes) {
      if (rows.size() == kMostCausesShown) break;
      rows.push_back({"", concat(cause["nodes"].integer(), ' ', label_of(cause)),
                      concat(cause["node"].text(), ": ", cause["message"].text())});
    }
    const size_t left_out = causes.size() - rows.size();
    return table(rows) + (left_out != 0 ? concat("  and ", count_of(left_out, "other cause"), '\n') : "");
  }

  static std::string fate_of(Value eviction) {
    if (!eviction.is_map()) return "stays";
    const int64_t seconds = eviction["afterSeconds"].integer();
    return seconds == 0 ? "evicted at once" : concat("evicted after ", seconds, 's');
  }

  static std::string nodes(const std::vector<Value>& placements) {
    if (placements.empty()) return "";
    std::vector<std::vector<std::string>> rows{{"", "NODE", "FITS", "IF RUNNING THERE", "WHY NOT"}};
    for (const Value row : placements) {
      rows.push_back({"", std::string(row["node"].text()), row["reason"].text().empty() ? "yes" : "no",
                      fate_of(row["eviction"]), std::string(row["message"].text())});
    }
    return table(rows);
  }
};

// Each line stands alone, so each says what was not checked.
class PlacementLines : public PlacementPrinter {
 public:
  std::string pod(Value answer) override {
    const kl_value not_checked = answer["notChecked"].handle;
    for (const Value row : answer["placements"].items()) {
      json_.open_object();
      json_.members(row.handle);
      json_.key("notChecked").value(not_checked);
      json_.close();
    }
    return json_.take();
  }

  std::string ending(Value /*not_checked*/) override { return ""; }

 private:
  JsonWriter json_;
};

class PlacementJson : public PlacementPrinter {
 public:
  PlacementJson() {
    json_.open_object();
    json_.key("placements").open_list();
  }

  std::string pod(Value answer) override {
    for (const Value row : answer["placements"].items()) json_.value(row.handle);
    return json_.take();
  }

  std::string ending(Value not_checked) override {
    json_.close();
    json_.key("notChecked").value(not_checked.handle);
    json_.close();
    return json_.take();
  }

 private:
  JsonWriter json_{2};
};

// Returns whether every pod fits somewhere.
bool print_placements(const kl_cluster* cluster, bool with_rows, PlacementPrinter&& printer) {
  kl_placer* placer = nullptr;
  kl_error* error = nullptr;
  check(kl_placer_new(cluster, &placer, &error), error);
  const Handle<kl_placer, kl_placer_free> owner(placer);
  Output out;
  bool every_pod_fits = true;
  const size_t pods = kl_placer_pod_count(placer);
  for (size_t pod = 0; pod < pods; ++pod) {
    kl_document* document = nullptr;
    check(kl_placer_answer(placer, pod, with_rows ? 1 : 0, &document, &error), error);
    const Object answer(document);
    every_pod_fits = every_pod_fits && answer.value()["fits"].integer() != 0;
    out.write(printer.pod(answer.value()));
    if (pod + 1 == pods) out.write(printer.ending(answer.value()["notChecked"]));
  }
  out.flush();
  return every_pod_fits;
}

int place(const Arguments& arguments) {
  return ask_cluster(arguments, [&](const kl_cluster* cluster) {
    const std::string_view format = arguments.value(kAnswerFormatFlag);
    if (format == "json") return print_placements(cluster, true, PlacementJson());
    if (format == "jsonl") return print_placements(cluster, true, PlacementLines());
    return print_placements(cluster, arguments.has(kEveryNodeFlag), PlacementText());
  });
}

constexpr auto kPlaceFlags = with_cluster_flags(&kEveryNodeFlag);

}  // namespace

constexpr Command kPlaceCommand{
    .name = "place",
    .operands = "PATH...",
    .summary = "Say which nodes each pod or workload may run on",
    .details =
        "Checks cordons, taints, node selectors, required node affinity, host ports and resources. Pods that are on "
        "a node take up its room. The exit status is 1 if a pod fits no node.\n\n"
        "Example:\n"
        "  kubectl get nodes,pods -A -o json | kubelith place --cluster - deployment.yaml\n",
    .flags = kPlaceFlags,
    .run = place,
};

}  // namespace kubelith::cli
