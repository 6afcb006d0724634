"""Django's templates are slow, and busy pages draw the same small pieces again and again."""

from collections.abc import Hashable
from functools import lru_cache

from django import template
from django.db.models import Model
from django.template.base import FilterExpression, NodeList, Parser, Token, token_kwargs
from django.utils.safestring import SafeString
from django.utils.translation import get_language

register = template.Library()

MOST_KEPT = 500  # for each use of the tag


@register.tag
def reused(parser: Parser, token: Token) -> template.Node:
    """`{% reused name=value … %}` draws its block once for each language and each set of values.

    The block sees only those values, so it cannot show one user what was drawn for another. They must be
    hashable, and equal only if they look the same. Never pass a message's words, since the result is kept.
    """
    bits = token.split_contents()[1:]
    values = token_kwargs(bits, parser)
    if bits:
        raise template.TemplateSyntaxError("`reused` takes only name=value.")
    block = parser.parse(["endreused"])
    parser.delete_first_token()
    return Reused(block, values)


class Reused(template.Node):
    def __init__(self, block: NodeList, values: dict[str, FilterExpression]) -> None:
        self.nodelist, self.values = block, values
        self._kept = lru_cache(MOST_KEPT, typed=True)(self._draw)

    def render(self, context: template.Context) -> SafeString:
        assert context.template
        values = (value.resolve(context) for value in self.values.values())
        return self._kept(context.template.engine, get_language(), *values)

    def _draw(self, engine: template.Engine, _language: str, *values: Hashable) -> SafeString:
        assert not any(isinstance(value, Model) for value in values), "It stays equal when it is edited."
        context = template.Context(dict(zip(self.values, values, strict=True)))
        with context.bind_template(engine.from_string("")):
            return self.nodelist.render(context)
