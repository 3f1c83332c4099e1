// Answers to the rules of resource names in pkg/apis/core/validation.
#include "core/groups/common/resources.h"

#include <algorithm>

#include "core/rules/formats.h"

namespace kubelith {
namespace {

constexpr std::string_view kRequestsPrefix = "requests.";

bool is_compute_resource(std::string_view name) {
  return name == "cpu" || name == "memory" || name == "ephemeral-storage";
}

bool is_object_count(std::string_view name) {
  constexpr std::string_view kCounts[] = {"pods",
                                          "services",
                                          "secrets",
                                          "configmaps",
                                          "resourcequotas",
                                          "replicationcontrollers",
                                          "persistentvolumeclaims",
                                          "services.nodeports",
                                          "services.loadbalancers"};
  return std::find(std::begin(kCounts), std::end(kCounts), name) != std::end(kCounts);
}

bool has_domain(std::string_view name) { return name.find('/') != std::string_view::npos; }

void report_unknown(Checker& c, const Path& at, std::string_view name, std::string_view known) {
  c.invalid(at, "resource-name"_rule,
            concat(quote(name), " is not a resource here: use ", known,
                   ", or a name with a domain, such as example.com/gpu"));
}

bool check_form(Checker& c, const Path& at, std::string_view name) {
  if (is_qualified_name(name)) return true;
  c.invalid(at, kQualifiedName.rule, concat(quote(name), " is not ", kQualifiedName.description));
  return false;
}

}  // namespace

Quantity quantity_of(QuantityText text) { return Quantity::parse(text.text()).value_or(Quantity()); }

bool is_native_resource(std::string_view name) {
  return !has_domain(name) || name.find("kubernetes.io/") != std::string_view::npos;
}

bool is_extended_resource(std::string_view name) {
  // With the prefix that a quota puts before it, the domain must still be short enough.
  return !is_native_resource(name) && !name.starts_with(kRequestsPrefix) && is_qualified_name(name) &&
         name.find('/') + kRequestsPrefix.size() <= kLongestSubdomain;
}

bool is_standard_quota_resource(std::string_view name) {
  if (name.starts_with("limits.")) return is_compute_resource(name.substr(name.find('.') + 1));
  if (!name.starts_with(kRequestsPrefix))
    return is_compute_resource(name) || is_huge_pages(name) || is_object_count(name);
  name.remove_prefix(kRequestsPrefix.size());
  return is_compute_resource(name) || is_huge_pages(name) || name == "storage";
}

bool is_fractional(QuantityText amount) {
  const std::string_view text = amount.text();
  const bool is_small = text.size() <= 6 && text.find_first_not_of("0123456789kKMGTi") == std::string_view::npos &&
                        (text.size() < 5 || text.find('T') == std::string_view::npos);
  if (is_small) return false;
  const Quantity quantity = quantity_of(amount);
  const int64_t whole = quantity.value();
  if (whole > INT64_MIN / 1000 && whole < INT64_MAX / 1000) return quantity.milli_value() % 1000 != 0;
  // The server counts thousandths in 64 bits. They wrap around, but for a large decimal suffix, where they become 0.
  if (quantity.format() != Quantity::Format::kBinary && whole % 1'000'000'000 == 0) return false;
  auto low_bits = static_cast<uint64_t>(whole);
  if (std::all_of(text.begin(), text.end(), is_ascii_digit)) {
    low_bits = 0;
    for (const char digit : text) low_bits = low_bits * 10 + static_cast<uint64_t>(digit - '0');
  }
  return static_cast<int64_t>(low_bits * 1000) % 1000 != 0;
}

bool check_resource_name(Checker& c, const Path& at, std::string_view name) {
  if (!check_form(c, at, name)) return false;
  if (has_domain(name) || name == "storage" || is_standard_quota_resource(name)) return true;
  report_unknown(c, at, name, "one that Kubernetes knows, such as cpu or memory");
  return false;
}

void check_container_resource_name(Checker& c, const Path& at, std::string_view name) {
  if (is_compute_resource(name) || !check_form(c, at, name)) return;
  if (!has_domain(name)) {
    if (!is_huge_pages(name)) report_unknown(c, at, name, "cpu, memory, ephemeral-storage, hugepages-SIZE");
  } else if (!is_native_resource(name) && !is_extended_resource(name)) {
    c.invalid(at, "resource-name"_rule,
              concat(quote(name),
                     " is not an extended resource: its domain may not start with \"requests.\" or be "
                     "longer than 244 characters"));
  }
}

void check_quota_resource_name(Checker& c, const Path& at, std::string_view name) {
  if (check_form(c, at, name) && !has_domain(name) && !is_standard_quota_resource(name)) {
    report_unknown(c, at, name, "one that a quota knows, such as requests.cpu, limits.memory or pods");
  }
}

void check_resource_quantity(Checker& c, std::string_view name, QuantityText amount) {
  c.non_negative(amount);
  if (!is_compute_resource(name) && (is_object_count(name) || is_extended_resource(name)) && is_fractional(amount)) {
    c.invalid(amount, "resource-whole-number"_rule,
              concat(quote(name), " is counted in whole units: round ", quote(amount.text()), " to a whole number"));
  }
}

void round_up_to_milli(Editor& e, Map<QuantityText> resources) {
  for (const auto entry : resources) {
    if (Quantity::is_canonical(entry.value.text())) continue;
    const Quantity amount = quantity_of(entry.value);
    const Quantity rounded = amount.round_up_to_milli();
    if (rounded != amount) e.set_text(entry.value, e.arena().copy(rounded.to_string()));
  }
}

}  // namespace kubelith
