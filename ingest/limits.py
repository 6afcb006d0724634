"""What intake and the outbox accept. `docs/gateways.md` and `docs/sending.md` state the same."""

MAX_TEXT_LENGTH = 10_000  # 65 SMS parts
MAX_FIELD_LENGTH = 200  # id, sender, receiver, place
MAX_BATCH_SIZE = 1000
MAX_BATCH_BYTES = 10 * 1024 * 1024
MAX_JSON_MARKS = 500_000  # commas and opening brackets, each of which can cost an object
MAX_HOOK_BYTES = 256 * 1024
MAX_HOOK_FIELDS = 200
MAX_PARTS = 255  # A part's header counts them in one byte.
MAX_SEGMENTS = 10  # of one text that we send
