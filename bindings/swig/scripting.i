// Typemaps for the languages that share SWIG's unified library, such as Python, Ruby, Perl and Tcl.
// Out-parameters become results.
%include <exception.i>
%include <typemaps.i>

%typemap(out) kl_status {
  if ($1 == KL_ERROR_TYPE) SWIG_exception_fail(SWIG_TypeError, "the value is of another kind");
  %set_output(VOID_Object);
}

%typemap(argout) kl_error** error {
  if (result != KL_OK) {
    char message[4096] = "out of memory";
    const kl_str text = kl_error_message(*$1);
    if (*$1 != NULL) snprintf(message, sizeof message, "%.*s", (int)text.size, text.data);
    kl_error_free(*$1);
    SWIG_exception_fail(result == KL_ERROR_MEMORY ? SWIG_MemoryError
                        : result == KL_ERROR_IO   ? SWIG_IOError
                                                  : SWIG_ValueError, message);
  }
}

%typemap(in, numinputs=0) SWIGTYPE** ($*1_ltype handle = NULL) "$1 = &handle;"
%typemap(argout) SWIGTYPE** { %append_output(SWIG_NewPointerObj(*$1, $*1_descriptor, 0)); }

%typemap(out, fragment="SWIG_FromCharPtrAndSize") kl_str { %set_output(SWIG_FromCharPtrAndSize($1.data, $1.size)); }
%typemap(in, numinputs=0) kl_str* (kl_str text) "$1 = &text;"
%typemap(argout, fragment="SWIG_FromCharPtrAndSize") kl_str* {
  %append_output(SWIG_FromCharPtrAndSize($1->data, $1->size));
}

%apply (const char* STRING, size_t LENGTH) { (const char* data, size_t size) };
%apply int* OUTPUT { int* result, int* has_ended };
%apply long long* OUTPUT { int64_t* result };
%apply double* OUTPUT { double* result };
