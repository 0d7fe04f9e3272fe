"""Checks for lesson 12: are the clusters real?"""

from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score, rand_score
from sklearn.preprocessing import scale

from helpers.checks.answers import (
    as_array,
    as_choice,
    as_dict,
    as_labels,
    as_number,
    as_values,
    call,
    close,
)
from helpers.checks.diagnosis import diagnose_mistake, format_example, require_score
from helpers.checks.figures import as_panels
from helpers.checks.registry import exercise
from helpers.checks.verdict import Wrong
from helpers.validation.null_test import run_null_test
from helpers.validation.sweep import compute_sweep_scores


@exercise(
    "12.a",
    "Compute a p-value",
    answer="small_p_value",
    level="warm-up",
    hints=[
        "Count the null samples that score at least as well as the table. A tie counts.",
        "The table counts as one more sample, in the numerator and in the denominator.",
    ],
)
def check_p_value(answer: object) -> str:
    actual, expected = as_number(answer), 3 / 10
    if not close(actual, expected):
        mistakes = {
            "Count the table itself as one more sample: (b + 1) / (B + 1).": 2 / 9,
            "Count the tied null sample and the table itself in the numerator.": 2 / 10,
            "A tie counts, and so does the table itself: (b + 1) / (B + 1).": 1 / 9,
            "Add 1 to the denominator too.": 3 / 9,
            "That counts the lower scores. Count those that are at least 0.31.": 8 / 10,
        }
        raise Wrong(
            diagnose_mistake(actual, expected, mistakes)
            or "Use (b + 1) / (B + 1), where b of the B null samples score at least 0.31."
        )
    return "A table without clusters would often rank this high, so this is no evidence."


@exercise(
    "12.b",
    "Match a cluster in a resample",
    answer="best_jaccard",
    level="warm-up",
    hints=[
        "Cluster numbers are arbitrary. Which new cluster holds most rows of old cluster 0?",
        "Divide the number of rows in both clusters by the number in at least one of them.",
    ],
)
def check_best_jaccard(answer: object) -> str:
    actual, expected = as_number(answer), 4 / 7
    if abs(actual - expected) > 0.005:
        mistakes = {
            "That compares it with new cluster 0. Match by members, not by number.": 1 / 7,
            "That divides by the old cluster's size. Divide by the rows in either cluster.": 4 / 5,
            "That divides by the new cluster's size. Divide by the rows in either cluster.": 4 / 6,
            "The rows in both clusters are counted twice in the denominator.": 4 / 11,
        }
        raise Wrong(
            diagnose_mistake(actual, expected, mistakes)
            or "For each new cluster, divide the rows in both by the rows in either. Take the best."
        )
    return "In this resample the cluster is neither dissolved (0.5 or less) nor recovered."


def _find_first_k(meets_rule: NDArray[np.bool_]) -> int:
    """Return the first k, from 1, at which `meets_rule` is true, or else the last k."""
    return int(np.append(meets_rule, True).argmax()) + 1


