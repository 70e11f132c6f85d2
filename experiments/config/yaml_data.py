"""Reads YAML as plain data, the way that its writer meant it. Tags are refused, so nothing is ever constructed."""

import collections
import re
from typing import Any

import yaml

from omaha_env.plumbing import brief, typed_number


class Blank(dict[str, Any]):
    """A key with nothing after it: an empty section, or a null value."""


BLANK = Blank()
MAX_BYTES = 100_000
_MAX_VALUES, _MAX_DEPTH = 50_000, 20  # with aliases written out
_WHOLE = re.compile(r"[-+]?\d[\d_]{0,60}")
_NUMBER = re.compile(r"[-+]?(\d[\d_]*(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_WORDS = {"": BLANK, "~": None, "null": None, "none": None} | dict.fromkeys(("true", "yes", "on"), True)
_WORDS |= dict.fromkeys(("false", "no", "off"), False)


def _plain(text: str) -> Any:
    """YAML 1.1 would read 1e-4 as text, 010 as 8 and 5:10 as 310."""
    if _WHOLE.fullmatch(text):
        return int(text.replace("_", ""))
    if len(text) < 80 and _NUMBER.fullmatch(text):
        return typed_number(text.replace("_", ""))
    return _WORDS.get(text.lower(), text)


class _Reader:
    def __init__(self, text: str) -> None:
        self.events = yaml.parse(text, yaml.SafeLoader)
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = self.line = 0

    def next(self) -> Any:
        event: Any = next(self.events)
        self.line = event.start_mark.line + 1
        return event

    def document(self) -> Any:
        documents = []
        while not isinstance(event := self.next(), yaml.StreamEndEvent):
            if isinstance(event, yaml.DocumentStartEvent) and (value := self.value(self.next(), 0)) is not BLANK:
                documents.append(value)
            if len(documents) > 1:
                raise ValueError("a second document begins, and a config is only one")
        return documents[0] if documents else None

    def value(self, event: Any, depth: int) -> Any:
        before = self.values
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise ValueError(f"*{event.anchor} refers to nothing that is complete before it")
            value, size = self.anchors[event.anchor]
            self.grow(size, depth)
            return value
        self.grow(1, depth)
        if event.tag is not None:
            raise ValueError(f"a config is plain data, so it cannot have the tag {brief(event.tag)}")
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else _plain(event.value)
        else:
            value = self.mapping(depth + 1) if isinstance(event, yaml.MappingStartEvent) else self.sequence(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def grow(self, values: int, depth: int) -> None:
        self.values += values
        if self.values > _MAX_VALUES or depth > _MAX_DEPTH:
            raise ValueError(f"a config holds at most {_MAX_VALUES:,} values, at most {_MAX_DEPTH} levels deep")

    def sequence(self, depth: int) -> list[Any]:
        values = []
        while not isinstance(event := self.next(), yaml.SequenceEndEvent):
            values.append(self.value(event, depth))
        return values

    def mapping(self, depth: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        while not isinstance(event := self.next(), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise ValueError("a key must be plain text")
            if event.value in values:
                raise ValueError(f"the key {brief(event.value)} is given twice")
            values[event.value] = self.value(self.next(), depth)
        merged = values.pop("<<", {})
        mappings = merged if isinstance(merged, list) else [merged]
        if not all(isinstance(mapping, dict) for mapping in mappings):
            raise ValueError("<< takes a mapping, or a list of them")
        return dict(collections.ChainMap(values, *mappings))  # the earlier wins


def read_yaml(text: str, source: str) -> Any:
    reader = _Reader(text.replace("\u00a0", " ").replace("\ufeff", ""))  # as pasted from a web page
    try:
        return reader.document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else reader.line
        hint = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        raise ValueError(f"{source}, line {line}: this is not valid YAML: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise ValueError(f"{source} is not a text file: it holds control characters.") from None
    except ValueError as error:
        raise ValueError(f"{source}, line {reader.line}: {error}.") from None


class _Writer(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if _plain(text) == text else "'")

    def represent_values(self, values: list[Any]) -> yaml.SequenceNode:
        return self.represent_sequence("tag:yaml.org,2002:seq", values, flow_style=True)


_Writer.add_representer(str, _Writer.represent_text)
_Writer.add_multi_representer(float, lambda writer, number: writer.represent_float(float(number)))
_Writer.add_representer(list, _Writer.represent_values)


def write_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Writer, sort_keys=False, allow_unicode=True, width=120)
