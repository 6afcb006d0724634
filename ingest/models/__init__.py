"""The tables of the outside world, in a file for each subject. They use nothing from `triage`."""

from ingest.models.gateways import Gateway, OldSecret, Refusal, random_token
from ingest.models.messages import Attachment, AttachmentFile, Fragment, Message, MessageAddress, Position
from ingest.models.outbox import Outgoing, Receipt
from ingest.models.senders import PendingMerge, Sender, SenderAddress, channel_in

__all__ = [
    "Attachment",
    "AttachmentFile",
    "Fragment",
    "Gateway",
    "Message",
    "MessageAddress",
    "OldSecret",
    "Outgoing",
    "PendingMerge",
    "Position",
    "Receipt",
    "Refusal",
    "Sender",
    "SenderAddress",
    "channel_in",
    "random_token",
]
