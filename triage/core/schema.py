"""Adds intake to the OpenAPI schema. It is a plain view, for speed, so nothing finds it by itself."""

from typing import Any

from ingest.limits import MAX_BATCH_SIZE, MAX_FIELD_LENGTH, MAX_TEXT_LENGTH

FIELD = {"type": "string", "nullable": True, "maxLength": MAX_FIELD_LENGTH}
MESSAGE = {
    "type": "object",
    "required": ["sender", "text"],
    "properties": {
        "id": FIELD
        | {"description": "The gateway's own id. Without one, a post is never taken for a repeat."},
        "sender": FIELD,
        "text": {"type": "string", "maxLength": MAX_TEXT_LENGTH},
        "attachments": {
            "type": "array",
            "items": {"type": "object"},
            "description": "Each has `url` and `content_type`, or `latitude`, `longitude` and `label`.",
        },
        "sent_at": {"type": "string", "nullable": True, "description": "ISO 8601, or seconds since 1970."},
        "place": FIELD,
        "fields": {
            "type": "object",
            "nullable": True,
            "additionalProperties": {},
            "description": "Values by the name of their field. One that cannot be read is left out.",
        },
        "translation": {"type": "string", "nullable": True, "maxLength": MAX_TEXT_LENGTH},
        "language": {"type": "string", "nullable": True, "description": "Without it, it is detected."},
    },
}
STORED = {"type": "object", "properties": {"id": {"type": "integer"}, "is_new": {"type": "boolean"}}}
ANSWER = {
    "anyOf": [STORED, {"type": "object", "properties": {"results": {"type": "array", "items": STORED}}}]
}


def _json(schema: dict[str, Any], **more: Any) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}, **more}


def add_intake(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["components"]["securitySchemes"]["gatewaySecret"] = {"type": "http", "scheme": "bearer"}
    batch = {"type": "array", "items": MESSAGE, "maxItems": MAX_BATCH_SIZE}
    result["paths"]["/api/v1/messages/"]["post"] = {
        "operationId": "ingest_post_messages",
        "description": "Store one message or a list. Any 2xx means stored for good.",
        "tags": ["messages"],
        "security": [{"gatewaySecret": []}],
        "requestBody": _json({"oneOf": [MESSAGE, batch]}, required=True),
        "responses": {
            "200": _json(ANSWER, description="All were repeats."),
            "201": _json(ANSWER, description="Stored."),
            "default": _json({"$ref": "#/components/schemas/Error"}, description="Refused."),
        },
    }
    return result
