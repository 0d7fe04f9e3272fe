"""Checks for lesson 13: explaining and using clusters."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

from helpers.checks.answers import as_array, as_dict, as_labels, as_number, as_values, call, close
from helpers.checks.diagnosis import diagnose_mistake, require_score
from helpers.checks.figures import as_panels
from helpers.checks.registry import exercise
from helpers.checks.verdict import Wrong
from helpers.datasets.counties import load_counties
from helpers.datasets.insurance import load_insurance
from helpers.studies.insurance import policy_segments

MAX_REPRESENTATIVE_COUNT, MIN_PROPAGATED_ACCURACY = 15, 0.94


@exercise(
    "13.a",
    "Compute an effect size",
    answer="visit_correlation",
    level="warm-up",
    hints=[
        "You need the two means, the standard deviation of all five values, and the proportion q.",
        "Divide the difference of the means by the standard deviation (`ddof=0`), and multiply by "
        "the square root of q(1 - q).",
    ],
)
def check_point_biserial(answer: object) -> str:
    visits, is_inside = np.array([1, 3, 4, 6, 11]), np.array([1, 1, 0, 0, 0])
    actual, expected = as_number(answer), np.corrcoef(visits, is_inside)[0, 1]
    if close(actual, expected, atol=0.006):
        return "It is negative, because the cluster's mean is the lower one."
    mistakes = {
        "Subtract the mean outside from the mean inside.": -expected,
        "That is the difference of the means. Now remove its units.": -5.0,
        "You have left out the factor with q.": -5 / visits.std(),
        "Use the standard deviation with `ddof=0`.": expected * np.sqrt(4 / 5),
        "Take the square root of q(1 - q).": -5 / visits.std() * 0.24,
    }
    matches = (feedback for feedback, value in mistakes.items() if close(actual, value, atol=0.006))
    raise Wrong(next(matches, "Correlate the visits with 1 inside the cluster and 0 outside it."))


@exercise(
    "13.b",
    "Find the margins",
    answer="margins",
    level="warm-up",
    hints=[
        "Only the two smallest distances of each row matter.",
        "`np.sort(..., axis=1)` puts them in the first two columns.",
    ],
)
def check_assignment_margins(answer: object) -> str:
    actual, expected = as_array(answer, (3,)), [0.25, 0.02, 0.2]
    if close(actual, expected):
        return "The second row is ambiguous. The third has a clear margin, but no near medoid."
    mistakes = {
        "Those are the distances to the nearest medoids.": [0.05, 0.18, 0.6],
        "Those are the second smallest distances. Subtract the smallest.": [0.3, 0.2, 0.8],
        "Use the second nearest medoid, not the furthest.": [0.35, 0.32, 0.3],
    }
    raise Wrong(
        diagnose_mistake(actual, expected, mistakes)
        or "In each row, subtract the smallest distance from the second smallest."
    )


#: What each set of features adds to the probability, once all of its members are revealed.
_TERMS = {
    frozenset({"age"}): 0.05,
    frozenset({"job"}): -0.08,
    frozenset({"married"}): 0.11,
    frozenset({"age", "married"}): 0.14,
    frozenset({"age", "job", "married"}): 0.36,
    frozenset({"area", "job", "age", "married"}): -0.2,
}


def _compute_probability(revealed: Iterable[str]) -> float:
    known = set(revealed)
    return 0.15 + sum(size for term, size in _TERMS.items() if term <= known)


@exercise(
    "13.1",
    "SHAP values by hand",
    answer="shap_values",
    hints=[
        "Work the example on paper. It has two orders: how far does `married` change the "
        "probability in each?",
        "In each order, a feature's change is the probability with it and all those before it, "
        "minus the probability with only those before it. Average its changes over the orders.",
    ],
    forbidden=["shap"],
)
def check_shap_values(answer: object) -> str:
    names = ["age", "job", "married", "area"]
    values_by_name = as_dict(call(answer, names, _compute_probability), names, "The result")
    actual = as_array([values_by_name[name] for name in names], (len(names),), "The values")
    # members[t, f] says whether term t needs feature f. A term's change goes to its last member.
    members = np.array([[name in term for name in names] for term in _TERMS])
    sizes, counts = np.array(list(_TERMS.values())), members.sum(axis=1)
    expected = (sizes / counts) @ members
    if close(actual, expected):
        return "Your values add up to the whole change in the probability."
    mistakes = {
        "Those are the changes when each feature comes first.": (sizes * (counts == 1)) @ members,
        "Those are the changes when each feature comes last.": sizes @ members,
        "Those are the changes in one order only.": np.diff(
            [_compute_probability(names[:end]) for end in range(len(names) + 1)]
        ),
        "You count each set of earlier features once, but some arise in more orders than others.": (
            (sizes / 2.0 ** (counts - 1)) @ members
        ),
        "Those are sums of the changes.": expected * 24,
    }
    feedback = next(
        (feedback for feedback, values in mistakes.items() if close(actual, values)), None
    )
    feedback = (
        feedback
        or "A change is the probability just after a feature is revealed, minus that before."
    )
    raise Wrong(f"{feedback} Average over every order.")


@exercise(
    "13.2",
    "The alarm that never rings",
    answer="misfits",
    hints=[
        "Which of its arguments does the flawed function never use? Why is its result always 1%?",
        "Ask where the centroids should come from, where the limit should come from, and which of "
        "a row's distances says whether it fits.",
    ],
)
def check_drift_detection(answer: object) -> str:
    rng = np.random.default_rng(0)
    old = rng.normal(size=(600, 2)) + rng.choice([-4, 0, 4], size=(600, 1))
    new = rng.normal([1, -1], 1.3, size=(400, 2)) + rng.choice([-4, 0, 4], size=(400, 1))
    model = KMeans(3, random_state=0).fit(old)
    actual = as_number(call(answer, model, old, new), "The result")

    def compute_rate(fitted: KMeans, summary: str, quantile: float = 0.99) -> float:
        before, after = (
            pd.DataFrame(fitted.transform(rows)).agg(summary, axis="columns") for rows in (old, new)
        )
        return float(after.gt(before.quantile(quantile)).mean())

    expected, refitted = compute_rate(model, "min"), clone(model).fit(new)
    if close(actual, expected, atol=0.011):  # the ways to define a quantile differ by a few rows
        return "The model and the limit now stay fixed, so a change in the rows can show."
    mistakes = {
        "The result is still 1% for any table. Which rows should set the limit?": 0.01,
        "You use the mean distance to all the centroids. Only the nearest matters.": compute_rate(
            model, "mean"
        ),
        "You fit the model again, so the centroids follow the new rows.": compute_rate(
            refitted, "min"
        ),
        "You fit the model again, and that is not the only bug left.": compute_rate(
            refitted, "mean"
        ),
        "Your limit is near the smallest old distance. `np.percentile` counts from 0 to 100, and "
        "`np.quantile` from 0 to 1.": compute_rate(model, "min", quantile=0.0099),
        "That is the proportion of the rows that fit.": 1 - expected,
        "Return a proportion from 0 to 1, not a percentage.": 100 * expected,
    }
    raise Wrong(
        diagnose_mistake(actual, expected, mistakes)
        or f"On the check's data you return {actual:.3f}, not {expected:.3f}. Compare each new "
        "row's smallest distance with a limit from the old rows."
    )


@exercise(
    "13.3",
    "Spread the labels",
    answer="spread_labels",
    hints=[
        "Each row of `distances` gives two things: the row's cluster, and its distance to it.",
        "Start with -1 everywhere. For each cluster, take the median distance of its own members, "
        "and give its answer to the members at or below that.",
    ],
)
def check_label_propagation(answer: object) -> str:
    rng = np.random.default_rng(0)
    distances = rng.random((61, 4)) + np.array([0, 0.1, 0.2, 0.3])
    answers = np.array([7, 0, 7, 3])
    nearest_distances, cluster = distances.min(axis=1), distances.argmin(axis=1)
    ranks = pd.Series(nearest_distances).groupby(cluster).transform(rankdata).to_numpy()
    middle = (np.bincount(cluster)[cluster] + 1) / 2
    actual = as_array(call(answer, distances, answers), (len(nearest_distances),), "The result")
    kept = actual != -1
    if not close(actual[kept], answers[cluster][kept]):
        raise Wrong("A labelled row should get `answers[j]`, where j is its nearest centroid.")
    if np.array_equal(kept, ranks <= middle):
        return "Rows near a centroid are the likeliest to share its representative's label."
    if np.array_equal(kept, ranks < middle):
        raise Wrong("Keep a row that is exactly at its cluster's median distance.")
    if np.array_equal(kept, nearest_distances <= np.median(nearest_distances)):
        raise Wrong("You use one median for all rows. Each cluster needs its own.")
    raise Wrong("Keep the nearer half of each cluster's own members, and give the others -1.")


@cache
def _compute_group_means() -> pd.DataFrame:
    """Return each group's mean price and mean claims."""
    policies = load_insurance()
    frame, segments = policies.frame, policy_segments(policies)
    prices = frame.groupby(segments)["claim_amount"].mean()
    groups = {
        "women": frame["gender"] == "F",
        "unmarried": ~frame["married"],
        "rural": frame["area"] == "Rural",
        "under 30": frame["age"] < 30,
        "30 or under": frame["age"] <= 30,  # a common mistake
    }
    return pd.DataFrame(
        {
            name: {
                "price": segments[rows].value_counts(normalize=True) @ prices,
                "cost": frame.loc[rows, "claim_amount"].mean(),
            }
            for name, rows in groups.items()
        }
    ).T


