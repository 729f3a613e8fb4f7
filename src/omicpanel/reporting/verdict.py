"""The verdict: a few plain sentences, read off the result tables."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from omicpanel.tsv import Rows, column, number

_LEVEL = 0.05
_FEWEST_SUBJECTS = 6


class Verdict(NamedTuple):
    """`sound` is whether the analysis shows a signal that nothing here casts in doubt."""

    headline: str
    sentences: list[str]
    sound: bool


def verdict(tables: Mapping[str, Rows], size: int) -> Verdict:
    """`size` is that of the primary method's final panel."""
    row, classes = tables["summary"][0], tables["classes"]
    auc, low, high = (number(row[key]) for key in ("auc", "auc_low", "auc_high"))
    tested = tables.get("permutation", [])
    p = number(tested[0]["p_value"]) if tested else None
    testable = p is not None and number(tables["null"][0]["smallest_p"]) <= _LEVEL
    warned = {check["check"] for check in tables["audit"] if check["status"] == "warning"}
    second = sorted(classes, key=lambda entry: -int(entry["subjects"]))[1]

    sentences, sound = [], False
    if int(second["subjects"]) < _FEWEST_SUBJECTS:
        headline = "Too few subjects to tell."
        sentences.append(
            f"The class {second['class']} has only {second['subjects']} subjects, "
            "so what follows is a hint at most."
        )
    elif not ((p is not None and p <= _LEVEL) if testable else low > 0.5) or size == 0:
        headline = (
            "There is no evidence of signal." if size or low <= 0.5 else "No panel was found."
        )
    elif "label_in_features" in warned:
        headline = "A feature looks like the label itself, so these figures cannot be trusted."
    else:
        names = " from ".join(entry["class"] for entry in classes[::-1])
        told = names if len(classes) == 2 else f"the {len(classes)} classes apart"
        how = "well" if low >= 0.8 else "fairly well" if low >= 0.7 else "better than chance"
        headline, sound = f"A panel of {size} marker{'s' * (size > 1)} tells {told} {how}.", True
        if "batch_confounding" in warned:
            headline = f"{headline[:-1]}, but it may owe that to the batches."
    sentences.append(
        f"On held-out samples the method {row['method']} has an AUC of {auc:.2f} (95% interval "
        f"{low:.2f} to {high:.2f}) and a balanced accuracy of "
        f"{number(row['balanced_accuracy']):.2f}."
    )
    if testable:
        did = (
            "did as well too often"
            if p is not None and p > _LEVEL
            else "seldom or never did as well"
        )
        sentences.append(f"Shuffled labels {did} (p = {p:.2g}).")
    elif p is not None:
        sentences.append(
            "The permutation test cannot reach p = 0.05 with this design "
            "and number of permutations."
        )
    if sound:
        sentences += _qualifications(tables, size)
    if warned:
        sentences.append(
            f"The audit has {len(warned)} warning{'s' * (len(warned) > 1)}, listed below."
        )
    return Verdict(headline, sentences, sound and "batch_confounding" not in warned)


def _qualifications(tables: Mapping[str, Rows], size: int) -> Iterator[str]:
    if size > 1 and (single := tables["baseline"][0])["feature"]:
        gap = next((r for r in tables["comparisons"] if r["method"] == single["method"]), None)
        beaten = gap is not None and number(gap["high"]) < 0
        yield (
            f"The best single marker ({single['feature']} on all samples) has an AUC of "
            f"{number(single['auc']):.2f}, which the panel "
            f"{'beats' if beaten else 'does not clearly beat'}."
        )
    if batches := tables["batches"]:
        if batches[-1]["balanced_accuracy"] == "NA":
            yield "Batch and class cannot be told apart: the panel may detect only the batch."
        else:
            keys = ["sensitivity", "specificity"] if len(tables["classes"]) == 2 else ["accuracy"]
            known = {k: column([r for r in batches[:-1] if r[k] != "NA"], k) for k in keys}
            spans = [f"{k} {min(v):.2f} to {max(v):.2f}" for k, v in known.items() if v]
            yield (
                "On a batch left out of training, balanced accuracy is "
                f"{number(batches[-1]['balanced_accuracy']):.2f} ({'; '.join(spans)})."
            )
    if covariates := tables["covariates"]:
        alone, _, both = covariates
        adds = "a clear gain" if number(both["low"]) > 0 else "no clear gain"
        yield (
            f"The covariates alone have an AUC of {number(alone['auc']):.2f}, and "
            f"{number(both['auc']):.2f} with the markers: {adds}."
        )
    for row in tables.get("validation", []):
        if row["method"] == tables["summary"][0]["method"] and row["scaling"] == "frozen":
            which = (
                "this panel" if row["panel"] == "final" else "a panel of the features they share"
            )
            yield (
                f"In the test cohort {row['cohort']}, {which} has an AUC of "
                f"{number(row['auc']):.2f} and, with frozen scaling, a balanced accuracy of "
                f"{number(row['balanced_accuracy']):.2f}."
            )
