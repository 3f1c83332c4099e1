package kubelith;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * Owns a handle of the C ABI. It is freed once it is closed or unreachable and no call is using it, so closing it
 * under another thread gives that thread an exception and not a crash.
 */
final class Handle implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  private final Count count;
  private final Cleaner.Cleanable cleanable;

  Handle(long address, LongConsumer free) {
    count = new Count(address, free);
    cleanable = CLEANER.register(this, count::close);
  }

  /** Runs a call that has one out-parameter, and returns what it put there. */
  static long result(Consumer<long[]> call) {
    long[] out = new long[1];
    call.accept(out);
    return out[0];
  }

  /** Copies a kl_buffer and frees it. */
  static byte[] takeBytes(long buffer) {
    try {
      return Native.kl_buffer_text(buffer);
    } finally {
      Native.kl_buffer_free(buffer);
    }
  }

  <T> T use(LongFunction<T> work) {
    count.acquire();
    try {
      return work.apply(count.address);
    } finally {
      count.release();
      Reference.reachabilityFence(this);
    }
  }

  void run(LongConsumer work) {
    use(
        self -> {
          work.accept(self);
          return null;
        });
  }

  @Override
  public void close() {
    cleanable.clean();
  }

  /** The calls in progress, with the sign bit set once closed. */
  private static final class Count {
    private static final int CLOSED = Integer.MIN_VALUE;

    final long address;
    private final LongConsumer free;
    private final AtomicInteger state = new AtomicInteger();

    Count(long address, LongConsumer free) {
      this.address = address;
      this.free = free;
    }

    void acquire() {
      if (state.getAndUpdate(users -> users < 0 ? users : users + 1) < 0) {
        throw new IllegalStateException("this has been closed");
      }
    }

    void release() {
      if (state.decrementAndGet() == CLOSED) free.accept(address);
    }

    void close() {
      if (state.addAndGet(CLOSED) == CLOSED) free.accept(address);
    }
  }
}
