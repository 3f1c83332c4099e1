#include "bindings/python/scalars.h"

#include <datetime.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/base/time.h"

namespace kubelith::python {
namespace {

constexpr size_t kLongestSharedKey = 64;
constexpr int kSharedKeyBits = 11;

size_t place_of_key(std::string_view key) {
  uint64_t head = 0;
  uint64_t tail = 0;
  if (key.size() >= sizeof(head)) {
    std::memcpy(&head, key.data(), sizeof(head));
    std::memcpy(&tail, key.data() + key.size() - sizeof(tail), sizeof(tail));
  } else {
    for (const char c : key) head = head << 8 | static_cast<uint8_t>(c);
  }
  constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
  return ((head * kMixer + key.size()) ^ tail) * kMixer >> (64 - kSharedKeyBits);
}

// The seconds east of UTC that a well-formed timestamp ends with.
int offset_of(std::string_view text) {
  if (text.ends_with('Z')) return 0;
  const std::string_view zone = text.substr(text.size() - 6);
  const auto two_digits = [&](size_t at) { return (zone[at] - '0') * 10 + (zone[at + 1] - '0'); };
  return (two_digits(1) * 3600 + two_digits(4) * 60) * (zone[0] == '-' ? -1 : 1);
}

}  // namespace

void import_datetime() {
  PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw PythonError();
}

Ref make_key(std::string_view utf8) {
  static std::array<PyObject*, size_t{1} << kSharedKeyBits> recent;  // ASCII only; guarded by the GIL
  if (utf8.size() > kLongestSharedKey) return make_string(utf8);
  PyObject*& shared = recent[place_of_key(utf8)];
  if (shared != nullptr &&
      utf8 == std::string_view(static_cast<const char*>(PyUnicode_DATA(shared)), PyUnicode_GET_LENGTH(shared))) {
    return Ref::share(shared);
  }
  Ref key = make_string(utf8);
  if (PyUnicode_IS_ASCII(key.get())) Py_XSETREF(shared, Py_NewRef(key.get()));
  return key;
}

std::string_view utf8_of(PyObject* string) {
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(string, &size);
  if (text == nullptr) throw PythonError();
  return {text, static_cast<size_t>(size)};
}

Ref make_number(Value number) {
  const std::string_view literal = number.number_literal();
  if (literal.empty() || literal.find_first_of(".eE") != std::string_view::npos) {
    return Ref::take(PyFloat_FromDouble(number.as_double()));
  }
  return Ref::take(PyLong_FromString(std::string(literal).c_str(), nullptr, 10));
}

Ref make_time(std::string_view text, PyObject* utc) {
  const std::optional<Timestamp> instant = parse_rfc3339(text);
  if (!instant) return make_string(text);
  const int offset = offset_of(text);
  const CivilTime local = civil_from_seconds(instant->seconds + offset);
  if (local.date.year < 1 || std::abs(offset) >= kSecondsPerDay) return make_string(text);
  const Ref zone =
      offset == 0 ? Ref::share(utc) : Ref::take(PyTimeZone_FromOffset(Ref::take(PyDelta_FromDSU(0, offset, 0)).get()));
  return Ref::take(PyDateTimeAPI->DateTime_FromDateAndTime(
      static_cast<int>(local.date.year), local.date.month, local.date.day, local.hour, local.minute, local.second,
      instant->nanos / 1000, zone.get(), PyDateTimeAPI->DateTimeType));
}

bool is_date_or_time(PyObject* object) { return PyDate_Check(object); }

Ref isoformat(PyObject* date_or_time, bool needs_fraction) {
  if (!needs_fraction || !PyDateTime_Check(date_or_time)) return call_method(date_or_time, "isoformat");
  return call_method(date_or_time, "isoformat", make_key("T").get(), make_key("microseconds").get());
}

std::string format_time(PyObject* date_or_time, std::string_view key) {
  const Ref iso = isoformat(date_or_time, is_micro_time_field(key));
  std::string text(utf8_of(iso.get()));
  constexpr std::string_view kUtc = "+00:00";
  if (text.ends_with(kUtc)) {
    text.resize(text.size() - kUtc.size());
    text += 'Z';
  }
  return text;
}

const std::vector<std::string_view>& micro_time_fields() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> found;
    for (const schema::Field& field : std::span(schema::kFields, schema::kFieldCount)) {
      if (field.type == schema::scalar_type(schema::Shape::MicroTime)) found.push_back(field.name);
    }
    return found;
  }();
  return names;
}

bool is_micro_time_field(std::string_view key) {
  const std::vector<std::string_view>& fields = micro_time_fields();
  return std::find(fields.begin(), fields.end(), key) != fields.end();
}

}  // namespace kubelith::python
