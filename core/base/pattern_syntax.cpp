#include "core/base/pattern_syntax.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith {
namespace {

// Go 1.25 takes Unicode's long names for classes, and any name in any case.
constexpr uint8_t kLooseClassNames = 35;
// RE2's budget bounds the program, but not the time to make it, nor the trees that come before it.
constexpr size_t kMostBytes = size_t{64} << 10;
constexpr size_t kMostWeight = 500'000;
constexpr size_t kUnicodeClassWeight = 250;
// RE2 joins a?a?a? into a{0,3}, which takes it quadratic time. Past this weight, empty groups keep repetitions apart.
constexpr size_t kWeightToSeparate = 4'000;

constexpr std::string_view kCategoryNames =
    " letter=l casedletter=lc uppercaseletter=lu lowercaseletter=ll titlecaseletter=lt modifierletter=lm otherletter=lo"
    " mark=m combiningmark=m nonspacingmark=mn spacingmark=mc enclosingmark=me"
    " number=n decimalnumber=nd digit=nd letternumber=nl othernumber=no"
    " punctuation=p punct=p connectorpunctuation=pc dashpunctuation=pd openpunctuation=ps closepunctuation=pe"
    " initialpunctuation=pi finalpunctuation=pf otherpunctuation=po"
    " symbol=s mathsymbol=sm currencysymbol=sc modifiersymbol=sk othersymbol=so"
    " separator=z spaceseparator=zs lineseparator=zl paragraphseparator=zp"
    " other=c control=cc cntrl=cc format=cf surrogate=cs privateuse=co unassigned=cn ";

// A class that RE2 has no name for. Each part starts with a class, so that it cannot become the end of a range.
struct ComposedClass {
  std::string_view name;
  std::string_view members;
  std::string_view others;
};
constexpr ComposedClass kComposedClasses[] = {
    {"ascii", R"(\P{Any}[:ascii:])", R"(\P{Any}[:^ascii:])"},
    {"lc", R"(\p{Lu}\p{Ll}\p{Lt})", R"(\p{Lm}\p{Lo}\pM\pN\pP\pS\pZ\pC)"},
    {"assigned", R"(\pL\pM\pN\pP\pS\pZ\pC)", R"(\P{Any})"},
};

std::string short_class_name(std::string_view written) {
  std::string name = ascii_lower(written);
  std::erase_if(name, [](char c) { return c == '_' || c == '-' || c == ' '; });
  const size_t row = kCategoryNames.find(concat(' ', name, '='));
  if (row == std::string_view::npos) return name;
  const std::string_view rest = kCategoryNames.substr(row + name.size() + 2);
  return std::string(rest.substr(0, rest.find(' ')));
}

// `escape` is as \pL, \p{Letter} or \P{^Letter}.
std::string loosely_named_class(std::string_view escape, bool is_in_brackets) {
  std::string_view written = escape[2] == '{' ? escape.substr(3, escape.size() - 4) : escape.substr(2);
  bool is_negated = (escape[1] == 'P') != take_char(written, '^');
  std::string name = short_class_name(written);
  if (name.empty() || !is_ascii_letter(name[0])) return std::string(escape);
  if (name == "cn") {
    name = "assigned";
    is_negated = !is_negated;
  }
  for (const ComposedClass& composed : kComposedClasses) {
    if (composed.name != name) continue;
    if (is_in_brackets) return std::string(is_negated ? composed.others : composed.members);
    return concat(is_negated ? "[^" : "[", composed.members, ']');
  }
  name[0] = static_cast<char>(name[0] - 'a' + 'A');
  return concat(is_negated ? "\\P{" : "\\p{", name, '}');
}

// Of a repetition such as {2,5}, from just after its brace. RE2 refuses one over 1,000.
size_t most_repeats(std::string_view text) {
  std::string_view count = take_digits(text);
  if (take_char(text, ',') && !text.starts_with('}')) count = take_digits(text);
  return text.starts_with('}') ? static_cast<size_t>(std::min<int64_t>(parse_int64(count).value_or(0), 1000)) : 0;
}

}  // namespace

TranslatedPattern in_re2_syntax(std::string_view source, uint8_t release) {
  if (source.size() > kMostBytes) return {"", "pattern too large: it is over the limit of 64 KiB"};
  constexpr size_t kNone = std::string_view::npos;
  std::string out;
  size_t brackets_start = kNone;
  size_t weight = 0;
  for (size_t i = 0, size = 0; i < source.size(); i += size) {
    const std::string_view rest = source.substr(i);
    const bool is_in_brackets = brackets_start != kNone;
    size = rest[0] == '\\' ? 2 : 1;
    if (rest.starts_with("\\C")) return {"", "invalid escape sequence: \\C"};
    if (rest.starts_with("\\Q")) {
      size = rest.substr(0, rest.find("\\E")).size();
    } else if (rest.size() > 2 && (rest.starts_with("\\p") || rest.starts_with("\\P"))) {
      weight += kUnicodeClassWeight;
      size = rest[2] == '{' ? std::min(rest.find('}'), rest.size() - 1) + 1 : 3;
      if (release >= kLooseClassNames && (rest[2] != '{' || rest[size - 1] == '}')) {
        out += loosely_named_class(rest.substr(0, size), is_in_brackets);
        continue;
      }
    } else if (is_in_brackets && rest.starts_with("[:")) {
      if (const size_t end = rest.substr(0, sizeof "[:^xdigit:]").find(":]"); end != kNone) size = end + 2;
    } else if (is_in_brackets) {
      if (rest[0] == ']' && i > brackets_start) brackets_start = kNone;
    } else if (rest[0] == '{') {
      weight += most_repeats(rest.substr(1));
    } else if (rest[0] == '}' || (rest[0] == '?' && !out.ends_with('('))) {
      if (rest[0] == '?') ++weight;
      if (weight > kWeightToSeparate && rest.find_first_not_of("*+?{", 1) == 1) {
        out += concat(rest[0], "(?:)");
        continue;
      }
    } else if (rest[0] == '[') {
      brackets_start = i + (rest.starts_with("[^") ? 2 : 1);
    } else if (rest.starts_with("(?P<") || (rest.starts_with("(?<") && rest.find_first_not_of("=!", 3) == 3)) {
      // Older RE2 knows only the first spelling, and all take letters that Go does not.
      size = std::min(rest.find('>'), rest.size());
      const std::string_view name = rest.substr(0, size).substr(rest.find('<') + 1);
      if (!std::all_of(name.begin(), name.end(), is_ascii)) return {"", "invalid named capture group"};
      out += concat("(?P<", name);
      continue;
    }
    out += rest.substr(0, size);
  }
  if (weight > kMostWeight) return {"", "pattern too large: its repetitions are over the limit of 500,000"};
  return {std::move(out), ""};
}

}  // namespace kubelith
