"""JSON Schemas, each with values that it accepts and values that it refuses."""

KEYWORD_CASES = [
    ({"type": ["string", "null"]}, ["a", None], [1]),
    ({"oneOf": [{"type": "string"}, {"type": "integer"}]}, ["a", 1], [None, 1.5]),
    ({"enum": ["A", 1, None]}, ["A", 1, None], [65, 1.5]),
    ({"const": "a"}, ["a"], ["b", None]),
    ({"type": "string", "format": "duration"}, ["1h30m", "PT5M"], ["soon", []]),
    ({"format": "date-time"}, ["2024-01-02T03:04:05Z", 1], ["today"]),
    ({"minimum": 0.5, "exclusiveMaximum": 3}, [1, 2.5], [0, 3]),
    ({"multipleOf": 0.5}, [2, 1.5], [0.3]),
    ({"uniqueItems": True}, [[1, "1", {"a": 1}, {"a": 2}]], [[1, 2, 1], [{"a": 1, "b": 2}, {"b": 2, "a": 1}]]),
    ({"items": [{"type": "string"}], "additionalItems": False}, [["a"]], [[1], ["a", "b"]]),
    ({"contains": {"const": 1}}, [[2, 1], "a"], [[2], []]),
    (
        {"patternProperties": {"^x": {"type": "integer"}}, "additionalProperties": False},
        [{"x1": 1}],
        [{"x": ""}, {"y": 1}],
    ),
    (
        {"additionalProperties": {"type": "string"}, "propertyNames": {"maxLength": 1}},
        [{"a": ""}],
        [{"a": 1}, {"ab": ""}],
    ),
    ({"dependencies": {"a": ["b"]}}, [{"a": 1, "b": 1}, {"b": 1}, 1], [{"a": 1}]),
    ({"if": {"type": "string"}, "then": {"minLength": 2}, "else": {"minimum": 5}}, ["ab", 5], ["a", 4]),
    ({"type": "array", "items": {"$ref": "#/properties/spec"}}, [[[], [[]]]], [[[1]]]),
    ({"$ref": "parts/../shared.json#/definitions/a~1b"}, [1], ["a", None]),
]
