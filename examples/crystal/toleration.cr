# kubelith through a plain FFI: these declarations are all the binding that there is.
#
#   crystal run toleration.cr    # with libkubelith where pkg-config and the loader find it

@[Link("kubelith")]
lib LibKubelith
  type Buffer = Void*
  type Document = Void*
  type Error = Void*
  type Finding = Void*
  type Options = Void*
  type Report = Void*
  type Validator = Void*

  struct Str
    data : UInt8*
    size : LibC::SizeT
  end

  struct Value
    opaque : UInt64
  end

  enum Format
    Json = 0
    Yaml = 2
  end

  OK = 0

  fun kl_buffer_text(buffer : Buffer) : Str
  fun kl_buffer_free(buffer : Buffer)
  fun kl_error_message(error : Error) : Str
  fun kl_error_free(error : Error)

  fun kl_document_read(data : UInt8*, size : LibC::SizeT, flags : UInt32, type : UInt8*, document : Document*,
                       error : Error*) : Int32
  fun kl_document_root(document : Document) : Value
  fun kl_document_write(document : Document, format : Format, text : Buffer*, error : Error*) : Int32
  fun kl_document_free(document : Document)
  fun kl_value_get(value : Value, key : UInt8*, size : LibC::SizeT) : Value
  fun kl_value_string(value : Value, result : Str*) : Int32
  fun kl_value_int(value : Value, result : Int64*) : Int32

  fun kl_options_new(options : Options*, error : Error*) : Int32
  fun kl_options_set_release(options : Options, release : UInt8*, error : Error*) : Int32
  fun kl_options_set_feature_gate(options : Options, name : UInt8*, enabled : Int32, error : Error*) : Int32
  fun kl_options_free(options : Options)
  fun kl_validator_new(options : Options, validator : Validator*, error : Error*) : Int32
  fun kl_validator_check_text(validator : Validator, data : UInt8*, size : LibC::SizeT, previous : UInt8*,
                              previous_size : LibC::SizeT, flags : UInt32, report : Report*, error : Error*) : Int32
  fun kl_validator_free(validator : Validator)

  fun kl_report_error_count(report : Report) : LibC::SizeT
  fun kl_report_error(report : Report, index : LibC::SizeT) : Finding
  fun kl_report_free(report : Report)
  fun kl_finding_field(finding : Finding) : Str
  fun kl_finding_reason(finding : Finding) : Str
end

def copy(text : LibKubelith::Str) : String
  String.new(text.data, text.size)
end

# Yields the place for an error, and raises if the call fails.
def check(&) : Nil
  error = uninitialized LibKubelith::Error
  return if yield(pointerof(error)) == LibKubelith::OK
  message = copy(LibKubelith.kl_error_message(error))
  LibKubelith.kl_error_free(error)
  raise message
end

class Toleration
  @document : LibKubelith::Document

  # The text is JSON or YAML. A Toleration names no kind, so its type is given.
  def initialize(text : String)
    document = uninitialized LibKubelith::Document
    check do |error|
      LibKubelith.kl_document_read(text, text.bytesize, 0, "core/v1.Toleration", pointerof(document), error)
    end
    @document = document
  end

  def finalize
    LibKubelith.kl_document_free(@document)
  end

  {% for name in %w(key operator value effect) %}
    def {{name.id}} : String?
      status = LibKubelith.kl_value_string(member({{name}}), out text)
      copy(text) if status == LibKubelith::OK
    end
  {% end %}

  def toleration_seconds : Int64?
    status = LibKubelith.kl_value_int(member("tolerationSeconds"), out seconds)
    seconds if status == LibKubelith::OK
  end

  def write(format : LibKubelith::Format) : String
    buffer = uninitialized LibKubelith::Buffer
    check { |error| LibKubelith.kl_document_write(@document, format, pointerof(buffer), error) }
    copy(LibKubelith.kl_buffer_text(buffer)).tap { LibKubelith.kl_buffer_free(buffer) }
  end

  private def member(key : String) : LibKubelith::Value
    LibKubelith.kl_value_get(LibKubelith.kl_document_root(@document), key, key.bytesize)
  end
end

class Validator
  @validator : LibKubelith::Validator

  def initialize(release : String, gates : Hash(String, Bool))
    options = uninitialized LibKubelith::Options
    validator = uninitialized LibKubelith::Validator
    check { |error| LibKubelith.kl_options_new(pointerof(options), error) }
    begin
      check { |error| LibKubelith.kl_options_set_release(options, release, error) }
      gates.each { |name, on| check { |error| LibKubelith.kl_options_set_feature_gate(options, name, on, error) } }
      check { |error| LibKubelith.kl_validator_new(options, pointerof(validator), error) }
    ensure
      LibKubelith.kl_options_free(options)
    end
    @validator = validator
  end

  def finalize
    LibKubelith.kl_validator_free(@validator)
  end

  def errors(text : String) : Array(String)
    report = uninitialized LibKubelith::Report
    check do |error|
      LibKubelith.kl_validator_check_text(@validator, text, text.bytesize, nil, 0, 0, pointerof(report), error)
    end
    errors = Array.new(LibKubelith.kl_report_error_count(report)) do |index|
      finding = LibKubelith.kl_report_error(report, index)
      "#{copy(LibKubelith.kl_finding_field(finding))}: #{copy(LibKubelith.kl_finding_reason(finding))}"
    end
    LibKubelith.kl_report_free(report)
    errors
  end
end

from_json = Toleration.new(%({"key": "sla", "operator": "Gt", "value": "950", "effect": "NoSchedule"}))
from_yaml = Toleration.new("key: spot\noperator: Exists\neffect: NoExecute\ntolerationSeconds: 300\n")
{from_json, from_yaml}.each do |it|
  p({it.key, it.operator, it.value, it.effect, it.toleration_seconds})
  puts it.write(:json)
end

pod = <<-YAML
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    containers: [{name: web, image: nginx}]
    tolerations: [#{from_json.write(:json)}]
  YAML
{false, true}.each do |on|
  errors = Validator.new("1.35", {"TaintTolerationComparisonOperators" => on}).errors(pod)
  puts "gate #{on ? "on" : "off"}: #{errors.empty? ? "valid" : errors.join(", ")}"
end
