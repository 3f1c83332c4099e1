package kubelith;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The API server would refuse the object, or the pods of a workload. */
public final class ValidationException extends KubelithException {
  private static final long serialVersionUID = 1;

  private final Report report;

  ValidationException(Report report) {
    super(
        Stream.concat(report.errors().stream(), report.pods().stream())
            .map(Finding::toString)
            .collect(Collectors.joining("\n")));
    this.report = report;
  }

  public Report report() {
    return report;
  }
}
