from django.urls import include, path

from triage.core.api import resource
from triage.setup.workbench import api, first_run, views

one_category = [
    path("", resource(patch=api.change_category, delete=api.remove_category), name="api_category"),
    path(
        "restriction/",
        resource(get=api.preview_restriction, post=api.restrict_category),
        name="api_restriction",
    ),
    path("removal/", resource(get=api.preview_removal), name="api_removal"),
    path("keywords/", resource(get=api.list_keywords, post=api.save_keywords), name="api_keywords"),
    path("keywords/remove/", resource(post=api.remove_keyword), name="api_remove_keyword"),
    path("keywords/preview/", resource(post=api.preview_keywords), name="api_preview"),
    path("suggestions/", resource(get=api.list_suggestions), name="api_suggestions"),
    path("suggestions/dismiss/", resource(post=api.dismiss_suggestion), name="api_dismiss"),
    path("edits/", resource(get=api.list_edits), name="api_edits"),
    path("edits/<int:pk>/revert/", resource(post=api.revert_edit), name="api_revert"),
]

urlpatterns = [
    path("start/", first_run.first_run, name="first_run"),
    path("start/ranked/", first_run.first_ranked, name="first_ranked"),
    path("keywords/", views.categories, name="categories"),
    path("keywords/<str:slug>/", views.editor, name="editor"),
    path("keywords/<str:slug>/table/", views.keyword_table, name="table"),
    path("keywords/<str:slug>/preview/", views.preview, name="preview"),
    path("keywords/<str:slug>/suggestions/", views.suggestions, name="suggestions"),
    path("keywords/<str:slug>/restriction/", views.restriction_cost, name="restriction_cost"),
    path("keywords/<str:slug>/removal/", views.removal_cost, name="removal"),
    path("spelling/", views.spelling, name="spelling"),
    path(
        "api/v1/categories/", resource(get=api.list_categories, post=api.add_category), name="api_categories"
    ),
    path("api/v1/categories/<str:slug>/", include(one_category)),
    path(
        "api/v1/keyword-file/", resource(get=api.export_keywords, post=api.import_keywords), name="api_file"
    ),
    path(
        "api/v1/starter-lists/", resource(get=api.list_starters, post=api.add_starters), name="api_starters"
    ),
    path("api/v1/spelling-rules/", resource(get=api.list_rules, post=api.save_rule), name="api_rules"),
    path("api/v1/spelling-rules/<int:pk>/", resource(delete=api.remove_rule), name="api_rule"),
    path(
        "api/v1/messages/<int:pk>/wrong-corrections/", resource(post=api.reject_correction), name="api_wrong"
    ),
]
