from django.urls import path

from triage.accounts.tokens import open_to_read_only_tokens
from triage.analysis.reports import api, views
from triage.core.api import api_path

urlpatterns = [
    path("weekly-report/", views.weekly_report, name="draft"),
    path("editions/", views.saved_editions, name="editions"),
    path("editions/<int:pk>/", views.edition, name="edition"),
    path("quotes/", views.starred, name="quotes"),
    path("tables/", views.tables, name="tables"),
    api_path("weekly-report/", "api_draft", get=api.show_weekly_report),
    api_path("weekly-report/word/", "api_draft_word", get=api.download_weekly_report),
    api_path("weekly-report/text/", "api_text", put=api.write_text),
    api_path("editions/", "api_editions", get=api.list_editions, post=api.save_edition),
    api_path("editions/<int:pk>/", "api_edition", get=api.show_edition, delete=api.delete_edition),
    api_path("editions/<int:pk>/word/", "api_edition_word", get=api.download_edition),
    api_path("quotes/", "api_quotes", get=api.list_quotes),
    api_path("messages/<int:pk>/quote/", "api_quote", put=api.star_message, delete=api.unstar_message),
    api_path("messages/<int:pk>/quote/wording/", "api_wording", put=api.clear_quote),
    open_to_read_only_tokens(api_path("tidy-tables/<slug:table>/", "api_table", get=api.download_table)),
]