@exercise(
    "13.4",
    "Who would overpay?",
    answer="overpayment",
    hints=[
        "First give every customer a price. It is the same for everyone in a segment.",
        "Take each segment's mean `claim_amount` over all its customers, zeros included. Subtract "
        "each customer's own amount from it, and average the differences within each group.",
    ],
)
def check_group_overpayment(answer: object) -> str:
    table = _compute_group_means().drop("30 or under")
    inclusive = _compute_group_means().loc["30 or under"]
    actual = as_values(answer, table.index)
    expected = (table["price"] - table["cost"]).to_numpy()
    if close(actual, expected, atol=1):
        return "The group that overpays most is one that the segments almost ignore."
    if close(actual, -expected, atol=1):
        raise Wrong("The signs are reversed. Overpayment is the price minus the claims.")
    if close(actual, table["price"], atol=1):
        raise Wrong("These are the groups' prices. Subtract what each group claims.")
    if close(actual[-1], inclusive["price"] - inclusive["cost"], atol=1):
        raise Wrong('Customers aged exactly 30 are not "under 30": use `<`, not `<=`.')
    wrong = table.index[~np.isclose(actual, expected, atol=1)].tolist()
    raise Wrong(f"Look again at {wrong}. Set prices from whole segments, zero claims included.")


