#include "core/admission/policy/patch_values.h"

#include <cmath>

#include "core/base/base64.h"
#include "core/base/text.h"
#include "core/cel/library.h"
#include "core/document/document.h"
#include "core/schema/changes.h"

namespace kubelith::admission {
namespace {

using cel::Datum;
using cel::Kind;

constexpr int64_t kLargestExactInteger = (int64_t{1} << 53) - 1;

bool is_struct(Datum value) { return value.is(Kind::Map) && !value.struct_name().empty(); }
bool is_joined(Datum value) { return value.is(Kind::List) && value.list_type() == &cel::kJoinedList; }
bool is_collection(Datum value) { return value.is(Kind::List) || value.is(Kind::Map); }

// Where a value stands, which decides how the server converts it.
enum class Place : uint8_t {
  Loose,   // in the value of a JSON patch, outside any Object{}
  Field,   // a field of an Object{}
  Item,    // in a list or map that is such a field
  Copied,  // inside what was read from an object
};

class PatchWriter {
 public:
  PatchWriter(Arena& arena, Release release, bool is_json_patch)
      : arena_(arena), release_(release), is_json_patch_(is_json_patch) {}

  // An Object{} at the top names the path that those inside it must go on from.
  Value write_root(Datum value) {
    return is_struct(value) ? write(value, Place::Field, value.struct_name()) : write(value, Place::Loose, "");
  }

 private:
  // `path` is the name that an Object{} must have here, or empty if any will do.
  Value write(Datum value, Place place, std::string_view path) {
    spend(value.is(Kind::String) || value.is(Kind::Bytes) ? value.text().size() + 1 : 1);
    while (value.is(Kind::Optional) && value.content<Datum>() != nullptr) value = *value.content<Datum>();
    if (!is_collection(value)) return scalar(value, place);
    if (++depth_ > kMaxDepth / 2) throw UnwritablePatch{"the patch nests too deeply"};
    const Value written = is_struct(value) ? structure(value, path) : collection(value, place, path);
    --depth_;
    return written;
  }

  // Values can share their parts, so a cheap expression can make a huge patch.
  void spend(size_t bytes) {
    size_ += bytes;
    if (size_ > kMaxObjectBytes) throw UnwritablePatch{"the patch is larger than any object may be"};
  }

  Value structure(Datum object, std::string_view path) {
    if (!path.empty() && object.struct_name() != path) {
      throw UnwritablePatch{concat(object.struct_name(), "{} stands where ", path, "{} belongs")};
    }
    return members(object, [&](std::string_view name, Datum field) {
      return write(field, Place::Field, path.empty() ? "" : concat(path, '.', name));
    });
  }

  Value collection(Datum value, Place place, std::string_view path) {
    if (place == Place::Item && !value.is_hosted()) {
      throw UnwritablePatch{
          "inside Object{}, a list or map cannot hold a list or {...} of its own making; "
          "write each object as Object.path.to.it{...}"};
    }
    const bool is_lenient = has_change(release_, Change::ObjectsNestInPatches);
    const Place inner = place == Place::Loose            ? Place::Loose
                        : value.is_hosted()              ? Place::Copied
                        : is_joined(value) && is_lenient ? Place::Field
                                                         : Place::Item;
    const auto write_inner = [&](std::string_view /*key*/, Datum item) {
      if (place == Place::Loose && is_struct(item) && !is_joined(value) && !is_lenient) {
        throw UnwritablePatch{
            "before Kubernetes 1.37, an Object{} in a list or map that is a JSON patch's value breaks "
            "the request; write it as a map, {'name': ...}",
            true};
      }
      return write(item, inner, is_joined(value) ? "" : path);
    };
    if (value.is(Kind::Map)) return members(value, write_inner);
    const Value list = Value::list(arena_, value.count());
    for (size_t i = 0; i < list.items().size(); ++i) list.items()[i] = write_inner("", value.item(arena_, i));
    return list;
  }

