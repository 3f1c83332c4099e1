#include "core/pipeline/reading.h"

#include <algorithm>

#include "core/codec/writer.h"

namespace kubelith {
namespace {

void report_notice(const Request& request, const Notice& notice, Report& report) {
  if (request.filter != nullptr && request.filter->ignores_rule(notice.rule)) return;
  bool is_error = notice.is_error;
  if (std::string_view(notice.rule) == "repeated-key"_rule.id && request.field_validation != FieldValidation::Strict) {
    if (request.field_validation == FieldValidation::Ignore && is_error) return;
    is_error = false;
  }
  std::vector<Finding>& findings = is_error ? report.errors : report.warnings;
  if (findings.size() == Checker::kMaxFindings) return;
  findings.push_back({"", is_error ? Reason::Unreadable : Reason::Warning, notice.rule, notice.message,
                      request.subject.document->source.position(notice.offset), stage::kReading});
}

// A notice in a list's own text goes to the item that follows it, or to the last.
void report_notices(const Request& request, Report& report) {
  const Document& document = *request.subject.document;
  const Object* object = request.subject.object;
  if (document.notices.empty()) return;
  const bool is_item =
      !document.objects.empty() && object >= document.objects.data() && object <= &document.objects.back();
  const uint32_t begin = is_item && object != document.objects.data() ? object[-1].end : 0;
  const uint32_t end = is_item && object != &document.objects.back() ? object->end : UINT32_MAX;
  auto notice = std::partition_point(document.notices.begin(), document.notices.end(),
                                     [&](const Notice& n) { return n.offset < begin; });
  for (; notice != document.notices.end() && notice->offset < end; ++notice) report_notice(request, *notice, report);
}

void check_size(Checker& c, Subject subject) {
  // What counts is the JSON that kubectl sends, in which one byte can become six.
  const size_t written = subject.object->end - subject.object->begin;
  if (written <= kMaxObjectBytes / 6) return;
  const bool sent_as_written = subject.document->mode == InputMode::Server;
  const size_t sent = sent_as_written ? written : json_size(subject.object->value);
  if (sent <= kMaxObjectBytes) return;
  c.report(View(&subject.object->value), Reason::TooLarge, "object-too-large"_rule,
           concat("this object takes ", sent,
                  " bytes as JSON, over the server's limit of 3 MiB for a request; split it up"));
}

}  // namespace

bool check_readable(const Request& request, Checker& c, Report& report) {
  report_notices(request, report);
  if (report.errors.empty()) check_size(c, request.subject);
  if (!report.errors.empty()) return false;
  const Value& value = request.subject.object->value;
  if (value.is(Value::Kind::Record) || value.is(Value::Kind::Map)) return true;
  c.report(View(&value), Reason::TypeMismatch, "not-an-object"_rule,
           concat("this is ", describe(value.kind()), "; a Kubernetes object is a mapping with apiVersion and kind"));
  return false;
}

}  // namespace kubelith
