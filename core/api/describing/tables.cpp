#include "core/api/describing/tables.h"

#include "core/api/describing/ages.h"
#include "core/api/describing/columns.h"
#include "core/api/describing/json_path.h"
#include "core/api/kept_form.h"
#include "core/codec/json_reader.h"

namespace kubelith::api {
namespace {

Json built_in_cell(const Column& column, Value object) {
  if (column.cell != nullptr) return column.cell(object);
  std::vector<Value> found = select_path(object, column.path);
  std::erase_if(found, [](Value value) { return value.is(Value::Kind::Null) || plain_text(value).empty(); });
  if (column.type == "integer") return found.empty() ? 0 : found[0].as_int();
  if (column.type == "boolean") return !found.empty() && found[0].as_bool();
  std::string text;
  for (const Value value : found) text += concat(text.empty() ? "" : ",", plain_text(value));
  return found.empty() ? Json(column.fallback) : Json(text);
}

// Null where the value is not of the column's type.
Json custom_cell(Value column, Value object) {
  const std::vector<Value> found = select_path(object, text_at(column, "jsonPath"));
  if (found.empty() || found[0].is(Value::Kind::Null)) return {};
  const Value value = found[0];
  const std::string_view type = text_at(column, "type");
  const bool is_number = value.is(Value::Kind::Int) || value.is(Value::Kind::Double);
  if (type == "string") return plain_text(value);
  if (type == "date" && value.is(Value::Kind::String)) return age_of(value);
  if (type == "integer" && value.is(Value::Kind::Double) && std::abs(value.as_double()) < 0x1p63)
    return static_cast<int64_t>(value.as_double());
  if ((type == "number" || type == "integer") && is_number) return value;
  return type == "boolean" && value.is(Value::Kind::Bool) ? Json(value) : Json();
}

Json column_definition(std::string_view name, std::string_view type, std::string_view format,
                       std::string_view description, int64_t priority) {
  return Json::object(
      {{"name", name}, {"type", type}, {"format", format}, {"description", description}, {"priority", priority}});
}

Json object_of_row(const TableRequest& request, Value object) {
  if (request.included == "None") return Json::raw("null");
  if (request.included == "Object") return object;
  if (!request.included.empty() && request.included != "Metadata")
    throw bad_request("includeObject must be Metadata, Object or None");
  return Json::object({{"kind", "PartialObjectMetadata"},
                       {"apiVersion", request.api_version},
                       {"metadata", metadata_as_kept(request.resource, object.get("metadata"))}});
}

}  // namespace

Json table_of(const TableRequest& request, std::span<const std::string> objects, const Json& list_metadata) {
  const bool is_custom = request.name.type() == schema::kAnyType;
  const std::span<Value> printed =
      is_custom ? request.resource.custom_version.get("additionalPrinterColumns").items() : std::span<Value>();
  std::vector<Column> columns = built_in_columns(is_custom ? "" : request.name.kind);
  if (!printed.empty()) columns.resize(1);

  std::vector<Json> definitions;
  definitions.reserve(columns.size() + printed.size());
  for (const Column& column : columns)
    definitions.push_back(
        column_definition(column.name, column.type, column.name == "Name" ? "name" : "", "", column.is_wide ? 1 : 0));
  for (const Value column : printed) {
    definitions.push_back(column_definition(text_at(column, "name"), text_at(column, "type"), text_at(column, "format"),
                                            text_at(column, "description"), column.get("priority").as_int()));
  }

  Json metadata = list_metadata;
  std::vector<Json> rows;
  for (const std::string& json : objects) {
    Arena arena;
    const Value object = read_json(arena, json, request.name.type());
    if (metadata.is_absent()) metadata = Json::object({{"resourceVersion", at(object, "metadata.resourceVersion")}});
    std::vector<Json> cells;
    cells.reserve(definitions.size());
    for (const Column& column : columns) cells.push_back(built_in_cell(column, object));
    for (const Value column : printed) cells.push_back(custom_cell(column, object));
    rows.push_back(Json::object({{"cells", Json::list(cells)}, {"object", object_of_row(request, object)}}));
  }
  return Json::object({{"kind", "Table"},
                       {"apiVersion", request.api_version},
                       {"metadata", metadata},
                       {"columnDefinitions", request.has_columns ? Json::list(definitions) : Json::raw("null")},
                       {"rows", Json::list(rows)}});
}

}  // namespace kubelith::api
