// Answers to pkg/apis/resource/validation.
#include "core/groups/resource/common.h"

#include <algorithm>

#include "core/codec/writer.h"
#include "core/groups/resource/limits.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith::resource {
namespace {

constexpr size_t kLongestParameters = 10'240;

bool is_domain(std::string_view text) {
  return has_upper_case(text) ? is_dns1123_subdomain(ascii_lower(text)) : is_dns1123_subdomain(text);
}

void check_domain(Checker& c, const Path& at, std::string_view domain) {
  if (domain.size() > kLongestDomain) {
    c.report(at, Reason::TooLong, "device-domain"_rule,
             concat(quote(domain), " is too long: use at most ", kLongestDomain, " bytes"));
  }
  if (!is_domain(domain)) {
    c.invalid(at, "device-domain"_rule, concat(quote(domain), " is not a DNS name, such as gpu.example.com"));
  }
}

void check_identifier(Checker& c, const Path& at, std::string_view identifier) {
  if (identifier.size() > kLongestIdentifier) {
    c.report(at, Reason::TooLong, "device-attribute-name"_rule,
             concat(quote(identifier), " is too long: use at most ", kLongestIdentifier, " bytes after the domain"));
  }
  if (!is_c_identifier(identifier)) {
    c.report(at, c.before(Change::BadIdentifierIsInvalid) ? Reason::TypeInvalid : Reason::Invalid,
             "device-attribute-name"_rule,
             concat(quote(identifier), " is not an identifier: use letters, digits and '_', and no digit first"));
  }
}

void report_empty_part(Checker& c, const Path& at) {
  c.report(at, is_declarative(c) ? Reason::Invalid : Reason::Required, "device-attribute-name"_rule,
           "a part of the name is empty: write it as gpu.example.com/model");
}

}  // namespace

bool has_upper_case(std::string_view text) {
  return std::any_of(text.begin(), text.end(), [](char c) { return c != ascii_lower(c); });
}

void check_cluster_metadata(Checker& c, meta::v1::ObjectMeta metadata, bool is_update) {
  if (!is_update) return check_metadata_and_finalizers(c, metadata, Scope::Cluster);
  for (const String finalizer : metadata.finalizers()) check_finalizer_name(c, finalizer);
}

void check_unique(Checker& c, StringSet& seen, View item, String key) {
  if (seen.insert(key)) return;
  const bool blames_item = is_declarative(c) && item.slot() != key.slot();
  c.duplicate(blames_item ? Path(key).up() : Path(key), "device-repeated-name"_rule,
              concat(quote(key), " is in the list already"));
}

Path entry_path(Checker& c, String key, size_t longest_key) {
  const std::string_view text = key;
  if (text.size() <= longest_key) return key;
  const size_t kept = longest_key - 3;
  return Path(key).up().key(
      c.arena().copy(concat(text.substr(0, (kept + 1) / 2), "...", text.substr(text.size() - kept / 2))));
}

void check_label(Checker& c, String name) { c.format(name, kDnsLabel, Unset::IsChecked); }

void check_driver_name(Checker& c, String name) {
  if (name.empty()) {
    c.missing(name, "device-driver"_rule, "name the driver, such as gpu.example.com");
    if (is_declarative(c)) return;
  }
  check_domain(c, name, name);
}

void check_pool_name(Checker& c, String name) {
  if (!c.required(name)) return;
  c.max_bytes(name, kLongestSubdomain);
  for (std::string_view rest = name;;) {
    const size_t slash = rest.find('/');
    if (!is_dns1123_subdomain(rest.substr(0, slash))) {
      return c.invalid(name, "device-pool-name"_rule,
                       concat(quote(name), " is not a pool's name: use lower-case DNS names, joined by '/'"));
    }
    if (slash == std::string_view::npos) return;
    rest.remove_prefix(slash + 1);
  }
}

void check_attribute_name(Checker& c, const Path& at, std::string_view name) {
  if (name.empty()) return report_empty_part(c, at);
  const size_t slash = name.find('/');
  if (slash == std::string_view::npos) return check_identifier(c, at, name);
  const std::string_view domain = name.substr(0, slash);
  const std::string_view identifier = name.substr(slash + 1);
  if (identifier.find('/') != std::string_view::npos) {
    return c.warn(at, "advice-device-attribute-name"_rule,
                  concat(quote(name), " has more than one '/', which the server fails to refuse"));
  }
  if (domain.empty() || identifier.empty()) report_empty_part(c, at);
  if (!domain.empty()) check_domain(c, at, domain);
  if (!identifier.empty()) check_identifier(c, at, identifier);
}

void check_full_attribute_name(Checker& c, String name) {
  check_attribute_name(c, name, name);
  if (!name.empty() && name.value().find('/') == std::string_view::npos) {
    c.invalid(name, "device-attribute-domain"_rule,
              concat(quote(name), " has no domain: put the driver's name and a '/' before it"));
  }
}

void check_effect(Checker& c, String effect) {
  if (c.since(Change::TaintEffectNone)) {
    c.one_of(effect, {"NoExecute", "NoSchedule", "None"});
  } else {
    c.one_of(effect, {"NoExecute", "NoSchedule"});
  }
}

void check_opaque(Checker& c, v1::OpaqueDeviceConfiguration opaque, bool is_stored) {
  if (!c.required(opaque)) return;
  check_driver_name(c, opaque.driver());
  const View parameters = opaque.parameters();
  const Value value = parameters.raw();
  if (value.is_absent() || value.is(Value::Kind::Null)) {
    c.missing(parameters, "device-parameters"_rule, "give the driver's parameters, as an object");
  } else if (const size_t size = is_stored ? 0 : json_size(value); size > kLongestParameters) {
    c.report(parameters, Reason::TooLong, "device-parameters"_rule,
             concat("the parameters take ", size, " bytes as JSON, and the limit is ", kLongestParameters));
  } else if (!value.is(Value::Kind::Map) && !value.raw_json().starts_with('{')) {
    c.invalid(parameters, "device-parameters"_rule, "the driver's parameters must be an object");
  }
}

}  // namespace kubelith::resource
