from django.urls import path

from triage.core.api import api_path
from triage.outreach.polls import api, views

urlpatterns = [
    path("polls/", views.all_polls, name="list"),
    path("polls/new/", views.new_poll, name="new"),
    path("polls/<int:pk>/", views.one_poll, name="poll"),
    path("polls/<int:pk>/settle/", views.settle, name="settle"),
    api_path("polls/", "api_polls", get=api.list_polls, post=api.start_poll),
    api_path("polls/preview/", "api_preview", post=api.preview_poll),
    api_path("polls/<int:pk>/", "api_poll", get=api.get_poll, delete=api.delete_poll),
    api_path("polls/<int:pk>/close/", "api_close", post=api.close_poll),
    api_path("polls/<int:pk>/results/", "api_results", get=api.get_results),
    api_path("polls/<int:pk>/replies/", "api_replies", get=api.list_replies),
    api_path("polls/<int:pk>/unsettled/", "api_unsettled", get=api.list_unsettled),
    api_path(
        "messages/<int:pk>/poll-ruling/", "api_ruling", put=api.rule_on_reply, delete=api.withdraw_ruling
    ),
]
