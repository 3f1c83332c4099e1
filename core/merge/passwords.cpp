#include "core/merge/passwords.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/codec/writer.h"
#include "core/merge/values.h"

namespace kubelith::merge {
namespace {

bool is_letter_or_digit(char c) { return is_ascii_letter(c) || is_ascii_digit(c); }
bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_any_of(char c, std::string_view characters) { return characters.find(c) != std::string_view::npos; }

// Where `word` starts if the key ends in it, in any case and with any separators. Else npos.
size_t start_of_ending(std::string_view key, std::string_view word) {
  size_t at = key.size();
  for (size_t left = word.size(); left > 0; --left) {
    while (at > 0 && !is_letter_or_digit(key[at - 1])) --at;
    if (at == 0 || ascii_lower(key[at - 1]) != word[left - 1]) return std::string_view::npos;
    --at;
  }
  return at;
}

// The last word counts, since `secretName` and `tokenPath` hold no secret.
Secrecy secrecy_of_key(std::string_view key) {
  const auto ends_in = [&](std::string_view word) { return start_of_ending(key, word) != std::string_view::npos; };
  if (key.find("stringData") != std::string_view::npos) return Secrecy::Whole;
  for (const std::string_view word : {"password", "passwords", "passwd", "passphrase", "pwd", "token", "apikey",
                                      "privatekey", "clientsecret", "dsn"}) {
    if (ends_in(word)) return Secrecy::Password;
  }
  // As in `dbPass` and `DB_PASS`, but not `bypass`.
  if (const size_t at = start_of_ending(key, "pass"); at != std::string_view::npos) {
    const bool starts_word =
        at == 0 || !is_ascii_letter(key[at - 1]) || (is_capital(key[at]) && !is_capital(key[at - 1]));
    if (starts_word) return Secrecy::Password;
  }
  // A bare `key` is that of a label or a toleration.
  const bool is_key = ends_in("key") && key != "key" && !ends_in("publickey");
  return is_key || ends_in("secret") || ends_in("credential") || ends_in("credentials") ? Secrecy::IfGenerated
                                                                                        : Secrecy::None;
}

// A variable, a template's action, or what is hidden or encrypted already.
bool starts_with_placeholder(std::string_view text) {
  for (const std::string_view start : {"${", "$(", "{{", "ENC[", "(hidden"}) {
    if (text.starts_with(start)) return true;
  }
  return false;
}

bool is_password(std::string_view text, Secrecy secrecy) {
  if (secrecy == Secrecy::None || text.empty() || starts_with_placeholder(text)) return false;
  if (secrecy == Secrecy::IfGenerated) return looks_generated(text);
  return secrecy == Secrecy::Whole || (text != "true" && text != "false" && text != "null");
}

// It parses no format, so that it serves YAML, JSON, INI and shell alike. Where in doubt it takes too much.
class PasswordScanner {
 public:
  explicit PasswordScanner(std::string_view text)
      : text_(text), holds_secret_(has("kind: Secret\n") || has(R"("kind":"Secret")")) {}

  // A part of the text, after the last. Empty at the end.
  std::string_view next() {
    while ((at_ = text_.find_first_of(":= ", at_)) != std::string_view::npos) {
      const std::string_view password = at_mark(at_++);
      if (password.empty()) continue;
      at_ = std::max(at_, static_cast<size_t>(password.data() - text_.data()) + password.size());
      return password;
    }
    return {};
  }

 private:
  bool has(std::string_view part) const { return text_.find(part) != std::string_view::npos; }
  size_t first_of(std::string_view ends, size_t from) const {
    return std::min(text_.find_first_of(ends, from), text_.size());
  }
  size_t first_not_of(std::string_view skipped, size_t from) const {
    return std::min(text_.find_first_not_of(skipped, from), text_.size());
  }
  std::string_view between(size_t begin, size_t end) const { return text_.substr(begin, end - begin); }

  std::string_view at_mark(size_t mark) {
    constexpr std::string_view kPemLabel = " PRIVATE KEY-----";
    const std::string_view rest = text_.substr(mark);
    if (rest.starts_with("://")) return in_url(mark + 3);
    if (rest.starts_with(kPemLabel)) return in_pem(mark + kPemLabel.size());
    const std::string_view key = key_before(mark);
    if (key.empty()) return {};
    if (rest[0] == '=') return value_after(mark, secrecy_of_key(key), " \t\r\n&;");
    if (rest[0] == ':') return after_colon(key, mark);
    const bool is_flag_with_value = key.starts_with("--") && text_[mark - 1] == key.back() && !rest.starts_with(" -");
    return is_flag_with_value ? value_after(mark, secrecy_of_key(key), " \t\r\n") : "";
  }

