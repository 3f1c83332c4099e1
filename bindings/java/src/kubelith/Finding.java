package kubelith;

import java.io.Serializable;

/**
 * One thing that is wrong with an object.
 *
 * @param field the server's field, such as "spec.replicas"
 * @param reason the server's reason, such as "FieldValueInvalid"
 * @param rule a stable id
 * @param message what is wrong and how to mend it; the wording may change between versions
 * @param line where it stands in the input, from 1
 * @param column counted from 1, in code points
 */
public record Finding(String field, String reason, String rule, String message, int line, int column)
    implements Serializable {

  static Finding copyOf(long finding) {
    return new Finding(
        Native.kl_finding_field(finding),
        Native.kl_finding_reason(finding),
        Native.kl_finding_rule(finding),
        Native.kl_finding_message(finding),
        Native.kl_finding_line(finding),
        Native.kl_finding_column(finding));
  }

  /** One line. A field can hold the keys of the user's maps, so its control characters are escaped. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(line + ":" + column + ": ");
    for (char c : field.toCharArray()) text.append(Character.isISOControl(c) ? "\\u%04x".formatted((int) c) : c);
    return text + (field.isEmpty() ? "" : ": ") + message + " [" + rule + "]";
  }
}
