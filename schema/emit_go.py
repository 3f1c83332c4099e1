"""Emits the Go views: a package for each group and version, with the names of k8s.io/api."""

import json
import re

from schema.emit_cgo import MODULE
from schema.model import Field, Named, Package, Record, Schema

# For each Go type of the schema that is not generated: the view's type, and the function that reads one.
_TIME = ("time.Time", "flat.Time")
_JSON = ("json.RawMessage", "flat.JSON")
_LEAVES = {
    "string": ("string", "flat.String"),
    "types.UID": ("string", "flat.String"),
    "types.NodeName": ("string", "flat.String"),
    "bool": ("bool", "flat.Bool"),
    "int32": ("int32", "flat.Int32"),
    "int64": ("int64", "flat.Int64"),
    "float64": ("float64", "flat.Float64"),
    "[]byte": ("[]byte", "flat.Bytes"),
    "resource.Quantity": ("api.Quantity", "flat.Named[api.Quantity]"),
    "intstr.IntOrString": ("api.IntOrString", "flat.As[api.IntOrString]"),
    "meta/v1.Time": _TIME,
    "meta/v1.MicroTime": _TIME,
    "meta/v1.FieldsV1": _JSON,
    "runtime.RawExtension": _JSON,
    "apiextensions/v1.JSON": _JSON,
}
# These have no value of their own that means "unset", so a pointer to one is read as (value, ok).
_SCALAR_READER = re.compile(r"flat\.(String|Named\[|Bool|Int|Float)")

# What may stand in place of a schema in a CRD: the accessor's name and its Go type.
_ALTERNATIVES = {
    "JSONSchemaPropsOrArray": ("JSONSchemas", "[]apiextensions/v1.JSONSchemaProps"),
    "JSONSchemaPropsOrStringArray": ("Property", "[]string"),
    "JSONSchemaPropsOrBool": ("Allows", "bool"),
}
# Of the fields that embedding ObjectMeta promotes, those that nearly every program reads.
_PROMOTED = ("Name", "Namespace", "Labels", "Annotations")
_STANDARD_IMPORTS = {"json": "encoding/json", "time": "time"}
_SHARED_IMPORTS = {"api": "api", "flat": "internal/flat", "parse": "internal/parse"}


