#include "core/typed/go.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "core/codec/writer.h"
#include "core/typed/outline.h"
#include "core/typed/source_text.h"

namespace kubelith::typed {
namespace {

// Each word of these has a space on both sides.
constexpr std::string_view kKeywords =
    " _ break case chan const continue default defer else fallthrough for func go goto if import interface map package"
    " range return select struct switch type var ";
constexpr std::string_view kInitialisms = " api cpu dns http https id ip tcp tls ttl uid uri url ";

constexpr const char* kOwnTypes[] = {"IntOrString", "Nullable",       "ObjectMeta",        "ListMeta",
                                     "ShardInfo",   "OwnerReference", "ManagedFieldsEntry"};
constexpr const char* kOwnMembers[] = {"AdditionalFields", "MarshalJSON", "UnmarshalJSON"};

constexpr std::string_view kSupport = R"go(
import "encoding/json"

// IntOrString is a number or, if IsString, a string.
type IntOrString struct {
	IsString bool
	Int      int64
	String   string
}

// MarshalJSON writes whichever it holds.
func (v IntOrString) MarshalJSON() ([]byte, error) {
	if v.IsString {
		return json.Marshal(v.String)
	}
	return json.Marshal(v.Int)
}

// UnmarshalJSON reads either.
func (v *IntOrString) UnmarshalJSON(data []byte) error {
	*v = IntOrString{IsString: len(data) > 0 && data[0] == '"'}
	if v.IsString {
		return json.Unmarshal(data, &v.String)
	}
	return json.Unmarshal(data, &v.Int)
}

// Nullable is a field for which null and unset differ. The zero value is unset.
type Nullable[T any] struct {
	Value  *T
	IsNull bool
}

// MarshalJSON writes Value, or null if there is none.
func (v Nullable[T]) MarshalJSON() ([]byte, error) { return json.Marshal(v.Value) }

// UnmarshalJSON reads a value or null.
func (v *Nullable[T]) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, &v.Value)
	v.IsNull = v.Value == nil
	return err
}

func marshalOpen(known any, additional map[string]json.RawMessage) ([]byte, error) {
	data, err := json.Marshal(known)
	if err != nil || len(additional) == 0 {
		return data, err
	}
	members := map[string]json.RawMessage{}
	for name, value := range additional {
		members[name] = value
	}
	if err := json.Unmarshal(data, &members); err != nil {
		return nil, err
	}
	return json.Marshal(members)
}

// unmarshalOpen sets the named members apart first, because encoding/json ignores the case of names.
func unmarshalOpen(data []byte, known any, additional *map[string]json.RawMessage, names ...string) error {
	if err := json.Unmarshal(data, additional); err != nil {
		return err
	}
	members := map[string]json.RawMessage{}
	for _, name := range names {
		if value, ok := (*additional)[name]; ok {
			members[name] = value
			delete(*additional, name)
		}
	}
	if len(*additional) == 0 {
		*additional = nil
	}
	data, err := json.Marshal(members)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, known)
}
)go";

bool is_made_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [&](char c) {
    return is_ascii_letter(c) || is_ascii_digit(c) || punctuation.find(c) != std::string_view::npos;
  });
}

// encoding/json takes no other name in a tag.
bool fits_tag(std::string_view name) { return name != "-" && is_made_of(name, "!#$%&()*+-./:;<=>?@[]^_{|}~"); }

std::string field_name(std::string_view json_name) {
  std::string name = pascal_case(json_name);
  if (name.empty() || is_ascii_digit(name[0])) return "Field" + name;
  const std::string first_word(split(snake_case(json_name), '_')[0]);
  for (size_t i = 0; i < first_word.size() && is_among(kInitialisms, first_word); ++i)
    name[i] = static_cast<char>(first_word[i] - 'a' + 'A');
  return name;
}

std::string struct_name(const Outline& object) { return object.type_name.substr(object.type_name.find('.') + 1); }

bool has_nil(const Outline& outline) { return outline.form == Form::Any || !outline.items.empty(); }

std::string value_type(const Outline& outline) {
  for (const Outline& items : outline.items) {
    return concat(outline.form == Form::List ? "[]" : "map[string]", items.nullable && !has_nil(items) ? "*" : "",
                  value_type(items));
  }
  switch (outline.form) {
    case Form::String: return "string";
    case Form::Integer: return "int64";  // the server stores larger values than a format of int32 allows
    case Form::Number: return "float64";
    case Form::Boolean: return "bool";
    case Form::IntOrString: return "IntOrString";
    case Form::Object: return struct_name(outline);
    default: return "json.RawMessage";
  }
}

// What is unset stays unset through JSON, and what is zero or empty stays so.
std::string type_and_tag(const Outline& field, bool is_given) {
  const bool is_wrapped = field.nullable && field.form != Form::Any;
  const bool is_pointer = !is_wrapped && !is_given && !has_nil(field);
  const std::string_view option = is_pointer ? ",omitempty" : is_wrapped || has_nil(field) ? ",omitzero" : "";
  return concat(
      is_wrapped ? concat("Nullable[", value_type(field), ']') : concat(is_pointer ? "*" : "", value_type(field)),
      " `json:\"", field.name, option, "\"`");
}

