"""The part of an experiment that runs in a process of its own. Only there is scikit-learn loaded."""

from typing import Any

from ranking.lab.examples import Examples
from ranking.lab.settings import Settings


def result_fields(examples: Examples, settings: Settings) -> dict[str, Any]:
    from ranking.lab.experiment import run_experiment

    result = run_experiment(examples, settings)
    return {
        "classes": result.classes,
        "curve": result.curve,
        "predictions": result.predictions.to_bytes(),
        "features": result.features.to_bytes(),
    }


def predicted(examples: Examples, unlabelled: Examples, settings: Settings) -> list[tuple[str, float]]:
    from ranking.lab.prediction import predict

    # Plain tuples, or reading them would load scikit-learn in the worker.
    return [(label, score) for label, score in predict(examples, unlabelled, settings)]
