package kubelith;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.LongStream;

/** A kl_run that has loaded its schemas and cluster. It is only ever copied, so threads may share it. */
final class Run implements AutoCloseable {
  final Handle handle;

  /** Takes over {@code address}, even if it throws. */
  private Run(long address, Settings settings) {
    handle = new Handle(address, Native::kl_run_free);
    try {
      handle.run(settings.steps.andThen(Native::kl_run_prepare));
    } catch (RuntimeException failure) {
      handle.close();
      throw failure;
    }
  }

  static Run of(Handle validator, InputMode mode) {
    Settings settings = mode == InputMode.SERVER ? new Settings().set("input-mode", "server") : new Settings();
    return new Run(validator.use(self -> Handle.result(out -> Native.kl_run_new(self, out))), settings);
  }

  Run with(Settings more) {
    return new Run(copy(), more);
  }

  List<Result> execute(Settings more) {
    long run = copy();
    long[] results = new long[1];
    try {
      more.steps.accept(run);
      Native.kl_run_collect(run, results);
      return LongStream.range(0, Native.kl_results_count(results[0]))
          .mapToObj(i -> opened(Result.copyOf(Native.kl_results_at(results[0], i))))
          .toList();
    } finally {
      Native.kl_results_free(results[0]);
      Native.kl_run_free(run);
    }
  }

  /** A run over one input, as the calls that take an object and its previous form mean it. */
  List<Result> update(Settings more, Input object, Input previous) {
    more = more.set("allow-empty-lists", "true").add(Native.KL_ROLE_INPUT, object);
    return execute(previous == null ? more : more.set("pair-lone", "true").previous(previous));
  }

  @Override
  public void close() {
    handle.close();
  }

  private long copy() {
    return handle.use(self -> Handle.result(out -> Native.kl_run_copy(self, out)));
  }

  /** Such a result has no finding, so a report would pass in spite of it. */
  private static Result opened(Result result) {
    if (result.type() != Result.Type.UNOPENED_FILE) return result;
    String message = result.file() + ": " + result.note();
    throw new UncheckedIOException(message, new IOException(message));
  }
}
