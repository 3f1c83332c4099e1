#include <algorithm>

#include "core/base/text.h"
#include "core/run/render/tracing.h"

namespace kubelith::render {
namespace {

constexpr size_t kNoText = std::string_view::npos;
constexpr std::string_view kSourceComment = "# Source: ";
// How many lines around one are compared, to tell apart those of a template that look alike.
constexpr size_t kNeighbours = 8;
constexpr size_t kMostCandidates = 200;

// Whether a line of a template could have given `rendered`: its actions stand for any text.
bool could_give(std::string_view line, std::string_view rendered) {
  for (bool is_first = true;; is_first = false) {
    const size_t open = line.find("{{");
    const std::string_view literal = trim_space(line.substr(0, open));
    if (open == kNoText) return is_first ? literal == rendered : rendered.ends_with(literal);
    const size_t at = rendered.find(literal);
    if (at == kNoText || (is_first && (at != 0 || literal.empty()))) return false;
    rendered.remove_prefix(at + literal.size());
    const size_t close = line.find("}}", open);
    line.remove_prefix(close == kNoText ? line.size() : close + 2);
  }
}

// A dash counts as indentation, so that the first key of an item is level with the others.
size_t depth_of(std::string_view line) { return std::min(line.find_first_not_of(" -"), line.size()); }

// The line of a template that gave a line of the output, or 0.
size_t template_line(const Text& source, const Text& output, size_t line) {
  const auto gives = [&](size_t source_line, size_t output_line) {
    const std::string_view rendered = trim_space(output.line(output_line));
    return !rendered.empty() && could_give(source.line(source_line), rendered);
  };
  size_t best = 0;
  size_t best_score = 0;
  size_t candidates = 0;
  for (size_t candidate = 1; candidate <= source.line_count() && candidates < kMostCandidates; ++candidate) {
    if (!gives(candidate, line)) continue;
    ++candidates;
    size_t score = indentation_of(source.line(candidate)) == indentation_of(output.line(line)) ? 3 : 1;
    for (size_t distance = 1; distance <= kNeighbours; ++distance) {
      bool is_above = false;
      bool is_below = false;
      // A template has more lines than it gives, for its conditions and comments.
      for (size_t reach = 1; reach <= 2 * distance + 1; ++reach) {
        is_above |= reach < candidate && distance < line && gives(candidate - reach, line - distance);
        is_below |= gives(candidate + reach, line + distance);
      }
      score += size_t{is_above} + size_t{is_below};
    }
    if (score > best_score) best = candidate;
    best_score = std::max(best_score, score);
  }
  return best;
}

// The line of the key that holds the one at `line`, or 0.
size_t parent_line(const Text& output, size_t line) {
  const size_t depth = depth_of(output.line(line));
  for (--line; line > 0 && !output.line(line).starts_with("---"); --line) {
    const std::string_view text = output.line(line);
    if (depth_of(text) < depth && depth_of(text) < text.size() && text[depth_of(text)] != '#') return line;
  }
  return 0;
}

// Whether a value in a file of values could have become `rendered`.
bool could_become(Value value, Value rendered) {
  if (!is_mapping(value))
    return is_container(value) ? equal(value, rendered) : scalar_text(value) == scalar_text(rendered);
  // Several files are merged into one mapping.
  size_t members = 0;
  bool has_all = is_mapping(rendered);
  value.for_each_member([&](std::string_view name, Value member) {
    ++members;
    has_all = has_all && could_become(member, rendered.get(name));
  });
  return has_all && members > 0;
}

// Looks through files of values for the likeliest source of a rendered value.
class ValueSearch {
 public:
  // `actions` is the template's text around the value, if that is known.
  ValueSearch(Steps steps, Value wanted, std::string actions, bool has_template)
      : steps_(steps),
        wanted_(wanted),
        wanted_text_(scalar_text(wanted)),
        actions_(std::move(actions)),
        has_template_(has_template) {}

