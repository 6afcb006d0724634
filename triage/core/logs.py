import logging
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    """Logs where something failed, but no details. Errors and URLs can quote texts, numbers and secrets."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        if record.name.startswith("django."):
            match = getattr(getattr(record, "request", None), "resolver_match", None)
            record.msg, record.args = "Request to /%s failed", (match.route if match else "…",)
        record.exc_text = None
        return super().format(record)

    def formatException(self, exc_info: Any) -> str:
        kind, _, trace = exc_info
        return "".join(traceback.format_tb(trace)) + getattr(kind, "__qualname__", "")
