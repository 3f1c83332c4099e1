// JSON text to documents, guided by the schema.
#pragma once

#include <memory>
#include <string_view>

#include "core/document/document.h"

namespace kubelith {

// Reads the JSON values of a text one after another. It needs no padding after the text.
class JsonReader {
 public:
  JsonReader();
  ~JsonReader();

  // Starts on `text`, whose first byte stands at `start` in the file. Buffers are kept from one text to the next.
  void open(std::string_view text, Position start = {1, 1});

  // As Reader::limit_objects().
  void limit_objects();

  // Reads the next value into a fresh `document`, whose `mode` is already set, or returns false at the end.
  // The document borrows from the text. `type` is for a root that names no kind.
  // If `document.source.marks` is filled (the text is one value, made from YAML), positions come from it.
  // A repeated key becomes a Notice and the last one wins. After a ReadError, only open() may be called.
  bool next(Document& document, schema::TypeId type = schema::kAnyType);

  // How much of the text the values read so far take up.
  size_t offset() const;

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
  friend Value read_json(Arena& arena, std::string_view json, schema::TypeId type);
};

// One value of the given type, borrowing from `json`. Throws ReadError.
Value read_json(Arena& arena, std::string_view json, schema::TypeId type = schema::kAnyType);

}  // namespace kubelith
