#include "core/base/formats.h"

#include <gtest/gtest.h>

#include <vector>

namespace kubelith {
namespace {

TEST(Formats, AcceptWhatTheServerAccepts) {
  const struct {
    const char* name;
    std::vector<const char*> good;
    std::vector<const char*> bad;
  } cases[] = {
      {"bsonobjectid", {"507f1f77bcf86cd799439011"}, {"507f1f77bcf86cd79943901"}},
      {"byte", {"aGVsbG8=", "YWJj"}, {"", "YQ", "YWJj\n"}},
      {"cidr", {"10.0.0.0/8", "010.0.0.0/08", "::1/128"}, {"10.0.0.0"}},
      {"creditcard", {"4111 1111 1111 1111", "378282246310005"}, {"4111 1111 1111 1112", "0"}},
      {"date", {"2024-02-29"}, {"2023-02-29"}},
      {"date-time", {"2024-02-29t23:59:59.123+01:00", "2024-01-01t10:00:00x5z"}, {"2024-02-29T12:00:00"}},
      {"duration", {"1h30m", "3 weeks", "0", "P1D"}, {"", "5", "2 years"}},
      {"email", {"a@b", "Jo (x) <a@b>", "\"a b\"@c", "g: a@b;", "a@[1.2.3.4]"}, {"a", "a..b@c", "g: a@b, c@d;"}},
      {"hexcolor", {"#fff", "a0b1c2"}, {"#ffff"}},
      {"hostname", {"a-b", "www.example.com", "é.éé", "x+y.co"}, {"ab-c", "a.b1", "1.2.3.4", "a.co."}},
      {"ipv4", {"01.2.3.4", "::ffff:1.2.3.4"}, {"::1"}},
      {"ipv6", {"::1"}, {"1.2.3.4", "fe80::1%a"}},
      {"isbn", {"080442957X", "978-0321751041"}, {"0321751044"}},
      {"mac", {"00:1a:2b:3c:4d:5e", "001a.2b3c.4d5e"}, {"001a2b3c4d5e", "00:1a:2b:3c:4d-5e"}},
      {"rgbcolor", {"rgb(255, 0,12)"}, {"rgb(256,0,0)", "rgb(01,0,0)"}},
      {"ssn", {"123-45-6789"}, {"123456789"}},
      {"uri", {"https://a.b/c?d#e", "/a"}, {"a.b/c"}},
      {"uuid4", {"f47ac10b58cc4372a5670e02b2c3d479"}, {"a3bb189e-8bf9-3888-9912-ace4e6543002"}},
  };
  for (const auto& row : cases) {
    const StringFormat* format = find_format(row.name, 34);
    ASSERT_NE(format, nullptr) << row.name;
    for (const char* text : row.good) EXPECT_TRUE(format->matches(text)) << row.name << ' ' << text;
    for (const char* text : row.bad) EXPECT_FALSE(format->matches(text)) << row.name << ' ' << text;
  }
}

TEST(Formats, ComeByRelease) {
  EXPECT_EQ(find_format("k8s-short-name", 34), nullptr);
  EXPECT_NE(find_format("k8s-short-name", 35), nullptr);
  EXPECT_EQ(find_format("int32", 37), nullptr);
}

}  // namespace
}  // namespace kubelith
