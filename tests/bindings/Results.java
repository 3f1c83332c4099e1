import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import kubelith.Finding;
import kubelith.Input;
import kubelith.Result;
import kubelith.Settings;
import kubelith.Validator;

/**
 * Results RELEASE RUN... makes each run, which is FILE[,SETTING=VALUE]... For each object it prints a line of
 * URL-encoded words, and then one for each of its findings. An empty line ends a run.
 */
class Results {
  public static void main(String[] args) {
    try (var validator = new Validator(args[0])) {
      for (String run : List.of(args).subList(1, args.length)) {
        List<String> words = List.of(run.split(","));
        Settings settings = new Settings();
        for (String setting : words.subList(1, words.size())) settings = with(settings, setting.split("=", 2));
        validator.with(settings).run(Input.of(Path.of(words.get(0)))).forEach(Results::print);
        System.out.println();
      }
    }
  }

  private static Settings with(Settings settings, String[] setting) {
    return switch (setting[0]) {
      case "previous" -> settings.previous(Input.of(Path.of(setting[1])));
      case "cluster" -> settings.cluster(Input.of(Path.of(setting[1])));
      default -> settings.set(setting[0], setting[1]);
    };
  }

  private static void print(Result result) {
    if (result.type() != Result.Type.OBJECT) return;
    printWords(result.object().kind(), result.object().name(), result.operation());
    print("errors", result.report().errors());
    print("warnings", result.report().warnings());
    print("pods", result.report().pods());
  }

  private static void print(String severity, List<Finding> findings) {
    for (Finding one : findings) {
      printWords(severity, one.field(), one.reason(), one.rule(), one.message(), one.line(), one.column(), one.stage());
    }
  }

  private static void printWords(Object... words) {
    var encoded = List.of(words).stream().map(word -> URLEncoder.encode(word.toString(), StandardCharsets.UTF_8));
    System.out.println(String.join(" ", encoded.toList()));
  }
}
