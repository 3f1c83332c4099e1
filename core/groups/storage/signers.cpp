// Answers to the rules of signer names in pkg/apis/core/validation.
#include "core/groups/storage/signers.h"

#include <algorithm>

#include "core/base/names.h"

namespace kubelith {
namespace {

// A domain, "/", and room for "namespace.name".
constexpr size_t kLongestSigner = kLongestSubdomain + 1 + kLongestLabel + 1 + kLongestSubdomain;

bool every_part(std::string_view dotted, bool (*accepts)(std::string_view)) {
  for (size_t dot = dotted.find('.'); dot != std::string_view::npos; dot = dotted.find('.')) {
    if (!accepts(dotted.substr(0, dot))) return false;
    dotted.remove_prefix(dot + 1);
  }
  return accepts(dotted);
}

void report_form(Checker& c, String name) {
  c.invalid(name, "signer-name"_rule,
            concat(quote(name),
                   " is not a signer's name: use a lower-case domain with a dot, '/' and a lower-case name, "
                   "such as example.com/signer"));
}

}  // namespace

void check_signer_name(Checker& c, String name) {
  if (!c.required(name)) return;
  const std::string_view text = name;
  if (std::count(text.begin(), text.end(), '/') != 1) return report_form(c, name);
  const std::string_view domain = text.substr(0, text.find('/'));
  if (domain.find('.') == std::string_view::npos || !every_part(domain, is_dns1123_label) ||
      !every_part(text.substr(domain.size() + 1), is_dns1123_subdomain)) {
    report_form(c, name);
  }
  if (domain.size() > kLongestSubdomain) {
    c.report(name, Reason::TooLong, "signer-name"_rule, "shorten the domain before '/' to 253 bytes or fewer");
  } else {
    c.max_bytes(name, kLongestSigner);
  }
}

bool is_kubernetes_signer(std::string_view name) {
  const std::string_view domain = name.substr(0, name.find('/'));
  return domain == "kubernetes.io" || domain.ends_with(".kubernetes.io");
}

bool is_trust_bundle_name(std::string_view name) {
  const size_t colon = name.rfind(':');
  if (colon == std::string_view::npos) return is_dns1123_subdomain(name);
  return colon != 0 && name.find('/') == std::string_view::npos && is_dns1123_subdomain(name.substr(colon + 1));
}

}  // namespace kubelith
