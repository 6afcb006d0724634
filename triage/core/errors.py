from typing import Any

from lexicons.errors import InputError


class ConflictError(InputError):
    """Someone else changed the same thing first. The API answers 409."""


def first_error(detail: Any) -> str:
    """Returns one line from the nested errors of a serializer."""
    if isinstance(detail, dict):
        field, complaint = next(iter(detail.items()))
        prefix = "" if field in ("detail", "non_field_errors") else f"{field}: "
        return prefix + first_error(complaint)
    if isinstance(detail, list):
        return first_error(next(filter(None, detail)))
    # An error may quote half of a surrogate pair, which JSON can carry and UTF-8 cannot.
    return str(detail).encode(errors="replace").decode()
