package kubelith;

import java.io.Serializable;
import java.util.List;
import java.util.stream.LongStream;

/**
 * One thing that is wrong with an object.
 *
 * @param field the server's field, such as "spec.replicas"
 * @param reason the server's reason, such as "FieldValueInvalid"
 * @param rule a stable id
 * @param message what is wrong and how to mend it; the wording may change between versions
 * @param line where it stands in the input, from 1
 * @param column counted from 1, in code points
 * @param stage where the request was, such as "decoding", "validation" or "PodSecurity"
 * @param object what it is about
 * @param path leads to the value, or to the nearest one that would hold it: a String for a key, a Long for an index
 * @param releases in a run over several, those in which it holds
 */
public record Finding(
    String field,
    String reason,
    String rule,
    String message,
    int line,
    int column,
    String stage,
    ObjectName object,
    List<Object> path,
    List<String> releases)
    implements Serializable {

  /** A finding that was serialized without the last four has nulls for them. */
  public Finding {
    stage = stage == null ? "" : stage;
    object = object == null ? new ObjectName("", "", "", "") : object;
    path = path == null ? List.of() : List.copyOf(path);
    releases = releases == null ? List.of() : List.copyOf(releases);
  }

  public Finding(String field, String reason, String rule, String message, int line, int column) {
    this(field, reason, rule, message, line, column, null, null, null, null);
  }

  static Finding copyOf(long finding) {
    return new Finding(
        Native.kl_finding_field(finding),
        Native.kl_finding_reason(finding),
        Native.kl_finding_rule(finding),
        Native.kl_finding_message(finding),
        Native.kl_finding_line(finding),
        Native.kl_finding_column(finding),
        Native.kl_finding_stage(finding),
        new ObjectName(
            Native.kl_finding_api_version(finding),
            Native.kl_finding_kind(finding),
            Native.kl_finding_namespace(finding),
            Native.kl_finding_name(finding)),
        LongStream.range(0, Native.kl_finding_step_count(finding)).mapToObj(i -> step(finding, i)).toList(),
        Utf8.untilEmpty(i -> Native.kl_finding_release_at(finding, i)));
  }

  private static Object step(long finding, long step) {
    long index = Native.kl_finding_step_index(finding, step);
    return index < 0 ? Native.kl_finding_step_key(finding, step) : Long.valueOf(index);
  }

  /** One line. A field can hold the keys of the user's maps, so its control characters are escaped. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(line + ":" + column + ": ");
    for (char c : field.toCharArray()) text.append(Character.isISOControl(c) ? "\\u%04x".formatted((int) c) : c);
    return text + (field.isEmpty() ? "" : ": ") + message + " [" + rule + "]";
  }
}
