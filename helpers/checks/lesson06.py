"""Checks of lesson 6: distances and Gower."""

from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from helpers.checks.answers import as_array, as_choice, as_dict, as_number, as_values, call, close
from helpers.checks.diagnosis import diagnose_mistake, require_score
from helpers.checks.figures import as_panels
from helpers.checks.registry import exercise
from helpers.checks.verdict import Wrong
from helpers.datasets.insurance import load_insurance
from helpers.datasets.penguins import load_penguins
from helpers.distance.gower import gower_matrix
from helpers.distance.influence import compute_influence

_load_policies = cache(load_insurance)


@exercise(
    "6.a",
    "Three distances",
    answer="three_distances",
    level="warm-up",
    hints=[
        "Start from the absolute difference in each of the four columns.",
        "Manhattan adds them, Euclidean takes the square root of the sum of their squares, and "
        "Chebyshev takes the largest.",
    ],
)
def check_minkowski_distances(answer: object) -> str:
    metrics = {"manhattan": "cityblock", "euclidean": "euclidean", "chebyshev": "chebyshev"}
    values = as_values(answer, list(metrics), "`three_distances`")
    rows = np.array([[1, 7, 3, 5], [3, 3, 4, 7]])
    differences = rows[1] - rows[0]
    mistakes = {
        "manhattan": {"Take absolute values before you add.": abs(differences.sum())},
        "euclidean": {"That is the squared distance.": differences @ differences},
        "chebyshev": {"Take absolute values before the maximum.": differences.max()},
    }
    for (name, metric), actual in zip(metrics.items(), values, strict=True):
        expected = cdist(rows, rows, metric)[0, 1]
        if not close(actual, expected):
            advice = diagnose_mistake(actual, expected, mistakes[name])
            raise Wrong(f"`{name}` is not right. {advice or 'Use all four absolute differences.'}")
    return "The higher the order, the smaller the distance, down to the largest single difference."


@exercise(
    "6.b",
    "Mean contribution and influence",
    answer="leading_columns",
    level="warm-up",
    hints=[
        "`measure_influence(cars).table` has a row for each column of `cars`.",
        "Call `idxmax` on its columns `mean_contribution` and `influence`.",
    ],
)
def check_leading_columns(answer: object) -> str:
    choices = as_dict(answer, ["mean_contribution", "influence"], "`leading_columns`")
    columns = ["plate", "price", "automatic"]
    if as_choice(choices["mean_contribution"], columns, "`mean_contribution`") != "plate":
        raise Wrong("Another column adds more on average. Which one differs in the most pairs?")
    most_influential = as_choice(choices["influence"], columns, "`influence`")
    if most_influential == "plate":
        raise Wrong("`plate` adds the same to every pair, so it cannot make the distances vary.")
    if most_influential == "price":
        raise Wrong("Most prices are a small part of the range apart. Read the `influence` column.")
    return "The column that adds most to the distance has no influence on who is near whom."


@exercise(
    "6.1",
    "A matrix of Jaccard distances",
    answer="jaccard_matrix",
    hints=[
        "For each pair, count the variables that are true in just one row, and in at least one.",
        "Two loops will do. Without loops, `flags[:, None]` and `flags[None, :]` broadcast to all "
        "pairs, with the variables along the last axis.",
        "Where the denominator is 0 the numerator is too, so any other denominator gives 0.",
    ],
    forbidden=["scipy.spatial", "sklearn", "helpers"],
)
def check_jaccard_matrix(answer: object) -> str:
    rows = np.random.default_rng(6).random((9, 7)) < 0.45
    rows[[2, 5]] = False
    actual = as_array(call(answer, rows), (9, 9), "For 9 rows of 7 columns, the result")
    expected = cdist(rows, rows, "jaccard")
    if close(actual, expected):
        return "Adding columns that are false in every row would leave these distances as they are."
    non_empty = np.ix_(rows.any(axis=1), rows.any(axis=1))
    for mistake, message in [
        (expected, "Only rows with no true value go wrong. Two such rows are at distance 0."),
        (1 - expected, "These are similarities. A distance is 0 between equal rows."),
        (cdist(rows, rows, "hamming"), "This is simple matching: it counts a shared 'no'."),
        (cdist(rows, rows, "dice"), "This is Dice: it counts a shared 'yes' twice."),
    ]:
        if close(actual[non_empty], mistake[non_empty]):
            raise Wrong(message)
    raise Wrong(
        diagnose_mistake(actual, expected)
        or "Divide the variables that are true in just one row by those true in at least one. "
        "If you count with `@` or `+`, convert to integers first: booleans do not add up."
    )


