#include "core/run/references.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/pipeline/object_metadata.h"
#include "core/run/loading.h"
#include "core/run/render/sources.h"

namespace kubelith::run {
namespace {

using render::scalar_text;

// A value of an object as it was written, and the way to it.
struct Spot {
  Value value;
  std::vector<Step> steps;

  Spot operator[](std::string_view name) const { return then({Step::Field, name}, value.get(name)); }
  std::vector<Spot> items() const {
    std::vector<Spot> all;
    for (const Value item : value.items()) all.push_back(then({Step::Index, {}, all.size()}, item));
    return all;
  }
  std::string_view text() const { return value.as_string(); }

 private:
  Spot then(Step step, Value member) const {
    Spot spot{member, steps};
    spot.steps.push_back(step);
    return spot;
  }
};

// With `metadata` and `spec`, as a pod has them. Custom workloads keep theirs where the built-in ones do.
Spot pod_template_of(const Object& object) {
  Spot root{object.value};
  if (object.kind == "Pod") return root;
  return object.kind == "CronJob" ? root["spec"]["jobTemplate"]["spec"]["template"] : root["spec"]["template"];
}

std::string reference_key(std::string_view kind, std::string_view space, std::string_view name) {
  return concat(kind, '/', space, '/', name);
}

std::string label_text(const kubelith::Entry& label) {
  return concat(label.key.as_string(), '=', scalar_text(label.value));
}

}  // namespace

class References::Advisor {
 public:
  Advisor(const References& all, const Document& document, const Object& object, Result& result)
      : all_(all), document_(document), object_(object), result_(result), space_(all.namespace_of(object)) {}

  void warn(const Spot& at, Rule rule, const std::string& message) {
    if (result_.report.warnings.size() >= Checker::kMaxFindings) return;
    Finding finding{"", Reason::Warning, rule.id, capped(message), locate(document_, object_, at.steps, false)};
    for (const Step& step : at.steps) {
      const bool is_index = step.kind == Step::Index;
      finding.field += is_index ? concat('[', step.index, ']') : concat(finding.field.empty() ? "" : ".", step.name);
      finding.path.push_back({std::string(step.name), step.index, is_index});
    }
    result_.report.warnings.push_back(std::move(finding));
  }

  void check() {
    const Spot spec = Spot{object_.value}["spec"];
    if (!object_.value.is(Value::Kind::Record)) return check_pod(pod_template_of(object_)["spec"]);
    if (object_.kind == "Service") return check_service(spec);
    if (object_.kind == "Ingress") return check_ingress(spec);
    if (object_.kind == "HorizontalPodAutoscaler") {
      need(spec["scaleTargetRef"]["kind"].text(), spec["scaleTargetRef"]["name"]);
    } else {
      check_pod(pod_template_of(object_)["spec"]);
    }
  }

 private:
  const Known* need(std::string_view kind, const Spot& name) {
    if (name.text().empty()) return nullptr;
    const Known* known = all_.find(kind, space_, name.text());
    if (known == nullptr) {
      warn(name, "advice-reference-missing"_rule,
           concat("there is no ", kind, ' ', quote(name.text()), " in the namespace ", quote(space_),
                  " among these objects; add it, or mend the name"));
    }
    return known;
  }

  static bool lacks(const Known* known, std::string_view content) {
    return known != nullptr && !known->has_unknown_contents && !content.empty() && !known->contents.contains(content);
  }

  // `reference` may name one key, or list some as its items.
  void need_data(std::string_view kind, const Spot& reference, std::string_view name_field = "name") {
    if (reference["optional"].value.as_bool()) return;
    const Spot name = reference[name_field];
    // Every namespace has this one.
    const Known* known = name.text() == "kube-root-ca.crt" ? nullptr : need(kind, name);
    std::vector<Spot> holders = reference["items"].items();
    holders.push_back(reference);
    for (const Spot& holder : holders) {
      if (!lacks(known, holder["key"].text())) continue;
      warn(holder["key"], "advice-key-missing"_rule,
           concat("the ", kind, ' ', quote(name.text()), " has no key ", quote(holder["key"].text()),
                  "; add it, or mend the key"));
    }
  }

