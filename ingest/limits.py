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
MAX_CHAT_LENGTH = 1600  # of one that goes by a chat app; this is Twilio's limit
MAX_ATTACHMENTS = 10  # of one message, as at Twilio
MAX_URL_LENGTH = 4000
MAX_FILE_BYTES = 16 * 2**20  # WhatsApp's limit for sound and video
MAX_DAILY_FILE_BYTES = 100 * 2**20  # from one person