  void look_in(const Fragment& values) {
    values_ = &values;
    visit(values.value, ".Values", false);
  }

  std::optional<Place> best(bool at_key) const {
    return best_score_ > 0 ? std::optional(best_values_->locate(best_steps_, at_key)) : std::nullopt;
  }

 private:
  bool is_mentioned(const std::string& path) const {
    for (size_t at = actions_.find(path); at != kNoText; at = actions_.find(path, at + 1)) {
      const char next = at + path.size() < actions_.size() ? actions_[at + path.size()] : ' ';
      if (!is_ascii_letter(next) && !is_ascii_digit(next) && next != '.' && next != '_') return true;
    }
    return false;
  }

  size_t shared_steps() const {
    const auto is_like = [](const Step& a, const Step& b) {
      return (a.kind == Step::Index) == (b.kind == Step::Index) && a.name == b.name;
    };
    return static_cast<size_t>(
        std::mismatch(path_.rbegin(), path_.rend(), steps_.rbegin(), steps_.rend(), is_like).first - path_.rbegin());
  }

  // 0 for a value that is not the source.
  size_t score_of(Value value, bool is_named) const {
    constexpr size_t kNamedInTemplate = 100;
    const std::string text = scalar_text(value);
    const bool is_whole = (is_container(value) || !text.empty() || is_named) && could_become(value, wanted_);
    const bool is_part = !text.empty() && wanted_text_.find(text) != kNoText;
    if (is_named) return is_whole ? 2 * kNamedInTemplate + shared_steps() : is_part ? kNamedInTemplate : 0;
    if (!is_whole) return 0;
    // With nothing else to go by, a short text is too likely to be there by chance.
    constexpr size_t kShortestTellingText = 4;
    return shared_steps() > 0 || text.size() >= kShortestTellingText || (!has_template_ && text.size() > 1)
               ? 1 + shared_steps()
               : 0;
  }

  void visit(Value value, const std::string& path, bool is_named) {
    is_named = is_named || (!path_.empty() && is_mentioned(path));
    if (const size_t score = path_.empty() ? 0 : score_of(value, is_named); score > best_score_) {
      best_score_ = score;
      best_values_ = values_;
      best_steps_ = path_;
    }
    const auto enter = [&](Step step, Value member) {
      path_.push_back(step);
      visit(member, is_named ? "" : concat(path, '.', step.name), is_named);
      path_.pop_back();
    };
    for (size_t i = 0; i < value.items().size(); ++i) enter({Step::Index, {}, i}, value.items()[i]);
    value.for_each_member([&](std::string_view name, Value member) { enter({Step::Field, name}, member); });
  }

  Steps steps_;
  Value wanted_;
  std::string wanted_text_;
  std::string actions_;
  bool has_template_;
  const Fragment* values_ = nullptr;
  std::vector<Step> path_;
  const Fragment* best_values_ = nullptr;
  std::vector<Step> best_steps_;
  size_t best_score_ = 0;
};

class HelmTracer {
 public:
  HelmTracer(Sources& sources, const HelmTrace& trace, const Document& document, const Object& object)
      : sources_(sources),
        trace_(trace),
        document_(document),
        object_(object),
        file_(template_file(trace, document, object)) {}

