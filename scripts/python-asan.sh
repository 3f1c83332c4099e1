#!/usr/bin/env bash
# The Python package's tests under AddressSanitizer. Run it as `./dev test-python-asan`, which builds the module.
set -euo pipefail

# The sanitizer must be loaded first, and finds C++'s throw only if that is loaded with it.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)"
# CPython's own allocator would hide its objects. It frees little at exit, so the tests look for leaks themselves.
export LD_PRELOAD PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0 PYTHONPATH=$PWD/build/python-asan

# Without a path, only the package's tests run: Go's race detector, for one, cannot share a process with the sanitizer.
exec pytest --capture=sys -o 'testpaths=tests/python tests/typed/test_models.py' --ignore tests/python/test_package.py "$@"