void write_comment(std::string& out, std::string_view text, std::string_view marker, char indent) {
  for (const std::string& line : description_lines(text, false)) {
    // Go's tools take these for directives, even after a space.
    const bool is_directive = line.starts_with("+build") || line.starts_with("go:");
    out += line.empty() ? concat(marker, '\n') : concat(marker, indent, is_directive ? "\\" : "", line, '\n');
  }
}

std::string comment_of(const Outline& field) {
  std::string text(field.description);
  const std::vector<Value>& allowed = field.innermost().allowed_values;
  for (const Value& value : allowed) {
    text += &value == allowed.data() ? "\n\nOne of: " : ", ";
    write_json(text, value);
  }
  if (!field.default_value.is_absent()) write_json(text += "\n\nDefault: ", field.default_value);
  return text;
}

void write_open_methods(std::string& out, const std::string& name, const std::vector<std::string_view>& json_names) {
  std::string arguments;
  for (const std::string_view json_name : json_names) arguments += concat(", \"", json_name, '"');
  out += concat("\n// MarshalJSON writes AdditionalFields beside the others.\nfunc (v ", name,
                ") MarshalJSON() ([]byte, error) {\n\ttype known ", name,
                "\n\treturn marshalOpen(known(v), v.AdditionalFields)\n}\n"
                "\n// UnmarshalJSON keeps in AdditionalFields what has no field of its own.\nfunc (v *",
                name, ") UnmarshalJSON(data []byte) error {\n\ttype known ", name,
                "\n\treturn unmarshalOpen(data, (*known)(v), &v.AdditionalFields", arguments, ")\n}\n");
}

// A blank line follows each field, so that gofmt has nothing to align.
void write_struct(std::string& out, const Outline& object, bool is_kind) {
  std::vector<const Outline*> fields;
  std::vector<std::string_view> json_names;
  for (const Outline& field : object.fields) {
    if (!fits_tag(field.name)) continue;
    fields.push_back(&field);
    json_names.push_back(field.name);
  }
  UniqueNames taken;
  for (const char* member : kOwnMembers) taken.take(member);
  // A kind's first two fields keep their names, which its constructor uses.
  std::vector<std::string> names;
  if (is_kind) names = {taken.take("APIVersion"), taken.take("Kind")};
  const std::vector<std::string_view> others(json_names.begin() + (is_kind ? 2 : 0), json_names.end());
  for (std::string& name : distinct_names(others, field_name, std::move(taken))) names.push_back(std::move(name));

  std::string body;
  for (size_t i = 0; i < fields.size(); ++i) {
    write_comment(body += '\n', comment_of(*fields[i]), "\t//", ' ');
    body +=
        concat('\t', names[i], ' ', type_and_tag(*fields[i], fields[i]->must_be_given() || (is_kind && i < 2)), '\n');
  }
  const bool is_open = object.preserves_unknown_fields || fields.size() != object.fields.size();
  if (is_open) {
    body += "\n\t// AdditionalFields holds the members that have no field above.\n";
    body += "\tAdditionalFields map[string]json.RawMessage `json:\"-\"`\n";
  }
  out += concat("type ", struct_name(object), body.empty() ? " struct{}\n" : concat(" struct {", body, "}\n"));
  if (is_open) write_open_methods(out, struct_name(object), json_names);
}

void write_kind(std::string& out, const KindOutline& root) {
  const std::string& name = root.outline.type_name;
  const std::string api_version = escaped(root.kind.api_version);
  out += concat("\n// ", name,
                root.kind.plural.empty() ? " is a list of custom resources.\n" : " is a custom resource.\n");
  // gofmt leaves an indented block as it is.
  if (!trim_space(root.outline.description).empty()) write_comment(out += "//\n", root.outline.description, "//", '\t');
  write_struct(out, root.outline, true);
  out += concat("\n// New", name, " gives one with its apiVersion and kind set.\nfunc New", name, "() *", name,
                " {\n\treturn &", name, "{APIVersion: \"", api_version, "\", Kind: \"", escaped(root.kind.name),
                "\"}\n}\n");
}

}  // namespace

std::string go_source(const Validator& validator, std::string_view package) {
  if (!is_made_of(package, "_") || is_ascii_digit(package[0]) || is_among(kKeywords, package))
    throw std::invalid_argument(concat(quote(package), " cannot be the name of a Go package"));
  UniqueNames taken;
  for (const char* type : kOwnTypes) taken.take(type);
  Arena arena;
  std::string out = concat(
      "// Code generated by `kubelith generate go`. DO NOT EDIT.\n\n"
      "// An older encoding/json would ignore omitzero, and write null for what is unset.\n"
      "//go:build go1.24\n\npackage ",
      package, '\n', kSupport);
  std::set<std::string> written;
  for (const KindOutline& root : custom_outlines(arena, validator, std::move(taken))) {
    write_kind(out, root);
    for (const PlacedObject& placed : objects_in(root.outline)) {
      const Outline& object = *placed.object;
      if (&object == &root.outline || !written.insert(object.type_name).second) continue;
      out += concat("\n// ", struct_name(object), " is a part of ",
                    object.is_built_in ? "metadata" : root.outline.type_name, ".\n");
      write_struct(out, object, false);
    }
  }
  return out;
}

}  // namespace kubelith::typed
