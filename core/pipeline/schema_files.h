// Gathers CustomResourceDefinitions for a validator.
#pragma once

#include <functional>

#include "core/pipeline/validator.h"

namespace kubelith {

// Both throw std::system_error.
std::string read_file(const std::string& path);
std::vector<std::string> manifests_in(const std::string& folder);  // at any depth, sorted

// Visits each document of a JSON or YAML stream. Throws a ReadError whose message starts with `name` and the line.
using DocumentVisitor = std::function<void(const std::shared_ptr<const Document>&)>;
void read_documents(std::string_view name, std::string text, const DocumentVisitor& visit);

// Each of these passes over objects of other kinds.
void add_schemas(ValidatorOptions& options, std::string_view name, const std::shared_ptr<const Document>& document,
                 std::span<const Object> objects, bool is_input);

// A JSON or YAML stream. Throws a ReadError whose message starts with `name` and the line.
void add_schema_text(ValidatorOptions& options, std::string_view name, std::string text);

// A file, or the manifests anywhere in a folder. Also throws std::system_error.
void add_schema_path(ValidatorOptions& options, const std::string& path);

}  // namespace kubelith