  void check_container(const Spot& container) {
    for (const Spot& variable : container["env"].items()) {
      need_data("ConfigMap", variable["valueFrom"]["configMapKeyRef"]);
      need_data("Secret", variable["valueFrom"]["secretKeyRef"]);
    }
    for (const Spot& source : container["envFrom"].items()) {
      need_data("ConfigMap", source["configMapRef"]);
      need_data("Secret", source["secretRef"]);
    }
  }

  void check_pod(const Spot& spec) {
    if (spec["containers"].value.items().empty()) return;
    if (spec["serviceAccountName"].text() != "default") need("ServiceAccount", spec["serviceAccountName"]);
    for (const Spot& secret : spec["imagePullSecrets"].items()) need("Secret", secret["name"]);
    for (const std::string_view list : {"initContainers", "containers"}) {
      for (const Spot& container : spec[list].items()) check_container(container);
    }
    // A StatefulSet's claim takes the place of a volume of its name.
    std::set<std::string_view> replaced;
    for (const Value claim : object_.value.get("spec").get("volumeClaimTemplates").items())
      replaced.insert(claim.get("metadata").get("name").as_string());
    for (const Spot& volume : spec["volumes"].items()) {
      if (replaced.contains(volume["name"].text())) continue;
      need_data("ConfigMap", volume["configMap"]);
      need_data("Secret", volume["secret"], "secretName");
      need("PersistentVolumeClaim", volume["persistentVolumeClaim"]["claimName"]);
      for (const Spot& source : volume["projected"]["sources"].items()) {
        need_data("ConfigMap", source["configMap"]);
        need_data("Secret", source["secret"]);
      }
    }
  }

  std::vector<const Pods*> selected_by(Value selector) const {
    // Only those with the rarest of its labels need a look.
    const std::vector<size_t>* fewest = nullptr;
    std::set<std::string> wanted;
    for (const kubelith::Entry& label : selector.entries()) {
      const auto found = all_.pods_by_label_.find(concat(space_, '/', *wanted.insert(label_text(label)).first));
      if (found == all_.pods_by_label_.end()) return {};
      if (fewest == nullptr || found->second.size() < fewest->size()) fewest = &found->second;
    }
    std::vector<const Pods*> selected;
    for (size_t i = 0; fewest != nullptr && i < fewest->size(); ++i) {
      const Pods& pods = all_.pods_[(*fewest)[i]];
      if (std::includes(pods.labels.begin(), pods.labels.end(), wanted.begin(), wanted.end()))
        selected.push_back(&pods);
    }
    return selected;
  }

  void check_service(const Spot& spec) {
    if (spec["selector"].value.entries().empty() || spec["type"].text() == "ExternalName") return;
    const std::vector<const Pods*> selected = selected_by(spec["selector"].value);
    if (selected.empty()) {
      return warn(
          spec["selector"], "advice-service-selects-nothing"_rule,
          concat("no pod or workload in the namespace ", quote(space_), " among these objects has these labels"));
    }
    // A container may listen on a number that it does not declare, so only a name can be wrong.
    for (const Spot& port : spec["ports"].items()) {
      const std::string_view name = port["targetPort"].text();
      const auto has_port = [&](const Pods* pods) { return pods->port_names.contains(name); };
      if (name.empty() || std::any_of(selected.begin(), selected.end(), has_port)) continue;
      warn(port["targetPort"], "advice-port-missing"_rule,
           concat("no pod that this selects has a port named ", quote(name)));
    }
  }

  void check_backend(const Spot& backend) {
    const Spot port = backend["service"]["port"];
    const Spot wanted = port["name"].text().empty() ? port["number"] : port["name"];
    // AWS's controller reads such a backend from an annotation.
    if (wanted.text() == "use-annotation") return;
    if (!lacks(need("Service", backend["service"]["name"]), scalar_text(wanted.value))) return;
    warn(wanted, "advice-port-missing"_rule,
         concat("the Service ", quote(backend["service"]["name"].text()), " has no port ",
                quote(scalar_text(wanted.value))));
  }

  void check_ingress(const Spot& spec) {
    check_backend(spec["defaultBackend"]);
    for (const Spot& rule : spec["rules"].items()) {
      for (const Spot& path : rule["http"]["paths"].items()) check_backend(path["backend"]);
    }
  }

