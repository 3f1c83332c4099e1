#include <gtest/gtest.h>

#include "core/base/base64.h"
#include "core/base/ip.h"
#include "core/base/names.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/base/url.h"

namespace kubelith {
namespace {

struct Row {
  const char* input;
  const char* output;
};

TEST(Names, TakeTheirFormsAndNoOthers) {
  const std::string label(63, 'a');
  const std::string domain(253, 'a');
  // Examples are set apart by "|".
  const struct {
    bool (*test)(std::string_view);
    std::string good;
    std::string bad;
  } rows[] = {
      {is_dns1123_label, "a|1|a--b|" + label, "|A|-a|a-|a.b|a_b|é|a\n|a" + label},
      {is_dns1035_label, "a|a-1", "|1a|a-"},
      {is_dns1123_subdomain, "a|1.a-b.c|" + domain, "|.|a.|a..b|a.-b|a" + domain},
      {is_dns1123_subdomain_with_underscore, "_a._b.c|a_b", "_|__a|a_"},
      {is_wildcard_dns1123_subdomain, "*.a|*.a.b", "*|*.|a.b|*a.b|a.*.b"},
      {is_fully_qualified_domain_name, "a.b|a.b.", "|a|a.|a.b..|a.a" + label},
      {is_fully_qualified_name, "a.b.c", "a.b|a.b.c."},
      {is_domain_prefixed_path, "a/b|a.b/C/%2f:~", "a|a/|/b|A/b|a/b c|a/b?"},
      {is_qualified_name, "a|A_b.c|a.b/C|" + domain + "/" + label, "|/a|a/|A/b|a/b/c|_a|a" + label},
      {is_label_value, "|A|a_.-b", "a.|a/b|a b|a" + label},
      {is_path_segment_name, "|a:B c|...", ".|..|a/b|a%"},
      {is_path_segment_prefix, ".|..", "/|%"},
      {is_port_name, "a|1-a|abcdefghijklmno", "|80|1-1|a--b|-a|A|abcdefghijklmnop"},
      {is_config_map_key, ".a|a..b|-|_A", "|.|..|..a|a/b|a" + domain},
      {is_env_var_name, "a|.a|-_1", "|1a|..a|a=b"},
      {is_relaxed_env_var_name, "1| |..", "|a=b|é|a\tb"},
      {is_c_identifier, "_|a1", "|1a|a-b"},
      {is_http_header_name, "X-1|-", "|a_b|a:"},
      {is_percent, "0%|0200%", "|%|1|-1%|1.5%|1%%"},
      {is_uuid, "01234567-89ab-CDEF-0123-456789abcdef", "|01234567-89ab-cdef-0123-456789abcdeg"},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.good);
    for (const std::string_view text : split(row.good, '|')) EXPECT_TRUE(row.test(text)) << text;
    for (const std::string_view text : split(row.bad, '|')) EXPECT_FALSE(row.test(text)) << text;
  }
}

TEST(Base64, ReadsAsGoDoes) {
  const Row rows[] = {{"", ""}, {"YQ==", "a"}, {"YWI=", "ab"}, {"YWJj", "abc"}, {"//79/A==", "\xff\xfe\xfd\xfc"}};
  for (const Row& row : rows) {
    EXPECT_EQ(base64_decode(row.input), row.output);
    EXPECT_EQ(base64_decoded_size(row.input), std::string_view(row.output).size());
    EXPECT_EQ(base64_encode(row.output), row.input);
  }
  EXPECT_EQ(base64_decode("Y\r\nR=\n=\n"), "a");
  for (const char* text : {"YQ", "YQ=", "Y===", "====", "YQ==YQ==", "YW j", "-_-_", "YWJj="}) {
    EXPECT_FALSE(base64_decode(text)) << text;
  }
}

TEST(IpAddress, HasOneCanonicalText) {
  const Row rows[] = {
      {"10.0.0.1", "10.0.0.1"},
      {"::", "::"},
      {"0::1", "::1"},
      {"2001:DB8:0:0:1:0:0:1", "2001:db8::1:0:0:1"},
      {"1:2:3:4:5:6:7::", "1:2:3:4:5:6:7:0"},
      {"1:0:0:2:0:0:0:0", "1:0:0:2::"},
      {"::ffff:a00:1", "::ffff:10.0.0.1"},
      {"::10.0.0.1", "::a00:1"},
  };
  for (const Row& row : rows) EXPECT_EQ(IpAddress::parse(row.input).value().to_string(), row.output);
  for (const char* text : {"", "1.2.3", "1.2.3.256", "1.2.3.4.", " 1.2.3.4", ":", ":::", "1::2::3", ":1::", "::1:",
                           "1:2:3:4:5:6:7", "1:2:3:4:5:6:7::8", "1.2.3.4::", "::10000", "fe80::1%eth0"}) {
    EXPECT_FALSE(IpAddress::parse(text) || IpAddress::parse_sloppy(text)) << text;
  }
  for (const Row& row : {Row{"010.0.0.01", "10.0.0.1"}, Row{"::00001", "::1"}}) {
    EXPECT_FALSE(IpAddress::parse(row.input));
    EXPECT_EQ(IpAddress::parse_sloppy(row.input).value().to_string(), row.output);
  }
}

TEST(IpAddress, KnowsItsScope) {
  const Row rows[] = {
      {"0.0.0.0", "0"},          {"::", "0"},
      {"127.1.2.3", "L"},        {"::1", "L"},
      {"::ffff:127.0.0.1", "L"}, {"169.254.0.1", "u"},
      {"febf::1", "u"},          {"224.0.0.9", "Mm"},
      {"ff12::1", "Mm"},         {"224.0.1.1", "M"},
      {"255.255.255.255", ""},   {"10.0.0.1", "G"},
      {"fc00::1", "G"},          {"::ffff:0.0.0.1", "G"},
  };
  for (const Row& row : rows) {
    const IpAddress ip = IpAddress::parse(row.input).value();
    EXPECT_EQ(concat(ip.is_unspecified() ? "0" : "", ip.is_loopback() ? "L" : "", ip.is_multicast() ? "M" : "",
                     ip.is_link_local_multicast() ? "m" : "", ip.is_link_local_unicast() ? "u" : "",
                     ip.is_global_unicast() ? "G" : ""),
              row.output)
        << row.input;
  }
}

TEST(Cidr, MasksAndContains) {
  const Cidr range = Cidr::parse("10.97.2.3/12").value();
  EXPECT_TRUE(range.has_host_bits());
  EXPECT_EQ(range.masked().to_string(), "10.96.0.0/12");
  EXPECT_TRUE(range.contains(IpAddress::parse("10.111.255.255").value()));
  EXPECT_FALSE(range.contains(IpAddress::parse("10.112.0.0").value()));
  EXPECT_FALSE(range.contains(Cidr::parse("10.96.0.0/11").value()));
  EXPECT_TRUE(range.overlaps(Cidr::parse("10.96.0.0/11").value()));
  EXPECT_FALSE(Cidr::parse("::/0").value().contains(range));
  for (const char* text : {"10.0.0.0", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/+8", "10.0.0.0/08", "::/129"}) {
    EXPECT_FALSE(Cidr::parse(text)) << text;
  }
  EXPECT_EQ(Cidr::parse_sloppy("010.0.0.0/08").value().to_string(), "10.0.0.0/8");
}

TEST(Url, HasGosParts) {
  const Row rows[] = {
      {"HTTPS://u:p@a.b:80/c%2Fd?e=f#g%20", "https|u:p|a.b|80|/c/d|/c%2Fd|e=f|g "},
      {"http://[fe80::1%25en0]:/a b", "http|-|fe80::1%en0||/a b|/a%20b||"},
      {"mailto:a@b?c", "mailto|-|||||c|"},
      {"a/b:c", "|-|||a/b:c|a/b:c||"},
      {"//a", "|-|a|||||"},
  };
  for (const Row& row : rows) {
    const Url url = Url::parse(row.input).value();
    EXPECT_EQ(concat(url.scheme, '|', url.user.value_or("-"), '|', url.hostname(), '|', url.port(), '|', url.path, '|',
                     url.escaped_path(), '|', url.raw_query, '|', url.fragment),
              row.output);
  }
  for (const char* text : {":a", "1:a", "http://a b", "http://a:b", "http://[::1", "http://[a]", "http://%41", "/%4",
                           "/\n", "http://a b@c", "#%"}) {
    EXPECT_FALSE(Url::parse(text)) << text;
  }
  for (const char* text : {"", "a", "a/b", "http://a#b"}) EXPECT_FALSE(Url::parse_request_uri(text)) << text;
  EXPECT_EQ(Url::parse_request_uri("//a#b").value().path, "//a#b");
  const std::vector<std::pair<std::string, std::string>> pairs = {{"a", "b c"}, {"a", ""}, {"=", "=="}};
  EXPECT_EQ(Url::parse("?a=b+c&&a&b;c&d=%&%3D===").value().query(), pairs);
}

TEST(Text, BuildsMessages) {
  EXPECT_EQ(concat("a", std::string("b"), 'c', -1, UINT64_MAX, uint8_t{7}), "abc-1184467440737095516157");
  EXPECT_EQ(quote("é\"\\\n\x1b\u00a0\xff"), "\"é\\\"\\\\\\n\\u001b\\u00a0\ufffd\"");
  EXPECT_EQ(quote(std::string(79, 'a') + "éé"), concat('"', std::string(79, 'a'), "é...\""));
  const std::string_view fields[] = {"replicas", "image", "images", "ip"};
  const Row rows[] = {{"Replica", "replicas"}, {"imgae", "image,images"}, {"IP", "ip"}, {"x", ""}, {"volume", ""}};
  for (const Row& row : rows) EXPECT_EQ(join(nearest(row.input, fields, 2), ","), row.output) << row.input;
}

TEST(Text, ReadsAndWritesNumbersAsGoDoes) {
  EXPECT_EQ(parse_int64("+007"), 7);
  EXPECT_EQ(parse_int64("-9223372036854775808"), INT64_MIN);
  for (const char* text : {"", "+", "+-1", " 1", "1_0", "9223372036854775808"}) EXPECT_FALSE(parse_int64(text)) << text;
  for (const char* text : {"0", "-0", "0.1", "0.000001", "1e-7", "1.5e-10", "1000000000000000.5",
                           "-123456789012345680000", "1e+21", "1.7976931348623157e+308"}) {
    EXPECT_EQ(format_double(std::stod(text)), text);
  }
}

TEST(Text, HandlesUtf8) {
  for (const char32_t character : {U'a', U'\u07ff', U'\u0800', U'\U0010ffff'}) {
    std::string text;
    append_utf8(text, character);
    size_t position = 0;
    EXPECT_TRUE(next_character(text, position) == character && position == text.size()) << text;
    EXPECT_EQ(count_characters(text), 1U);
  }
  for (const char* broken : {"\x80", "\xc0\x80", "\xe0\x80\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"}) {
    size_t position = 0;
    EXPECT_TRUE(next_character(broken, position) == 0xFFFD && position == 1);
  }
  EXPECT_EQ(trim_space("\u00a0\t a à\u3000\n"), "a à");
  std::string json;
  append_json_string(json, "é\"\x01\n<");
  EXPECT_EQ(json, R"("é\"\u0001\n<")");
}

TEST(Pattern, MatchesAsGoDoes) {
  const Pattern digits = Pattern::compile("[0-9]*").value();
  EXPECT_EQ(join(digits.find_all("12é3"), ","), "12,3");
  EXPECT_EQ(join(digits.find_all("ab1", 2), ","), ",");
  EXPECT_EQ(digits.find(""), "");
  EXPECT_FALSE(Pattern::compile("^a$").value().search("a\n"));
  EXPECT_EQ(Pattern::compile("(?<name>b+)[](?<]").value().find("abbPb<"), "b<");
  for (const char* source : {"(", "a{1001}", "(?=a)", "(?<!a)", "\\1", "\\C", "(?P<é>a)"}) {
    std::string error;
    EXPECT_FALSE(Pattern::compile(source, 37, &error)) << source;
    EXPECT_FALSE(error.empty());
  }
  EXPECT_FALSE(Pattern::compile(R"(\B)").value().search("aéa"));
  EXPECT_TRUE(Pattern::compile(R"(\B)").value().search("aééa"));
}

TEST(Pattern, TakesMoreNamesOfClassesFromRelease35) {
  constexpr std::pair<const char*, const char*> kFirstMatches[] = {{R"(\p{ASCII}+)", "a1"},
                                                                   {R"([\P{ascii}]+)", "É"},
                                                                   {R"(\p{Letter}+)", "Éa"},
                                                                   {R"(\p{Digit})", "1"},
                                                                   {R"(\p{^uppercase letter})", "a"},
                                                                   {R"(\pl+)", "Éa"},
                                                                   {R"([^\p{LC}]+)", "1"},
                                                                   {R"([\P{LC}]+)", "1"},
                                                                   {R"(\P{Cn}+)", "Éa1"},
                                                                   {R"(\p{LATIN}+)", "Éa"}};
  for (const auto& [source, match] : kFirstMatches) {
    EXPECT_FALSE(Pattern::compile(source, 34)) << source;
    EXPECT_EQ(Pattern::compile(source, 35).value().find("Éa1"), match) << source;
  }
  for (const char* source : {R"(\p{Alpha})", R"([+-\p{ASCII}])", R"(\p{})", R"(\p{L)", R"(\p)"})
    EXPECT_FALSE(Pattern::compile(source, 35)) << source;
}

TEST(Pattern, CompilesARunOfOptionalRepetitions) {
  std::string source = "^";
  for (int i = 0; i < 400; ++i) source += "a{0,1000}";
  const Pattern pattern = Pattern::compile(source + "b{1,2}?b?$").value();
  EXPECT_TRUE(pattern.search("aabbb"));
  EXPECT_FALSE(pattern.search("aabbbb"));
}

TEST(Pattern, HasLimitsOnItsSize) {
  constexpr std::tuple<const char*, int, const char*> kEdges[] = {{"a", 65'536, "64 KiB"},
                                                                  {R"(\p{Zl})", 2'000, "500,000"},
                                                                  {"a{1000}b", 500, "500,000"},
                                                                  {"a{99,100}b", 5'000, "500,000"}};
  for (const auto& [part, most, limit] : kEdges) {
    std::string source;
    for (int i = 0; i < most; ++i) source += part;
    EXPECT_TRUE(Pattern::compile(source)) << part;
    std::string error;
    EXPECT_FALSE(Pattern::compile(source + part, 37, &error));
    EXPECT_TRUE(Pattern::is_too_large(error) && error.ends_with(limit)) << error;
  }
}

}  // namespace
}  // namespace kubelith