_PAIR = pd.DataFrame(
    {
        "age": [30, 45, 20, 70],  # P, Q, and two rows that give the ranges
        "income": [50_000, np.nan, 0, 200_000],
        "cover": pd.Categorical([3, 1, 0, 2], ordered=True),
        "car": ["van", "pickup", "van", "van"],
        "married": False,
        "revoked": False,
    }
)


def _compute_distance(asymmetric: tuple[str, ...] = ("revoked",), **changes: Any) -> float:
    weights = {"age": 2, "income": 3, "revoked": 2}
    return gower_matrix(_PAIR.assign(**changes), weights=weights, asymmetric=asymmetric)[0, 1]


@exercise(
    "6.2",
    "Gower on paper",
    answer="paper_distance",
    hints=[
        "First decide for each column whether it can be compared for this pair. Two cannot.",
        "Multiply each remaining contribution by its weight. Divide the total by the sum of those "
        "columns' weights. Four ordered levels have three steps between them.",
    ],
)
def check_manual_gower(answer: object) -> str:
    actual = as_number(answer)
    if close(actual, _compute_distance(), atol=1e-3):
        return "Half of the total weight dropped out for this pair."
    for mistake, message in [
        (_compute_distance(income=0), "The missing income has to leave the denominator too."),
        (_compute_distance(()), "A shared 'no' on an asymmetric variable is left out."),
        (
            _compute_distance((), income=0),
            "Divide by the weights of the columns compared, not of all.",
        ),
        (
            _compute_distance(("revoked", "married")),
            "A shared 'no' on a symmetric variable keeps its weight.",
        ),
        (_compute_distance(cover=list("abcd")), "Cover is ordinal, so a mismatch need not cost 1."),
        (
            _compute_distance(cover=[3, 1, 0, 4]),
            "Divide by the steps from lowest to highest level.",
        ),
        (
            _compute_distance(age=[30, 45, 0, 70]),
            "Divide the ages' difference by the range, not the maximum.",
        ),
        (gower_matrix(_PAIR, asymmetric=["revoked"])[0, 1], "You have not used the weights."),
        (1 - _compute_distance(), "That is the similarity, which is 1 minus the distance."),
    ]:
        if close(actual, mistake, atol=1e-3):
            raise Wrong(message)
    if close(actual, _compute_distance(), atol=5e-3):
        raise Wrong("That is close. Give at least three decimals, and round only at the end.")
    raise Wrong(
        "Check each contribution (0 to 1), and that a column's weight is in both the numerator "
        "and the denominator, or in neither."
    )


@cache
def _compute_drafts() -> list[tuple[list[str], NDArray[np.floating]]]:
    """Return the distances for every combination of bugs, with the feedback on its bugs."""
    frame = _load_policies().frame
    changes = {
        "education": (frame["education"].astype(str), "Education has lost its order."),
        "job": (frame["job"].cat.codes, "The jobs have an order that means nothing."),
        "income": (
            frame["income"].fillna(frame["income"].median()),
            "Missing incomes have been imputed, but Gower's distance needs no imputation.",
        ),
        "car_value": (np.log(frame["car_value"]), "Cars are no longer compared by ratio."),
    }
    drafts = []
    for *applied, age_weight in product(*[(False, True)] * len(changes), (2, 1)):
        table = frame[["age", *changes]]
        bugs = (
            []
            if age_weight == 2
            else ["Age does not count twice. What does doubling do to its range?"]
        )
        for (name, (changed, message)), is_applied in zip(changes.items(), applied, strict=True):
            if is_applied:
                table = table.assign(**{name: changed})
            if is_applied != (name == "car_value"):
                bugs.append(message)
        drafts.append((bugs, gower_matrix(table[:1], table, weights={"age": age_weight})[0]))
    return drafts


@exercise(
    "6.3",
    "Find the bugs",
    answer="repaired",
    hints=[
        "Compare `draft.dtypes` with `X.dtypes`. The dtype decides how a column is compared.",
        "Ask of each step whether it loses an order, invents one, or changes no contribution at "
        "all. Look again at how the lesson made a column count for more.",
    ],
)
def check_gower_repair(answer: object) -> str:
    actual = as_array(answer, (len(_load_policies().frame),))
    for bugs, distances in _compute_drafts():
        if close(actual, distances, atol=6e-4):
            if bugs:
                raise Wrong(f"Bugs left: {len(bugs)}. {bugs[0]}")
            return "None of these bugs raises an error, so check the dtypes and the weights."
    raise Wrong(
        "Start again from the five columns of `X`, and change only what the request calls for. "
        "Missing values can stay: Gower's distance needs no imputation."
    )


