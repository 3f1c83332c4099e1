#include "core/groups/declared/values.h"

#include <algorithm>
#include <stdexcept>

#include "core/base/quantity.h"
#include "core/groups/common/resources.h"
#include "core/groups/resource/limits.h"
#include "core/rules/formats.h"

namespace kubelith::declared {
namespace {

using schema::Tag;

constexpr size_t kNoSlash = std::string_view::npos;

bool is_caseless_subdomain(std::string_view text) { return is_dns1123_subdomain(ascii_lower(text)); }
bool is_prefixed_label_key(std::string_view text) { return is_qualified_name(text) && text.find('/') != kNoSlash; }
bool is_lower_case_uuid(std::string_view text) { return is_uuid(text) && ascii_lower(text) == text; }

bool is_pool_name(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  return std::all_of(parts.begin(), parts.end(), is_dns1123_subdomain);
}

// The server has no opinion of a name with several slashes.
bool is_full_attribute_name(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  return parts.size() > 2 || (parts.size() == 2 && is_dns1123_subdomain(parts[0]) && is_c_identifier(parts[1]));
}

bool is_long_attribute_name(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.empty() || parts.size() > 2) return false;
  return parts.back().size() > resource::kLongestIdentifier ||
         (parts.size() == 2 && parts[0].size() > resource::kLongestDomain);
}

struct NamedFormat {
  std::string_view name;
  Format format;
  bool (*is_too_long)(std::string_view) = nullptr;  // where the server gives length a reason of its own
};

constexpr NamedFormat kNamedFormats[] = {
    {"k8s-short-name", kDnsLabel},
    {"k8s-long-name", kDnsSubdomain},
    {"k8s-long-name-caseless", {is_caseless_subdomain, kDnsSubdomain.rule, "a DNS name, such as gpu.example.com"}},
    {"k8s-label-key", kQualifiedName},
    {"k8s-prefixed-label-key",
     {is_prefixed_label_key, kQualifiedName.rule, "a qualified name with a domain, such as example.com/name"}},
    {"k8s-path-segment-name", kPathSegment},
    {"k8s-uuid", {is_lower_case_uuid, "uuid"_rule, "a UUID in lower case"}},
    {"k8s-extended-resource-name",
     {is_extended_resource, "device-extended-resource"_rule,
      "an extended resource: write DOMAIN/NAME, with a domain outside kubernetes.io"}},
    {"k8s-resource-pool-name",
     {is_pool_name, "device-pool-name"_rule, "a pool's name: use lower-case DNS names, joined by '/'"},
     [](std::string_view text) { return text.size() > kLongestSubdomain; }},
    {"k8s-resource-fully-qualified-name",
     {is_full_attribute_name, "device-attribute-name"_rule,
      "a lower-case DNS name, a '/' and an identifier, such as gpu.example.com/model"},
     is_long_attribute_name},
};

void test_format(std::string_view name, const Path& at, std::string_view text, Failures& failures) {
  const auto* named = std::find_if(std::begin(kNamedFormats), std::end(kNamedFormats),
                                   [&](const NamedFormat& known) { return known.name == name; });
  if (named == std::end(kNamedFormats)) throw std::logic_error(concat("a tag has the unknown format ", name));
  const Format& format = named->format;
  if (!format.accepts(text)) {
    failures.add(at, Reason::Invalid, format.rule, concat(quote(text), " is not ", format.description));
  }
  if (named->is_too_long != nullptr && named->is_too_long(text)) {
    failures.add(at, Reason::TooLong, format.rule, concat(quote(text), " is too long; shorten it"));
  }
}

void test_enum(schema::Names allowed, const Path& at, std::string_view text, Failures& failures) {
  if (std::find(allowed.begin(), allowed.end(), text) != allowed.end()) return;
  std::string listed;
  for (const std::string_view choice : allowed) listed += concat(listed.empty() ? "" : ", ", quote(choice));
  failures.add(at, Reason::NotSupported, "allowed-values"_rule,
               concat(quote(text), " is not supported; use one of ", listed));
}

// Of a whole number, or of a quantity.
Quantity amount_of(Value value) {
  return value.is(Value::Kind::String) ? quantity_of(QuantityText(&value)) : Quantity::from_int(value.as_int());
}

int64_t character_count(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void test_value(const Tag& tag, const Path& at, Value value, Failures& failures) {
  const std::string_view text = value.as_string();
  switch (tag.test) {
    case Tag::Test::Format: return test_format(tag.names[0], at, text, failures);
    case Tag::Test::Enum: return test_enum(tag.names, at, text, failures);
    case Tag::Test::Minimum:
      if (amount_of(value) >= Quantity::from_int(tag.number)) return;
      return failures.add(at, Reason::Invalid, "range"_rule, concat("this is too small; use ", tag.number, " or more"));
    case Tag::Test::Maximum:
      if (amount_of(value) <= Quantity::from_int(tag.number)) return;
      return failures.add(at, Reason::Invalid, "range"_rule, concat("this is too large; use at most ", tag.number));
    case Tag::Test::MaxLength:
      if (character_count(text) <= tag.number) return;
      return failures.add(at, Reason::TooLong, "too-long"_rule, concat("shorten this to ", tag.number, " characters"));
    case Tag::Test::MaxBytes:
      if (std::ssize(text) <= tag.number) return;
      return failures.add(at, Reason::TooLong, "too-long"_rule, concat("shorten this to ", tag.number, " bytes"));
    case Tag::Test::NotFalse:
      if (value.as_bool()) return;
      return failures.add(at, Reason::Invalid, "allowed-values"_rule, "set this to true, or remove it");
    default: throw std::logic_error("this tag does not test a value");
  }
}

}  // namespace kubelith::declared
