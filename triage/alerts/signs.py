"""The signs of urgency that are worth naming to a reader."""

from django.utils.translation import gettext_lazy as _

SIGN_NAMES = {
    "self_harm": _("self-harm"),
    "sexual_violence": _("sexual violence"),
    "child_alone": _("a child left alone"),
    "trapped": _("someone trapped"),
    "life": _("danger to life"),
    "threat": _("a threat or attack under way"),
    "rescue": _("a call for rescue"),
    "plea": _("a plea for help"),
    "need": _("an unmet need"),
    "hunger": _("no food, water or medicine"),
    "injury": _("injuries"),
    "illness": _("illness"),
    "missing": _("missing people"),
    "worsening": _("a growing danger"),
    "warning": _("a warning or evacuation"),
    "instruction": _("safety instructions"),
    "urgent": _("says it is urgent"),
}
