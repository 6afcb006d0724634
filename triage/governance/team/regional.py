"""An admin's change to the languages, the country or the time zone."""

from functools import cache
from typing import Any
from zoneinfo import available_timezones

import iso3166
import phonenumbers
from django.db import transaction
from django.utils.translation import gettext as _
from rest_framework import serializers

from ingest.crypto import keyed_hash
from ingest.models import Sender
from ingest.regional import VARIABLES, is_in_environment
from ingest.senders import read_address, sender_with_hashes, senders_with_addresses
from lexicons.errors import InputError
from lexicons.languages import language_codes
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.core.regional import current_settings, store_settings

MOST_LANGUAGES = 20


@cache
def time_zones() -> list[str]:
    """UTC, then those of places, then old names such as Cuba."""
    names = available_timezones() - {"localtime", "Factory"}
    return sorted(names, key=lambda name: (name != "UTC", "/" not in name, name))


def countries() -> list[tuple[str, str, int]]:
    """The English name, the two-letter code and the dialling code of each, by name."""
    names = {country.alpha2: country.name for country in iso3166.countries}
    return sorted(
        (names.get(code, code), code, phonenumbers.country_code_for_region(code))
        for code in phonenumbers.SUPPORTED_REGIONS
    )


class RegionalSerializer(serializers.Serializer):
    languages = serializers.ListField(
        child=serializers.CharField(max_length=200, allow_blank=True), help_text="ISO 639 codes."
    )
    country = serializers.CharField(allow_blank=True, help_text="Such as UG, for national phone numbers.")
    time_zone = serializers.CharField(help_text="Such as Africa/Kampala.")
    set_by_environment = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="The fields that cannot be changed here."
    )

    def validate_languages(self, written: list[str]) -> list[str]:
        """The page sends them all in one text."""
        try:
            codes = language_codes(" ".join(written).replace("،", ",").replace(",", " ").split())
        except InputError:
            codes = ()
        if not 0 < len(codes) <= MOST_LANGUAGES:
            raise InputError(_("Give 1 to %d languages by their codes, such as en, sw.") % MOST_LANGUAGES)
        return list(codes)

    def validate_country(self, written: str) -> str:
        if written and written.upper() not in phonenumbers.SUPPORTED_REGIONS:
            raise InputError(_("Give the country by its two-letter code, such as UG."))
        return written.upper()

    def validate_time_zone(self, written: str) -> str:
        """The city alone will do."""
        for name in time_zones():
            if written.lower().replace(" ", "_") in (name.lower(), name.lower().rpartition("/")[2]):
                return name
        raise InputError(_("Give the time zone by its name, such as Africa/Kampala."))


def describe_settings() -> dict[str, Any]:
    return current_settings()._asdict() | {"set_by_environment": list(filter(is_in_environment, VARIABLES))}


def change_settings(by: User, **values: Any) -> None:
    current = current_settings()._asdict()
    changed = {name: value for name, value in values.items() if value != current[name]}
    for name in filter(is_in_environment, changed):
        raise InputError(
            _("%(variable)s is set on the server, so this cannot be changed here.")
            % {"variable": VARIABLES[name]}
        )
    if changed:
        with transaction.atomic():
            audit(by, "settings changed", ", ".join(f"{name} {value}" for name, value in changed.items()))
            store_settings(**changed)
    if changed.get("country"):
        _keep_contact_rules(changed["country"])


def _keep_contact_rules(country: str) -> None:
    """A number that was stored without a country code now gets one, and its owner's STOP must still hold."""
    ruled = senders_with_addresses().exclude(
        opted_out=False, blocked=False, contact_rule=Sender.ContactRule.TEXT
    )
    for number in [sender.number for sender in ruled]:
        if number.isdecimal() and (full := read_address(number, country).number) != number:
            sender_with_hashes([keyed_hash(number), keyed_hash(full)])
