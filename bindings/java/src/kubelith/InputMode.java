package kubelith;

/** How text is read. kubectl and the server disagree on some odd inputs. */
public enum InputMode {
  /** As a file given to {@code kubectl create --validate=strict}. */
  KUBECTL(0),
  /** As the body of a request. */
  SERVER(Native.KL_READ_SERVER_MODE);

  final int flags;

  InputMode(int flags) {
    this.flags = flags;
  }
}