  std::string_view in_url(size_t start) const {
    const std::string_view authority = between(start, first_of("/ \t\r\n\"", start));
    const size_t colon = authority.find(':');
    const size_t end = authority.rfind('@');
    if (end == std::string_view::npos || colon > end) return {};
    const std::string_view password = between(start + colon + 1, start + end);
    return is_password(password, Secrecy::Password) ? password : "";
  }

  std::string_view in_pem(size_t start) {
    const size_t end = std::min(text_.find("-----END", start), text_.size());
    // The last line has the same label as the first.
    at_ = std::min(text_.find("KEY", end), text_.size());
    return trim_space(between(start, end));
  }

  // It may be in quotes, and those may be escaped.
  std::string_view key_before(size_t mark) const {
    constexpr size_t kLongestGap = 32;
    size_t end = mark;
    while (end > 0 && mark - end < kLongestGap && text_[mark] != ' ' && is_any_of(text_[end - 1], " \"'\\")) --end;
    size_t begin = end;
    while (begin > 0 && (is_letter_or_digit(text_[begin - 1]) || is_any_of(text_[begin - 1], "_-."))) --begin;
    return between(begin, end);
  }

  std::string_view after_colon(std::string_view key, size_t mark) {
    // In "vault-token:1.2" the colon assigns nothing.
    const bool ends_key = mark + 1 == text_.size() || is_any_of(text_[mark + 1], " \t\r\n") || text_[mark - 1] == '"';
    if (!ends_key) return {};
    const Secrecy announced = std::exchange(announced_, Secrecy::None);
    const size_t start = first_not_of(" \t", mark + 1);
    if (key == "name" || key == "path") announced_ = secrecy_of_key(scalar_at(start, " \r\n,}"));
    const Secrecy secrecy = key == "value"                   ? announced
                            : key == "data" && holds_secret_ ? Secrecy::Whole
                                                             : secrecy_of_key(key);
    if (secrecy == Secrecy::None || start == text_.size()) return {};
    const bool has_members = is_any_of(text_[start], "\r\n{");
    if (has_members && secrecy != Secrecy::Whole) {
      announced_ = secrecy;
      return {};
    }
    if (is_any_of(text_[start], "\r\n|>")) return block_below(key, start);
    return value_after(mark, secrecy, secrecy == Secrecy::IfGenerated ? " \r\n,}" : "\r\n");
  }

  std::string_view value_after(size_t mark, Secrecy secrecy, std::string_view ends) const {
    if (secrecy == Secrecy::None) return {};
    const size_t start = first_not_of(" \t", mark + 1);
    const std::string_view rest = text_.substr(start);
    if (starts_with_placeholder(rest) || rest.starts_with("true,") || rest.starts_with("false,")) return {};
    const std::string_view value = scalar_at(start, ends);
    return is_password(value, secrecy) ? value : "";
  }

  // What is inside its quotes, or else reaches up to one of `ends`.
  std::string_view scalar_at(size_t start, std::string_view ends) const {
    if (start == text_.size() || !is_any_of(text_[start], "\"'")) return between(start, first_of(ends, start));
    const char quote = text_[start];
    size_t end = start + 1;
    while (end < text_.size()) {
      const bool is_escape = quote == '"' ? text_[end] == '\\' : text_.substr(end).starts_with("''");
      if (!is_escape && text_[end] == quote) break;
      end += is_escape ? 2 : 1;
    }
    return between(start + 1, std::min(end, text_.size()));
  }

  // The lines that are indented further than the key. `start` is at a block's header, or at the end of the key's line.
  std::string_view block_below(std::string_view key, size_t start) const {
    const size_t header_end = first_of("\r\n", start);
    // A password may start like a header.
    if (first_not_of("|>+-0123456789 ", start) < header_end) return between(start, header_end);
    const auto key_start = static_cast<size_t>(key.data() - text_.data());
    const size_t column = key_start - (text_.find_last_of("\r\n", key_start) + 1);
    size_t end = header_end;
    for (size_t next = 0; (next = first_not_of(" \r\n", end)) < text_.size(); end = first_of("\r\n", next)) {
      if (next - (text_.find_last_of("\r\n", next) + 1) <= column) break;
    }
    return trim_space(between(header_end, end));
  }

