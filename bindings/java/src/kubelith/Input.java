package kubelith;

import java.nio.file.Path;
import java.util.Objects;

/** Some objects: to judge, or for {@link Settings#previous} and {@link Settings#cluster}. */
public final class Input {
  final String name;
  /** At most one of these is set. With neither, the name is a path. */
  final byte[] text;

  final Document document;

  private Input(String name, byte[] text, Document document) {
    this.name = Objects.requireNonNull(name, "name");
    this.text = text;
    this.document = document;
  }

  /** A file, or the manifests anywhere in a folder. */
  public static Input of(Path path) {
    return new Input(path.toFile().getPath(), null, null);
  }

  /** A JSON or YAML stream. {@code name} stands for it in results. */
  public static Input of(String name, String text) {
    return new Input(name, Utf8.encode(text), null);
  }

  /** The same, or protobuf. */
  public static Input of(String name, byte[] text) {
    return new Input(name, text.clone(), null);
  }

  public static Input of(String name, Document document) {
    return new Input(name, null, Objects.requireNonNull(document, "document"));
  }

  void addTo(long run, int role) {
    if (document != null) document.handle.use(self -> Native.kl_run_add_document(run, role, name, self));
    else if (text != null) Native.kl_run_add_text(run, role, name, text, 0);
    else Native.kl_run_add_path(run, role, name);
  }

  void addToServer(long options) {
    byte[] objects = document != null ? Utf8.encode(document.toJson()) : text;
    if (objects != null) Native.kl_options_add_server_objects(options, name, objects);
    else Native.kl_options_add_server_path(options, name);
  }
}
