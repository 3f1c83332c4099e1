package kubelith;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** What the rule with an id checks, and how to fix what it finds. */
public record Rule(String id, String description, String fix) {
  /** Sorted by id. */
  public static List<Rule> all() {
    return IntStream.iterate(0, i -> i + 1)
        .mapToObj(Native::kl_rule_at)
        .takeWhile(Objects::nonNull)
        .map(Rule::of)
        .toList();
  }

  /** @throws IllegalArgumentException if no rule has this id */
  public static Rule of(String id) {
    String description = Native.kl_rule_description(Objects.requireNonNull(id, "id"));
    if (description == null) throw new IllegalArgumentException("there is no rule " + id);
    return new Rule(id, description, Native.kl_rule_fix(id));
  }
}
