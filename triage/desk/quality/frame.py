from django.utils.translation import gettext_lazy as _

from triage.core.abilities import Can
from triage.core.frame import add_to_menu

add_to_menu(_("What are we missing?"), "quality:overview", Can.READ, "more", 15)
