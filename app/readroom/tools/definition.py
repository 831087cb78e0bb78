"""What a tool is: its arguments, its permission and its handler, declared together."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from readroom import limits
from readroom.errors import Refusal
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.tools.replies import Reply
from readroom.units import clipped
from readroom.workspace.context import Workspace

_LARGEST = 2**53
_KEPT_KEYWORDS = ("type", "description", "enum", "minimum", "maximum", "minItems", "maxItems", "required", "default")

Positive = Annotated[int, Field(ge=1, le=_LARGEST)]
PathText = Annotated[str, Field(description="Relative to the workspace")]
CursorText = Annotated[str | None, Field(description="From `next`")]
IncludeIgnored = Annotated[bool, Field(description="Also gitignored paths and dependency folders")]
GlobText = Annotated[str | None, Field(description="Like *.py (any depth), src/**/*.{ts,tsx} or !*.md")]


def _from_json_text(value: object) -> object:
    """Some clients send a list or an object as the text of its JSON, and a list of one as its item."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with contextlib.suppress(ValueError):
            value = from_json(value)
    return value


def _as_list(value: object) -> object:
    value = _from_json_text(value)
    if not isinstance(value, list):
        return [value]
    return list(map(_from_json_text, value))


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


A = TypeVar("A", bound=Arguments)


class Call(NamedTuple):
    workspace: Workspace
    sign_link: Callable[[str, str], str] | None  # From a method and a path to a URL. None over stdio.
    binary_bytes: int

    def budget(self, asked: int | None = None) -> int:
        """The most bytes of text in this call's result."""
        return min(asked or self.workspace.result_bytes, limits.MAX_RESULT_BYTES)


def _flat(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Several clients reject or mangle $ref, anyOf and nullable types."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    schema = {**schema.get("anyOf", [{}])[0], **schema}
    flat = {key: schema[key] for key in _KEPT_KEYWORDS if schema.get(key) not in (None, False, _LARGEST)}
    if "items" in schema:
        flat["items"] = _flat(schema["items"], definitions)
    if "properties" in schema:
        flat["properties"] = {name: _flat(field, definitions) for name, field in schema["properties"].items()}
        flat["additionalProperties"] = False
    return flat


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    description: str
    arguments: type[A]
    run: Callable[[Call, A], Reply]
    queue: Queue
    writes: bool = False
    destructive: bool = False
    idempotent: bool = False
    needs_http: bool = False
    lets_writers_write: bool = False  # It changes nothing itself, but can give a writer the means to.

    @cached_property
    def _schema(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema()
        return _flat(schema, schema.get("$defs", {}))

    @cached_property
    def _lists(self) -> list[str]:
        return [name for name, field in self._schema["properties"].items() if field["type"] == "array"]

    def listing(self, *, for_writer: bool) -> dict[str, Any]:
        hints = {"readOnlyHint": True, "openWorldHint": False}
        if self.writes:
            hints |= {"readOnlyHint": False, "destructiveHint": self.destructive, "idempotentHint": self.idempotent}
        elif self.lets_writers_write and for_writer:
            hints |= {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": True}
        return {"name": self.name, "description": self.description, "inputSchema": self._schema, "annotations": hints}

    def parse(self, given: dict[str, Any]) -> A:
        """Models often send null for an argument that they mean to leave out."""
        present = {name: value for name, value in given.items() if value is not None}
        present |= {name: _as_list(present[name]) for name in self._lists if name in present}
        try:
            return self.arguments.model_validate(present)
        except ValidationError as error:
            problems = []
            for problem in error.errors(include_input=False)[:5]:
                name = clipped(shown(".".join(map(str, problem["loc"]))), 60)
                wording = {"extra_forbidden": f"Unknown argument {name}", "missing": f"{name} is required"}
                problems.append(wording.get(problem["type"], f"{name}: {problem['msg']}"))
            valid = ", ".join(self.arguments.model_fields)
            raise Refusal(f"{'. '.join(problems)}. The arguments of {self.name} are: {valid}.") from None


def tool(
    arguments: type[A], queue: Queue, description: str, **traits: bool
) -> Callable[[Callable[[Call, A], Reply]], Tool[A]]:
    return lambda run: Tool(run.__name__, description, arguments, run, queue, **traits)