  Place trace(Steps steps, bool at_key) const {
    while (!steps.empty() && value_at(object_.value, steps).is_absent()) steps = steps.first(steps.size() - 1);
    const Position rendered = locate(document_, object_, steps, at_key);
    if (file_ == trace_.place.file) return in_values(steps, at_key, "", false).value_or(trace_.place);

    // What came of toYaml or of a helper has no line of its own, but a key above it has.
    const Text& source = sources_.file(file_);
    size_t line = rendered.line;
    size_t found = template_line(source, *trace_.output, line);
    while (found == 0 && (line = parent_line(*trace_.output, line)) != 0)
      found = template_line(source, *trace_.output, line);
    const std::string_view text = source.line(found);
    const bool is_own_line = line == rendered.line;
    const size_t action = text.find("{{");
    const bool is_literal = is_own_line && (action == kNoText || rendered.column <= action) &&
                            !is_filled_below(source, found, steps, at_key);
    const bool is_after_actions = is_own_line && action != kNoText && is_written_out(text, steps);
    if (!is_literal && !is_after_actions && steps.size() > 1) {
      if (std::optional<Place> place = in_values(steps, at_key, actions_around(source, found, is_own_line), true))
        return *place;
    }
    const size_t column = is_literal                         ? rendered.column
                          : is_own_line && action != kNoText ? action + 1
                                                             : indentation_of(text) + 1;
    return {
        file_,
        {static_cast<uint32_t>(std::max<size_t>(found, 1)), static_cast<uint32_t>(std::min(column, text.size() + 1))}};
  }

 private:
  // A key whose whole content an action on the next line gives.
  bool is_filled_below(const Text& source, size_t line, Steps steps, bool at_key) const {
    return !at_key && is_container(value_at(object_.value, steps)) && source.line(line + 1).find("toYaml") != kNoText;
  }

  // In a line with several values, of which another is an action.
  bool is_written_out(std::string_view line, Steps steps) const {
    const std::string text = scalar_text(value_at(object_.value, steps));
    return !steps.empty() && !text.empty() && line.find(concat(steps.back().name, ": ", text)) != kNoText;
  }

  // A block is often inside a `with` or a `range` just above its key.
  static std::string actions_around(const Text& source, size_t line, bool is_own_line) {
    if (is_own_line && source.line(line).find(".Values") != kNoText) return std::string(source.line(line));
    std::string text;
    for (size_t near = line - std::min<size_t>(line, 1); near <= line + 2; ++near)
      text += concat(source.line(near), '\n');
    return text;
  }

  std::optional<Place> in_values(Steps steps, bool at_key, std::string actions, bool has_template) const {
    std::vector<Fragment> all = trace_.values;
    // A subchart's own values yield to those of the charts above it.
    const size_t given = all.size();
    for (std::string folder = folder_of(file_); !trace_.chart_folder.empty() && is_inside(folder, trace_.chart_folder);
         folder = folder_of(folder)) {
      const std::vector<Fragment> own = documents_of(sources_, joined(folder, "values.yaml"));
      all.insert(all.begin() + static_cast<ptrdiff_t>(given), own.begin(), own.end());
      if (folder == trace_.chart_folder) break;
    }
    ValueSearch search(steps, value_at(object_.value, steps), std::move(actions), has_template);
    for (const Fragment& values : all) search.look_in(values);
    return search.best(at_key);
  }

  Sources& sources_;
  const HelmTrace& trace_;
  const Document& document_;
  const Object& object_;
  std::string file_;
};

}  // namespace

std::string_view template_above(const Text& output, size_t line) {
  for (; line > 0; --line) {
    if (output.line(line).starts_with(kSourceComment))
      return trim_space(output.line(line).substr(kSourceComment.size()));
  }
  return {};
}

std::string template_file(const HelmTrace& trace, const Document& document, const Object& object) {
  const std::string_view path = template_above(*trace.output, document.source.position(object.begin).line);
  // It starts with the chart's name, which need not be its folder's.
  std::string file = joined(trace.chart_folder, path.substr(path.find('/') + 1));
  return !trace.chart_folder.empty() && is_inside(file, trace.chart_folder) && is_file(file) ? file : trace.place.file;
}

Fragment traced_to_helm(Sources& sources, std::shared_ptr<const HelmTrace> trace, const Document& document,
                        const Object& object) {
  return {object.value, [&sources, trace = std::move(trace), &document, &object](Steps steps, bool at_key) {
            return HelmTracer(sources, *trace, document, object).trace(steps, at_key);
          }};
}

}  // namespace kubelith::render