  std::string_view text_;
  bool holds_secret_;
  size_t at_ = 0;
  Secrecy announced_ = Secrecy::None;  // by the last key, for a `value` that comes next
};

}  // namespace

Secrecy secrecy_of_member(Value object, std::string_view name, Secrecy of_object) {
  if (of_object == Secrecy::Whole || (name == "data" && object.get("kind").as_string() == "Secret"))
    return Secrecy::Whole;
  if (name != "value") return secrecy_of_key(name);
  // As in a container's `env`, the parameters of a chart, or a JSON patch.
  const Secrecy by_sibling =
      std::max(secrecy_of_key(object.get("name").as_string()), secrecy_of_key(object.get("path").as_string()));
  return std::max(of_object, by_sibling);
}

bool looks_generated(std::string_view text) {
  constexpr size_t kShortestGenerated = 8;
  const auto has_digit = [](std::string_view part) { return std::any_of(part.begin(), part.end(), is_ascii_digit); };
  if (text.size() < kShortestGenerated) return false;
  if (has_digit(text) && std::any_of(text.begin(), text.end(), is_capital) &&
      std::any_of(text.begin(), text.end(), [](char c) { return c >= 'a' && c <= 'z'; }))
    return true;
  for (auto start = text.begin();; ++start) {
    const std::string_view word(start, std::find_if_not(start, text.end(), is_letter_or_digit));
    if (word.size() >= kShortestGenerated && has_digit(word) && std::any_of(word.begin(), word.end(), is_ascii_letter))
      return true;
    start += static_cast<ptrdiff_t>(word.size());
    if (start == text.end()) return false;
    if (!is_any_of(*start, " ./_-:")) return true;
  }
}

std::string with_passwords_replaced(std::string_view text, const StandIn& stand_in) {
  std::string shown;
  size_t copied = 0;
  PasswordScanner scanner(text);
  for (std::string_view password = scanner.next(); !password.empty(); password = scanner.next()) {
    const auto start = static_cast<size_t>(password.data() - text.data());
    shown.append(text.substr(copied, start - copied)).append(stand_in(password));
    copied = start + password.size();
  }
  return shown.append(text.substr(copied));
}

Value with_passwords_replaced(Arena& arena, Value value, Secrecy secrecy, const StandIn& stand_in) {
  if (is_object(value)) {
    ObjectDraft draft(arena, value);
    for_each_slot(value, [&](const Slot& slot, Value member) {
      const Value shown =
          with_passwords_replaced(arena, member, secrecy_of_member(value, slot.name, secrecy), stand_in);
      if (!identical(shown, member)) draft.set(slot, shown);
    });
    return draft.is_changed() ? draft.finish() : value;
  }
  if (is_list(value)) {
    std::string_view last;
    return with_items_changed(arena, value, [&](Value item) {
      const std::string_view flag = std::exchange(last, item.as_string());
      const bool is_of_flag =
          flag.starts_with('-') && flag.find('=') == std::string_view::npos && !last.starts_with('-');
      return with_passwords_replaced(arena, item, is_of_flag ? std::max(secrecy, secrecy_of_key(flag)) : secrecy,
                                     stand_in);
    });
  }
  std::string_view text = value.as_string();
  if (secrecy != Secrecy::None && (value.is(Value::Kind::Int) || value.is(Value::Kind::Double))) {
    std::string digits;
    write_json(digits, value);
    text = arena.copy(digits);
  }
  if (is_password(text, secrecy)) return Value::string(arena, stand_in(text));
  const std::string shown = with_passwords_replaced(text, stand_in);
  return shown == text ? value : Value::string(arena, arena.copy(shown));
}

std::string with_passwords_hidden(std::string_view text) {
  return with_passwords_replaced(text, [](std::string_view /*password*/) { return std::string_view("(hidden)"); });
}

std::vector<std::string_view> passwords_in(Arena& arena, Value value, Secrecy secrecy) {
  std::vector<std::string_view> passwords;
  with_passwords_replaced(arena, value, secrecy,
                          [&](std::string_view password) { return passwords.emplace_back(password); });
  return passwords;
}

}  // namespace kubelith::merge
