// Quantities, versions, URLs, addresses and named formats.
#include <algorithm>

#include "core/base/formats.h"
#include "core/base/ip.h"
#include "core/base/names.h"
#include "core/base/quantity.h"
#include "core/base/semver.h"
#include "core/base/text.h"
#include "core/base/url.h"
#include "core/cel/library.h"
#include "core/cel/versions.h"

namespace kubelith::cel {
namespace {

using enum Style;

// What a Quantity, Semver or Url datum points to. Their parsed forms have destructors, which an arena would not run,
// so they are kept as valid text; only a quantity that was computed is kept whole, by the Context.
struct Spelling {
  std::string_view text;
  const Quantity* computed = nullptr;
};

template <class T>
Datum boxed(Arena& arena, Kind kind, const T& content) {
  return Datum::opaque(kind, new (arena.allocate<T>()) T(content));
}

template <class T>
T parsed(Context& context, Datum value) {
  const std::string_view text = value.content<Spelling>()->text;
  context.work(text.size());
  return T::parse(text).value_or(T());
}

Datum text_datum(const Call& call, std::string_view text) { return Datum::string(call.context.keep(text)); }

Quantity amount(Context& context, Datum value) {
  if (value.is(Kind::Int)) return Quantity::from_int(value.as_int(), Quantity::Format::kExponent);
  const Quantity* computed = value.content<Spelling>()->computed;
  return computed != nullptr ? *computed : parsed<Quantity>(context, value);
}

Datum to_quantity(const Call& call) {
  const Datum quantity = Datum::quantity(call.arena(), call.text(0));
  return quantity.is(Kind::Error) ? call.context.error("", call.text(0), " is not a quantity such as 500Mi") : quantity;
}
Datum is_quantity(const Call& call) { return Datum::boolean(Quantity::parse(call.text(0)).has_value()); }
Datum sign(const Call& call) { return Datum::integer(amount(call.context, call[0]).sign()); }
Datum as_float(const Call& call) { return Datum::number(amount(call.context, call[0]).approximate()); }
Datum is_integer(const Call& call) { return Datum::boolean(amount(call.context, call[0]).as_int64().has_value()); }
Datum as_integer(const Call& call) {
  const std::optional<int64_t> value = amount(call.context, call[0]).as_int64();
  return value ? Datum::integer(*value)
               : Datum::error("the quantity is not an integer; test it with isInteger() first");
}

template <bool kSubtracts>
Datum combine(const Call& call) {
  const Quantity left = amount(call.context, call[0]);
  const Quantity right = amount(call.context, call[1]);
  auto result = std::make_shared<const Quantity>(kSubtracts ? left - right : left + right);
  call.context.work(sizeof(Quantity) + (result->as_int64() ? 0 : result->to_string().size()));
  return boxed(call.arena(), Kind::Quantity, Spelling{"", static_cast<const Quantity*>(call.context.own(result))});
}

int order(Context& context, Datum left, Datum right) {
  const std::strong_ordering result = left.is(Kind::Quantity)
                                          ? amount(context, left) <=> amount(context, right)
                                          : parsed<Semver>(context, left) <=> parsed<Semver>(context, right);
  return result < 0 ? -1 : result > 0 ? 1 : 0;
}
Datum compare_to(const Call& call) { return Datum::integer(order(call.context, call[0], call[1])); }
Datum is_greater(const Call& call) { return Datum::boolean(order(call.context, call[0], call[1]) > 0); }
Datum is_less(const Call& call) { return Datum::boolean(order(call.context, call[0], call[1]) < 0); }

std::optional<Semver> read_version(const Call& call) {
  return call.count() > 1 && call[1].as_bool() ? Semver::parse_normalized(call.text(0)) : Semver::parse(call.text(0));
}
Datum is_semver(const Call& call) { return Datum::boolean(read_version(call).has_value()); }
Datum to_semver(const Call& call) {
  const std::optional<Semver> version = read_version(call);
  if (!version) return call.context.error("", call.text(0), " is not a version such as 1.2.3");
  return boxed(call.arena(), Kind::Semver, Spelling{call.context.keep(version->to_string())});
}
template <uint64_t Semver::*kPart>
Datum version_part(const Call& call) {
  return Datum::integer(static_cast<int64_t>(parsed<Semver>(call.context, call[0]).*kPart));
}

Datum is_url(const Call& call) {
  call.context.work(call.text(0).size());
  return Datum::boolean(is_openapi_uri(call.text(0)));
}
Datum to_url(const Call& call) {
  if (is_openapi_uri(call.text(0)) && Url::parse(call.text(0))) {
    return boxed(call.arena(), Kind::Url, Spelling{call.text(0)});
  }
  return call.context.error("", call.text(0), " is not an absolute URL or path");
}
Url url(const Call& call) { return parsed<Url>(call.context, call[0]); }
Datum url_scheme(const Call& call) { return text_datum(call, url(call).scheme); }
Datum url_host(const Call& call) { return text_datum(call, url(call).host); }
Datum url_hostname(const Call& call) { return text_datum(call, url(call).hostname()); }
Datum url_port(const Call& call) { return text_datum(call, url(call).port()); }
Datum url_path(const Call& call) { return text_datum(call, url(call).escaped_path()); }

// The server compares URLs as it would write them, which keeps a '?' that has nothing after it.
Url comparable_url(Context& context, Datum value) {
  Url result = parsed<Url>(context, value);
  result.raw_path = result.escaped_path();
  const std::string_view text = value.content<Spelling>()->text;
  if (text.find('?') < text.find('#')) result.raw_query += '?';
  return result;
}

Datum url_query(const Call& call) {
  auto pairs = url(call).query();
  std::stable_sort(pairs.begin(), pairs.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  const std::span<Datum> values = call.context.allocate<Datum>(pairs.size());
  std::vector<Pair> entries;
  for (size_t first = 0, i = 0; i < pairs.size(); ++i) {
    values[i] = text_datum(call, pairs[i].second);
    if (i + 1 < pairs.size() && pairs[i + 1].first == pairs[i].first) continue;
    entries.push_back({text_datum(call, pairs[i].first), Datum::list(values.subspan(first, i + 1 - first))});
    first = i + 1;
  }
  return call.context.map(entries);
}

// An Ip is kept as the network of that one address. IPv4-mapped addresses are refused.
std::optional<Cidr> read_network(std::string_view text, Kind kind) {
  std::optional<Cidr> network;
  if (kind == Kind::Cidr) {
    network = Cidr::parse(text);
  } else if (const std::optional<IpAddress> address = IpAddress::parse(text)) {
    network = Cidr{*address, address->bit_count()};
  }
  return network && !network->address.is_v4_mapped() ? network : std::nullopt;
}

Datum network_of(const Call& call, Datum value, Kind kind) {
  if (!value.is(Kind::String)) return value;
  if (const std::optional<Cidr> network = read_network(value.text(), kind)) return boxed(call.arena(), kind, *network);
  return call.context.error("", value.text(), kind == Kind::Ip ? " is not an IP address" : " is not a CIDR network");
}

const Cidr& network(const Call& call) { return *call[0].content<Cidr>(); }

template <Kind kKind>
Datum to_network(const Call& call) {
  return network_of(call, call[0], kKind);
}
template <Kind kKind>
Datum is_network(const Call& call) {
  return Datum::boolean(read_network(call.text(0), kKind).has_value());
}
template <Kind kKind>
Datum network_contains(const Call& call) {
  const Datum other = network_of(call, call[1], kKind);
  return other.is(Kind::Error) ? other : Datum::boolean(network(call).contains(*other.content<Cidr>()));
}
template <bool (IpAddress::*kTest)() const>
Datum address_is(const Call& call) {
  return Datum::boolean((network(call).address.*kTest)());
}

Datum is_canonical(const Call& call) {
  const Datum ip = network_of(call, call[0], Kind::Ip);
  return ip.is(Kind::Error) ? ip : Datum::boolean(ip.content<Cidr>()->address.to_string() == call.text(0));
}
Datum family(const Call& call) { return Datum::integer(static_cast<int64_t>(network(call).family())); }
Datum address_text(const Call& call) { return text_datum(call, network(call).address.to_string()); }
Datum network_text(const Call& call) { return text_datum(call, network(call).to_string()); }
Datum prefix_length(const Call& call) { return Datum::integer(network(call).prefix_length); }
Datum is_mask(const Call& call) { return Datum::boolean(network(call) == network(call).masked()); }
Datum masked(const Call& call) { return boxed(call.arena(), Kind::Cidr, network(call).masked()); }
Datum address_of(const Call& call) {
  return boxed(call.arena(), Kind::Ip, Cidr{network(call).address, network(call).address.bit_count()});
}

bool has_dns1035_form(std::string_view text) { return has_dns1123_label_form(text) && is_ascii_letter(text[0]); }
bool has_label_value_form(std::string_view text) {
  const auto is_alphanumeric = [](char c) { return is_ascii_letter(c) || is_ascii_digit(c); };
  const auto is_allowed = [&](char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; };
  return text.empty() || (is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
                          std::all_of(text.begin(), text.end(), is_allowed));
}

struct NamedFormat {
  std::string_view name;
  bool (*has_form)(std::string_view);  // null for a qualified name, which has two parts
  size_t longest;
  uint64_t pattern_length;  // what the server takes the cost of a test to depend on
};

constexpr NamedFormat kFormats[] = {
    {"dns1123Label", has_dns1123_label_form, kLongestLabel, 30},
    {"dns1123LabelPrefix", has_dns1123_label_form, kLongestLabel, 30},
    {"dns1123Subdomain", has_dns1123_subdomain_form, kLongestSubdomain, 60},
    {"dns1123SubdomainPrefix", has_dns1123_subdomain_form, kLongestSubdomain, 60},
    {"dns1035Label", has_dns1035_form, kLongestLabel, 30},
    {"dns1035LabelPrefix", has_dns1035_form, kLongestLabel, 30},
    {"labelValue", has_label_value_form, kLongestLabel, 40},
    {"qualifiedName", nullptr, 0, 60},
    {"uri", is_openapi_uri, SIZE_MAX, 1103},
    {"uuid", is_openapi_uuid, SIZE_MAX, 70},
    {"byte", is_openapi_base64, SIZE_MAX, 84},
    {"date", is_openapi_date, SIZE_MAX, 71},
    {"datetime", is_openapi_date_time, SIZE_MAX, 71},
};

const NamedFormat* find_named_format(std::string_view name) {
  const NamedFormat* format = std::find_if(std::begin(kFormats), std::end(kFormats),
                                           [&](const NamedFormat& each) { return each.name == name; });
  return format != std::end(kFormats) ? format : nullptr;
}

Datum named_format(const Call& call) {
  const NamedFormat* format = find_named_format(call.text(0));
  return format != nullptr ? Datum::some(call.arena(), Datum::opaque(Kind::Format, format)) : Datum::none();
}
Datum constant_format(const Call& call) {
  return Datum::opaque(Kind::Format, find_named_format(call.node.name.substr(call.node.name.find('.') + 1)));
}

// The words are ours, but there are as many problems as the server finds, since a rule can count them.
class Problems {
 public:
  explicit Problems(const Call& call) : call_(call) {}

  void add(const std::string& problem) { found_.push_back(text_datum(call_, problem)); }
  void test(const NamedFormat& format, std::string_view text, std::string_view subject = "") {
    if (text.size() > format.longest) add(concat(subject, "must be at most ", format.longest, " bytes long"));
    if (!format.has_form(text)) add(concat(subject, "must have the form of a ", format.name));
  }
  void test_qualified_name(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, '/');
    if (parts.size() > 2) return add("must have at most one '/'");
    if (parts.size() == 2 && parts[0].empty()) add("the prefix must not be empty");
    if (parts.size() == 2 && !parts[0].empty()) test(*find_named_format("dns1123Subdomain"), parts[0], "the prefix ");
    test(*find_named_format("labelValue"), parts.back(), "the name ");
    if (!parts.back().empty()) return;
    add("the name must not be empty");
    add("the name must start with a letter or digit");
  }
  Datum result() const {
    return found_.empty() ? Datum::none() : Datum::some(call_.arena(), call_.context.list(found_));
  }

 private:
  const Call& call_;
  std::vector<Datum> found_;
};

Datum validate(const Call& call) {
  const NamedFormat& format = *call[0].content<NamedFormat>();
  const std::string_view text = call.text(1);
  Problems problems(call);
  if (format.has_form == nullptr) {
    problems.test_qualified_name(text);
  } else if (format.name.ends_with("Prefix") && text.size() > 1 && text.back() == '-') {
    // The server puts one letter in place of the final hyphen and the character before it.
    problems.test(format, concat(text.substr(0, text.size() - 2), 'a'));
  } else {
    problems.test(format, text);
  }
  return problems.result();
}

constexpr Type kUrl{.kind = Kind::Url};
constexpr Type kFormat{.kind = Kind::Format};
constexpr Type kOptionalFormat = optional_of(kFormat);
constexpr Type kQuery = map_of(kString, kListOfString);
constexpr Type kOptionalProblems = optional_of(kListOfString);
constexpr Instance kAddends[] = {{&kQuantity}, {&kInt}};

constexpr Overload kKubernetes[] = {
    {"quantity", Global, {&kString}, &kQuantity, to_quantity, Price::Parse},
    {"isQuantity", Global, {&kString}, &kBool, is_quantity, Price::Parse},
    {"sign", Global, {&kQuantity}, &kInt, sign},
    {"isInteger", Member, {&kQuantity}, &kBool, is_integer},
    {"asInteger", Member, {&kQuantity}, &kInt, as_integer},
    {"asApproximateFloat", Member, {&kQuantity}, &kDouble, as_float},
    {"add", Member, {&kQuantity, &kT}, &kQuantity, combine<false>, Price::Unit, kAddends},
    {"sub", Member, {&kQuantity, &kT}, &kQuantity, combine<true>, Price::Unit, kAddends},
    {"compareTo", Member, {&kQuantity, &kQuantity}, &kInt, compare_to},
    {"isGreaterThan", Member, {&kQuantity, &kQuantity}, &kBool, is_greater},
    {"isLessThan", Member, {&kQuantity, &kQuantity}, &kBool, is_less},

    {"semver", Global, {&kString}, &kSemver, to_semver, Price::Parse, {}, kSemverRelease},
    {"semver", Global, {&kString, &kBool}, &kSemver, to_semver, Price::Parse, {}, kSemverRelease},
    {"isSemver", Global, {&kString}, &kBool, is_semver, Price::Parse, {}, kSemverRelease},
    {"isSemver", Global, {&kString, &kBool}, &kBool, is_semver, Price::Parse, {}, kSemverRelease},
    {"major", Member, {&kSemver}, &kInt, version_part<&Semver::major>, Price::Unit, {}, kSemverRelease},
    {"minor", Member, {&kSemver}, &kInt, version_part<&Semver::minor>, Price::Unit, {}, kSemverRelease},
    {"patch", Member, {&kSemver}, &kInt, version_part<&Semver::patch>, Price::Unit, {}, kSemverRelease},
    {"compareTo", Member, {&kSemver, &kSemver}, &kInt, compare_to, Price::Unit, {}, kSemverRelease},
    {"isGreaterThan", Member, {&kSemver, &kSemver}, &kBool, is_greater, Price::Unit, {}, kSemverRelease},
    {"isLessThan", Member, {&kSemver, &kSemver}, &kBool, is_less, Price::Unit, {}, kSemverRelease},

    {"url", Global, {&kString}, &kUrl, to_url, Price::Copy},
    {"isURL", Global, {&kString}, &kBool, is_url},
    {"getScheme", Member, {&kUrl}, &kString, url_scheme},
    {"getHost", Member, {&kUrl}, &kString, url_host},
    {"getHostname", Member, {&kUrl}, &kString, url_hostname},
    {"getPort", Member, {&kUrl}, &kString, url_port},
    {"getEscapedPath", Member, {&kUrl}, &kString, url_path},
    {"getQuery", Member, {&kUrl}, &kQuery, url_query},

    {"ip", Global, {&kString}, &kIp, to_network<Kind::Ip>, Price::Parse},
    {"isIP", Global, {&kString}, &kBool, is_network<Kind::Ip>, Price::Parse},
    {"ip.isCanonical", Global, {&kString}, &kBool, is_canonical, Price::ParseAndPrint},
    {"family", Member, {&kIp}, &kInt, family},
    {"isUnspecified", Member, {&kIp}, &kBool, address_is<&IpAddress::is_unspecified>},
    {"isLoopback", Member, {&kIp}, &kBool, address_is<&IpAddress::is_loopback>},
    {"isLinkLocalMulticast", Member, {&kIp}, &kBool, address_is<&IpAddress::is_link_local_multicast>},
    {"isLinkLocalUnicast", Member, {&kIp}, &kBool, address_is<&IpAddress::is_link_local_unicast>},
    {"isGlobalUnicast", Member, {&kIp}, &kBool, address_is<&IpAddress::is_global_unicast>},
    {"string", Global, {&kIp}, &kString, address_text},

    {"cidr", Global, {&kString}, &kCidr, to_network<Kind::Cidr>, Price::Parse},
    {"isCIDR", Global, {&kString}, &kBool, is_network<Kind::Cidr>, Price::Parse},
    {"containsIP", Member, {&kCidr, &kString}, &kBool, network_contains<Kind::Ip>, Price::ContainsIp},
    {"containsIP", Member, {&kCidr, &kIp}, &kBool, network_contains<Kind::Ip>, Price::ContainsIp},
    {"containsCIDR", Member, {&kCidr, &kString}, &kBool, network_contains<Kind::Cidr>, Price::ContainsCidr},
    {"containsCIDR", Member, {&kCidr, &kCidr}, &kBool, network_contains<Kind::Cidr>, Price::ContainsCidr},
    {"ip", Member, {&kCidr}, &kIp, address_of},
    {"isMask", Member, {&kCidr}, &kBool, is_mask, Price::Unit, {}, 38},
    {"masked", Member, {&kCidr}, &kCidr, masked},
    {"prefixLength", Member, {&kCidr}, &kInt, prefix_length},
    {"string", Global, {&kCidr}, &kString, network_text},

    {"validate", Member, {&kFormat, &kString}, &kOptionalProblems, validate, Price::Validate},
    {"format.named", Global, {&kString}, &kOptionalFormat, named_format},
    {"format.dns1123Label", Global, {}, &kFormat, constant_format},
    {"format.dns1123LabelPrefix", Global, {}, &kFormat, constant_format},
    {"format.dns1123Subdomain", Global, {}, &kFormat, constant_format},
    {"format.dns1123SubdomainPrefix", Global, {}, &kFormat, constant_format},
    {"format.dns1035Label", Global, {}, &kFormat, constant_format},
    {"format.dns1035LabelPrefix", Global, {}, &kFormat, constant_format},
    {"format.labelValue", Global, {}, &kFormat, constant_format},
    {"format.qualifiedName", Global, {}, &kFormat, constant_format},
    {"format.uri", Global, {}, &kFormat, constant_format},
    {"format.uuid", Global, {}, &kFormat, constant_format},
    {"format.byte", Global, {}, &kFormat, constant_format},
    {"format.date", Global, {}, &kFormat, constant_format},
    {"format.datetime", Global, {}, &kFormat, constant_format},
};

}  // namespace

Datum Datum::quantity(Arena& arena, std::string_view text) {
  return Quantity::parse(text) ? boxed(arena, Kind::Quantity, Spelling{text}) : error("a value is not a quantity");
}

std::string_view version_text(Datum version) { return version.content<Spelling>()->text; }

Datum Datum::semver(Arena& arena, std::string_view text) {
  return Semver::parse(text) ? boxed(arena, Kind::Semver, Spelling{text}) : error("a value is not a version");
}

Datum opaque_equal(Context& context, Datum left, Datum right) {
  switch (left.kind()) {
    case Kind::Format: return Datum::boolean(left.content<NamedFormat>() == right.content<NamedFormat>());
    case Kind::Url: return Datum::boolean(comparable_url(context, left) == comparable_url(context, right));
    case Kind::Ip:
    case Kind::Cidr: return Datum::boolean(*left.content<Cidr>() == *right.content<Cidr>());
    default:
      if (right.content<Spelling>()->computed == nullptr) return Datum::boolean(order(context, left, right) == 0);
      return Datum::error("Kubernetes cannot have the result of add() or sub() on the right of '=='; use compareTo()");
  }
}

uint64_t opaque_size(Datum value) {
  if (value.is(Kind::Format)) return value.content<NamedFormat>()->pattern_length;
  return (value.content<Cidr>()->prefix_length + 7) / 8;
}

std::span<const Overload> kubernetes_library() { return kKubernetes; }

}  // namespace kubelith::cel
