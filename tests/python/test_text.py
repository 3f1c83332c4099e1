import io
import itertools
import json
import pickle
import random
from datetime import UTC, date, datetime, timedelta
from types import MappingProxyType

import pytest

import kubelith
from kubelith import models

CONFIG = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: café}\n"
WIDGET = "apiVersion: example.com/v1\nkind: Widget\nsize: 3\n"

SCALARS = [None, True, 0, -(2**63), 2**64, 0.1, -1e15, "", "yes", "1", "é\u2028😀", '"\\\n\0', "x" * 5000]


def random_json(chance, depth=3):
    form = chance.choice([list, dict, None]) if depth else None
    items = [random_json(chance, depth - 1) for _ in range(chance.randrange(4))] if form else []
    if form is dict:
        return {str(chance.choice(SCALARS)): item for item in items}
    return items if form else chance.choice(SCALARS)


@pytest.mark.parametrize(
    "data",
    [
        CONFIG,
        CONFIG.encode(),
        bytearray(CONFIG.encode()),
        memoryview(CONFIG.encode()),
        CONFIG.encode("utf-8-sig"),
        "\ufeff" + CONFIG.replace("\n", "\r\n"),
        CONFIG.encode("utf-16"),
        f"---\n{CONFIG}---\n",
        '{"metadata": {"name": "caf\\u00e9"}, "kind": "ConfigMap", "apiVersion": "v1"}',
    ],
)
def test_loads_takes_text_however_it_is_given(data):
    assert kubelith.loads(data) == models.V1ConfigMap("v1", kind="ConfigMap", metadata=models.V1ObjectMeta(name="café"))


def test_a_buffer_may_change_after_it_is_read():
    buffer = bytearray(b'{"name": "web"}')
    metadata = kubelith.loads(buffer, models.V1ObjectMeta)
    buffer[:] = bytes(len(buffer))
    assert metadata.name == "web"


@pytest.mark.parametrize(
    ("data", "type_", "error", "rule", "line"),
    [
        ("", None, kubelith.ParseError, "empty-input", 1),
        ('{"kind":\n "Pod", ', None, kubelith.ParseError, "json-syntax", 2),
        ("a: 1\n b: [", None, kubelith.ParseError, "yaml-syntax", 2),
        ('{"a":\n"\ud800"}', dict, kubelith.ParseError, "encoding", 2),
        ('{"a":' + "[" * 2000, dict, kubelith.ParseError, "too-deep", 1),
        (f"{CONFIG}---\n{CONFIG}", None, kubelith.ParseError, "several-documents", 5),
        (CONFIG + CONFIG, None, kubelith.ParseError, "lost-input", 4),
        ("web.yaml", None, kubelith.ParseError, "not-an-object", 1),
        ("\nname: web", None, kubelith.KindError, "missing-kind", 2),
        (WIDGET, None, kubelith.KindError, "no-schema", 1),
        (CONFIG, models.V1Secret, kubelith.KindError, "wrong-kind", 1),
        ("{apiVersion: v1, kind: Event}", models.EventsV1Event, kubelith.KindError, "wrong-kind", 1),
    ],
)
def test_what_cannot_be_read_says_why_and_where(data, type_, error, rule, line):
    with pytest.raises(kubelith.Error) as raised:
        kubelith.loads(data, type_)
    restored = pickle.loads(pickle.dumps(raised.value))
    assert (type(restored), restored.rule, restored.line) == (error, rule, line)


def test_files(tmp_path):
    path = tmp_path / "all.yaml"
    path.write_text(f"{CONFIG}---\n# nothing\n---\n{WIDGET}")
    config, widget = kubelith.load_all(path, dict)
    assert (config.metadata.name, widget["size"]) == ("café", 3)
    with pytest.raises(kubelith.KindError, match=r"all\.yaml:7:1: there is no built-in 'Widget'"):
        list(kubelith.load_all(str(path)))
    with path.open() as file, pytest.raises(kubelith.ParseError, match=r"all\.yaml:7:1: a second document"):
        kubelith.load(file)
    assert kubelith.load(io.BytesIO(CONFIG.encode())) == config
    with pytest.raises(FileNotFoundError):
        kubelith.load_all(tmp_path / "missing.yaml")


class Trickle(io.BytesIO):
    """Gives less than is asked for, as a pipe does."""

    def read(self, size):
        return super().read(min(size, 9973))


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\n---\n"])
@pytest.mark.parametrize("open_text", [io.StringIO, lambda text: Trickle(text.encode())])
def test_a_long_stream_is_read_piece_by_piece(separator, open_text):
    objects = [{"number": number, "text": "é" * (700_000 if number == 900 else 500)} for number in range(4000)]
    text = separator.join(json.dumps(obj, ensure_ascii=False) for obj in objects) + separator
    file = open_text(text + '{"number": [}')
    documents = kubelith.load_all(file, dict)
    assert next(documents) == objects[0]
    assert file.tell() < len(text) / 3
    assert list(itertools.islice(documents, len(objects) - 1)) == objects[1:]
    with pytest.raises(kubelith.ParseError) as raised:
        next(documents)
    assert raised.value.line == text.count("\n") + 1


def test_a_type_that_is_no_kind_may_have_a_kind_field():
    assert kubelith.loads("{apiVersion: v1, kind: Pod, name: a}", models.V1ObjectReference).name == "a"


