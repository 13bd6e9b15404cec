"""The model file: versioned, strict JSON that holds the IR as text."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import numpy as np

from gpc.codegen import limits
from gpc.codegen.emit.ir_text import parse_ir
from gpc.codegen.errors import InputError
from gpc.codegen.names import printable
from gpc.files import FilePath, explaining_failure, write_atomically

if TYPE_CHECKING:
    from gpc.classifier import Classifier
    from gpc.codegen.ir import Programs
    from gpc.model import Model

FORMAT = "gpc-model"
VERSION = 1

Document = dict[str, Any]
Kind = TypeVar("Kind")

_NON_FINITE = ("NaN", "Infinity", "-Infinity")  # JSON has no such numbers, so they travel as strings
_JSON_NAMES = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}


def write(path: FilePath, model: Model | Document) -> None:
    document = model if isinstance(model, dict) else to_document(model)
    text = json.dumps(document, indent=2) + "\n"
    limits.FILE_BYTES.check(len(text))  # or it could not be loaded
    _check_nesting(document)
    write_atomically(path, text)


@contextmanager
def reading(path: FilePath) -> Iterator[Document]:
    """What is found wrong with the document is said of the file."""
    content = bounded_content("load", path)
    try:
        document = _parse_json(content)
        _check_format(document)
        _check_nesting(document)
        assert isinstance(document, dict)
        yield document
    except InputError as error:
        raise InputError(printable(f"cannot load {path}: {error}")) from None


def bounded_content(action: str, path: FilePath) -> bytes:
    """No more is read than shows that the file is too large."""
    with explaining_failure(action, path), Path(path).open("rb") as file:
        content = file.read(limits.FILE_BYTES.most + 1)
    limits.FILE_BYTES.check(len(content))
    return content


def to_document(model: Model) -> Document:
    return _document(
        **_names_and_ranges(model, model.target),
        **_formula_entries(model),
        settings=dict(model.settings),
        front=[_formula_entries(member) for member in model.front],
        history=dict(model.history),
    )


def joint_document(members: Sequence[Model]) -> Document:
    return _document(members=[to_document(member) for member in members])


def classifier_document(classifier: Classifier) -> Document:
    def entries(each: Classifier) -> Document:
        return {"formulas": [{"ir": _ir(member)} for member in each.members], "scores": dict(each.scores)}

    return _document(
        **_names_and_ranges(classifier.members[0], classifier.target),
        classes=classifier.classes,
        **entries(classifier),
        settings=dict(classifier.settings),
        front=[entries(each) for each in classifier.front],
    )


def _document(**entries: Any) -> Document:
    document = {"format": FORMAT, "version": VERSION, **entries}
    return dict(json.loads(json.dumps(document, default=_from_numpy), parse_constant=str))


def _names_and_ranges(model: Model, target: str | None) -> Document:
    return {
        "inputs": model.inputs,
        "target": target,
        "ranges": model.ranges,
        "whole_inputs": model.whole_inputs,
    }


def _ir(model: Model) -> list[str]:
    return model.to_ir().split("\n")


def _formula_entries(model: Model) -> Document:
    return {"ir": _ir(model), "scores": dict(model.scores)}


def _from_numpy(value: object) -> object:
    if not isinstance(value, np.generic | np.ndarray):
        raise InputError(f"a setting of type {type(value).__name__} cannot be stored in a model file")
    return value.tolist()


def _parse_json(content: bytes) -> object:
    if not content.strip():
        raise InputError("the file is empty")
    try:
        return json.loads(content, parse_constant=_refuse_literal)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the file is damaged or is not JSON ({error})") from None


def _check_nesting(document: object) -> None:
    level, depth = [document], 0
    while level:
        limits.FILE_NESTING.check(depth := depth + 1)
        groups: Iterator[Any] = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for group in groups for item in group if isinstance(item, dict | list)]


def _refuse_literal(literal: str) -> NoReturn:
    raise ValueError(f"{literal} must be in quotes")


def _check_format(document: object) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("it is not a gpc model file")
    version = _entry(document, "version", int)
    if version > VERSION:
        raise InputError(
            f"its format, version {version}, is newer than this gpc reads ({VERSION}); upgrade gpc"
        )
    if version < 1:
        raise InputError(f"there is no format version {version}")


def models_from(document: Document, make_model: Callable[..., Model]) -> list[Model]:
    """Several are the members of a joint model."""
    parts = _items(document, "members", dict) if "members" in document else [document]
    return [_model_from(part, make_model) for part in parts]


def _model_from(document: Document, make_model: Callable[..., Model]) -> Model:
    shared = _shared_entries(document)

    def model_from(entries: Document, **more: Any) -> Model:
        return make_model(_program(entries, shared["inputs"]), scores=_scores(entries), **shared, **more)

    front = _front(document, model_from)
    lines = _entry(document, "history", dict) if "history" in document else {}
    history = {name: tuple(_number(each, "history") for each in _entry(lines, name, list)) for name in lines}
    return model_from(document, front=front, history=history)


def classifier_from(
    document: Document, make_model: Callable[..., Model], make_classifier: Callable[..., Classifier]
) -> Classifier:
    shared, classes = _shared_entries(document), _entry(document, "classes", list)

    def one_from(entries: Document) -> Classifier:
        programs = (_program(each, shared["inputs"]) for each in _members(entries, "formulas"))
        members = [make_model(program, **shared) for program in programs]
        return make_classifier(members, classes, shared["target"], _scores(entries), shared["settings"])

    return replace(one_from(document), front=_front(document, one_from))


def _shared_entries(document: Document) -> Document:
    """They hold for the front too."""
    return {
        "inputs": _items(document, "inputs", str),
        "target": None if _is_null(document, "target") else _entry(document, "target", str),
        "ranges": None
        if _is_null(document, "ranges")
        else list(map(_range, _items(document, "ranges", list))),
        "settings": _entry(document, "settings", dict),
        "whole_inputs": _items(document, "whole_inputs", str) if "whole_inputs" in document else [],
    }


def _program(entries: Document, inputs: Sequence[str]) -> Programs:
    return parse_ir("\n".join(_items(entries, "ir", str)), inputs)


def _scores(entries: Document) -> dict[str, float]:
    return {name: _number(score, "scores") for name, score in _entry(entries, "scores", dict).items()}


def _front[Member](document: Document, member_from: Callable[[Document], Member]) -> tuple[Member, ...]:
    members = _members(document, "front")
    try:
        return tuple(map(member_from, members))
    except InputError as error:
        raise InputError(f"in 'front', {error}") from None


def _members(document: Document, key: str) -> list[Document]:
    """Each of them checks all the inputs again."""
    limits.MEMBERS.check(len(members := _items(document, key, dict)))
    return members


def _is_null(document: Document, key: str) -> bool:
    return key in document and document[key] is None


def _entry[Kind](document: Document, key: str, kind: type[Kind]) -> Kind:
    if key not in document:
        raise InputError(f"{key!r} is missing")
    return _checked(document[key], kind, repr(key))


def _items[Kind](document: Document, key: str, kind: type[Kind]) -> list[Kind]:
    return [_checked(item, kind, f"each item of {key!r}") for item in _entry(document, key, list)]


def _checked[Kind](value: object, kind: type[Kind], what: str) -> Kind:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise InputError(f"{what} must be {_JSON_NAMES[kind]}")
    return value


def _range(pair: list[Any]) -> tuple[float, float]:
    if len(pair) != 2:
        raise InputError("each item of 'ranges' must hold two numbers")
    return _number(pair[0], "ranges"), _number(pair[1], "ranges")


def _number(value: object, key: str) -> float:
    if type(value) not in (int, float) and value not in _NON_FINITE:
        raise InputError(f"{key!r} must hold numbers")
    return float(str(value))  # through text, an integer beyond the range becomes infinite and does not raise
