"""What all config models share: value types, strictness, and errors that give the key's path."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from batchmill.errors import BatchmillError

MAX_NAME = 200


def choices(wrong: object, allowed: Iterable[str]) -> str:
    """The end of a message about a name that does not exist."""
    allowed = list(allowed)
    close = difflib.get_close_matches(str(wrong), allowed, n=1)
    shown = ", ".join(allowed[:60]) + (", ..." if len(allowed) > 60 else "")
    return (f"did you mean {close[0]!r}? " if close else "") + f"allowed: {shown}"


@contextmanager
def at_key(path: str) -> Iterator[None]:
    """Put the path of a section before errors that start with one of its keys."""
    try:
        yield
    except BatchmillError as error:
        raise BatchmillError(f"{path}.{error}") from None


def listed(value: Any) -> Any:
    """One value stands for a list of it."""
    return value if isinstance(value, list | tuple) else [value]


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"must be a number, not {value}")
    if isinstance(value, str):  # YAML reads 1e-3 and 1e4 as text
        with suppress(ValueError):
            return float(value)
    return value


def _number_or_text(value: Any) -> int | str:
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise ValueError(f"must be a name or a whole number, but YAML read it as {value!r}; put a name in quotes")
    return value


def _file_name(value: str) -> str:
    if not re.fullmatch(r"[^\W_][\w.+@=,-]*", value) or len(value.encode()) > MAX_NAME:
        raise ValueError(
            f"the name {value!r} must start with a letter or digit, and hold only those and . _ + - @ = , "
            f"in at most {MAX_NAME} bytes"
        )
    return value


Integer = Annotated[int, BeforeValidator(_number)]
Real = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_number)]
Seed = Annotated[Integer, Field(ge=0, lt=2**32)]
ClassRef = Annotated[int | str, BeforeValidator(_number_or_text)]
Text = Annotated[str, Field(min_length=1), BeforeValidator(lambda value: str(_number_or_text(value)))]
Name = Annotated[Text, AfterValidator(_file_name)]


class Model(BaseModel):
    """A section of the config. An unknown key is an error; a key without a value takes its default."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, section: Any) -> Any:
        if section is None:
            return {}
        if not isinstance(section, Mapping):
            raise ValueError(f"must hold keys and values, not {section!r}")
        allowed = [field.alias or name for name, field in cls.model_fields.items()]
        for key in section:
            if key not in allowed:
                context = {"key": str(key), "choices": choices(key, allowed)}
                raise PydanticCustomError("unknown_key", "unknown key; {choices}", context)
        return {key: value for key, value in section.items() if value is not None}

    @classmethod
    def check(cls, section: Any, *where: str) -> Self:
        """Validate the section that stands at the path `where`."""
        try:
            return cls.model_validate(section)
        except ValidationError as error:
            raise BatchmillError("\n".join(_explain(problem, where) for problem in error.errors())) from None


def _explain(problem: Mapping[str, Any], where: tuple[str, ...]) -> str:
    path = [str(step) for step in (*where, *problem["loc"]) if step != "[key]"]
    reason = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "unknown_key":
        path.append(problem["ctx"]["key"])
    elif problem["type"] == "missing":
        reason = "this key is required"
    elif problem["type"] != "value_error":
        reason = f"{reason.removeprefix('Input ')}; found {problem['input']!r}"
    return f"{'.'.join(path)}: {reason}"
