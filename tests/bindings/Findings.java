import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import kubelith.Finding;
import kubelith.Report;
import kubelith.Validator;

/** Findings RELEASE SCHEMAS FILE [PREVIOUS] prints a line for each finding, as URL-encoded words. */
class Findings {
  public static void main(String[] args) throws Exception {
    try (var validator = Validator.builder().release(args[0]).schemas(Path.of(args[1])).build()) {
      String previous = args.length > 3 ? Files.readString(Path.of(args[3])) : null;
      Report report = validator.validate(Files.readString(Path.of(args[2])), previous);
      print("errors", report.errors());
      print("warnings", report.warnings());
    }
  }

  private static void print(String severity, List<Finding> findings) {
    var lines = new StringBuilder();
    for (Finding finding : findings) {
      lines.append(severity);
      for (String word : List.of(finding.field(), finding.reason(), finding.rule(), finding.message())) {
        lines.append(' ').append(URLEncoder.encode(word, StandardCharsets.UTF_8));
      }
      lines.append(' ').append(finding.line()).append(' ').append(finding.column()).append('\n');
    }
    System.out.print(lines);
  }
}
