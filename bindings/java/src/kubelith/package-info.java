/**
 * The Kubernetes API server's verdict on an object, with no cluster. Start with {@link kubelith.Validator} to judge
 * objects, and with {@link kubelith.Document} to read them.
 */
package kubelith;
