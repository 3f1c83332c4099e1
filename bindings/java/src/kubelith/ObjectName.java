package kubelith;

import java.io.Serializable;

/** Which object something is about, as that was written. What is not known is empty. */
public record ObjectName(String apiVersion, String kind, String namespace, String name) implements Serializable {}
