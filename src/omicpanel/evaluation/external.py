"""Validate a method's final panel on a test cohort of the analysis."""

from dataclasses import replace

import numpy as np

from omicpanel.cohort import Cohort
from omicpanel.errors import InputError, listing
from omicpanel.evaluation.fitting import Chunk, fit_methods, one_thread
from omicpanel.evaluation.validation import Validation, class_codes, validate
from omicpanel.markers import Names
from omicpanel.panel import Panel, lacking
from omicpanel.raw import RawCohort
from omicpanel.settings import OtherCohort


def restrict_to_shared(cohort: Cohort, test: RawCohort) -> Cohort:
    """The cohort with the features barred that the test cohort lacks. Only its ids are read."""
    found = Names(cohort.features, cohort.genes, cohort.probes).locate(test.features, test.symbols)
    barred = np.union1d(cohort.barred, np.flatnonzero([not columns for columns in found]))
    if barred.size == len(cohort.features):
        raise InputError(
            f"The test cohort ({listing(test.features, 3)}) shares no feature with the training "
            f"cohort ({listing(cohort.features, 3)}). Give it a feature table with gene symbols."
        )
    return replace(cohort, barred=barred, forced=np.setdiff1d(cohort.forced, barred))


def check_test(cohort: Cohort, test: RawCohort) -> None:
    class_codes(cohort.classes, test.labels)
    restrict_to_shared(cohort, test)


def validate_method(
    final: Panel, chunk: Chunk, test: RawCohort, how: OtherCohort
) -> tuple[Panel, Validation]:
    """The panel that was tested, and the outcome.

    If the test cohort lacks some of the final panel, that is a separate panel, fitted on the
    features that the two cohorts share.
    """
    cohort, split, settings = chunk.cohort, chunk.splits[0], chunk.settings
    absent = np.array([not columns for columns in final.names.locate(test.features, test.symbols)])
    panel, notes = final, []
    if absent.any():
        shared = restrict_to_shared(cohort, test)
        with one_thread():
            panel = fit_methods([final.method], shared, split, settings)[final.method]
        notes.append(
            f"{lacking(final, absent)} For {final.method}, a separate panel was fitted on the "
            f"{len(cohort.features) - shared.barred.size:,} shared features: "
            f"{listing(panel.features, 20) or 'it is empty'}."
        )
    outcome = validate(panel, test, how)
    which = {"panel": "shared" if absent.any() else "final"}
    figures, predictions = (
        [which | row for row in rows] for rows in (outcome.figures, outcome.predictions)
    )
    return panel, Validation(figures, predictions, outcome.notes + notes)
