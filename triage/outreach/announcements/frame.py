from django.utils.translation import gettext_lazy as _

from triage.core.abilities import Can
from triage.core.frame import add_to_menu

add_to_menu(_("Announcements"), "announcements:announcements", Can.SUPERVISE, "more", 30)
add_to_menu(_("Groups"), "announcements:groups", Can.SUPERVISE, "more", 31)
