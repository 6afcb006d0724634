from typing import Any

from lexicons.errors import InputError


class ConflictError(InputError):
    """Someone else changed the same thing first. The API answers 409."""


class ObjectionError(ConflictError):
    """The write goes ahead if it is sent again with `overwrite`. `choice` names the button for that."""

    def __init__(self, detail: str, choice: str, objections: list[dict[str, Any]]) -> None:
        super().__init__(detail)
        self.choice, self.objections = choice, objections


def first_error(detail: Any) -> str:
    """Returns one line from the nested errors of a serializer."""
    field, problem = first_problem(detail)
    return f"{field}: {problem}" if field else problem


def first_problem(detail: Any) -> tuple[str, str]:
    """The name of the field at fault, if there is one, and what is wrong."""
    if isinstance(detail, dict):
        field, complaint = next(iter(detail.items()))
        is_named = field not in ("detail", "non_field_errors")
        return (str(field), first_error(complaint)) if is_named else first_problem(complaint)
    if isinstance(detail, list):
        return first_problem(next(filter(None, detail)))
    # An error may quote half of a surrogate pair, which JSON can carry and UTF-8 cannot.
    return "", str(detail).encode(errors="replace").decode()
