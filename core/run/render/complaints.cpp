#include "core/run/render/complaints.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/run/render/charts.h"
#include "core/system/paths.h"

namespace kubelith::render {
namespace {

// kustomize tells of one in several hundred characters.
std::optional<Failure> missing_file(const KustomizeTree& tree, const Recipe& recipe, std::string_view complaint) {
  for (const Fragment& name : tree.missing) {
    if (complaint.find(concat('\'', name.text(), '\'')) != std::string_view::npos)
      return Failure{"render-failed"_rule, name.place(),
                     concat("kustomize cannot build ", recipe.name, ": there is no ", quote(name.text()))};
  }
  return std::nullopt;
}

// Where a line of YAML has `word` as a whole key or value.
size_t find_word(std::string_view line, std::string_view word) {
  constexpr std::string_view kEdges = " \"'[]{},:=";
  const auto is_edge = [&](size_t at) { return at >= line.size() || kEdges.find(line[at]) != std::string_view::npos; };
  line = line.substr(0, line.find('#'));
  size_t at = line.find(word);
  while (at != std::string_view::npos && !(is_edge(at - 1) && is_edge(at + word.size()))) at = line.find(word, at + 1);
  return at;
}

// kustomize gives no line, but quotes the name or the field that it stumbled on. The last such is the most exact.
std::optional<Place> place_of_complaint(Sources& sources, const KustomizeTree& tree, std::string_view complaint) {
  std::vector<std::string_view> quoted;
  for (size_t at = complaint.find_first_of("'\""); at != std::string_view::npos;
       at = complaint.find_first_of("'\"", at + 1)) {
    // Quotations nest, so only one of a single word counts.
    const size_t end = complaint.find_first_of("'\" ", at + 1);
    if (end != std::string_view::npos && end > at + 1 && complaint[end] == complaint[at])
      quoted.push_back(complaint.substr(at + 1, end - at - 1));
  }
  for (size_t i = quoted.size(); i-- > 0;) {
    for (const Fragment& kustomization : tree.kustomizations) {
      const std::string file = kustomization.place().file;
      const Text& text = sources.file(file);
      for (uint32_t line = 1; line <= text.line_count(); ++line) {
        const size_t column = find_word(text.line(line), quoted[i]);
        if (column != std::string_view::npos) return Place{file, {line, static_cast<uint32_t>(column + 1)}};
      }
    }
  }
  return std::nullopt;
}

// helm names the template as in "web/templates/service.yaml:12:7". The last is where the fault is.
Place place_in_chart(Sources& sources, std::string_view complaint, const Recipe& recipe) {
  Place place = recipe.place;
  for (size_t at = complaint.find("/templates/"); at != std::string_view::npos && !recipe.folder.empty();
       at = complaint.find("/templates/", at + 1)) {
    std::string_view rest = complaint.substr(complaint.find_last_of(" (\"", at) + 1);
    const std::string_view path = rest.substr(0, rest.find_first_of(":)\" "));
    const std::string file = TemplatePath(sources, recipe.folder, path).file;
    if (file.empty()) continue;
    rest.remove_prefix(path.size());
    const int64_t line = take_char(rest, ':') ? parse_int64(take_digits(rest)).value_or(0) : 0;
    if (line > 0 || place.file != file) place = {file, {static_cast<uint32_t>(std::max<int64_t>(line, 1)), 1}};
  }
  return place;
}

// helm names the value that its schema refuses as "- at '/a/b': " or, before 3.18, as "- a.b: ".
std::optional<Place> place_in_values(Sources& sources, std::string_view complaint, const Recipe& recipe) {
  const size_t start = complaint.find(": - ");
  if (!complaint.starts_with("values don't meet") || start == std::string_view::npos) return std::nullopt;
  std::string_view path = complaint.substr(start + 4);
  const bool is_pointer = path.starts_with("at '/");
  path = is_pointer ? path.substr(5, path.find('\'', 5) - 5) : path.substr(0, path.find(':'));
  for (Fragment values : all_values_of(recipe, sources)) {
    for (const std::string_view name : split(path, is_pointer ? '/' : '.')) {
      const auto index = static_cast<uint64_t>(parse_int64(name).value_or(-1));
      values = index < values.value.items().size() ? values.items()[index] : values[name];
    }
    if (!values.value.is_absent()) return values.place();
  }
  return std::nullopt;
}

// helm's complaints quote the values that it stumbled on. They are hidden first, since a cut could split one.
std::string without_secret_values(std::string_view gist, const std::vector<Fragment>& all_values) {
  Confidences suspects;
  for (const Fragment& values : all_values) suspects.add_suspects(values.value);
  std::string text = suspects.hidden(gist);
  // The check of a schema spells a number in its own way.
  constexpr std::string_view kNumberFollows = "imum: got ";
  for (size_t at = text.find(kNumberFollows); at != std::string::npos; at = text.find(kNumberFollows, at + 1)) {
    const size_t start = at + kNumberFollows.size();
    const size_t place = text.rfind("at '", at);
    if (place != std::string::npos && names_secret(std::string_view(text).substr(place, at - place)))
      text.replace(start, text.find(", want", start) - start, "(hidden)");
  }
  return capped(text);
}

}  // namespace

std::string gist_of(std::string_view errors, const std::string& work_folder, const std::string& folder) {
  const size_t start = std::min(errors.find("Error: "), errors.find("error: "));
  errors = errors.substr(start == std::string_view::npos ? 0 : start + std::string_view("Error: ").size());
  // After what helm has said come its advice and, from kustomize, its whole command line.
  std::string text(
      trim_space(errors.substr(0, std::min(errors.find("\nUse --debug"), errors.find("\n: unable to run: ")))));
  // A renderer may print the object that it stumbled on.
  if (text.find("Secret") != std::string::npos)
    text.resize(std::min({text.find_first_of("{\n"), text.find("map["), text.size()}));
  // So may kustomize a patch, a part of an object, or the literals of a generator, of whatever kind.
  if (const size_t start = text.find(" with config: `"); start != std::string::npos) {
    const size_t end = text.rfind("`: ");
    text.erase(start, end != std::string::npos && end > start ? end + 1 - start : std::string::npos);
  }
  for (const std::string_view lead : {" [patch: ", ": node contents:"})
    text.resize(std::min(text.find(lead), text.size()));
  if (const size_t literals = text.find("literal sources ["); literals != std::string::npos)
    text.replace(literals, std::string::npos, "write each of a generator's literals as KEY=VALUE");
  // helm quotes what follows the comma, which may be a part of a password.
  if (text.starts_with("failed parsing --set") && text.find("has no value") != std::string::npos)
    text = R"(a comma or a closing brace ends a value that is set by its path; write a comma as "\,")";
  std::replace(text.begin(), text.end(), '\n', ' ');
  if (!folder.empty()) {
    replace_all(text, way_to(folder, work_folder), folder);
    replace_all(text, system::real_path(folder), folder);
  }
  replace_all(text, work_folder + '/', "");
  // Each kustomization on the way to the fault adds a clause. It tries a name as a file and then as a folder, and tells
  // of both.
  for (const std::string_view lead : {"accumulating resources: ", "must resolve to a file': ", "is a directory': "}) {
    if (const size_t last = text.rfind(lead); last != std::string::npos) text.erase(0, last + lead.size());
  }
  return text;
}

std::optional<Failure> unreadable_file(Sources& sources, const KustomizeTree& tree, std::string_view complaint) {
  for (const std::string& file : tree.files) {
    const bool is_meant =
        is_kustomization_name(file_name_of(file)) || complaint.find(file_name_of(file)) != std::string_view::npos;
    if (!is_meant) continue;
    if (const std::optional<Finding>& error = sources.file(file).error())
      return Failure{{error->rule}, {file, error->position}, error->message};
  }
  return std::nullopt;
}

void explain_kustomize_failure(Recipe& recipe, Sources& sources, const KustomizeTree& tree, const std::string& errors,
                               const std::string& work_folder) {
  const auto says = [&](std::string_view part) { return errors.find(part) != std::string::npos; };
  if (says("plugins disabled")) {
    recipe.skip_reason = "it needs a plugin of kustomize, and none is run";
  } else if (says("\"helm\": executable file not found")) {
    recipe.failure = {"renderer-missing"_rule, recipe.place, "this needs helm, which is not on the PATH"};
  } else if (std::optional<Failure> missing = missing_file(tree, recipe, errors)) {
    recipe.failure = unreadable_file(sources, tree, "").value_or(std::move(*missing));
  } else if (std::optional<Failure> unreadable = unreadable_file(sources, tree, errors)) {
    recipe.failure = std::move(unreadable);
  } else {
    const std::string gist = without_secret_values(gist_of(errors, work_folder, recipe.folder), tree.chart_values);
    recipe.failure = {"render-failed"_rule, place_of_complaint(sources, tree, gist).value_or(recipe.place),
                      concat("kustomize cannot build ", recipe.name, ": ", gist)};
  }
}

void explain_helm_failure(Recipe& recipe, Sources& sources, const std::string& errors, const std::string& work_folder) {
  for (const std::string_view name : {"Chart.yaml", "values.yaml"}) {
    const std::string file = joined(recipe.folder, name);
    if (const std::optional<Finding>& error = sources.file(file).error(); error && !recipe.folder.empty()) {
      recipe.failure = {{error->rule}, {file, error->position}, error->message};
      return;
    }
  }
  const std::string gist = gist_of(errors, work_folder, recipe.folder);
  // That is how helm starts what a chart's own `required` and `fail` say.
  const bool asks_for_values = gist.starts_with("execution error at");
  const std::string shown = without_secret_values(gist, all_values_of(recipe, sources));
  if (gist.starts_with("unknown flag")) {
    recipe.skip_reason = concat("it needs helm 3.16 or later: ", shown);
  } else if (recipe.has_unknown_inputs || (recipe.is_standalone && asks_for_values)) {
    recipe.skip_reason = concat("it needs values that are not known here: ", shown);
  } else {
    const Place place = asks_for_values ? recipe.place : place_in_chart(sources, gist, recipe);
    recipe.failure = {"render-failed"_rule, place_in_values(sources, gist, recipe).value_or(place),
                      concat("helm cannot render ", recipe.name, ": ", shown)};
  }
}

}  // namespace kubelith::render
