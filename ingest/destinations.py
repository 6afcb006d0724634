"""Which of a person's addresses a text goes to."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache

from django.utils.translation import gettext as _

from ingest.adapters.registry import adapter_for
from ingest.models import Gateway, Message, Outgoing, Sender, SenderAddress
from lexicons.errors import InputError
from lexicons.numbers import TEL, WHATSAPP, parse_address


class Destinations:
    """Chooses for some people at once. An address of None stands for the person's number."""

    def __init__(self, senders: Collection[Sender]) -> None:
        self._adapter = cache(adapter_for)
        self._further: dict[int, dict[int | None, SenderAddress]] = defaultdict(dict)
        for address in SenderAddress.objects.filter(sender__in=senders).order_by("-pk"):
            self._further[address.sender_id][address.pk] = address
        # We read a person's messages only if they have several addresses.
        written = Message.objects.filter(sender__in=list(self._further))
        rows = sorted(written.values_list("pk", "sender", "gateway", "written_from__address"))
        self._wrote = {pk: address_id for pk, _sender, _gateway, address_id in rows}
        self._last_wrote = {(sender, gateway): address_id for _pk, sender, gateway, address_id in rows}

    def choose(
        self, sender: Sender, gateway: Gateway, purpose: str, in_reply_to: Message | None
    ) -> SenderAddress | InputError | None:
        further = self._further[sender.pk]
        if in_reply_to:
            choices = [self._wrote.get(in_reply_to.pk)]
            if in_reply_to.gateway_id == gateway.pk and self._adapter(gateway).answers(
                _scheme_of(sender, choices[0])
            ):
                return further.get(choices[0])
        else:
            choices = [*further, None] if sender.whatsapp_only else [None, *further]
            # An alert goes to the phone that staff gave, whichever way they last answered one.
            if purpose != Outgoing.Purpose.ALERT and (sender.pk, gateway.pk) in self._last_wrote:
                choices.insert(0, self._last_wrote[sender.pk, gateway.pk])
        for address_id in choices:
            if self._adapter(gateway).reaches(_scheme_of(sender, address_id)):
                return further.get(address_id)
        return InputError(_("The gateway %s cannot send to this kind of address.") % gateway.name)


def _scheme_of(sender: Sender, address_id: int | None) -> str:
    if address_id:
        return WHATSAPP
    return parse_address(number).scheme if ":" in (number := sender.number) else TEL
