package kubelith;

import java.io.Serializable;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** The findings of one call. It is plain Java data, with nothing to close. */
public record Report(List<Finding> errors, List<Finding> warnings) implements Serializable {
  public Report {
    errors = List.copyOf(errors);
    warnings = List.copyOf(warnings);
  }

  /** Whether the server would accept all that was judged. Warnings do not count. */
  public boolean isValid() {
    return errors.isEmpty();
  }

  /** @throws ValidationException if there are errors */
  public void throwIfInvalid() {
    if (!isValid()) throw new ValidationException(this);
  }

  /** Copies a kl_report and frees it. */
  static Report take(long report) {
    try {
      return new Report(
          findings(Native.kl_report_error_count(report), i -> Native.kl_report_error(report, i)),
          findings(Native.kl_report_warning_count(report), i -> Native.kl_report_warning(report, i)));
    } finally {
      Native.kl_report_free(report);
    }
  }

  private static List<Finding> findings(long count, LongUnaryOperator at) {
    return count == 0 ? List.of() : LongStream.range(0, count).map(at).mapToObj(Finding::copyOf).toList();
  }
}
