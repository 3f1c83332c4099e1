package kubelith;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Text as the C ABI takes and gives it. */
final class Utf8 {
  private Utf8() {}

  /** Unlike String.getBytes, this does not turn half a surrogate pair into a question mark. */
  static byte[] encode(String text) {
    try {
      ByteBuffer bytes = UTF_8.newEncoder().encode(CharBuffer.wrap(text.toCharArray()));
      return Arrays.copyOf(bytes.array(), bytes.limit());
    } catch (CharacterCodingException cause) {
      throw new IllegalArgumentException("the text holds half of a surrogate pair", cause);
    }
  }

  static byte[] terminated(String name) {
    if (name == null) return null;
    if (name.indexOf('\0') >= 0) throw new IllegalArgumentException("a name cannot hold a NUL");
    return encode(name + '\0');
  }

  /** The names one after another, each ending in a NUL. */
  static byte[] terminatedEach(List<String> names) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (String name : names) all.writeBytes(terminated(Objects.requireNonNull(name, "a name")));
    return all.toByteArray();
  }

  /** For an accessor that gives empty text past the last. */
  static List<String> untilEmpty(IntFunction<String> at) {
    return IntStream.iterate(0, i -> i + 1).mapToObj(at).takeWhile(text -> !text.isEmpty()).toList();
  }

  static String decode(byte[] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }
}
