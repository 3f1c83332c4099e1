package kubelith;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * An object, or a list of objects, held in native memory. It never changes, and threads may share it.
 *
 * <p>Parsing throws {@link ReadException} for text that is neither JSON nor YAML. It keeps unknown fields and values
 * of the wrong type, which a {@link Validator} reports.
 */
public final class Document implements AutoCloseable {
  final Handle handle;

  Document(long address) {
    handle = new Handle(address, Native::kl_document_free);
  }

  /** Parses the one document that the text holds. */
  public static Document parse(String text) {
    return parse(text, null);
  }

  public static Document parse(byte[] text) {
    return parse(text, null);
  }

  /** Parses text that need not name its kind, as a built-in type such as "core/v1.Toleration". */
  public static Document parse(String text, String type) {
    return parse(Utf8.encode(text), type);
  }

  public static Document parse(byte[] text, String type) {
    Objects.requireNonNull(text, "text");
    return new Document(Handle.result(out -> Native.kl_document_read(text, 0, type, out)));
  }

  /** Parses every document of a stream. Each is closed by itself. */
  public static List<Document> parseAll(String text) {
    return parseAll(Utf8.encode(text));
  }

  public static List<Document> parseAll(byte[] text) {
    Objects.requireNonNull(text, "text");
    List<Document> documents = new ArrayList<>();
    long reader = Handle.result(out -> Native.kl_reader_new(text, 0, null, out));
    try {
      for (long next; (next = Handle.result(out -> Native.kl_reader_next(reader, out))) != 0; ) {
        documents.add(new Document(next));
      }
      return List.copyOf(documents);
    } catch (ReadException failure) {
      documents.forEach(Document::close);
      throw failure;
    } finally {
      Native.kl_reader_free(reader);
    }
  }

  public String apiVersion() {
    return handle.use(Native::kl_document_api_version);
  }

  public String kind() {
    return handle.use(Native::kl_document_kind);
  }

  /** The whole document, usable until it is closed. */
  public Value root() {
    return new Value(handle, handle.use(Native::kl_document_root));
  }

  /** The items of a list, or else the one object. Each shares this document's memory and is closed by itself. */
  public List<Document> objects() {
    return handle.use(
        self ->
            LongStream.range(0, Native.kl_document_object_count(self))
                .mapToObj(i -> new Document(Handle.result(out -> Native.kl_document_object(self, i, out))))
                .toList());
  }

  public String toJson() {
    return root().toJson();
  }

  public String toYaml() {
    return root().toYaml();
  }

  /** An object of a built-in kind, or a typed list of them, as client-go would send it. {@code parse} reads that too. */
  public byte[] toProtobuf() {
    return Handle.takeBytes(
        handle.use(self -> Handle.result(out -> Native.kl_document_write(self, Native.KL_FORMAT_PROTOBUF, out))));
  }

  /** Frees the memory now, and not when the garbage collector gets to it. */
  @Override
  public void close() {
    handle.close();
  }
}
