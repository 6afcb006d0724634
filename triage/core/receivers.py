from ingest.languages import language_source
from triage.core.models import MessageLanguages


@language_source
def stored_languages() -> list[str]:
    return MessageLanguages.load().codes
