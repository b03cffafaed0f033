"""Pydantic's validation errors, in words for whoever wrote the file. None repeats a value."""

import difflib
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import ErrorDetails


def describe_problem(detail: ErrorDetails, model: type[BaseModel]) -> str:
    match detail["type"]:
        case "extra_forbidden":
            known = sorted(_keys_at(model, detail["loc"][:-1]))
            if close := difflib.get_close_matches(str(detail["loc"][-1]), known, 1):
                return f"unknown key; did you mean {close[0]}?"
            return f"unknown key; the keys here are {', '.join(known)}" if known else "unknown key"
        case "missing":
            return "is required"
        case "union_tag_invalid" | "union_tag_not_found":
            key, known = (detail["ctx"].get(name, "").replace("'", "") for name in ("discriminator", "expected_tags"))
            return f"`{key}` must be one of {known}" if known else f"`{key}` is required"
        case "model_type" | "model_attributes_type" | "dict_type":
            return "should hold keys and values"
        case "list_type" | "tuple_type":
            return "should be a list"
        case "string_type":
            return "should be text; put it in quotes"
    return detail["msg"].removeprefix("Value error, ").removeprefix("Input ")


def _keys_at(model: type[BaseModel], location: Sequence[str | int]) -> set[str]:
    fields = {info.alias or name: info.annotation for name, info in model.model_fields.items()}
    for index, step in enumerate(location):
        if step in fields:
            rest, inner = location[index + 1 :], list(_models_in(fields[str(step)]))
            tagged = [member for member in inner if _tags(member) & set(rest)] if len(inner) > 1 else []
            return {key for member in tagged or inner for key in _keys_at(member, rest)}
    return set(fields)


def _tags(model: type[BaseModel]) -> set[object]:
    """What stands for the model in an error's location, if it is a member of a tagged union."""
    return {tag for info in model.model_fields.values() for tag in get_args(info.annotation) if isinstance(tag, str)}


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