  const References& all_;
  const Document& document_;
  const Object& object_;
  Result& result_;
  std::string space_;
};

References::References(const Validator& validator, std::span<const Input> inputs, const Reading& reading,
                       const KnownCluster* cluster, std::string_view default_namespace)
    : validator_(validator), default_namespace_(default_namespace.empty() ? kDefaultNamespace : default_namespace) {
  if (cluster != nullptr) {
    cluster->for_each_object([&](const Pairing& held, std::string_view /*file*/, uint32_t /*line*/) {
      if (held.previous) add(*held.previous.object);
    });
  }
  const auto add_objects = [&](const Input& file, const std::shared_ptr<const Document>& document,
                               std::span<const Object> objects) {
    for (const Object& object : objects) {
      add(object);
      const Known first{
          .input = file.objects.data(), .file = file.path, .line = document->source.position(object.begin).line};
      by_identity_.emplace(validator_.identity(object, default_namespace_), first);
    }
  };
  read_objects(inputs, reading, {add_objects, [](const Input& /*file*/, const Finding& /*failure*/) {}});
}

std::string References::namespace_of(const Object& object) const {
  const std::string_view own = object.value.get("metadata").get("namespace").as_string();
  return own.empty() ? default_namespace_ : std::string(own);
}

void References::add(const Object& object) {
  const std::string space = namespace_of(object);
  const Value spec = object.value.get("spec");
  Known& known = known_[reference_key(object.kind, space, object.value.get("metadata").get("name").as_string())] = {};
  for (const std::string_view field : {"data", "stringData", "binaryData"}) {
    for (const kubelith::Entry& entry : object.value.get(field).entries())
      known.contents.emplace(entry.key.as_string());
  }
  for (const Value port : spec.get("ports").items())
    known.contents.insert({scalar_text(port.get("name")), scalar_text(port.get("port"))});
  known.has_unknown_contents = object.value.get("type").as_string() == "kubernetes.io/service-account-token" ||
                               spec.get("type").as_string() == "ExternalName";
  add_pods(space, pod_template_of(object).value);
  add_products(space, object);
}

void References::add_pods(const std::string& space, Value pod_template) {
  Pods pods;
  for (const kubelith::Entry& label : pod_template.get("metadata").get("labels").entries()) {
    pods_by_label_[concat(space, '/', *pods.labels.insert(label_text(label)).first)].push_back(pods_.size());
  }
  for (const std::string_view list : {"initContainers", "containers"}) {
    for (const Value container : pod_template.get("spec").get(list).items()) {
      for (const Value port : container.get("ports").items()) pods.port_names.emplace(port.get("name").as_string());
    }
  }
  if (!pods.labels.empty()) pods_.push_back(std::move(pods));
}

// The Secrets that the usual controllers make from an object.
void References::add_products(const std::string& space, const Object& object) {
  const Value spec = object.value.get("spec");
  const std::string_view own_name = object.value.get("metadata").get("name").as_string();
  const std::string_view target = spec.get("target").get("name").as_string();
  std::string_view name;
  if (object.kind == "Certificate") name = spec.get("secretName").as_string();
  if (object.kind == "SealedSecret" || object.kind == "ExternalSecret") name = target.empty() ? own_name : target;
  if (!name.empty()) known_[reference_key("Secret", space, name)].has_unknown_contents = true;
}

const References::Known* References::find(std::string_view kind, std::string_view space, std::string_view name) const {
  const auto found = known_.find(reference_key(kind, space, name));
  return found != known_.end() ? &found->second : nullptr;
}

void References::advise(const Input& file, const Document& document, const Object& object, Result& result) const {
  Advisor advisor(*this, document, object, result);
  const std::string identity = validator_.identity(object, default_namespace_);
  if (const auto first = by_identity_.find(identity); !identity.empty() && first != by_identity_.end()) {
    const Known& known = first->second;
    if (known.input != file.objects.data() || known.file != file.path || known.line != result.line) {
      // The lines of what was rendered are not those of its file.
      advisor.warn(Spot{object.value}["metadata"]["name"], "advice-object-twice"_rule,
                   concat("this object is also in ", known.file, file.document ? "" : concat(':', known.line),
                          ", and one would replace the other"));
    }
  }
  advisor.check();
}

}  // namespace kubelith::run
