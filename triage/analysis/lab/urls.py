from django.urls import path

from triage.analysis.lab import api, prediction_api, views
from triage.core.api import api_path

urlpatterns = [
    path("lab/", views.home, name="home"),
    path("lab/new/", views.new_experiment, name="new"),
    path("lab/<int:pk>/", views.results, name="results"),
    path("lab/<int:pk>/features/", views.features, name="features"),
    path("lab/<int:pk>/messages/", views.messages, name="messages"),
    path("lab/<int:pk>/compare/", views.compare, name="compare"),
    path("lab/<int:pk>/predict/", views.predict, name="predict"),
    path("lab/predictions/<int:pk>/", views.prediction, name="prediction"),
    api_path("lab/tables/", "api_tables", get=api.list_tables, post=api.upload_table),
    api_path("lab/tables/<int:pk>/", "api_table", delete=api.delete_table),
    api_path("lab/experiments/", "api_experiments", get=api.list_experiments, post=api.start_experiment),
    api_path(
        "lab/experiments/<int:pk>/", "api_experiment", get=api.show_experiment, delete=api.delete_experiment
    ),
    api_path("lab/experiments/<int:pk>/results/", "api_results", get=api.show_results),
    api_path("lab/experiments/<int:pk>/final-test/", "api_final_test", post=api.open_final_test),
    api_path("lab/experiments/<int:pk>/features/", "api_features", get=api.list_features),
    api_path("lab/experiments/<int:pk>/messages/", "api_messages", get=api.list_lines),
    api_path("lab/experiments/<int:pk>/keywords/", "api_keywords", post=api.make_keyword),
    api_path("lab/experiments/<int:pk>/comparison/", "api_comparison", get=api.compare),
    api_path(
        "lab/experiments/<int:pk>/predictions/",
        "api_predictions",
        get=prediction_api.list_predictions,
        post=prediction_api.start_prediction,
    ),
    api_path(
        "lab/predictions/<int:pk>/",
        "api_prediction",
        get=prediction_api.show_prediction,
        delete=prediction_api.delete_prediction,
    ),
    api_path("lab/predictions/<int:pk>/rows/", "api_rows", get=prediction_api.list_predicted_rows),
    api_path("lab/predictions/<int:pk>/download/", "api_download", get=prediction_api.download_prediction),
]
