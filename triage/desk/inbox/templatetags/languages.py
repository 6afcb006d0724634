from django import template

from ingest.languages import language_name

register = template.Library()
register.filter("own_name", language_name)
