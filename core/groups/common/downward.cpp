// Answers to the rules of field selectors in pkg/apis/core/validation.
#include "core/groups/common/downward.h"

#include <algorithm>

#include "core/groups/common/resources.h"
#include "core/rules/formats.h"

namespace kubelith {
namespace {

struct PodField {
  std::string_view path;
  bool in_environment;
  bool in_volume;
};

// Those that neither may use are still fields to the server, which refuses them for another reason.
constexpr PodField kPodFields[] = {
    {"metadata.name", true, true},
    {"metadata.namespace", true, true},
    {"metadata.uid", true, true},
    {"spec.nodeName", true, false},
    {"status.podIP", true, false},
    {"status.podIPs", true, false},
    {"status.hostIP", true, false},
    {"status.hostIPs", true, false},
    {"spec.serviceAccountName", true, false},
    {"metadata.labels", false, true},
    {"metadata.annotations", false, true},
    {"spec.restartPolicy", false, false},
    {"spec.schedulerName", false, false},
    {"status.phase", false, false},
};

bool allows(const PodField& field, DownwardUse use) {
  return use == DownwardUse::Volume ? field.in_volume : field.in_environment;
}

std::string unusable(std::string_view path, DownwardUse use) {
  std::string message = concat(quote(path), " cannot be read here: use ");
  for (const PodField& field : kPodFields) {
    if (allows(field, use)) message += concat(field.path, ", ");
  }
  return message + "metadata.labels['KEY'] or metadata.annotations['KEY']";
}

// The KEY of `map['KEY']`.
std::optional<std::string_view> key_in(std::string_view path, std::string_view map) {
  if (!path.starts_with(map) || !path.ends_with("']") || path.size() < map.size() + 2) return std::nullopt;
  return path.substr(map.size(), path.size() - map.size() - 2);
}

void check_key(Checker& c, String path, std::string_view key) {
  if (is_qualified_name(key)) return;
  c.invalid(Path(path).up(), kQualifiedName.rule,
            concat("the key ", quote(key), " is not ", kQualifiedName.description));
}

bool is_byte_unit(std::string_view text) {
  if (!take_char(text, '1')) return false;
  if (text.size() == 2 && text[1] == 'i') return std::string_view("KMGTPE").find(text[0]) != std::string_view::npos;
  return text.empty() || (text.size() == 1 && std::string_view("kMGTPE").find(text[0]) != std::string_view::npos);
}

// "cpu" of "limits.cpu", or empty if a container cannot read that.
std::string_view readable_resource(std::string_view text) {
  if (!text.starts_with("limits.") && !text.starts_with("requests.")) return {};
  text.remove_prefix(text.find('.') + 1);
  return text == "cpu" || text == "memory" || text == "ephemeral-storage" || is_huge_pages(text) ? text : "";
}

}  // namespace

void check_field_selector(Checker& c, core::v1::ObjectFieldSelector selector, DownwardUse use) {
  const String path = selector.field_path();
  if (!c.required(selector.api_version()) || !c.required(path)) return;
  if (selector.api_version() != "v1") {
    c.invalid(Path(selector.api_version()).up().child("fieldPath"), "downward-api-version"_rule,
              "a pod's fields are those of v1: set apiVersion to v1, or leave it out");
    return;
  }
  if (const auto key = key_in(path, "metadata.labels['")) return check_key(c, path, *key);
  if (const auto key = key_in(path, "metadata.annotations['")) {
    if (!is_qualified_name(*key)) check_key(c, path, ascii_lower(*key));
    return;
  }
  const std::string_view name = path == "spec.host" ? "spec.nodeName" : path.value();
  const auto* field = std::find_if(std::begin(kPodFields), std::end(kPodFields),
                                   [&](const PodField& known) { return known.path == name; });
  if (field == std::end(kPodFields)) {
    c.invalid(path, "downward-field"_rule, unusable(path, use));
  } else if (!allows(*field, use)) {
    c.not_supported(path, "downward-field"_rule, unusable(path, use));
  }
}

void check_resource_field_selector(Checker& c, core::v1::ResourceFieldSelector selector, DownwardUse use) {
  const std::string_view resource = readable_resource(selector.resource());
  if ((use != DownwardUse::Volume || c.required(selector.container_name())) && c.required(selector.resource()) &&
      resource.empty()) {
    c.not_supported(selector.resource(), "downward-resource"_rule,
                    concat(quote(selector.resource()),
                           " cannot be read: use \"limits.\" or \"requests.\" and then cpu, "
                           "memory, ephemeral-storage or hugepages-SIZE"));
  }
  if (resource.empty() || !selector.divisor().is_set()) return;
  // The server goes by how it would write the amount back.
  const std::string divisor = quantity_of(selector.divisor()).to_string();
  if (divisor == "0" || (resource == "cpu" ? divisor == "1" || divisor == "1m" : is_byte_unit(divisor))) return;
  c.invalid(
      selector.divisor(), "downward-divisor"_rule,
      resource == "cpu" ? "use 1 or 1m for cpu" : "use 1 with at most a suffix, from 1k to 1E or from 1Ki to 1Ei");
}

}  // namespace kubelith
