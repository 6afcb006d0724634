from django.urls import path

from triage.core.api import api_path
from triage.desk.inbox import reading_api, saved_views, views, working_api

urlpatterns = [
    path("", views.home, name="home"),
    path("inbox/", views.inbox, name="inbox"),
    path("inbox/rows/", views.more_rows, name="rows"),
    path("inbox/shelves/", views.sidebar, name="shelves"),
    path("inbox/filters/", views.filter_form, name="filters"),
    path("inbox/assignees/", views.assignee_options, name="assignee_options"),
    path("inbox/groups/", views.groups, name="groups"),
    path("type-in/", views.type_in, name="type_in"),
    path("messages/<int:pk>/", views.message_link, name="message"),
    path("messages/<int:pk>/context/", views.message_context, name="context"),
    api_path("messages/", "api_messages", get=reading_api.list_messages),
    api_path("messages/count/", "api_count", get=reading_api.count_messages),
    api_path("messages/groups/", "api_groups", get=reading_api.list_groups),
    api_path("messages/<int:pk>/", "api_message", get=reading_api.show_message),
    api_path("messages/<int:pk>/claim/", "api_claim", post=working_api.claim),
    api_path("messages/<int:pk>/notes/", "api_notes", post=working_api.add_note),
    api_path("messages/<int:pk>/needs/", "api_needs", post=working_api.pass_on_need),
    api_path("categories/<str:slug>/queue/", "api_queue", get=reading_api.list_queue),
    api_path("shelves/", "api_shelves", get=reading_api.list_shelves),
    api_path("decisions/", "api_decisions", post=working_api.decide),
    api_path("decisions/<slug:key>/", "api_decision", delete=working_api.undo),
    api_path("outcomes/", "api_outcomes", post=working_api.set_outcome),
    api_path("assignees/", "api_assignees", get=working_api.list_assignees),
    api_path("assignments/", "api_assignments", post=working_api.assign),
    api_path("reports/", "api_reports", post=working_api.type_in),
    api_path("backlog-closures/", "api_close_backlog", post=working_api.close_backlog),
    api_path("views/", "api_views", get=saved_views.list_views, post=saved_views.save_view),
    api_path("views/<int:pk>/", "api_view", delete=saved_views.remove_view),
]