#: The topic that each statement gets wrong, if any.
_INVALID_TOPICS = {
    "a": "a test on a column that was clustered",
    "b": None,
    "c": "what a surrogate's fidelity shows",
    "d": "a test on a column computed from a clustered one",
    "e": None,
    "f": "what a low permutation importance shows",
    "g": None,
}


@exercise(
    "13.5",
    "Review a report",
    answer="sound",
    hints=[
        "Ask of each result: would clusters cut from one shapeless cloud have given it too?",
        "Describing the clusters is always allowed. A test needs a column that played no part in "
        "making them, even in disguise. A surrogate tells you about the surrogate.",
    ],
)
def check_report_claims(answer: object) -> str:
    if not isinstance(answer, str | list | tuple | set | frozenset | np.ndarray):
        raise Wrong('Give a list of letters, such as `["a", "c"]`.')
    chosen = {str(letter).strip().lower() for letter in answer} - {"", ","}
    if not chosen <= set(_INVALID_TOPICS):
        raise Wrong("Use only the letters a to g.")
    for letter, topic in _INVALID_TOPICS.items():
        if letter in chosen and topic:
            raise Wrong(f"You accept too much. Think again about {topic}.")
    if len(chosen) < list(_INVALID_TOPICS.values()).count(None):
        raise Wrong("All that you accept is sound, but you reject a sound statement too.")
    return "The same number can support a description and fail as a proof."