  template <class Write>
  Value members(Datum map, const Write& write_member) {
    std::vector<Entry> entries(map.count());
    for (size_t i = 0; i < entries.size(); ++i) {
      const Datum key = map.key(i);
      if (!key.is(Kind::String)) throw UnwritablePatch{"the keys of a map in a patch must be strings"};
      spend(key.text().size());
      entries[i] = {text(key.text()), write_member(key.text(), map.value(arena_, i))};
    }
    return Value::map(arena_, entries);
  }

  // The text may be a literal of a policy, which the object must outlast.
  Value text(std::string_view content) { return Value::string(arena_, arena_.copy(content)); }

  Value number(double value) {
    if (!std::isfinite(value)) throw UnwritablePatch{"JSON has no such number"};
    const bool is_whole = std::trunc(value) == value && std::abs(value) < 0x1p63;
    return is_whole ? Value::integer(arena_, static_cast<int64_t>(value)) : Value::number(arena_, value);
  }

  // A JSON patch goes through protobuf's JSON, where every number is a double.
  Value integer(int64_t value, Place place) {
    const bool is_exact = value >= -kLargestExactInteger && value <= kLargestExactInteger;
    if (is_exact || !is_json_patch_) return Value::integer(arena_, value);
    return place == Place::Loose ? text(concat(value)) : number(static_cast<double>(value));
  }

  Value scalar(Datum value, Place place) {
    const bool is_free = place == Place::Loose || place == Place::Copied;
    switch (value.kind()) {
      case Kind::String: return text(value.text());
      case Kind::Bool: return Value::boolean(value.as_bool());
      case Kind::Int: return integer(value.as_int(), place);
      case Kind::Double: return number(value.as_double());
      case Kind::Null:
        if (is_free) return Value::null();
        break;
      case Kind::Uint:
        if (!is_json_patch_) break;
        return value.as_int() >= 0 ? integer(value.as_int(), place) : text(concat(value.as_uint()));
      case Kind::Bytes:
        if (is_json_patch_) return text(base64_encode(value.text()));
        break;
      case Kind::Duration:
      case Kind::Timestamp:
        if (cel::Context context(arena_, cel::kEvaluationCostLimit); is_free)
          return text(to_string(context, value).text());
        break;
      default: break;
    }
    throw UnwritablePatch{concat("the server cannot write a value of the type ", cel::type_name(value), " there")};
  }

  Arena& arena_;
  Release release_;
  bool is_json_patch_;
  size_t size_ = 0;
  int depth_ = 0;
};

Value operation_of(Arena& arena, PatchWriter& writer, Datum operation) {
  if (!operation.is(Kind::Map) || operation.struct_name() != "JSONPatch") {
    throw UnwritablePatch{"each item of the list must be a JSONPatch{...}"};
  }
  std::vector<Entry> entries;
  for (const std::string_view name : {"op", "path", "from"}) {
    Datum field;
    if (!operation.find(arena, Datum::string(name), field)) field = Datum::string("");
    if (!field.is(Kind::String)) throw UnwritablePatch{concat("the ", name, " of a JSONPatch must be a string")};
    if (name != "from" || !field.text().empty())
      entries.push_back({Value::string(arena, name), writer.write_root(field)});
  }
  if (Datum value; operation.find(arena, Datum::string("value"), value)) {
    entries.push_back({Value::string(arena, "value"), writer.write_root(value)});
  }
  return Value::map(arena, entries);
}

}  // namespace

Value apply_configuration_of(Arena& arena, Release release, Datum object) {
  if (!is_struct(object)) throw UnwritablePatch{"an apply configuration must be an Object{...}"};
  return PatchWriter(arena, release, false).write_root(object);
}

Value json_patch_of(Arena& arena, Release release, Datum operations) {
  if (!operations.is(Kind::List)) throw UnwritablePatch{"a JSON patch must be a list"};
  PatchWriter writer(arena, release, true);
  const Value patch = Value::list(arena, operations.count());
  for (size_t i = 0; i < patch.items().size(); ++i) {
    patch.items()[i] = operation_of(arena, writer, operations.item(arena, i));
  }
  return patch;
}

}  // namespace kubelith::admission
