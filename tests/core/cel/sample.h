// One document with a field of every kind, and its declaration. The tests and the fuzz targets bind it to `self`.
#pragma once

#include "core/cel/cel.h"

namespace kubelith::cel::sample {

inline constexpr Type kName{.kind = Kind::String, .max_size = 40};
inline constexpr Type kText{.kind = Kind::String, .max_size = 4000};
inline constexpr Type kBlob{.kind = Kind::Bytes, .max_size = 50};
inline constexpr Type kSpan{.kind = Kind::Duration, .max_size = 32};
inline constexpr Type kTime{.kind = Kind::Timestamp, .max_size = 32};
inline constexpr Type kDay{.kind = Kind::Timestamp, .is_date = true, .max_size = 12};
inline constexpr Type kIntOrString{.kind = Kind::Dyn, .max_size = 3145726};
inline constexpr Type kInts = list_of(kInt, 20);
inline constexpr Type kReals = list_of(kDouble, 6);
inline constexpr Type kNames = list_of(kName, 30);
inline constexpr Type kGrid = list_of(kInts, 5);
inline constexpr Type kSet{.kind = Kind::List, .element = &kName, .semantics = ListSemantics::Set, .max_size = 8};
inline constexpr Type kLabels = map_of(kString, kText, 9);
inline constexpr Field kItemFields[] = {{"name", &kName}, {"port", &kInt}, {"tags", &kNames}, {"note", &kText}};
inline constexpr Type kItem{.kind = Kind::Object, .name = "item", .fields = kItemFields};
inline constexpr std::string_view kItemKeys[] = {"name"};
inline constexpr Type kItems{
    .kind = Kind::List, .element = &kItem, .semantics = ListSemantics::Map, .map_keys = kItemKeys, .max_size = 7};
inline constexpr Field kInnerFields[] = {{"labels", &kLabels}, {"name", &kName}};
inline constexpr Type kInner = object_of("inner", kInnerFields);
inline constexpr Field kFields[] = {
    {"name", &kName},        {"text", &kText},        {"unset", &kName},    {"namespace", &kName}, {"a-b", &kName},
    {"count", &kInt},        {"ratio", &kDouble},     {"flag", &kBool},     {"blob", &kBlob},      {"span", &kSpan},
    {"time", &kTime},        {"day", &kDay},          {"ints", &kInts},     {"reals", &kReals},    {"names", &kNames},
    {"grid", &kGrid},        {"set", &kSet},          {"labels", &kLabels}, {"items", &kItems},    {"inner", &kInner},
    {"port", &kIntOrString}, {"share", &kIntOrString}};
inline constexpr Type kSelf = object_of("self", kFields);

inline constexpr std::string_view kJson = R"({
  "name": "web", "text": "Grüße, 世界! a-b-c", "namespace": "prod", "a-b": "dash", "count": 3, "ratio": 2.5,
  "flag": true, "blob": "aGVsbG8=", "span": "2d", "time": "2024-07-01T12:30:45.5+02:00", "day": "2024-02-29",
  "ints": [3, 1, 4, 1, 5], "reals": [1.5, 2], "names": ["a", "bb", "ccc"], "grid": [[1, 2], [], [3]],
  "set": ["x", "y"], "labels": {"app": "web"}, "inner": {"labels": {"k": "v"}},
  "items": [{"name": "http", "port": 80, "tags": ["t"]}, {"name": "dns", "port": 53, "tags": []}],
  "port": 8080, "share": "25%"})";

inline constexpr Variable kVariables[] = {{"self", &kSelf}};
inline constexpr Environment kEnvironment{.release = 34, .variables = kVariables, .size_root = &kSelf};

}  // namespace kubelith::cel::sample
