// Typemaps for bindings/java. A handle is a long, and an out-parameter an array of one element.
// Text crosses as UTF-8 in byte arrays: JNI's own strings would mangle NUL and all that is outside the BMP.
%include <enumsimple.swg>
%include <typemaps.i>
%javaconst(1);
%ignore kl_value;
%ignore kl_change;
%ignore kl_diff_change;
%pragma(java) moduleclassmodifiers="final class"
%pragma(java) jniclassclassmodifiers="final class"
%pragma(java) jniclasscode=%{ static { NativeLibrary.load(); } %}

%{
#include <stdlib.h>
#include <string.h>

/* NULL leaves an OutOfMemoryError pending. */
static jbyteArray to_bytes(JNIEnv* env, kl_str text) {
  if (text.size > INT32_MAX) {
    SWIG_JavaThrowException(env, SWIG_JavaOutOfMemoryError, "the text is too long for a Java array");
    return NULL;
  }
  jbyteArray bytes = (*env)->NewByteArray(env, (jsize)text.size);
  if (bytes != NULL) (*env)->SetByteArrayRegion(env, bytes, 0, (jsize)text.size, (const jbyte*)text.data);
  return bytes;
}

static void throw_failure(JNIEnv* env, kl_status status, const kl_error* error) {
  jclass failures = (*env)->FindClass(env, "kubelith/Failures");
  jmethodID raise = failures != NULL ? (*env)->GetStaticMethodID(env, failures, "raise", "(I[B[BII)V") : NULL;
  jbyteArray message = raise != NULL ? to_bytes(env, kl_error_message(error)) : NULL;
  jbyteArray rule = message != NULL ? to_bytes(env, kl_error_rule(error)) : NULL;
  if (rule == NULL) return;
  (*env)->CallStaticVoidMethod(env, failures, raise, (jint)status, message, rule, (jint)kl_error_line(error),
                               (jint)kl_error_column(error));
}
%}

%define %crosses_as(TYPE, JNI, JAVA)
%typemap(jni) TYPE "JNI"
%typemap(jtype) TYPE "JAVA"
%typemap(jstype) TYPE "JAVA"
%typemap(javain) TYPE "$javainput"
%typemap(javaout) TYPE { return $jnicall; }
%enddef

// Failures.
%typemap(argout) kl_error** error {
  if (result != KL_OK) throw_failure(jenv, result, *$1);
  kl_error_free(*$1);
}

// Handles and values.
%crosses_as(SWIGTYPE*, jlong, long)
%typemap(in) SWIGTYPE* "$1 = ($1_ltype)(intptr_t)$input;"
%typemap(out) SWIGTYPE* "$result = (jlong)(intptr_t)$1;"

%crosses_as(SWIGTYPE**, jlongArray, long[])
%typemap(in) SWIGTYPE** ($*1_ltype handle = NULL) "$1 = &handle;"
%typemap(argout) SWIGTYPE** {
  const jlong address = (jlong)(intptr_t)*$1;
  (*jenv)->SetLongArrayRegion(jenv, $input, 0, 1, &address);
}

%crosses_as(kl_value, jlong, long)
%typemap(in) kl_value "$1.opaque = (uint64_t)$input;"
%typemap(out) kl_value "$result = (jlong)$1.opaque;"

%apply int { uint32_t, unsigned };
%apply long long { int64_t, uint64_t };
%apply int* OUTPUT { int* result, int* has_ended };
%apply long long* OUTPUT { int64_t* result };
%apply double* OUTPUT { double* result };

// Text that goes in.
%crosses_as((const char* data, size_t size), jbyteArray, byte[])
%typemap(in) (const char* data, size_t size) {
  $1 = $input != NULL ? (char*)(*jenv)->GetByteArrayElements(jenv, $input, NULL) : NULL;
  if ($input != NULL && $1 == NULL) return $null;
  $2 = $input != NULL ? (size_t)(*jenv)->GetArrayLength(jenv, $input) : 0;
}
%typemap(freearg) (const char* data, size_t size), const char* {
  if ($1 != NULL) (*jenv)->ReleaseByteArrayElements(jenv, $input, (jbyte*)$1, JNI_ABORT);
}

