package kubelith;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Loads the native library that the jar carries. */
final class NativeLibrary {
  private static final String PLATFORM =
      System.getProperty("os.name").toLowerCase(Locale.ROOT)
          + "-"
          + System.getProperty("os.arch").replace("amd64", "x86_64");

  private NativeLibrary() {}

  /** The files are unpacked into a private folder, which can go as soon as they are mapped. */
  static void load() {
    try {
      List<String> names = Utf8.decode(resource("index")).lines().toList();
      Path folder = Files.createTempDirectory("kubelith").toAbsolutePath();
      try {
        for (String name : names) Files.write(folder.resolve(name), resource(name));
        System.load(folder.resolve("libkubelith_jni.so").toString());
      } finally {
        for (String name : names) Files.deleteIfExists(folder.resolve(name));
        Files.delete(folder);
      }
    } catch (IOException cause) {
      throw new LinkageError("kubelith cannot unpack its native library into java.io.tmpdir: " + cause, cause);
    }
  }

  private static byte[] resource(String name) throws IOException {
    try (InputStream stream = NativeLibrary.class.getResourceAsStream("native/" + PLATFORM + "/" + name)) {
      if (stream == null) throw new UnsatisfiedLinkError("this kubelith.jar was not built for " + PLATFORM);
      return stream.readAllBytes();
    }
  }
}