@exercise(
    "12.1",
    "The one-standard-error rule",
    answer="choose_k",
    hints=[
        "Index 0 of each array belongs to k = 1. Each step of the rule looks at two indices.",
        "Go through the indices in order, leaving out the last. Return at the first whose gap "
        "reaches the next gap less the next standard error. If the loop ends, return the last k.",
    ],
)
def check_one_standard_error_rule(answer: object) -> str:
    rng = np.random.default_rng(0)
    cases = [(rng.normal(0.25, 0.2, 6).cumsum(), rng.uniform(0, 0.2, 6)) for _ in range(40)]
    actual_ks = [as_number(call(answer, gap, se), "The result") for gap, se in cases]
    expected_ks = [_find_first_k(-np.diff(gap) + se[1:] >= 0) for gap, se in cases]
    mistakes = {
        "You return an index. Index 0 is k = 1.": [k - 1 for k in expected_ks],
        "You return the k with the largest gap. The rule can stop before it.": [
            gap.argmax() + 1 for gap, _ in cases
        ],
        "You use the standard error at k. The rule uses the one at k + 1.": [
            _find_first_k(np.diff(gap) <= se[:-1]) for gap, se in cases
        ],
        "You add the standard error to the next gap. The rule subtracts it.": [
            _find_first_k(np.diff(gap) + se[1:] <= 0) for gap, se in cases
        ],
        "You compare with the largest gap. The rule looks only at the next one.": [
            _find_first_k(gap >= gap.max() - se[gap.argmax()]) for gap, se in cases
        ],
        "You stop where the gap first falls. A rise within a standard error stops it too.": [
            _find_first_k(np.diff(gap) <= 0) for gap, _ in cases
        ],
    }
    stops = (
        np.array(expected_ks) < 6
    )  # the final `return` is separate code, which may well be right
    for (gap, se), actual, expected in zip(cases, actual_ks, expected_ks, strict=True):
        if actual != expected:
            matches = (
                feedback
                for feedback, ks in mistakes.items()
                if np.equal(np.array(ks), actual_ks)[stops].all()
            )
            advice = "Find by hand the first k whose gap reaches the next gap less the next se."
            example = format_example(answer, gap, se, actual=actual, expected=expected)
            raise Wrong(next(matches, advice) + example)
    if as_number(call(answer, np.array([1, 1.5, 3]), np.full(3, 0.5))) != 1:
        raise Wrong("A rise of exactly one standard error is not enough to go on.")
    return "The rule stops at the first plateau, so look at the rest of the curve too."


@exercise(
    "12.2",
    "The adjusted Rand index from a cross-table",
    answer="ari_from_counts",
    hints=[
        "A group of m rows holds m(m - 1)/2 pairs. Which groups are together in both labellings?",
        "Add up the pairs within cells for T, within row totals for U and within column totals "
        "for V. N is the number of pairs in the grand total. Then use the lesson's formula.",
    ],
    forbidden=["sklearn"],
)
def check_adjusted_rand_index(answer: object) -> str:
    rng = np.random.default_rng(0)
    for n, k in [(30, 3), (60, 2), (200, 5)]:
        first = rng.integers(3, size=n)
        second = np.where(rng.random(n) < 0.6, first % k, rng.integers(k, size=n))
        counts = pd.crosstab(first, second).to_numpy()
        actual = as_number(call(answer, counts), "The result")
        if close(actual, rand_score(first, second)):
            raise Wrong("That is the plain Rand index. Subtract what chance would give.")
        if not close(actual, adjusted_rand_score(first, second)):
            raise Wrong(
                f"For {counts.tolist()} you return {actual:.3f}. Check T, U, V and N on the "
                "example: each counts pairs of rows, and no row is paired with itself."
            )
    return "The order of the rows and columns never came into it, so cluster numbers do not matter."


@exercise(
    "12.3",
    "A shuffle that finds structure in nothing",
    answer="shuffle_blocks",
    hints=[
        "Add up one category's one-hot columns in each row, before and after the wrong shuffle.",
        "Start from a copy of X. For each block draw one new order of the rows, and apply that "
        "order to all the block's columns.",
    ],
)
def check_block_permutation(answer: object) -> str:
    X = np.arange(200.0)[:, None] + 1000 * np.arange(6)  # each value tells its row and column
    blocks = [[0, 3], [1], [2, 4, 5]]
    first, second = (
        as_array(call(answer, X, blocks, np.random.default_rng(seed)), X.shape, "The result")
        for seed in (0, 1)
    )
    if not close(np.sort(first, axis=0), X):
        raise Wrong("Each column must keep its index and all its values, once each.")
    origins = first - X[0]
    if any(np.ptp(origins[:, block], axis=1).any() for block in blocks):
        raise Wrong(
            "The columns of a block were shuffled separately. They need the same new order."
        )
    orders = origins[:, [block[0] for block in blocks]]
    if np.abs(np.corrcoef(orders.T) - np.eye(len(blocks))).max() > 0.5:
        raise Wrong(
            "Two blocks still have the same row order. Each needs a random order of its own."
        )
    if close(first, second):
        raise Wrong("Every call gives the same shuffle. Draw the orders from `rng`.")
    return "A null model must differ from the data only in the thing that you are testing."


