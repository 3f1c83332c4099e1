package kubelith;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Turns the failures of the C ABI into exceptions. Only native code calls it. */
final class Failures {
  private Failures() {}

  static void raise(int status, byte[] messageBytes, byte[] rule, int line, int column) {
    String message = Utf8.decode(messageBytes);
    switch (status) {
      case Native.KL_ERROR_ARGUMENT -> throw new IllegalArgumentException(message);
      case Native.KL_ERROR_INPUT -> throw new ReadException(message, Utf8.decode(rule), line, column);
      case Native.KL_ERROR_IO -> throw new UncheckedIOException(message, new IOException(message));
      case Native.KL_ERROR_MEMORY -> throw new OutOfMemoryError("kubelith ran out of native memory");
      default -> throw new KubelithException(message);
    }
  }
}
