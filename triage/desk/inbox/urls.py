from django.urls import path

from triage.core.api import resource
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
    path("api/v1/messages/", resource(get=reading_api.list_messages), name="api_messages"),
    path("api/v1/messages/count/", resource(get=reading_api.count_messages), name="api_count"),
    path("api/v1/messages/groups/", resource(get=reading_api.list_groups), name="api_groups"),
    path("api/v1/messages/<int:pk>/", resource(get=reading_api.show_message), name="api_message"),
    path("api/v1/messages/<int:pk>/claim/", resource(post=working_api.claim), name="api_claim"),
    path("api/v1/messages/<int:pk>/notes/", resource(post=working_api.add_note), name="api_notes"),
    path("api/v1/messages/<int:pk>/needs/", resource(post=working_api.pass_on_need), name="api_needs"),
    path("api/v1/categories/<str:slug>/queue/", resource(get=reading_api.list_queue), name="api_queue"),
    path("api/v1/shelves/", resource(get=reading_api.list_shelves), name="api_shelves"),
    path("api/v1/decisions/", resource(post=working_api.decide), name="api_decisions"),
    path("api/v1/decisions/<slug:key>/", resource(delete=working_api.undo), name="api_decision"),
    path("api/v1/outcomes/", resource(post=working_api.set_outcome), name="api_outcomes"),
    path("api/v1/assignees/", resource(get=working_api.list_assignees), name="api_assignees"),
    path("api/v1/assignments/", resource(post=working_api.assign), name="api_assignments"),
    path("api/v1/reports/", resource(post=working_api.type_in), name="api_reports"),
    path("api/v1/backlog-closures/", resource(post=working_api.close_backlog), name="api_close_backlog"),
    path("api/v1/views/", resource(get=saved_views.list_views, post=saved_views.save_view), name="api_views"),
    path("api/v1/views/<int:pk>/", resource(delete=saved_views.remove_view), name="api_view"),
]
