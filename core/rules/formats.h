// The forms of names that many kinds share, for Checker::format.
#pragma once

#include "core/base/names.h"
#include "core/rules/checker.h"

namespace kubelith {

inline constexpr Format kDnsLabel{
    is_dns1123_label, "dns-label"_rule,
    "a DNS label: use 1 to 63 lower-case letters, digits and '-', starting and ending with a letter or digit"};
inline constexpr Format kDns1035Label{is_dns1035_label, "dns-1035-label"_rule,
                                      "a DNS label that starts with a letter: use 1 to 63 lower-case letters, digits "
                                      "and '-', ending with a letter or digit"};
inline constexpr Format kDnsSubdomain{is_dns1123_subdomain, "dns-subdomain"_rule,
                                      "a DNS name: use up to 253 lower-case letters, digits, '-' and '.', each part "
                                      "starting and ending with a letter or digit"};
inline constexpr Format kPathSegment{is_path_segment_name, "path-segment"_rule,
                                     "usable in a URL: leave out '/' and '%', and do not use '.' or '..'"};
inline constexpr Format kQualifiedName{is_qualified_name, "qualified-name"_rule,
                                       "a qualified name: after an optional DNS name and '/', use 1 to 63 letters, "
                                       "digits, '-', '_' and '.', starting and ending with a letter or digit"};
inline constexpr Format kLabelValue{
    is_label_value, "label-value"_rule,
    "a label value: use up to 63 letters, digits, '-', '_' and '.', starting and ending with a letter or digit"};
inline constexpr Format kPortName{
    is_port_name, "port-name"_rule,
    "a port name: use 1 to 15 lower-case letters, digits and single inner '-', with at least one letter"};
inline constexpr Format kConfigKey{
    is_config_map_key, "config-key"_rule,
    "a data key: use 1 to 253 letters, digits, '-', '_' and '.', and do not use '.' or start with '..'"};
inline constexpr Format kDomainPrefixedPath{is_domain_prefixed_path, "domain-prefixed-path"_rule,
                                            "a DNS name followed by a path, such as example.com/name"};

}  // namespace kubelith
