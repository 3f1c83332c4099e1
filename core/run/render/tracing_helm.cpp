#include <algorithm>
#include <deque>

#include "core/base/text.h"
#include "core/run/render/charts.h"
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

struct LineMatch {
  size_t line = 0;   // 0 if there is none
  size_t score = 0;  // how many of its neighbours agree, and more
};

// The line of a template that gave a line of the output.
LineMatch template_line(const Text& source, const Text& output, size_t line) {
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
  return {best, best_score};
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

TemplatePath template_path_of(Sources& sources, const HelmTrace& trace, const Document& document,
                              const Object& object) {
  return {sources, trace.chart_folder, template_above(*trace.output, document.source.position(object.begin).line)};
}

class HelmTracer {
 public:
  HelmTracer(Sources& sources, const HelmTrace& trace, const Document& document, const Object& object)
      : sources_(sources),
        trace_(trace),
        document_(document),
        object_(object),
        path_(template_path_of(sources, trace, document, object)) {}

  Place trace(Steps steps, bool at_key) const {
    while (!steps.empty() && value_at(object_.value, steps).is_absent()) steps = steps.first(steps.size() - 1);
    const Position rendered = locate(document_, object_, steps, at_key);
    if (path_.file.empty()) return in_values(steps, at_key, "", false).value_or(trace_.place);

    // The object's own template is what the user looks for, even if it only calls a helper.
    const auto [file, found, is_own_line] =
        steps.empty() ? line_in(path_.file, rendered.line) : source_line(rendered.line);
    const Text& source = sources_.file(file);
    const std::string_view text = source.line(found);
    const size_t action = text.find("{{");
    const bool is_literal = is_own_line && (action == kNoText || is_before_action(text, rendered)) &&
                            !is_filled_below(source, found, steps, at_key);
    const bool is_after_actions = is_own_line && action != kNoText && is_written_out(text, steps);
    if (!is_literal && !is_after_actions && steps.size() > 1) {
      if (std::optional<Place> place = in_values(steps, at_key, actions_around(source, found, is_own_line), true))
        return *place;
    }
    const size_t column = is_literal                         ? indentation_of(text) + offset_in_line(rendered) + 1
                          : is_own_line && action != kNoText ? action + 1
                                                             : indentation_of(text) + 1;
    return {
        file,
        {static_cast<uint32_t>(std::max<size_t>(found, 1)), static_cast<uint32_t>(std::min(column, text.size() + 1))}};
  }

 private:
  struct SourceLine {
    std::string file;
    size_t line;
    bool is_own;  // or else that of a key above
  };

  // What came of toYaml has no line of its own, but a key above it has.
  SourceLine line_in(const std::string& file, size_t rendered) const {
    for (size_t line = rendered; line != 0; line = parent_line(*trace_.output, line)) {
      if (const size_t found = template_line(sources_.file(file), *trace_.output, line).line)
        return {file, found, line == rendered};
    }
    return {file, 0, false};
  }

  // Those of the template's chart, of the charts above it, and of their libraries.
  std::vector<std::string> helper_files() const {
    std::vector<std::string> folders;
    for (auto chart = path_.charts.rbegin(); chart != path_.charts.rend(); ++chart) {
      folders.push_back(chart->folder);
      for (const Fragment& dependency : dependencies_of(sources_, chart->folder))
        folders.push_back(subchart_folder(sources_, chart->folder, dependency["name"].text()));
    }
    std::vector<std::string> files;
    for (const std::string& folder : folders) {
      for (const std::string& below : folder.empty() ? std::vector<std::string>() : paths_below(folder, "templates")) {
        if (file_name_of(below).starts_with('_')) files.push_back(joined(folder, below));
      }
    }
    return files;
  }

  SourceLine source_line(size_t rendered) const {
    // One line proves little, unless a neighbour agrees.
    constexpr size_t kLeastHelperScore = 2;
    const std::vector<std::string> helpers = helper_files();
    for (size_t line = rendered; line != 0; line = parent_line(*trace_.output, line)) {
      if (const size_t found = template_line(sources_.file(path_.file), *trace_.output, line).line)
        return {path_.file, found, line == rendered};
      SourceLine best{"", 0, line == rendered};
      size_t best_score = kLeastHelperScore - 1;
      for (const std::string& file : helpers) {
        const LineMatch match = template_line(sources_.file(file), *trace_.output, line);
        if (match.score > best_score) best = {file, match.line, line == rendered};
        best_score = std::max(best_score, match.score);
      }
      if (best.line != 0) return best;
    }
    return {path_.file, 0, false};
  }

  // A helper's lines are indented as they are included.
  size_t offset_in_line(Position rendered) const {
    return rendered.column - 1 -
           std::min<size_t>(rendered.column - 1, indentation_of(trace_.output->line(rendered.line)));
  }

  bool is_before_action(std::string_view text, Position rendered) const {
    return indentation_of(text) + offset_in_line(rendered) < text.find("{{");
  }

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
    ValueSearch search(steps, value_at(object_.value, steps), std::move(actions), has_template);
    // The search holds on to what it has looked in.
    std::deque<Fragment> all;
    // A subchart has its values under its name in the charts above it, which win over its own.
    const auto look_in = [&](const Fragment& values, size_t level) {
      Fragment part = values;
      for (const TemplatePath::Chart& chart : std::span(path_.charts).subspan(level + 1)) part = part[chart.name];
      search.look_in(all.emplace_back(std::move(part)));
      if (level + 1 < path_.charts.size()) search.look_in(all.emplace_back(values));
    };
    for (const Fragment& values : trace_.values) look_in(values, 0);
    for (size_t level = 0; level < path_.charts.size() && !path_.charts[level].folder.empty(); ++level) {
      for (const Fragment& values : documents_of(sources_, joined(path_.charts[level].folder, "values.yaml")))
        look_in(values, level);
    }
    return search.best(at_key);
  }

  Sources& sources_;
  const HelmTrace& trace_;
  const Document& document_;
  const Object& object_;
  TemplatePath path_;
};

}  // namespace

std::string_view template_above(const Text& output, size_t line) {
  for (; line > 0; --line) {
    if (output.line(line).starts_with(kSourceComment))
      return trim_space(output.line(line).substr(kSourceComment.size()));
  }
  return {};
}

std::string template_file(Sources& sources, const HelmTrace& trace, const Document& document, const Object& object) {
  std::string file = template_path_of(sources, trace, document, object).file;
  return file.empty() ? trace.place.file : file;
}

Fragment traced_to_helm(Sources& sources, std::shared_ptr<const HelmTrace> trace, const Document& document,
                        const Object& object) {
  return {object.value, [&sources, trace = std::move(trace), &document, &object](Steps steps, bool at_key) {
            return HelmTracer(sources, *trace, document, object).trace(steps, at_key);
          }};
}

}  // namespace kubelith::render
