package kubelith;

import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * The findings of one call. It is plain Java data, with nothing to close.
 *
 * @param pods with admission on, what would keep a workload from getting its pods
 */
public record Report(List<Finding> errors, List<Finding> warnings, List<Finding> pods) implements Serializable {
  public Report {
    errors = List.copyOf(errors);
    warnings = List.copyOf(warnings);
    pods = pods == null ? List.of() : List.copyOf(pods);
  }

  public Report(List<Finding> errors, List<Finding> warnings) {
    this(errors, warnings, List.of());
  }

  /** Gathers the findings of a run. */
  public static Report of(List<Result> results) {
    return joined(results.stream().map(Result::report).toList());
  }

  /** Whether the server would accept all that was judged. Warnings and pods do not count. */
  public boolean isValid() {
    return errors.isEmpty();
  }

  /** @throws ValidationException if there are errors, or a workload would not get its pods */
  public void throwIfInvalid() {
    if (!isValid() || !pods.isEmpty()) throw new ValidationException(this);
  }

  static Report joined(List<Report> reports) {
    return new Report(all(reports, Report::errors), all(reports, Report::warnings), all(reports, Report::pods));
  }

  /** Copies a kl_report and frees it. */
  static Report take(long report) {
    try {
      return copyOf(report, List.of());
    } finally {
      Native.kl_report_free(report);
    }
  }

  static Report copyOf(long report, List<Finding> pods) {
    return new Report(
        findings(Native.kl_report_error_count(report), i -> Native.kl_report_error(report, i)),
        findings(Native.kl_report_warning_count(report), i -> Native.kl_report_warning(report, i)),
        pods);
  }

  static List<Finding> findings(long count, LongUnaryOperator at) {
    return count == 0 ? List.of() : LongStream.range(0, count).map(at).mapToObj(Finding::copyOf).toList();
  }

  private static List<Finding> all(List<Report> reports, Function<Report, List<Finding>> part) {
    return reports.stream().map(part).flatMap(List::stream).toList();
  }
}
