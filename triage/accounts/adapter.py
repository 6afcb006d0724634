from allauth.mfa.adapter import DefaultMFAAdapter

from ingest import crypto
from triage.accounts.models import Organisation


class EncryptingAdapter(DefaultMFAAdapter):
    """allauth would store TOTP secrets and the seeds of recovery codes as they are."""

    def encrypt(self, text: str) -> str:
        return crypto.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return crypto.decrypt(encrypted_text)

    def get_totp_issuer(self) -> str:
        return f"SMS Triage {Organisation.load().name}".strip()
