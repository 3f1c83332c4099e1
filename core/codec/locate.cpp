#include "core/codec/locate.h"

#include "core/codec/json_tokens.h"

namespace kubelith {
namespace {

// The text has been read once, so its syntax needs no checking.
class Locator {
 public:
  Locator(std::string_view json, bool at_key, bool keys_may_repeat)
      : at_key_(at_key), keys_may_repeat_(keys_may_repeat) {
    tokens_.open(json);
  }

  const char* find(std::span<const Step> steps) {
    found_ = tokens_.next();
    descend(found_, steps);
    return found_;
  }

 private:
  // Returns false once the rest of the text cannot matter.
  bool descend(const char* token, std::span<const Step> steps) {
    const bool is_container = *token == '{' || *token == '[';
    if (steps.empty() || !is_container) {
      if (!is_container && !at_key_) found_ = token;
      if (keys_may_repeat_) tokens_.skip_value(arena_, token, 0);
      return keys_may_repeat_;
    }
    const Step& step = steps.front();
    const bool in_object = *token == '{';
    for (size_t index = 0;; ++index) {
      token = tokens_.next();
      if (*token == ',') token = tokens_.next();
      if (*token == '}' || *token == ']') return keys_may_repeat_;
      const bool wanted = in_object ? tokens_.string(arena_, token) == step.name && step.kind != Step::Index
                                    : step.kind == Step::Index && index == step.index;
      if (wanted) found_ = token;
      if (in_object) {
        tokens_.next();
        token = tokens_.next();
      }
      if (!wanted) {
        tokens_.skip_value(arena_, token, 0);
      } else if (!descend(token, steps.subspan(1))) {
        return false;
      }
    }
  }

  JsonTokens tokens_;
  Arena arena_;
  const char* found_ = nullptr;
  bool at_key_;
  bool keys_may_repeat_;
};

}  // namespace

Position locate(const Document& document, const Object& object, std::span<const Step> steps, bool at_key) {
  const std::string_view json = document.source.json;
  if (object.begin == object.end) return {};
  Locator locator(json.substr(object.begin, object.end - object.begin), at_key, !document.notices.empty());
  return document.source.position(static_cast<uint32_t>(locator.find(steps) - json.data()));
}

}  // namespace kubelith
