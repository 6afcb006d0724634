from collections.abc import Callable

from django.apps import apps


def app_label_of(function: Callable) -> str:
    """Job names and OpenAPI ids start with this, so they stay the same when an app moves."""
    app = apps.get_containing_app_config(function.__module__)
    assert app, f"{function.__module__} is in no app."
    return app.label
