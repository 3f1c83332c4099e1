package kubelith;

import java.util.stream.Collectors;

/** The API server would refuse the object. */
public final class ValidationException extends KubelithException {
  private static final long serialVersionUID = 1;

  private final Report report;

  ValidationException(Report report) {
    super(report.errors().stream().map(Finding::toString).collect(Collectors.joining("\n")));
    this.report = report;
  }

  public Report report() {
    return report;
  }
}
