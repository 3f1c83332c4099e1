#include <gtest/gtest.h>

#include <limits>

#include "core/base/quantity.h"
#include "core/base/semver.h"
#include "core/base/text.h"
#include "core/base/time.h"

namespace kubelith {
namespace {

struct AmountRow {
  const char* input;
  const char* output;
};

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

Quantity amount(std::string_view text) { return Quantity::parse(text).value(); }

TEST(Quantity, IsWrittenBackAsTheServerDoes) {
  const AmountRow rows[] = {
      {"0", "0"},
      {"0.0Gi", "0"},
      {"m", "0"},
      {"100m", "100m"},
      {"0.5", "500m"},
      {"1000", "1k"},
      {"1.5", "1500m"},
      {"1000m", "1"},
      {"1.5Gi", "1536Mi"},
      {"1024Ki", "1Mi"},
      {"0.5Ki", "512"},
      {"1.1Ki", "1126400m"},
      {"0.0001Ki", "102400u"},
      {"1e3", "1e3"},
      {"1e4", "10e3"},
      {"1E+3", "1E+3"},
      {"1e-2", "10e-3"},
      {"1E", "1E"},
      {"+1", "+1"},
      {"01", "01"},
      {"1.500", "1.500"},
      {"+8Ki", "8Ki"},
      {"-1.5", "-1500m"},
      {"0.1n", "1n"},
      {"-0.1n", "-1n"},
      {"0.9999999999", "1"},
      {"9Ei", "9223372036854775807"},
      {"7Ei", "7Ei"},
      {"1000E", "1"},
      {"1e2000000000", "100e1999999998"},
      {"1e-2000000000", "1e-9"},
      {"12345678901234567890123", "12345678901234567890123"},
  };
  for (const AmountRow& row : rows) EXPECT_EQ(amount(row.input).to_string(), row.output) << row.input;
  for (const char* text : {"", " 1", "1 ", "1K", "1ki", "1mi", "1e", "1e1.5", "1e3k", "1..", "--1", "0x1", "Ei", "a"}) {
    EXPECT_FALSE(Quantity::parse(text)) << text;
  }
}

TEST(Quantity, TheQuickTestNeverLies) {
  for (const char* text : {"0", "1", "100m", "256Mi", "1Gi", "2Ti", "16181432Ki"}) {
    EXPECT_TRUE(Quantity::is_canonical(text)) << text;
  }
  for (const char* number :
       {"", "0", "01", "1", "8", "1000", "1024", "1.5", "999999", "8388609", "999999999999999999"}) {
    for (const char* suffix : {"", "n", "u", "m", "k", "K", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei", "ki", "e3"}) {
      const std::string text = concat(number, suffix);
      if (!Quantity::is_canonical(text)) continue;
      EXPECT_EQ(amount(text).round_up_to_milli().to_string(), text);
    }
  }
}

TEST(Quantity, Orders) {
  const char* rising[] = {
      "-1e2000000000",       "-9Ei", "-1",           "-1n",         "0", "1n", "999m", "1", "1k", "1Ki", "1.5Gi", "9Ei",
      "9223372036854775808", "1e19", "1e2000000000", "2e2000000000"};
  for (size_t i = 0; i < std::size(rising); ++i) {
    for (size_t j = 0; j < std::size(rising); ++j) {
      EXPECT_TRUE((amount(rising[i]) <=> amount(rising[j])) == (i <=> j)) << rising[i] << " " << rising[j];
    }
  }
  EXPECT_TRUE(amount("0.5Ki") == amount("512000m"));
  EXPECT_TRUE(amount(std::string(100000, '9')) < amount("1e100000"));
}

TEST(Quantity, AddsAndSubtracts) {
  EXPECT_EQ((amount("1") + amount("100m")).to_string(), "1100m");
  EXPECT_EQ((Quantity() + amount("1Gi") + amount("1.5Gi")).to_string(), "2560Mi");
  EXPECT_EQ((amount("1Gi") - amount("1.5Gi")).to_string(), "-512Mi");
  EXPECT_TRUE((amount("1.5Gi") - amount("1536Mi")).is_zero());
  EXPECT_EQ((Quantity::from_int(kLargest) + amount("1")).to_string(), "9223372036854775808");
  EXPECT_EQ((amount("100E") - amount("1n")).to_string(), std::string(29, '9') + "n");
  EXPECT_TRUE(amount("1e2000000000") + amount("1") > amount("1e2000000000"));
}

TEST(Quantity, RoundsAwayFromZero) {
  EXPECT_EQ(amount("1001m").value(), 2);
  EXPECT_EQ(amount("-1001m").value(), -2);
  EXPECT_EQ(amount("1.5Ki").milli_value(), 1536000);
  EXPECT_EQ(amount("1e30").value(), kLargest);
  EXPECT_EQ(amount("1001u").round_up_to_milli().to_string(), "2m");
  EXPECT_EQ(amount("0.0001Ki").round_up_to_milli().to_string(), "103m");
  EXPECT_EQ(amount("2k").as_int64(), 2000);
  for (const char* text : {"1000m", "1.5Gi", "1e19"}) EXPECT_FALSE(amount(text).as_int64()) << text;
  EXPECT_DOUBLE_EQ(amount("-1.5Ki").approximate(), -1536);
}

TEST(Time, ParsesAsGoDoes) {
  const AmountRow rows[] = {
      {"2024-02-29T23:59:59Z", "2024-02-29T23:59:59Z"},
      {"2024-01-01T0:00:00,50+01:30", "2023-12-31T22:30:00.5Z"},
      {"1969-12-31T23:59:59.1234567891-24:00", "1970-01-01T23:59:59.123456789Z"},
      {"0000-01-01T00:00:00+01:00", "-0001-12-31T23:00:00Z"},
  };
  for (const AmountRow& row : rows) EXPECT_EQ(format_rfc3339_nano(parse_rfc3339(row.input).value()), row.output);
  for (const char* text : {"", "2024-01-01", "2023-02-29T00:00:00Z", "2024-01-01t00:00:00z", "2024-01-01T24:00:00Z",
                           "2024-01-01T00:00:60Z", "2024-01-01T00:00:00", "2024-01-01T00:00:00.Z",
                           "2024-01-01T00:00:00+0100", "2024-01-01T00:00:00+25:00", "2024-00-01T00:00:00Z"}) {
    EXPECT_FALSE(parse_rfc3339(text)) << text;
  }
  EXPECT_TRUE(parse_rfc3339("0001-01-01T00:00:00Z") == kZeroTime);
  EXPECT_FALSE(parse_rfc3339_micro("2024-01-01T00:00:00Z"));
  EXPECT_EQ(format_rfc3339_micro(parse_rfc3339_micro("2024-01-01T00:00:00.000120Z").value()),
            "2024-01-01T00:00:00.000120Z");
  EXPECT_EQ(format_rfc3339({1700000000, 999}), "2023-11-14T22:13:20Z");
}

TEST(Time, CivilDatesFollowEachOther) {
  CivilDate date{-401, 1, 1};
  for (int64_t days = days_from_civil(date); date.year < 2; ++days) {
    const CivilDate found = civil_from_days(days);
    ASSERT_TRUE(found.year == date.year && found.month == date.month && found.day == date.day) << days;
    ASSERT_EQ(days_from_civil(date), days);
    if (++date.day > days_in_month(date.year, date.month)) date = {date.year + date.month / 12, date.month % 12 + 1, 1};
  }
  EXPECT_EQ(civil_from_seconds(-1).weekday, 3);
}

TEST(Duration, ReadsAndWritesAsGoDoes) {
  const AmountRow rows[] = {
      {"0", "0s"},
      {"90m", "1h30m0s"},
      {"-1.5h", "-1h30m0s"},
      {"+.5s", "500ms"},
      {"1.s", "1s"},
      {"1500ns", "1.5µs"},
      {"1m1us", "1m0.000001s"},
      {"-9223372036854775808ns", "-2562047h47m16.854775808s"},
  };
  for (const AmountRow& row : rows) EXPECT_EQ(format_duration(parse_duration(row.input).value()), row.output);
  for (const char* text : {"", "-", "1", "s", ".s", "1d", "1s ", "1h-1m", "9223372036854775808ns", "2562048h"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
}

TEST(Semver, OrdersByPrecedence) {
  const char* rising[] = {"1.0.0-2", "1.0.0-10", "1.0.0-a", "1.0.0-a.1", "1.0.0-a.b", "1.0.0", "1.9.0+01", "1.10.0"};
  for (size_t i = 1; i < std::size(rising); ++i) {
    EXPECT_TRUE(Semver::parse(rising[i - 1]).value() < Semver::parse(rising[i]).value()) << rising[i];
  }
  EXPECT_TRUE(Semver::parse("1.0.0+a").value() == Semver::parse("1.0.0+b").value());
  for (const char* text : {"", "1.0", "v1.0.0", "01.0.0", "1.0.0-", "1.0.0-01", "1.0.0+", "1.0.0-a..b", "1.0.0.0"}) {
    EXPECT_FALSE(Semver::parse(text)) << text;
  }
}

TEST(Semver, Normalizes) {
  const AmountRow rows[] = {{"v1", "1.0.0"}, {"1.02", "1.2.0"}, {"01.00.00-a.1+b", "1.0.0-a.1+b"}};
  for (const AmountRow& row : rows) EXPECT_EQ(Semver::parse_normalized(row.input).value().to_string(), row.output);
  for (const char* text : {"", "v", "1.", "1.0-a", "1+a"}) EXPECT_FALSE(Semver::parse_normalized(text)) << text;
}

}  // namespace
}  // namespace kubelith