@cache
def _compute_mean_contributions() -> pd.Series:
    """Average over all pairs exactly, from the frequencies of each column's values."""
    means = {}
    for name in ["age", "gender", "education", "car_type", "car_value", "past_claim_amount"]:
        proportions = _load_policies().frame[name].value_counts(normalize=True).sort_index()
        if name in ("gender", "car_type"):
            means[name] = 1 - (proportions**2).sum()
        else:  # a step between two values counts for the pairs that lie on either side of it
            steps = np.diff(
                pd.Categorical(proportions.index).codes
                if name == "education"
                else proportions.index
            )
            below = proportions.cumsum().to_numpy()[:-1]
            means[name] = np.average(2 * below * (1 - below), weights=steps)
    return pd.Series(means)


@exercise(
    "6.4",
    "Equal mean contributions",
    answer="even_weights",
    hints=[
        "On average, a column adds its weight times its mean contribution.",
        "Estimate each mean contribution with `measure_influence`, or with `gower_matrix` on one "
        "column at a time, from a sample of rows to all rows. Then choose weights that make the "
        "six products equal.",
    ],
)
def check_equal_mean_weights(answer: object) -> str:
    means = _compute_mean_contributions()
    weights = as_values(answer, means.index, "The weights")
    if not (np.isfinite(weights) & (weights > 0)).all():
        raise Wrong("Every weight should be a positive number.")
    added = weights * means
    if added.max() < 1.15 * added.min():
        return "The mean contributions are now equal. Are the influences? Try `measure_influence`."
    if np.ptp(weights / means) < 0.15 * (weights / means).min():
        raise Wrong("You give most weight to the columns that already add most. Invert them.")
    raise Wrong(
        f"With these weights `{added.idxmax()}` still adds more than `{added.idxmin()}`. Work from "
        "each column's mean contribution, with the ranges of the whole table."
    )


@cache
def _compute_neighbor_rates() -> dict[str, list[float]]:
    policies = _load_policies()
    X, claim = policies.frame[policies.features], policies.frame["claim"].to_numpy()
    ranked = np.argpartition(gower_matrix(X[:1000], X), [0, 9, 10], axis=1)
    ranks = {
        "others": slice(1, 11),
        "with itself": slice(10),
        "eleven": slice(11),
        "nine": slice(1, 10),
    }
    return {
        name: [claim[ranked[:, rank][claim[:1000] == own]].mean() for own in (True, False)]
        for name, rank in ranks.items()
    }


@exercise(
    "6.5",
    "Do similar customers claim alike?",
    answer="neighbour_rates",
    hints=[
        "`gower_neighbors` takes many query rows at once. Which policy is nearest to each?",
        "Ask for one neighbour more than you need. Indexing `claim` with the array of indices "
        "gives the neighbours' outcomes, one row for each policy.",
    ],
)
def check_neighbor_claim_rates(answer: object) -> str:
    actual = as_values(answer, ["claim", "no claim"], "The two proportions")
    rates = _compute_neighbor_rates()
    if close(actual, rates["others"], atol=0.001):
        return (
            "Policies with a claim have riskier neighbours, though the distance never saw claims."
        )
    if close(actual, rates["nine"], atol=0.001):
        raise Wrong("That is for nine neighbours. Ten must be left once the policy itself is gone.")
    if close(actual, rates["others"], atol=0.0051):
        raise Wrong("That is close. Use exactly ten neighbours, and give at least three decimals.")
    if any(close(actual, rates[name], atol=0.005) for name in ("with itself", "eleven")):
        raise Wrong("Each policy is among its own neighbours, so its outcome leaks into the rate.")
    if close(actual[::-1], rates["others"], atol=0.005):
        raise Wrong("The two proportions are swapped.")
    if actual.max() > 1:
        raise Wrong("Give proportions between 0 and 1, not counts or percentages.")
    raise Wrong(
        "Search all of `X` for the neighbours of its first 1,000 rows, with equal weights. Then "
        "split those 1,000 by their own claim."
    )


@cache
def _compute_sex_influences() -> pd.Series:
    """Return the influence of `sex` among the complete penguins, indexed by its weight."""
    penguins = load_penguins()
    X = penguins.frame[[*penguins.features, "sex"]].dropna()
    weights = np.arange(11) / 10
    tables = [compute_influence(X, {"sex": weight}) for weight in weights]
    return pd.Series([table["influence"]["sex"] for table in tables], weights)


