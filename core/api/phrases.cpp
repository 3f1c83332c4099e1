#include "core/api/phrases.h"

#include "core/base/text.h"

namespace kubelith::api {
namespace {

struct StockPhrase {
  std::string_view rule;
  std::string_view limit_follows;  // the words of kubelith's message after which its limit stands, if it has one
  std::string_view before;
  std::string_view after = {};
};

// One that starts with "should" is said of the field.
constexpr StockPhrase kStockPhrases[] = {
    {"immutable", "", "field is immutable"},
    {"schema-range", "use at most ", "should be less than or equal to "},
    {"schema-range", "use at least ", "should be greater than or equal to "},
    {"schema-range", "use less than ", "should be less than "},
    {"schema-range", "use more than ", "should be greater than "},
    {"schema-length", "use at most ", "may not be more than ", " bytes"},
    {"schema-length", "use at least ", "should be at least ", " chars long"},
    {"schema-items", "give at most ", "must have at most ", " items"},
    {"schema-items", "give at least ", "should have at least ", " items"},
    {"schema-pattern", "", "should match"},
};

}  // namespace

std::string message_with_phrase(const Finding& finding) {
  for (const StockPhrase& phrase : kStockPhrases) {
    const size_t place = finding.message.rfind(phrase.limit_follows);
    if (phrase.rule != finding.rule || place == std::string::npos) continue;
    const std::string limit = finding.message.substr(place + phrase.limit_follows.size());
    const std::string subject = phrase.before.starts_with("should") ? finding.field + " in body " : "";
    return concat(subject, phrase.before, limit, phrase.after, ": ", finding.message);
  }
  return finding.message;
}

}  // namespace kubelith::api
