from django.urls import path

from triage.core.api import api_path
from triage.desk.inbox import fields_api, live, open_message, reading_api, saved_views, views, working_api
from triage.desk.inbox.cases import api as cases_api
from triage.desk.inbox.cases import rules_api

urlpatterns = [
    path("", views.home, name="home"),
    path("inbox/", views.inbox, name="inbox"),
    path("inbox/rows/", views.more_rows, name="rows"),
    path("inbox/shelves/", live.changes, name="shelves"),
    path("inbox/actions/", views.recent_actions, name="actions"),
    path("assignment-rules/", rules_api.rules_page, name="rules"),
    path("inbox/filters/", views.filter_form, name="filters"),
    path("inbox/assignees/", views.assignee_options, name="assignee_options"),
    path("inbox/groups/", views.groups, name="groups"),
    path("type-in/", views.type_in, name="type_in"),
    path("messages/<int:pk>/", views.message_link, name="message"),
    path("messages/<int:pk>/context/", open_message.message_context, name="context"),
    api_path("messages/", "api_messages", get=reading_api.list_messages),
    api_path("messages/count/", "api_count", get=reading_api.count_messages),
    api_path("messages/groups/", "api_groups", get=reading_api.list_groups),
    api_path("messages/<int:pk>/", "api_message", get=reading_api.show_message),
    api_path(
        "messages/<int:pk>/claim/", "api_claim", post=working_api.claim, delete=working_api.release_claim
    ),
    api_path("messages/<int:pk>/notes/", "api_notes", post=working_api.add_note),
    api_path("messages/<int:pk>/needs/", "api_needs", post=working_api.pass_on_need),
    api_path("categories/<str:slug>/queue/", "api_queue", get=reading_api.list_queue),
    api_path("queue/", "api_shared_queue", get=reading_api.list_shared_queue),
    api_path("shelves/", "api_shelves", get=reading_api.list_shelves),
    api_path("decisions/", "api_decisions", get=working_api.list_decisions, post=working_api.decide),
    api_path("decisions/<str:key>/", "api_decision", delete=working_api.undo),
    api_path("outcomes/", "api_outcomes", post=cases_api.set_outcome),
    api_path("assignees/", "api_assignees", get=cases_api.list_assignees),
    api_path("assignments/", "api_assignments", post=cases_api.assign),
    api_path("messages/<int:pk>/language/", "api_language", put=working_api.set_language),
    api_path("messages/<int:pk>/fields/", "api_fields", put=fields_api.set_fields),
    api_path("cases/<int:pk>/", "api_case", get=cases_api.show_case),
    api_path("cases/<int:pk>/read/", "api_read", post=cases_api.mark_read),
    api_path("splits/", "api_splits", post=cases_api.split_case),
    api_path("merges/", "api_merges", post=cases_api.merge_cases),
    api_path("assignment-rules/", "api_rules", get=rules_api.list_rules, post=rules_api.add_rule),
    api_path(
        "assignment-rules/<int:pk>/", "api_rule", patch=rules_api.move_rule, delete=rules_api.remove_rule
    ),
    api_path("reports/", "api_reports", post=working_api.type_in),
    api_path("backlog-closures/", "api_close_backlog", post=working_api.close_backlog),
    api_path("views/", "api_views", get=saved_views.list_views, post=saved_views.save_view),
    api_path("views/<int:pk>/", "api_view", delete=saved_views.remove_view),
]