def make_surrogate_results() -> pd.DataFrame:
    """Cluster the counties by k-means, and imitate the clusters with a tree of eight leaves.

    Returns
    -------
    pandas.DataFrame
        For each county held out from the tree: the `margin` of its assignment, its k-means
        `cluster`, and the tree's `prediction` of that.
    """
    counties = load_counties()
    X_scaled = scale(counties.frame[counties.features])
    model = KMeans(4, n_init=3, random_state=0).fit(X_scaled)
    train, test = train_test_split(X_scaled, test_size=1000, random_state=0)
    tree = DecisionTreeClassifier(max_leaf_nodes=8, random_state=0).fit(train, model.predict(train))
    margins = np.diff(np.sort(model.transform(test)))[:, 0]
    return pd.DataFrame(
        {"margin": margins, "cluster": model.predict(test), "prediction": tree.predict(test)}
    )


@exercise(
    "13.6",
    "Where does the surrogate fail?",
    answer="fidelity_study",
    level="figure",
    hints=[
        "`pd.qcut(values, 5, labels=False)` numbers the quintiles from 0. Add 1.",
        "The fidelity is the mean of `cluster == prediction`. Group that by quintile, and plot it.",
        "For the reading, divide the number of errors in quintiles 1 and 2 by that of all errors.",
    ],
)
def check_fidelity_by_margin(answer: object) -> str:
    study = as_dict(answer, ["figure", "error_proportion"])
    results = make_surrogate_results().sort_values("margin")
    is_error = (results["cluster"] != results["prediction"]).to_numpy().reshape(5, -1)
    error_rates = is_error.mean(axis=1)
    panels = as_panels(study["figure"])

    def is_drawn(values: NDArray[np.float64]) -> bool:
        return any(
            panel.has_points(range(1, 6), unit * values, 0.02) or panel.has_bars(unit * values)
            for panel in panels
            for unit in (1, 100)
        )

    if not is_drawn(1 - error_rates):
        if is_drawn(error_rates):
            raise Wrong("That is the error rate. Plot the fidelity, the proportion that agrees.")
        raise Wrong(
            "Plot the fidelity (y) against the quintile of the margin, from 1 to 5 (x). Each "
            "quintile has 200 counties."
        )
    actual = as_number(study["error_proportion"], "`error_proportion`")
    expected = error_rates[:2].sum() / error_rates.sum()
    if close(actual, error_rates[:2].mean(), atol=0.006):
        raise Wrong(
            "That is the error rate in those quintiles. Divide by the number of all errors."
        )
    if not close(actual, expected, atol=0.011):
        raise Wrong("Count the errors in quintiles 1 and 2, as a proportion of all the errors.")
    return "The tree's errors are mostly rows that k-means itself assigned by a small margin."


@exercise(
    "13.7",
    "Label 1,797 images with 15 answers",
    answer="digit_clusters",
    level="open problem",
    hints=[
        "The images of one digit vary in slant and width, so they need not form a round cluster.",
        "An image's nearest neighbours nearly always show the same digit. Which methods of lessons "
        "10 and 11 are built on nearest neighbours?",
    ],
)
def check_propagated_accuracy(answer: object) -> str:
    images, digits = load_digits(return_X_y=True)
    labels = as_labels(answer, len(images))
    if (cluster_count := labels.max() + 1) > MAX_REPRESENTATIVE_COUNT:
        raise Wrong(
            f"You have {cluster_count} clusters, but only {MAX_REPRESENTATIVE_COUNT} answers. A "
            "noise label counts as a cluster."
        )
    correct_count = 0
    for label in range(cluster_count):
        members, member_digits = images[labels == label], digits[labels == label]
        medoid_index = cdist(members, members).sum(axis=1).argmin()
        correct_count += (member_digits == member_digits[medoid_index]).sum()
    return require_score(
        correct_count / len(images),
        MIN_PROPAGATED_ACCURACY,
        "accuracy",
        advice="Another seed will not be enough. Which shapes of cluster can your method find?",
    )
