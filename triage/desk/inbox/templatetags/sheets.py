from django import template
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_block_tag
def sheet(
    content: SafeString, part: str, title: str, icon: str = "", button: str = "", kind: str = ""
) -> SafeString:
    """A button, and the dialog that it opens. `part` names it, so that it is not drawn again while in use."""
    context = {"content": content, "part": part, "title": title, "icon": icon, "button": button, "kind": kind}
    return render_to_string("inbox/sheet.html", context)
