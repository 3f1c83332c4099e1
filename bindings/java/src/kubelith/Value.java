package kubelith;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A value inside a {@link Document}.
 *
 * <p>{@link #get} and {@link #at} give an absent value for what is not there, so calls can be chained. The
 * {@code as} methods throw {@link KubelithException} for a value of another kind.
 */
public final class Value {
  /** In the order of kl_value_kind. */
  public enum Kind {
    ABSENT,
    NULL,
    BOOLEAN,
    LONG,
    DOUBLE,
    STRING,
    LIST,
    OBJECT,
    /** JSON left as text, which {@link Value#asString} gives. Only {@code fieldsV1} in {@code managedFields} is. */
    JSON
  }

  private final Handle document;
  private final long value;

  Value(Handle document, long value) {
    this.document = document;
    this.value = value;
  }

  public Kind kind() {
    return Kind.values()[read(() -> Native.kl_value_kind_of(value))];
  }

  /** True of a null too. */
  public boolean isPresent() {
    return kind() != Kind.ABSENT;
  }

  /** The member of an object with this key, as it is spelt in JSON. */
  public Value get(String key) {
    return new Value(document, read(() -> Native.kl_value_get(value, Utf8.encode(key))));
  }

  /** An item of a list, or a member of an object. */
  public Value at(int index) {
    return new Value(document, read(() -> Native.kl_value_at(value, index)));
  }

  /** How many items a list has, or members an object. 0 for anything else. */
  public int size() {
    return Math.toIntExact(read(() -> Native.kl_value_size(value)));
  }

  /** The items of a list, or the members of an object. */
  public List<Value> items() {
    return each(this::at);
  }

  /** The keys of an object, in the order of {@link #items}. Empty for anything else. */
  public List<String> keys() {
    return kind() == Kind.OBJECT ? read(() -> each(i -> Native.kl_value_key_at(value, i))) : List.of();
  }

  public String asString() {
    byte[][] out = new byte[1][];
    expect(Kind.STRING, () -> Native.kl_value_string(value, out));
    return Utf8.decode(out[0]);
  }

  public long asLong() {
    long[] out = new long[1];
    expect(Kind.LONG, () -> Native.kl_value_int(value, out));
    return out[0];
  }

  /** An integer is a double too. */
  public double asDouble() {
    double[] out = new double[1];
    expect(Kind.DOUBLE, () -> Native.kl_value_double(value, out));
    return out[0];
  }

  public boolean asBoolean() {
    int[] out = new int[1];
    expect(Kind.BOOLEAN, () -> Native.kl_value_bool(value, out));
    return out[0] != 0;
  }

  public String toJson() {
    return write(Native.KL_FORMAT_JSON);
  }

  public String toYaml() {
    return write(Native.KL_FORMAT_YAML);
  }

  private String write(int format) {
    return Utf8.decode(Handle.takeBytes(read(() -> Handle.result(out -> Native.kl_value_write(value, format, out)))));
  }

  private <T> List<T> each(IntFunction<T> at) {
    return IntStream.range(0, size()).mapToObj(at).toList();
  }

  private void expect(Kind wanted, Supplier<Integer> call) {
    if (read(call) != Native.KL_OK) throw new KubelithException("the value is " + kind() + ", not " + wanted);
  }

  private <T> T read(Supplier<T> call) {
    return document.use(address -> call.get());
  }
}
