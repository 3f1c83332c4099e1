package kubelith;

import java.io.Serializable;
import java.util.List;

/**
 * What a run has to say about one object, one file, or itself. It is plain Java data, with nothing to close.
 *
 * @param operation "create", "update" or "unchanged"
 * @param skippedChecks those that too little is known of the cluster for
 * @param stored under {@link Settings#keepStored}, the JSON that the server would return for a valid object; else null
 */
public record Result(
    Type type,
    String file,
    int line,
    ObjectName object,
    String operation,
    Report report,
    String note,
    List<String> skippedChecks,
    String stored)
    implements Serializable {

  /** In the order of kl_result_type. */
  public enum Type {
    /** If the result has a note, the object was skipped for that reason. */
    OBJECT,
    /** Text from which no object could be read. The report says why. */
    UNREADABLE,
    /** A previous object that no input pairs with, under the setting "prune". */
    GONE,
    /** A file in a folder that holds no manifest. The note says what it is. */
    SKIPPED_FILE,
    /** A file that cannot be opened. {@link Validator#run} throws for one. */
    UNOPENED_FILE,
    /** A warning about the whole run, in the note. */
    NOTICE
  }

  static Result copyOf(long result) {
    List<Finding> pods =
        Report.findings(Native.kl_result_pod_finding_count(result), i -> Native.kl_result_pod_finding(result, i));
    return new Result(
        Type.values()[Native.kl_result_type_of(result)],
        Native.kl_result_file(result),
        Native.kl_result_line(result),
        new ObjectName(
            Native.kl_result_api_version(result),
            Native.kl_result_kind(result),
            Native.kl_result_namespace(result),
            Native.kl_result_name(result)),
        Native.kl_result_operation(result),
        Report.copyOf(Native.kl_result_report(result), pods),
        Native.kl_result_note(result),
        Utf8.untilEmpty(i -> Native.kl_result_skipped_check_at(result, i)),
        storedForm(result));
  }

  private static String storedForm(long result) {
    long address = Handle.result(out -> Native.kl_result_document(result, Native.KL_FORM_STORED, out));
    if (address == 0) return null;
    try (Document stored = new Document(address)) {
      return stored.toJson();
    }
  }
}
