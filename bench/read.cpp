// Reading and validating a list of pods, beside simdjson's DOM and libyaml's events on the same bytes.
#include <simdjson.h>
#include <yaml.h>

#include "bench/measure.h"
#include "core/codec/reader.h"
#include "core/codec/writer.h"
#include "core/pipeline/validator.h"

using namespace kubelith;

namespace {

std::shared_ptr<Document> read_one(std::string_view text) { return Reader(text, nullptr, InputMode::Kubectl).next(); }

void validate(const Validator& validator, const Document& document) {
  Arena scratch;
  for (const Object& object : document.objects) {
    scratch.reset();
    if (!validator.check(scratch, {&document, &object}).errors.empty()) throw std::runtime_error("a pod is invalid");
  }
}

void yaml_events(std::string_view text) {
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  for (bool more = true; more;) {
    yaml_event_t event;
    more = yaml_parser_parse(&parser, &event) != 0 && event.type != YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
  }
  yaml_parser_delete(&parser);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: bench_read PODS.json\n", stderr), 2;
  const simdjson::padded_string padded(bench::read_file(argv[1]));
  const std::string_view json = padded;
  simdjson::dom::parser dom;
  const Validator validator({.release = 34});
  bench::compare("A list of pods in JSON",
                 {{"simdjson's warm DOM parse", [&] { dom.parse(padded).value(); }},
                  {"read", [&] { read_one(json); }},
                  {"read, default and check", [&] { validate(validator, *read_one(json)); }}});

  const std::shared_ptr<Document> pods = read_one(json);
  std::string yaml;
  for (const Object& pod : std::span(pods->objects).first(std::min<size_t>(pods->objects.size(), 500))) {
    yaml += "---\napiVersion: v1\nkind: Pod\n";
    write_yaml(yaml, pod.value);
  }
  bench::compare("500 of them as a YAML stream",
                 {{"libyaml's bare event loop", [&] { yaml_events(yaml); }},
                  {"read",
                   [&] {
                     for (Reader reader(yaml, nullptr, InputMode::Kubectl); reader.next();) {
                     }
                   }}},
                 5);
}
