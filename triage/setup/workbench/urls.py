from django.urls import path

from triage.core.api import api_path
from triage.setup.workbench import api, first_run, language_support, spelling_api, views

urlpatterns = [
    path("start/", first_run.first_run, name="first_run"),
    path("start/ranked/", first_run.first_ranked, name="first_ranked"),
    path("keywords/", views.categories, name="categories"),
    path("keywords/<str:slug>/", views.editor, name="editor"),
    path("keywords/<str:slug>/table/", views.keyword_table, name="table"),
    path("keywords/<str:slug>/preview/", views.preview, name="preview"),
    path("keywords/<str:slug>/suggestions/", views.suggestions, name="suggestions"),
    path("keywords/<str:slug>/proposals/", views.proposals, name="proposals"),
    path("keywords/<str:slug>/restriction/", views.restriction_cost, name="restriction_cost"),
    path("keywords/<str:slug>/removal/", views.removal_cost, name="removal"),
    path("keywords/<str:slug>/move/", views.move_plan, name="move"),
    path("keywords/<str:slug>/merge/", views.merge_plan, name="merge"),
    path("keywords/<str:slug>/archive/", views.archiving_plan, name="archive"),
    path("new-code/", views.group_code, name="group_code"),
    path("spelling/", views.spelling, name="spelling"),
    api_path("categories/", "api_categories", get=api.list_categories, post=api.add_category),
    api_path("categories/<str:slug>/", "api_category", patch=api.change_category, delete=api.remove_category),
    api_path(
        "categories/<str:slug>/restriction/",
        "api_restriction",
        get=api.preview_restriction,
        post=api.restrict_category,
    ),
    api_path("categories/<str:slug>/move/", "api_move", get=api.preview_move, post=api.move_category),
    api_path("categories/<str:slug>/merge/", "api_merge", get=api.preview_merge, post=api.merge_category),
    api_path(
        "categories/<str:slug>/archive/", "api_archive", get=api.preview_archiving, post=api.archive_category
    ),
    api_path("categories/<str:slug>/restore/", "api_restore", post=api.restore_category),
    api_path("categories/<str:slug>/removal/", "api_removal", get=api.preview_removal),
    api_path(
        "categories/<str:slug>/keywords/", "api_keywords", get=api.list_keywords, post=api.save_keywords
    ),
    api_path("categories/<str:slug>/keywords/remove/", "api_remove_keyword", post=api.remove_keyword),
    api_path("categories/<str:slug>/keywords/preview/", "api_preview", post=api.preview_keywords),
    api_path("categories/<str:slug>/forms/", "api_forms", get=api.list_forms, post=api.change_form),
    api_path("categories/<str:slug>/proposed-forms/", "api_proposals", get=api.list_proposals),
    api_path("categories/<str:slug>/suggestions/", "api_suggestions", get=api.list_suggestions),
    api_path("categories/<str:slug>/suggestions/dismiss/", "api_dismiss", post=api.dismiss_suggestion),
    api_path("categories/<str:slug>/edits/", "api_edits", get=api.list_edits),
    api_path("categories/<str:slug>/edits/<int:pk>/revert/", "api_revert", post=api.revert_edit),
    api_path("codes/", "api_group_code", post=api.code_group),
    api_path("category-file/", "api_category_file", post=api.import_categories),
    api_path("starter-scheme/", "api_starter_scheme", post=api.add_feedback_types),
    api_path("keyword-file/", "api_file", get=api.export_keywords, post=api.import_keywords),
    api_path("languages/", "api_languages", get=language_support.list_languages),
    api_path("starter-lists/", "api_starters", get=api.list_starters, post=api.add_starters),
    api_path("spelling-rules/", "api_rules", get=spelling_api.list_rules, post=spelling_api.save_rule),
    api_path("spelling-rules/<int:pk>/", "api_rule", delete=spelling_api.remove_rule),
    api_path("spelling-rules/<int:pk>/disputes/", "api_disputes", delete=spelling_api.keep_rule),
    api_path("spelling-edits/", "api_spelling_edits", get=spelling_api.list_spelling_edits),
    api_path("spelling-edits/<int:pk>/revert/", "api_revert_rule", post=spelling_api.revert_spelling_edit),
    api_path("messages/<int:pk>/wrong-corrections/", "api_wrong", post=spelling_api.reject_correction),
]
