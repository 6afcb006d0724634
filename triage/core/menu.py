"""The menu at the top of every page. Each person gets the items that their role allows."""

from typing import NamedTuple

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from triage.core.abilities import Can, abilities_of


class MenuItem(NamedTuple):
    label: Promise | str
    url_name: str
    ability: Can


MENU = {
    "main": [
        MenuItem(_("Inbox"), "inbox:inbox", Can.READ),
        MenuItem(_("Referrals"), "referrals:received", Can.TAKE_REFERRALS),
        MenuItem(_("Keywords"), "workbench:categories", Can.EDIT_KEYWORDS),
        MenuItem(_("Insights"), "insights:insights", Can.READ),
        MenuItem(_("Lab"), "lab:home", Can.USE_LAB),
    ],
    "more": [
        MenuItem(_("Type in a report"), "inbox:type_in", Can.DECIDE),
        MenuItem(_("What are we missing?"), "quality:overview", Can.READ),
        MenuItem(_("Outbox"), "gateways:outbox", Can.DECIDE),
        MenuItem(_("Announcements"), "announcements:announcements", Can.SUPERVISE),
        MenuItem(_("Groups"), "announcements:groups", Can.SUPERVISE),
        MenuItem(_("Polls"), "polls:list", Can.READ),
        MenuItem(_("Places"), "places:places", Can.READ),
        MenuItem(_("Digests"), "digests:digests", Can.SUPERVISE),
        MenuItem(_("Discussions"), "discussions:list", Can.SUPERVISE),
    ],
    "admin": [
        MenuItem(_("Team"), "team:team", Can.ADMINISTER),
        MenuItem(_("Screen for sensitive reports"), "screening:settings", Can.ADMINISTER),
        MenuItem(_("Gateways"), "gateways:list", Can.ADMINISTER),
        MenuItem(_("Urgency"), "alerts:urgency", Can.SUPERVISE),
        MenuItem(_("Reply templates"), "replies:templates", Can.EDIT_KEYWORDS),
        MenuItem(_("Rota and alerts"), "alerts:rota", Can.SUPERVISE),
        MenuItem(_("Import messages"), "files:imports", Can.SUPERVISE),
        MenuItem(_("Audit log"), "team:audit", Can.SUPERVISE),
        MenuItem(_("Retention and erasure"), "protection:data_protection", Can.ADMINISTER),
    ],
    "account": [
        MenuItem(_("My account"), "accounts:account", Can.SIGN_IN),
        MenuItem(_("My alerts"), "alerts:mine", Can.DECIDE),
    ],
}


def menu_for(user: object) -> dict[str, list[MenuItem]]:
    abilities = abilities_of(user)
    return {group: [item for item in items if item.ability in abilities] for group, items in MENU.items()}