%crosses_as(const char*, jbyteArray, byte[])
%typemap(jstype) const char* "String"
%typemap(javain) const char* "Utf8.terminated($javainput)"
%typemap(in) const char* {
  $1 = $input != NULL ? (char*)(*jenv)->GetByteArrayElements(jenv, $input, NULL) : NULL;
  if ($input != NULL && $1 == NULL) return $null;
}

// Names, each ending in a NUL, in one array.
%crosses_as((const char* const* claims, size_t claim_count), jbyteArray, byte[])
%typemap(in) (const char* const* claims, size_t claim_count) (char* names = NULL) {
  const jsize size = (*jenv)->GetArrayLength(jenv, $input);
  names = malloc((size_t)size + 1);
  $1 = malloc(((size_t)size + 1) * sizeof(char*));
  if (names == NULL || $1 == NULL) {
    free(names);
    free($1);
    SWIG_JavaThrowException(jenv, SWIG_JavaOutOfMemoryError, "kubelith ran out of native memory");
    return $null;
  }
  (*jenv)->GetByteArrayRegion(jenv, $input, 0, size, (jbyte*)names);
  $2 = 0;
  for (char* name = names; name < names + size; name += strlen(name) + 1) $1[$2++] = name;
}
%typemap(argout) (const char* const* claims, size_t claim_count) ""
%typemap(freearg) (const char* const* claims, size_t claim_count) {
  free(names$argnum);
  free($1);
}

// Text that comes out.
%crosses_as(kl_str, jbyteArray, byte[])
%typemap(jstype) kl_str "String"
%typemap(javaout) kl_str, const char* { return Utf8.decode($jnicall); }
%typemap(out) kl_str "$result = to_bytes(jenv, $1);"
%typemap(out) const char* "if ($1 != NULL) $result = to_bytes(jenv, (kl_str){$1, strlen($1)});"

// What need not be text, such as protobuf, stays bytes.
%define %gives_bytes(FUNCTION)
%typemap(jstype) kl_str FUNCTION "byte[]"
%typemap(javaout) kl_str FUNCTION { return $jnicall; }
%enddef
%gives_bytes(kl_buffer_text)
%gives_bytes(kl_response_body)
%gives_bytes(kl_webhook_call_body)
%gives_bytes(kl_webhook_call_ca_bundle)

%crosses_as(kl_str*, jobjectArray, byte[][])
%typemap(in) kl_str* (kl_str text) "$1 = &text;"
%typemap(argout) kl_str* {
  jbyteArray bytes = to_bytes(jenv, *$1);
  if (bytes != NULL) (*jenv)->SetObjectArrayElement(jenv, $input, 0, bytes);
}

// A webhook is called on the thread of a request, which is one of Java's.
%{
static JavaVM* java_vm;

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* reserved) {
  java_vm = vm;
  return JNI_VERSION_1_8;
}

static void call_webhook(void* context, kl_webhook_call* call) {
  JNIEnv* env = NULL;
  if ((*java_vm)->GetEnv(java_vm, (void**)&env, JNI_VERSION_1_8) != JNI_OK) return;
  jclass webhooks = (*env)->FindClass(env, "kubelith/Webhooks");
  jmethodID method = webhooks != NULL ? (*env)->GetStaticMethodID(env, webhooks, "call", "(J)V") : NULL;
  if (method != NULL) (*env)->CallStaticVoidMethod(env, webhooks, method, (jlong)(intptr_t)call);
  /* A call that is left with no answer has failed. */
  if ((*env)->ExceptionCheck(env)) (*env)->ExceptionDescribe(env);
  (*env)->DeleteLocalRef(env, webhooks);
}

static void call_webhooks_in_java(kl_server* server) { kl_server_set_webhook_caller(server, call_webhook, NULL); }
%}
typedef struct kl_server kl_server;
void call_webhooks_in_java(kl_server* server);
