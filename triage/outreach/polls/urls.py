from django.urls import path

from triage.core.api import resource
from triage.outreach.polls import api, views

urlpatterns = [
    path("polls/", views.all_polls, name="list"),
    path("polls/new/", views.new_poll, name="new"),
    path("polls/<int:pk>/", views.one_poll, name="poll"),
    path("api/v1/polls/", resource(get=api.list_polls, post=api.start_poll), name="api_polls"),
    path("api/v1/polls/preview/", resource(post=api.preview_poll), name="api_preview"),
    path("api/v1/polls/<int:pk>/", resource(get=api.get_poll, delete=api.delete_poll), name="api_poll"),
    path("api/v1/polls/<int:pk>/close/", resource(post=api.close_poll), name="api_close"),
    path("api/v1/polls/<int:pk>/results/", resource(get=api.get_results), name="api_results"),
    path("api/v1/polls/<int:pk>/replies/", resource(get=api.list_replies), name="api_replies"),
    path(
        "api/v1/messages/<int:pk>/poll-ruling/",
        resource(put=api.rule_on_reply, delete=api.withdraw_ruling),
        name="api_ruling",
    ),
]
