"""The JSON Schema of a config, and the reference page that is made from it."""

import json
from collections.abc import Iterator
from typing import Any

from omaha_experiments.config.schema import Config

_INTRODUCTION = """# Config reference

Every key of a config, with its default. [Experiments](experiments.md) explains how configs are run.
`omaha configs --reference` prints this page, and `omaha configs --schema` the JSON Schema that it is made from.
"""


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Config.model_json_schema()


def _sections(schema: dict[str, Any], definitions: dict[str, Any], name: str) -> Iterator[str]:
    rows, inner = [], []
    for key, field in schema["properties"].items():
        links = [option["$ref"] for option in (field, *field.get("anyOf", [])) if "$ref" in option]
        if links:
            inner.append((definitions[links[0].rpartition("/")[2]], definitions, f"{name}.{key}".lstrip(".")))
        else:
            rows.append(f"| `{key}` | `{json.dumps(field['default'])}` | {field['description']} |")
    heading = f"## `{name}`" if name else "## Top level"
    yield "\n".join([heading, "", schema["description"], "", "| Key | Default | Meaning |", "|---|---|---|", *rows, ""])
    for section in inner:
        yield from _sections(*section)


def reference_page() -> str:
    schema = json_schema()
    return "\n".join([_INTRODUCTION, *_sections(schema, schema["$defs"], "")])
