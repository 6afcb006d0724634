from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.tables.reader import Upload
from lexicons.errors import InputError
from lexicons.keywords import Keyword
from ranking.lab.results import PARTS
from ranking.lab.scores import FeatureRow
from ranking.lab.settings import Settings
from triage.accounts.requests import ApiRequest
from triage.analysis.lab import experiments, serializers, tables
from triage.analysis.lab.models import Experiment, Table
from triage.analysis.lab.reports import Comparison, Lines, Report, lines_of, report_of
from triage.categories.access.visibility import worked_category
from triage.categories.keywords import edit_keywords
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.setup.workbench.lists import editable_category


@endpoint(Can.USE_LAB, gives=serializers.LabTableSerializer, many=True)
def list_tables(request: ApiRequest) -> QuerySet[Table]:
    return tables.tables_of(request.user)


@endpoint(Can.USE_LAB, takes=serializers.NewLabTableSerializer, gives=serializers.LabTableSerializer)
def upload_table(request: ApiRequest, data: Data) -> Table:
    """A table with a column of texts, and one of labels for an experiment. Its rows never enter triage."""
    chosen = {name: heading for name in ("text", "sender") if (heading := data[f"{name}_column"])}
    return tables.add_table(
        request.user, Upload(data["file"].name, data["file"].read()), chosen, data["shared"]
    )


@endpoint(Can.USE_LAB)
def delete_table(request: ApiRequest, pk: int) -> None:
    """Its experiments go with it."""
    table = get_object_or_404(tables.deletable_tables(request.user), pk=pk)
    tables.delete_table(request.user, table)


@endpoint(Can.USE_LAB, gives=serializers.ExperimentSerializer, many=True)
def list_experiments(request: ApiRequest) -> QuerySet[Experiment]:
    return experiments.experiments_of(request.user)


@endpoint(Can.USE_LAB, takes=serializers.NewExperimentSerializer, gives=serializers.ExperimentSerializer)
def start_experiment(request: ApiRequest, data: Data) -> Experiment:
    """It runs in the background. Ask for it until `progress` is done or failed."""
    slug, table = data.pop("category"), data.pop("table", None)
    labels = {name: data.pop(name) for name in ("label_column", "look_for")}
    experiment = Experiment(user=request.user, name=data.pop("name"), **(labels if table else {}))
    if bool(slug) == bool(table):
        raise InputError(_("Choose either a category or a table."))
    if table:
        experiment.table = get_object_or_404(tables.tables_of(request.user), pk=table, size__gt=0)
    else:
        experiment.category = worked_category(request.user, slug)
    return experiments.start(experiment, Settings(**data))


@endpoint(Can.USE_LAB, gives=serializers.ExperimentSerializer)
def show_experiment(request: ApiRequest, pk: int) -> Experiment:
    return get_object_or_404(experiments.experiments_of(request.user), pk=pk)


@endpoint(Can.USE_LAB)
def delete_experiment(request: ApiRequest, pk: int) -> None:
    """For its author, or an admin."""
    experiment = get_object_or_404(experiments.experiments_of(request.user), pk=pk)
    if experiment.user != request.user and not request.user.can(Can.ADMINISTER):
        raise PermissionDenied
    experiment.delete()


@endpoint(Can.USE_LAB, gives=serializers.LabResultsSerializer)
def show_results(request: ApiRequest, pk: int) -> Data:
    """Worked out from the messages that you may see now."""
    return _results(report_of(request.user, pk))


@endpoint(Can.USE_LAB, gives=serializers.LabResultsSerializer)
def open_final_test(request: ApiRequest, pk: int) -> Data:
    """Shows the final test's scores and messages from now on."""
    report = report_of(request.user, pk)
    Experiment.objects.filter(pk=pk, test_opened_at=None).update(test_opened_at=timezone.now())
    report.experiment.refresh_from_db(fields=["test_opened_at"])
    return _results(report)


@endpoint(
    Can.USE_LAB, takes=serializers.FeatureQuerySerializer, gives=serializers.FeatureSerializer, many=True
)
def list_features(request: ApiRequest, data: Data, pk: int) -> list[FeatureRow]:
    """The feature table for one label, on the cross-validation part."""
    return report_of(request.user, pk).feature_rows(**data)


@endpoint(
    Can.USE_LAB, takes=serializers.LabLineQuerySerializer, gives=serializers.LabLineSerializer, many=True
)
def list_lines(request: ApiRequest, data: Data, pk: int) -> Lines:
    """Messages by cell and feature, the model's surest first."""
    return lines_of(request.user, report_of(request.user, pk), **data)


@endpoint(Can.USE_LAB, takes=serializers.PromotionSerializer, gives=serializers.PromotedSerializer)
def make_keyword(request: ApiRequest, data: Data, pk: int) -> Data:
    """Adds a word or phrase feature to a category's keywords, in its commonest spelling."""
    report = report_of(request.user, pk)
    own = report.experiment.category
    if not (slug := data["category"] or (own and own.slug)):
        raise InputError(_("Choose the category that gets the keyword."))
    category = editable_category(request.user, slug)
    keyword = Keyword(report.keyword_for(data["feature"]), data["strength"])
    edit_keywords(request.user, category, [keyword])
    return {"category": category.slug, "keyword": keyword.text}


@endpoint(Can.USE_LAB, takes=serializers.ComparisonQuerySerializer, gives=serializers.ComparisonSerializer)
def compare(request: ApiRequest, data: Data, pk: int) -> Comparison:
    """This experiment and another, on the messages that both have in that part."""
    return Comparison(report_of(request.user, pk), report_of(request.user, data["other"]), data["part"])


def _results(report: Report) -> Data:
    scores = {part: report.scores(part) for part in PARTS}
    return {"classes": report.classes, "is_whole": report.is_whole, "curve": report.curve, **scores}
