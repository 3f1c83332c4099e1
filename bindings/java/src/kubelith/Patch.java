package kubelith;

/** The sorts of patches. They throw {@link ReadException} for one that cannot be read or applied. */
public enum Patch {
  /** RFC 6902. */
  JSON(Native.KL_PATCH_JSON),
  /** RFC 7386. It cannot set a member to null. */
  MERGE(Native.KL_PATCH_MERGE),
  /** Only for a built-in kind, or a document that was parsed with a type. */
  STRATEGIC(Native.KL_PATCH_STRATEGIC);

  private final int type;

  Patch(int type) {
    this.type = type;
  }

  /** Applies a patch, given as JSON or YAML, as the server does. The result is neither defaulted nor judged. */
  public Document apply(Document object, String patch) {
    byte[] text = Utf8.encode(patch);
    return new Document(object.handle.use(self -> Handle.result(out -> Native.kl_patch_apply(self, type, text, out))));
  }

  /** Makes the patch that turns one object into another, as JSON. */
  public String between(Document from, Document to) {
    long buffer =
        from.handle.use(
            before -> to.handle.use(after -> Handle.result(out -> Native.kl_patch_make(before, after, type, out))));
    return Utf8.decode(Handle.takeBytes(buffer));
  }
}
