package kubelith;

/** The base of kubelith's own exceptions. */
public class KubelithException extends RuntimeException {
  private static final long serialVersionUID = 1;

  KubelithException(String message) {
    super(message);
  }
}
