import pytest
from django.template import Context, Template
from django.utils import translation
from django.utils.safestring import SafeString

from triage.accounts.models import User


def drawer(block):
    template = Template("{% load i18n reuse %}{% reused shown=shown %}" + block + "{% endreused %}")
    return lambda **values: template.render(Context(values))


def test_a_block_is_drawn_once_for_each_value():
    calls = []

    class Counted(str):
        def note(self):
            calls.append(str(self))
            return self.upper()

    draw = drawer("{{ shown.note }}")
    assert [draw(shown=Counted(each)) for each in "abab"] == list("ABAB")
    assert calls == ["a", "b"]


def test_a_block_sees_nothing_else_of_the_page():
    assert drawer("{{ shown }}{{ secret }}")(shown="a", secret="b") == "a"


def test_each_language_has_its_own():
    draw = drawer('{% translate "Close" %}')
    with translation.override("fr"):
        assert draw(shown=1) == "Fermer"
    assert draw(shown=1) == "Close"


def test_text_stays_text_after_equal_markup():
    draw = drawer("{{ shown }}")
    assert [draw(shown=SafeString("<b>")), draw(shown="<b>")] == ["<b>", "&lt;b&gt;"]


def test_a_model_is_refused_since_it_may_be_edited():
    with pytest.raises(AssertionError):
        drawer("{{ shown }}")(shown=User(pk=1))
