#include "core/run/render/confidences.h"

#include <algorithm>

#include "core/base/base64.h"
#include "core/base/text.h"
#include "core/codec/json_reader.h"
#include "core/codec/writer.h"
#include "core/merge/passwords.h"
#include "core/merge/values.h"
#include "core/run/render/sources.h"

namespace kubelith::render {
namespace {

constexpr size_t kShortestSecret = 6;
// A message may cut a long value short, so this much of its start gives it away.
constexpr size_t kTellingStart = 24;

bool is_alphanumeric(char c) { return is_ascii_letter(c) || is_ascii_digit(c); }

// A default such as "postgres" or "change-me" is also an image's name, or a word of a message.
bool could_stand_anywhere(std::string_view text) {
  constexpr size_t kLongestWord = 15;
  const auto is_small_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  if (std::all_of(text.begin(), text.end(), is_small_letter)) return text.size() <= kLongestWord;
  return std::all_of(text.begin(), text.end(),
                     [&](char c) { return is_small_letter(c) || c == '-' || c == '_' || c == '.'; });
}

}  // namespace

bool names_secret(std::string_view text) {
  const std::string lower = ascii_lower(text);
  for (const std::string_view word : {"pass", "pwd", "secret", "token", "credential", "apikey", "api_key", "api-key",
                                      "accesskey", "privatekey", "dsn"}) {
    if (lower.find(word) != std::string::npos) return true;
  }
  return false;
}

void Confidences::add_form(std::string_view form) {
  if (form.size() < kShortestSecret) return;
  const std::lock_guard lock(mutex_);
  forms_.emplace(form);
}

void Confidences::add(std::string_view secret) {
  if (secret.size() < kShortestSecret) return;
  add_form(base64_encode(secret));
  for (const std::string_view whole_line : split(secret, '\n')) {
    const std::string_view line = trim_space(whole_line);
    add_form(line);
    std::string json;
    append_json_string(json, line);
    add_form(std::string_view(json).substr(1, json.size() - 2));
  }
}

void Confidences::add_all(Value value) {
  add(scalar_text(value));
  for (const Value item : value.items()) add_all(item);
  value.for_each_member([&](std::string_view /*key*/, Value member) { add_all(member); });
}

void Confidences::add_passwords(Value values) {
  Arena arena;
  for (const std::string_view password : merge::passwords_in(arena, values)) {
    const std::vector<std::string_view> lines = split(trim_space(password), '\n');
    for (const std::string_view whole_line : lines) {
      // Other files have the same lines as a file of settings does.
      const std::string_view line = trim_space(whole_line);
      const bool is_setting = lines.size() > 1 && line.find_first_of(" :") != std::string_view::npos;
      if (!is_setting && !could_stand_anywhere(line)) add(line);
    }
    if (lines.size() > 1) add_form(base64_encode(password));
  }
}

void Confidences::add_suspects(Value values, bool is_below_secret_key) {
  for (const Value item : values.items()) add_suspects(item, is_below_secret_key);
  // As in a container's `env`, the key may be the value of `name`.
  const bool is_named_secret = is_below_secret_key || names_secret(values.get("name").as_string());
  values.for_each_member(
      [&](std::string_view key, Value member) { add_suspects(member, is_named_secret || names_secret(key)); });

  const std::string text = scalar_text(values);
  if (!is_below_secret_key && !merge::looks_generated(text)) return;
  add(text);
  // A parser that stumbles over the value quotes only a part of it.
  for (auto word = text.begin(); word != text.end();) {
    const auto end = std::find_if_not(word, text.end(), is_alphanumeric);
    const std::string_view part(word, end);
    if (is_below_secret_key || merge::looks_generated(part)) add_form(part);
    word = std::find_if(end, text.end(), is_alphanumeric);
  }
}

// The forms are sorted, so one that shares the most with the text stands right before or after it.
size_t Confidences::match_at_start(std::string_view text) const {
  const auto shared_with = [&](std::string_view form) {
    return static_cast<size_t>(std::mismatch(form.begin(), form.end(), text.begin(), text.end()).first - form.begin());
  };
  while (text.size() >= kShortestSecret) {
    const auto after = forms_.upper_bound(text);
    const size_t ahead = after != forms_.end() ? shared_with(*after) : 0;
    const size_t behind = after != forms_.begin() ? shared_with(*std::prev(after)) : 0;
    if (std::max(ahead, behind) >= kTellingStart) return std::max(ahead, behind);
    if (behind > 0 && behind == std::prev(after)->size()) return behind;
    // Only a form that is a start of the one before can still match.
    text = text.substr(0, behind);
  }
  return 0;
}

std::string Confidences::hidden(std::string_view text) const {
  const std::lock_guard lock(mutex_);
  const auto splits_word = [&](size_t at) {
    const bool follows_escape = at > 1 && text[at - 2] == '\\';
    return at > 0 && at < text.size() && is_alphanumeric(text[at - 1]) && is_alphanumeric(text[at]) && !follows_escape;
  };
  std::string shown;
  for (size_t at = 0; at < text.size();) {
    const size_t size = splits_word(at) ? 0 : match_at_start(text.substr(at));
    if (size == 0 || (size < kTellingStart && splits_word(at + size))) {
      shown += text[at++];
    } else {
      shown += "(hidden)";
      at += size;
    }
  }
  return shown;
}

Value Confidences::hidden_in(Arena& arena, Value value) const {
  if (merge::is_list(value))
    return merge::with_items_changed(arena, value, [&](Value item) { return hidden_in(arena, item); });
  if (merge::is_object(value)) {
    merge::ObjectDraft draft(arena);
    value.for_each_member(
        [&](std::string_view key, Value member) { draft.set(arena.copy(hidden(key)), hidden_in(arena, member)); });
    return draft.finish();
  }
  const std::string text = scalar_text(value);
  const std::string shown = hidden(text);
  return shown == text ? value : Value::string(arena, arena.copy(shown));
}

std::string Confidences::hidden_in_json(std::string_view json) const {
  Arena arena;
  std::string shown;
  if (!json.empty()) write_json(shown, hidden_in(arena, read_json(arena, json)));
  return shown;
}

bool Confidences::empty() const {
  const std::lock_guard lock(mutex_);
  return forms_.empty();
}

}  // namespace kubelith::render
