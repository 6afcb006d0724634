from django.urls import path

from triage.analysis.lab import api, views
from triage.core.api import resource

ONE = "api/v1/lab/experiments/<int:pk>/"

urlpatterns = [
    path("lab/", views.home, name="home"),
    path("lab/new/", views.new_experiment, name="new"),
    path("lab/<int:pk>/", views.results, name="results"),
    path("lab/<int:pk>/features/", views.features, name="features"),
    path("lab/<int:pk>/messages/", views.messages, name="messages"),
    path("lab/<int:pk>/compare/", views.compare, name="compare"),
    path("api/v1/lab/tables/", resource(get=api.list_tables, post=api.upload_table), name="api_tables"),
    path("api/v1/lab/tables/<int:pk>/", resource(delete=api.delete_table), name="api_table"),
    path(
        "api/v1/lab/experiments/",
        resource(get=api.list_experiments, post=api.start_experiment),
        name="api_experiments",
    ),
    path(ONE, resource(get=api.show_experiment, delete=api.delete_experiment), name="api_experiment"),
    path(ONE + "results/", resource(get=api.show_results), name="api_results"),
    path(ONE + "final-test/", resource(post=api.open_final_test), name="api_final_test"),
    path(ONE + "features/", resource(get=api.list_features), name="api_features"),
    path(ONE + "messages/", resource(get=api.list_lines), name="api_messages"),
    path(ONE + "keywords/", resource(post=api.make_keyword), name="api_keywords"),
    path(ONE + "comparison/", resource(get=api.compare), name="api_comparison"),
]