WINE_KS = range(2, 7)


@cache
def _compute_wine_stability(standardise: bool) -> pd.DataFrame:
    wine = load_wine().data
    return compute_sweep_scores(
        AgglomerativeClustering(),
        scale(wine) if standardise else wine,
        WINE_KS,
        gap=False,
        shuffle=False,
        stability=True,
        n_repeats=100,
        random_state=1,
    )[0]


@exercise(
    "12.4",
    "How many wine clusters are stable?",
    answer="weakest",
    hints=[
        "The columns have very different units. `AgglomerativeClustering(k)` is Ward linkage.",
        "For each k, `bootstrap_stability` gives one row a cluster. You need the lowest value in "
        "its `jaccard` column.",
    ],
)
def check_compute_wine_stability(answer: object) -> str:
    actual = as_values(answer, WINE_KS)

    def is_near(expected: pd.Series) -> bool:
        errors = np.abs(actual - expected.to_numpy())
        return bool(errors.max() < 0.13 and errors.mean() < 0.06)

    if is_near(_compute_wine_stability(True)["weakest"]):
        return "The wines come from three cultivars, and the scores drop after k = 3."
    if is_near(_compute_wine_stability(True)["stability"]):
        raise Wrong("These look like means over the clusters, which hide the weakest one.")
    if is_near(_compute_wine_stability(False)["weakest"]):
        raise Wrong("These look unscaled, so that one column, `proline`, decides the clusters.")
    raise Wrong("Use Ward linkage, standardised columns, 50 resamples and the `jaccard` column.")


STRUCTURES = ["nothing", "one cloud", "groups", "groups in one column"]


@cache
def _generate_mystery_tables() -> dict[str, tuple[str, NDArray[np.float64]]]:
    rng = np.random.default_rng(3)
    tables = {}
    for name, structure in zip(
        "ABCDE", rng.permutation([*STRUCTURES, rng.choice(STRUCTURES)]), strict=True
    ):
        X = rng.normal(size=(200, 5))
        side = rng.choice([-1, 1], size=(200, 1))
        if structure == "one cloud":
            X += rng.normal(0, 2, size=(200, 1))
        elif structure == "groups":
            X += 2 * side
        elif structure == "groups in one column":
            X[:, 2:3] += 5 * side
        tables[name] = str(structure), X
    return tables


def mystery_tables() -> dict[str, NDArray[np.float64]]:
    """Return the five tables of exercise 12.5, by letter."""
    return {name: X.copy() for name, (_, X) in _generate_mystery_tables().items()}


@exercise(
    "12.5",
    "Five tables, five verdicts",
    answer="verdicts",
    hints=[
        "Neither tool can tell all four structures apart, but the two together can.",
        "For each structure ask two things. Would the gap choose more than one cluster? Would "
        "shuffling the columns change the shape of the data?",
    ],
)
def check_structure_verdicts(answer: object) -> str:
    actual = as_dict(answer, list(_generate_mystery_tables()))
    pairs = [
        (structure, as_choice(actual[name], STRUCTURES, f"The verdict on {name}"))
        for name, (structure, _) in _generate_mystery_tables().items()
    ]
    if ("one cloud", "groups") in pairs:
        raise Wrong("Beating the shuffles does not show groups. What else makes columns dependent?")
    if ("groups in one column", "nothing") in pairs:
        raise Wrong("A table can have groups and still not beat its shuffles. Look at the gap.")
    if any(structure != verdict for structure, verdict in pairs):
        raise Wrong("At least one verdict disagrees with the gap or with the shuffles.")
    return "Each null model misses something, which is the reason to use both."


def make_spending() -> NDArray[np.float64]:
    """Return what 200 households spend in three shops, in dollars, for exercise 12.6."""
    rng = np.random.default_rng(2)
    return 50 * np.exp(rng.normal(0, 0.7, (200, 1)) + rng.normal(0, 0.3, (200, 3)))