@exercise(
    "6.6",
    "Plot influence against weight",
    answer="weight_study",
    level="figure",
    hints=[
        'For one weight, `measure_influence(birds, weights={"sex": weight}).table` has a row '
        '`"sex"` and a column `"influence"`.',
        "Collect the 11 influences in a Series indexed by weight, and pass it to `line_plot` with "
        "`xlabel` and `ylabel`. `hline=0.2` marks one fifth.",
    ],
)
def check_weight_study(answer: object) -> str:
    study = as_dict(answer, ["figure", "fair_weight", "doubling"], "`weight_study`")
    panels = as_panels(study["figure"])
    influences = _compute_sex_influences()
    if not any(
        panel.has_points(influences.index, scale * influences, tolerance=0.01)
        for panel in panels
        for scale in (1, 100)
    ):
        raise Wrong(
            "The figure should show the `influence` of `sex` (y), not its mean contribution, "
            "against its weight (x), for all 11 weights."
        )
    fair_weight = influences.index[int((influences - 0.2).abs().argmin())]
    if not close(as_number(study["fair_weight"], "`fair_weight`"), fair_weight, atol=0.049):
        raise Wrong("The figure is right. At which weight is the curve nearest to one fifth?")
    options = ["less than doubles", "doubles", "more than doubles"]
    if as_choice(study["doubling"], options, "`doubling`") != "more than doubles":
        raise Wrong("For `doubling`, divide the influence at weight 0.4 by that at weight 0.2.")
    return f"With equal weights, `sex` alone has {influences.iloc[-1]:.0%} of the influence."


def _simulate_members() -> tuple[pd.DataFrame, NDArray[np.int64]]:
    """Return the members of exercise 6.7, and the hidden group of each."""
    rng = np.random.default_rng(6)
    n = 600
    groups = rng.integers(4, size=n)
    plan_codes = rng.normal(np.array([0.5, 1, 2, 2.5])[groups], 0.8).round().clip(0, 3).astype(int)
    members = pd.DataFrame(
        {
            "age": rng.normal(np.array([30, 52, 34, 50])[groups], 7).round().clip(18),
            "spend": rng.lognormal(np.log([60, 200, 900, 3000])[groups], 0.45).round(2),
            "visits": rng.poisson(np.array([26, 8, 10, 30])[groups]),
            "plan": np.array(["basic", "standard", "plus", "premium"])[plan_codes],
            "card_colour": rng.choice(["blue", "green", "red"], n),
            "paper_receipt": rng.random(n) < 0.5,
            "till": rng.integers(1, 5, n),
        }
    )
    members.loc[rng.choice(n, 6, replace=False).tolist(), "spend"] *= 100
    members.loc[rng.choice(n, 60, replace=False).tolist(), "visits"] = 999
    return members, groups


def make_members() -> pd.DataFrame:
    """Return the simulated members of a shop's loyalty scheme, for exercise 6.7."""
    return _simulate_members()[0]


@exercise(
    "6.7",
    "Design a distance",
    answer="D_members",
    level="open problem",
    hints=[
        "Start with `members.describe()`, `members.dtypes` and `measure_influence(members)`. Which "
        "columns decide the distance now, and which ones describe how a member shops?",
        "Draw a histogram of each numeric column. Is every value a real measurement? Should 50 and "
        "100 dollars be as near as 3,050 and 3,100?",
        "Leave out the irrelevant columns, turn the code for 'unknown' into NaN, take a logarithm "
        "of the skewed column, and give `plan` its order. Then measure the influences again.",
    ],
)
def check_designed_distance(answer: object) -> str:
    groups = _simulate_members()[1]
    D = as_array(answer, (len(groups), len(groups)), "`D_members`")
    if not np.isfinite(D).all():
        raise Wrong("`D_members` has NaN or infinite values. Every pair needs a distance.")
    if not (close(D, D.T, atol=1e-5) and D.min() >= 0 and close(D.diagonal().max(), 0, atol=1e-5)):
        raise Wrong("A distance matrix is symmetric and non-negative, with 0 on its diagonal.")
    is_self = np.eye(len(D), dtype=bool)
    neighbors = np.where(is_self, np.inf, D).argsort(axis=1, kind="stable")[:, :10]
    return require_score(
        (groups[neighbors] == groups[:, None]).mean(),
        0.93,
        "proportion of neighbours in the same group",
        advice="Check each column's relevance, variable type and distribution.",
    )
