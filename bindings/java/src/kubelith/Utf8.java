package kubelith;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;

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

  static String decode(byte[] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }
}
