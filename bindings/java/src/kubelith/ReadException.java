package kubelith;

/** Text that cannot be read as JSON or YAML. */
public final class ReadException extends KubelithException {
  private static final long serialVersionUID = 1;

  private final String rule;
  private final int line;
  private final int column;

  ReadException(String message, String rule, int line, int column) {
    super(line + ":" + column + ": " + message);
    this.rule = rule;
    this.line = line;
    this.column = column;
  }

  /** A stable id, such as "yaml-syntax". */
  public String rule() {
    return rule;
  }

  /** Counted from 1. */
  public int line() {
    return line;
  }

  /** Counted from 1, in code points. */
  public int column() {
    return column;
  }
}
