"""Holds an answer to server/openapi.json: its status must be listed, and its JSON have no other members."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DESCRIPTION = json.loads((ROOT / "server/openapi.json").read_text())
TYPES = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool, "null": type(None)}


def resolved(node):
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return DESCRIPTION["components"][kind][name]


def operations():
    for path, item in DESCRIPTION["paths"].items():
        yield from ((method.upper(), path, item[method]) for method in item if method != "parameters")


def validate(value, schema, place):
    schema = resolved(schema)
    names = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    assert type(value) in [TYPES[name] for name in names], f"{place} is {value!r}"
    assert value in schema.get("enum", [value]), f"{place} is {value!r}"
    if isinstance(value, list):
        for item in value:
            validate(item, schema["items"], f"{place}[]")
    elif isinstance(value, dict):
        assert set(schema.get("required", [])) <= set(value), f"{place} has only {list(value)}"
        for name, member in value.items():
            part = schema.get("properties", {}).get(name, schema.get("additionalProperties"))
            assert part, f"{place}.{name} is not described"
            if part is not True:
                validate(member, part, f"{place}.{name}")


def check_answer(method, path, status, body):
    """`body` is None unless it is JSON."""
    for described_method, template, operation in operations():
        if described_method == method and re.fullmatch(
            re.sub(r"{\w+}", "[^/]*", template), path.split("?")[0]
        ):
            assert (
                str(status) in operation["responses"]
            ), f"{method} {path}: {status} is not described: {body}"
            content = resolved(operation["responses"][str(status)]).get("content", {})
            assert ("application/json" in content) == (body is not None), f"{method} {path}: {status}"
            if body is not None:
                validate(body, content["application/json"]["schema"], template)
            return
    assert status >= 400, f"{method} {path} is not described"
    validate(body, DESCRIPTION["components"]["schemas"]["Error"], path)