@cache
def _compute_null_curves() -> dict[str, pd.DataFrame]:
    model = KMeans(n_init=3, random_state=0)
    return {
        name: run_null_test(model, scale(X), range(2, 6)).table
        for name, X in [("spending", make_spending()), ("wine", load_wine().data)]
    }


@exercise(
    "12.6",
    "Plot two silhouettes against their null models",
    answer="null_study",
    level="figure",
    hints=[
        "Each result's `.table` is indexed by k. Draw its `silhouette` and `silhouette_null` "
        "columns as two lines on the same Axes.",
        "Do not compare one table's height with the other's. Read the vertical distance between "
        "each table's curve and its own null curve.",
    ],
)
def check_null_study(answer: object) -> str:
    study = as_dict(answer, ["figure", "clustered", "k"], "`null_study`")
    panels, curves = as_panels(study["figure"]), _compute_null_curves()
    for name, table in curves.items():
        for column in ("silhouette", "silhouette_null"):
            if not any(panel.has_points(table.index, table[column], 0.15) for panel in panels):
                raise Wrong(
                    f"The figure does not show `{column}` for {name}. Put k from 2 to 5 on the x "
                    "axis, and use the model and the call that the task gives."
                )
    objections = {
        "spending": "Spending has high silhouettes. How high are those of its null samples?",
        "both": "One of the tables follows its null curve closely.",
        "neither": "One of the tables is above its null curve at every k.",
    }
    choice = as_choice(study["clustered"], ["spending", "wine", "both", "neither"], "`clustered`")
    if choice in objections:
        raise Wrong(objections[choice])
    differences = curves["wine"]["silhouette"] - curves["wine"]["silhouette_null"]
    if as_number(study["k"], "`k`") != differences.idxmax():
        raise Wrong("For `k`, find the largest vertical distance above a table's own null curve.")
    return "The table with the lower silhouettes is the one with groups."


def _generate_sensor_states() -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Return the readings and states of exercise 12.7: one curved, one long and three round."""
    rng = np.random.default_rng(0)
    states = np.repeat(np.arange(5), [700, 300, 120, 120, 160])
    centres = np.array(
        [[0, 0, 0, 0], [0, 0, 7.5, 0], [22, 12, 0, 7], [22, 12, 6.5, 9], [6, 10, 3, 5]]
    )
    X = centres[states] + rng.normal(size=(len(states), 4))
    load = 30 * rng.beta(1.5, 2.2, 700)
    X[states == 0, :2] += np.column_stack([load, (load - 12) ** 2 / 22])
    X[states == 1, 0] += rng.uniform(2, 16, 300)
    rotation = np.linalg.qr(rng.normal(size=(4, 4))).Q
    order = rng.permutation(len(states))
    return (X @ rotation)[order], states[order]


def make_sensor_readings() -> NDArray[np.float64]:
    """Return the 1,400 readings of four sensors, for exercise 12.7."""
    return _generate_sensor_states()[0]


@exercise(
    "12.7",
    "Keep only the real boundaries",
    answer="state_labels",
    level="open problem",
    hints=[
        "Stable does not mean separated. Project two neighbouring clusters on the line through "
        "their centroids, and draw a histogram. Is there a density valley between them?",
        "Start from more clusters than you need, so that none mixes two states. Measure the valley "
        "between every pair, as the lesson's `measure_valley` does.",
        "Merge the pairs whose valley is under about 3 standard errors, including chains of them. "
        "`scipy.sparse.csgraph.connected_components` does that from a Boolean matrix.",
    ],
)
def check_state_labels(answer: object) -> str:
    states = _generate_sensor_states()[1]
    labels = as_labels(answer, len(states), "`state_labels`")
    counts = pd.crosstab(labels, states).to_numpy()
    is_pure = counts.max(axis=1).sum() > 0.95 * len(states)
    # k-means reaches 0.6 at its best k. Merging by valleys and HDBSCAN both exceed 0.95.
    return require_score(
        adjusted_rand_score(states, labels),
        0.9,
        "adjusted Rand index",
        advice="Your clusters hardly mix states, but some states are split. Test each boundary."
        if is_pure
        else "Some cluster mixes states. Begin with more clusters, and test each boundary.",
    )
