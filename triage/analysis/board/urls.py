from django.urls import path

from triage.analysis.board import views
from triage.core.api import api_path

urlpatterns = [
    path("board/", views.board, name="board"),
    api_path("board/", "api_board", get=views.show_board),
]
