"""Forks and subinterpreters."""

from .conftest import python

FORK = """\
import os, signal, threading, time
import kubelith

properties = {f"p{i}": {"type": "string", "pattern": f"^[a-z]+{i}$"} for i in range(3000)}
version = {"name": "v1", "served": True, "storage": True,
           "schema": {"openAPIV3Schema": {"type": "object", "properties": properties}}}
crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
       "metadata": {"name": "widgets.a.io"},
       "spec": {"group": "a.io", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
                "versions": [version]}}
widget = {"apiVersion": "a.io/v1", "kind": "Widget", "metadata": {"name": "a"}, "p1": "wrong"}

validator = kubelith.Validator(schemas=[crd])
threading.Thread(target=validator.validate, args=(widget,)).start()
time.sleep(0.005)  # it is now compiling the CRD
if (child := os.fork()) == 0:
    signal.alarm(30)
    os._exit(len(validator.validate(widget).errors))
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""

SUBINTERPRETER = """\
import faulthandler, sys, _testcapi
faulthandler.dump_traceback_later(30, exit=True)
for _ in range(2):
    _testcapi.run_in_subinterp("import kubelith")
    import kubelith
print(kubelith.Quantity("1k").value)
"""


def test_a_child_can_validate_although_a_thread_was_compiling_a_crd():
    assert python("-c", FORK).stdout == "1\n"


def test_importing_in_a_subinterpreter_says_what_to_do():
    result = python("-c", SUBINTERPRETER)
    assert (result.returncode, result.stdout) == (0, "1000\n")
    assert result.stderr.count("ImportError: kubelith cannot be imported in a subinterpreter; use the main") == 2