class _File:
    def __init__(self, schema: Schema, package: Package) -> None:
        self.schema = schema
        self.package = package
        self.others: set[str] = set()

    def qualified(self, name: str) -> str:
        package, _, short_name = name.partition(".")
        if package == self.package.name:
            return short_name
        self.others.add(package)
        return f"{package.replace('/', '')}.{short_name}"

    def is_string(self, go_type: str) -> bool:
        named = self.schema.named.get(go_type)
        return go_type == "string" or (named is not None and self.is_string(named.go_type))

    def read(self, go_type: str, value: str) -> tuple[str, str]:
        """The view's type, and an expression that reads one from `value`."""
        if go_type in self.schema.named and not self.is_string(go_type):
            return self.qualified(go_type), self.read(self.schema.named[go_type].go_type, value)[1]
        if go_type not in _LEAVES and (container := re.fullmatch(r"(?:map)?\[(.*?)\](.+)", go_type)):
            element, reader = self.reader(container[2])
            if not container[1]:
                return f"api.List[{element}]", f"api.NewList({value}, {reader})"
            key = self.reader(container[1])[0]
            return f"api.Map[{key}, {element}]", f"api.NewMap[{key}]({value}, {reader})"
        view, reader = self.reader(go_type)
        return view, f"{view if reader.startswith('flat.As') else reader}({value})"

    def reader(self, go_type: str) -> tuple[str, str]:
        """The view's type, and a function that reads one."""
        if go_type in _LEAVES:
            return _LEAVES[go_type]
        if self.is_string(go_type):
            return self.qualified(go_type), f"flat.Named[{self.qualified(go_type)}]"
        if go_type in self.schema.named:
            view, expression = self.read(go_type, "v")
            return view, f"func(v flat.Value) {view} {{ return {expression} }}"
        return self.qualified(go_type), f"flat.As[{self.qualified(go_type)}]"

    def accessor(self, owner: str, field: Field, index: int) -> str:
        go_type, value = field.go_type.removeprefix("*"), f"flat.Value(x).Field({index})"
        view, reader = self.reader(go_type) if field.pointer else ("", "")
        if _SCALAR_READER.match(reader):
            return _method(owner, field.go_name, f"({view}, bool)", f"flat.Optional({value}, {reader})")
        return _method(owner, field.go_name, *self.read(go_type, value))

    def named(self, named: Named) -> list[str]:
        if not self.is_string(named.name):
            return [f"type {named.short_name} = {self.read(named.go_type, '')[0]}"]
        if named.go_type != "string":
            return [f"type {named.short_name} = {self.qualified(named.go_type)}"]
        constants = [f"const {c.go_name} {named.short_name} = {json.dumps(c.value)}" for c in named.values]
        return [f"type {named.short_name} string", *(["\n".join(constants)] if constants else [])]

    def record(self, record: Record) -> list[str]:
        name = record.short_name
        blocks = _view(name, f"a view of {record.name}")
        if kind := self.schema.kinds.get(record.name):
            blocks += [
                f"// Parse{name} reads one JSON or YAML document. Its error is kubelith.Findings.\n"
                f"func Parse{name}(data []byte) ({name}, error) {{\n"
                f'\tv, err := parse.Kind(data, "{kind.api_version}", "{record.name}")\n'
                f"\treturn {name}(v), err\n}}",
                _method(name, "View", "flat.Value", "flat.Value(x)"),
            ]
        blocks += [self.accessor(name, field, index) for index, field in enumerate(record.fields)]
        own = {field.go_name for field in record.fields}
        if "ObjectMeta" in own:
            blocks += [
                _method(name, field.go_name, self.read(field.go_type, "")[0], f"x.ObjectMeta().{field.go_name}()")
                for field in self.schema.records["meta/v1.ObjectMeta"].fields
                if field.go_name in _PROMOTED and field.go_name not in own
            ]
        return blocks

    def alternatives(self) -> list[str]:
        blocks = []
        for name, (accessor, go_type) in _ALTERNATIVES.items():
            view, expression = self.read(go_type, "flat.Value(x)")
            blocks += _view(name, f"a schema, or else what {accessor} gives")
            blocks.append(_method(name, "Schema", "JSONSchemaProps", "JSONSchemaProps(flat.Value(x).AsRecord())"))
            blocks.append(
                _method(name, accessor, view, f"x.Schema().IsSet() || {expression}" if view == "bool" else expression)
            )
        return blocks

    def text(self) -> str:
        schema, name = self.schema, self.package.name
        blocks = [block for named in schema.named.values() if named.package == name for block in self.named(named)]
        blocks += [
            block for record in schema.records.values() if record.package == name for block in self.record(record)
        ]
        if name == "apiextensions/v1":
            blocks += self.alternatives()
        body = "\n\n".join(blocks)
        used = set(re.findall(r"[ (\[](\w+)\.[A-Z]", re.sub(r'//.*|".*"', "", body)))
        standard = "".join(f'\t"{path}"\n' for alias, path in _STANDARD_IMPORTS.items() if alias in used)
        ours = {path: "" for alias, path in _SHARED_IMPORTS.items() if alias in used}
        ours |= {f"api/{other}": f"{other.replace('/', '')} " for other in self.others}
        imports = "".join(f'\t{alias}"{MODULE}/go/{path}"\n' for path, alias in sorted(ours.items()))
        groups = "\n".join(group for group in (standard, imports) if group)
        return (
            "// Code generated by schema/emit_go.py. DO NOT EDIT.\n\n"
            f"// Package {self.package.version} has views of the types of {name}. Package api says how views behave.\n"
            f"package {self.package.version}\n\nimport (\n{groups})\n\n{body}\n"
        )


def _view(name: str, description: str) -> list[str]:
    return [
        f"// {name} is {description}.\ntype {name} flat.Value",
        _method(name, "IsSet", "bool", "flat.Value(x).IsSet()"),
    ]


def _method(owner: str, name: str, result: str, expression: str) -> str:
    """On one line where gofmt would leave it there."""
    head, body = f"func (x {owner}) {name}() {result}", f"return {expression}"
    return f"{head} {{ {body} }}" if len(head) + len(body) < 100 else f"{head} {{\n\t{body}\n}}"


def emit(schema: Schema) -> dict[str, str]:
    return {f"go/api/{name}/views.go": _File(schema, package).text() for name, package in schema.packages.items()}