def test_the_items_of_a_plain_list_have_their_own_classes():
    items = [kubelith.loads(CONFIG), kubelith.loads(WIDGET, dict)]
    assert kubelith.from_dict({"apiVersion": "v1", "kind": "List", "items": items}).items == items


def test_watch_events(pod_list):
    pod = {"kind": "Pod", "apiVersion": "v1", **json.loads(pod_list)["items"][0]}
    status = {"kind": "Status", "apiVersion": "v1", "code": 410}
    events = [{"type": "ADDED", "object": pod}, {"object": status, "type": "ERROR"}]
    added, error = kubelith.load_all(io.StringIO("\n".join(map(json.dumps, events))))
    assert (type(added), added.type, added.object) == (models.V1WatchEvent, "ADDED", kubelith.from_dict(pod))
    assert (type(error.object), error.object.code) == (models.V1Status, 410)
    assert json.loads(kubelith.dumps(added)) == events[0]
    assert kubelith.loads(json.dumps(events[0])) == added


def test_reported_responses(shared):
    cases = [json.loads(line) for line in (shared / "reported/cases.jsonl").read_text().splitlines()]
    checks = [(case, *check) for case in cases if case["type"] == "parse" for check in case["checks"]]
    assert checks
    for case, expression, expected in checks:
        obj = kubelith.loads(case["input"])
        value = eval(expression, {"obj": obj})
        assert (type(obj).__name__, value, type(value)) == (case["model"], expected, type(expected)), expression


def test_a_value_of_the_wrong_type_is_given_as_written():
    pod = kubelith.loads("{metadata: {name: 1, labels: [a], creationTimestamp: soon}, spec: x}", models.V1Pod)
    assert (pod.metadata.name, pod.metadata.labels, pod.metadata.creation_timestamp, pod.spec) == (
        1,
        ["a"],
        "soon",
        "x",
    )


def test_timestamps():
    lease = kubelith.loads('{"renewTime": "2025-03-04T05:06:07.000008-01:30"}', models.V1LeaseSpec)
    assert lease.renew_time == datetime(2025, 3, 4, 6, 36, 7, 8, UTC)
    assert lease.renew_time.utcoffset() == -timedelta(minutes=90)
    lease.renew_time = datetime(2025, 1, 1, tzinfo=UTC)
    assert kubelith.dumps(lease) == '{"renewTime":"2025-01-01T00:00:00.000000Z"}'


def test_reading_every_field_then_writing_loses_nothing(coverage_objects, pod_list):
    for obj in [*coverage_objects, json.loads(pod_list)]:
        model = kubelith.from_dict(obj)
        assert json.loads(kubelith.dumps(model)) == obj
        assert kubelith.from_dict(model.to_dict(), type(model)) == model
        assert kubelith.loads(kubelith.dumps(model, "yaml")) == model
        assert kubelith.loads(kubelith.dumps(model, indent=2)) == model


def test_unknown_fields_survive():
    chance = random.Random(1)
    value = [random_json(chance) for _ in range(200)]
    pod = kubelith.loads(json.dumps({"spec": {"future": value}}), models.V1Pod)
    pod.spec.hostname = "a"
    assert json.loads(kubelith.dumps(pod)) == {"spec": {"hostname": "a", "future": value}}
    assert json.loads(kubelith.dumps([value])) == [value]


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        r'{"f:a":{".":{},"k:{\"name\":\"é\"}":{"":{}}},"f:b":{}}',
        r'{"\"":{},"a\\":{},"\u003c":{}}',
        '{"a":{} ,"b":{}}',
        '{"a" :{}}',
        '{"a":{"b":1},"c":{}}',
        '{"a":{"b":{}},"a":{}}',
        "[{}]",
    ],
)
def test_managed_fields_are_what_json_gives(text):
    entry = kubelith.loads(f'{{"fieldsV1":{text}}}', models.V1ManagedFieldsEntry)
    assert entry.fields_v1 == json.loads(text)


def test_json_is_written_as_ascii():
    assert kubelith.dumps(["é€😀 and more"]) == json.dumps(["é€😀 and more"])
    assert kubelith.dumps({"a": "é"}, "yaml") == 'a: "é"\n'


def test_a_character_to_escape_is_found_wherever_it_is():
    texts = [
        f"{'x' * before}{odd}{'x' * after}" for odd in '"\\\0\x1f !é😀' for before in range(19) for after in range(19)
    ]
    texts += ["é" * size for size in (4094, 4095, 4096, 70_000)]
    assert kubelith.dumps(texts) == json.dumps(texts, separators=(",", ":"))
    assert kubelith.dumps([{"a": texts, "b": {}}], indent=40) == json.dumps([{"a": texts, "b": {}}], indent=40)


def test_dumps_takes_what_yaml_libraries_give():
    assert kubelith.dumps(MappingProxyType({80: (date(2025, 1, 2),)})) == '{"80":["2025-01-02"]}'


def test_dumps_refuses_what_json_cannot_hold():
    cycle = models.V1Pod()
    cycle.spec = [cycle]
    with pytest.raises(ValueError, match="holds itself"):
        kubelith.dumps(cycle)
    with pytest.raises(ValueError, match="NaN"):
        kubelith.dumps([float("nan")])
    with pytest.raises(TypeError, match=r'bytes under "token".*base64'):
        kubelith.dumps({"token": b"x"})
    with pytest.raises(TypeError, match="a key must be a str, not bool"):
        kubelith.dumps({True: 1})
    with pytest.raises(ValueError, match="'json' or 'yaml'"):
        kubelith.dumps({}, "xml")
