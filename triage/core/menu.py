"""The menu at the top of every page. Each person gets the items that their role allows."""

from typing import NamedTuple

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from triage.core.abilities import Can, abilities_of


class MenuItem(NamedTuple):
    label: Promise | str
    url_name: str
    ability: Can
    starts_group: bool = False


class Section(NamedTuple):
    """One with a single item of its own name is a plain link."""

    label: Promise | str
    icon: str
    items: list[MenuItem]

    @property
    def is_link(self) -> bool:
        return self.label == self.items[0].label


MENU = [
    Section(_("Inbox"), "inbox", [MenuItem(_("Inbox"), "inbox:inbox", Can.READ)]),
    Section(_("Referrals"), "inbox", [MenuItem(_("Referrals"), "referrals:received", Can.TAKE_REFERRALS)]),
    Section(
        _("Reports"),
        "chart-bar",
        [
            MenuItem(_("Insights"), "insights:insights", Can.READ),
            MenuItem(_("Weekly report"), "reports:draft", Can.READ),
            MenuItem(_("Tables for Excel and Power BI"), "reports:tables", Can.EXPORT),
            MenuItem(_("Team board"), "board:board", Can.SUPERVISE),
            MenuItem(_("What are we missing?"), "quality:overview", Can.READ),
            MenuItem(_("Audit log"), "team:audit", Can.SUPERVISE),
            MenuItem(_("Lab"), "lab:home", Can.USE_LAB, starts_group=True),
            MenuItem(_("Discussions"), "discussions:list", Can.SUPERVISE),
        ],
    ),
    Section(
        _("Outreach"),
        "megaphone",
        [
            MenuItem(_("Announcements"), "announcements:announcements", Can.SUPERVISE),
            MenuItem(_("Polls"), "polls:list", Can.READ),
            MenuItem(_("Digests"), "digests:digests", Can.SUPERVISE),
            MenuItem(_("Groups"), "announcements:groups", Can.SUPERVISE),
            MenuItem(_("Outbox"), "gateways:outbox", Can.DECIDE),
        ],
    ),
    Section(
        _("Settings"),
        "cog-6-tooth",
        [
            MenuItem(_("Keywords"), "workbench:categories", Can.EDIT_KEYWORDS),
            MenuItem(_("Reply templates"), "replies:templates", Can.EDIT_KEYWORDS),
            MenuItem(_("Places"), "places:places", Can.READ),
            MenuItem(_("Team"), "team:team", Can.ADMINISTER, starts_group=True),
            MenuItem(_("Assignment rules"), "inbox:rules", Can.SUPERVISE),
            MenuItem(_("Urgency"), "alerts:urgency", Can.SUPERVISE),
            MenuItem(_("Rota and alerts"), "alerts:rota", Can.SUPERVISE),
            MenuItem(_("Gateways"), "gateways:list", Can.ADMINISTER, starts_group=True),
            MenuItem(_("Languages, country and time zone"), "team:regional", Can.ADMINISTER),
            MenuItem(_("Import messages"), "files:imports", Can.SUPERVISE),
            MenuItem(_("Fields"), "fields:fields", Can.ADMINISTER),
            MenuItem(_("Screen for sensitive reports"), "screening:settings", Can.ADMINISTER),
            MenuItem(_("Retention and erasure"), "protection:data_protection", Can.ADMINISTER),
        ],
    ),
]
ACCOUNT_MENU = [
    MenuItem(_("My account"), "accounts:account", Can.SIGN_IN),
    MenuItem(_("My alerts"), "alerts:mine", Can.DECIDE),
]


def allowed(user: object, items: list[MenuItem]) -> list[MenuItem]:
    return [item for item in items if item.ability in abilities_of(user)]


def menu_for(user: object) -> list[Section]:
    return [section._replace(items=items) for section in MENU if (items := allowed(user, section.items))]
