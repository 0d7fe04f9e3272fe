# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -jupytext.text_representation
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercises 12: Are the clusters real?
#
# These go with [lesson 12](../notebooks/12_are_clusters_real.ipynb). Replace each `...`, then run
# the check below it. If you are stuck, `hint("12.1")` gives one hint at a time.

# %%
import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import load_wine
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler

from helpers import (
    bootstrap_stability,
    check,
    compare_with_null,
    gap_statistic,
    hint,
    line_plot,
    progress,
    show,
    shuffled_reference,
)
from helpers.checks.lesson12 import make_sensor_readings, make_spending, mystery_tables

# %% [markdown]
# ## Exercise 12.a: Compute a p-value (warm-up)
#
# *About 3 minutes.* A table's clusters have a mean silhouette of 0.31. `null_silhouettes` holds the
# scores of nine null samples, clustered in the same way. Set `small_p_value` to the p-value.

# %%
null_silhouettes = np.array([0.27, 0.33, 0.25, 0.29, 0.31, 0.24, 0.30, 0.28, 0.26])

# BEGIN SOLUTION
small_p_value = ((null_silhouettes >= 0.31).sum() + 1) / (len(null_silhouettes) + 1)
# END SOLUTION

# %%
check("12.a", small_p_value)

# %% [markdown] tags=["solution"]
# **Why it works.** Two null samples score at least 0.31, counting the tie. With the table itself,
# that is 3 of 10. Nine samples can never give a p-value below 0.1, so a real test needs more.

# %% [markdown]
# ## Exercise 12.b: Match a cluster in a resample (warm-up)
#
# *About 4 minutes.* A bootstrap resample drew ten distinct rows. `old_labels` gives their original
# clusters, and `new_labels` their clusters in the resample. Set `best_jaccard` to the Jaccard
# similarity between **old cluster 0** and the new cluster that matches it best. Use paper or NumPy.

# %%
old_labels = np.array([0, 0, 0, 0, 0, 1, 1, 1, 2, 2])
new_labels = np.array([2, 2, 2, 2, 0, 2, 2, 1, 0, 0])

# BEGIN SOLUTION
best_jaccard = max(
    ((old_labels == 0) & (new_labels == j)).sum() / ((old_labels == 0) | (new_labels == j)).sum()
    for j in range(3)
)
# END SOLUTION

# %%
check("12.b", best_jaccard)

# %% [markdown] tags=["solution"]
# **Why it works.** New cluster 2 has four of the five old members, and two other rows. So 4 rows
# are in both and 7 in either. A cluster loses similarity by gaining rows as well as by losing them.

# %% [markdown]
# ## Exercise 12.1: The one-standard-error rule (core)
#
# *About 5 minutes.* Write `choose_k(gap, se)`. Its arguments are NumPy arrays with the gap and its
# standard error for k = 1, 2, 3 and so on. Return the k that the lesson's rule chooses, or the
# largest k if the rule never stops.
#
# For the gaps `[0.2, 0.6, 0.62, 0.9]`, with every standard error 0.05, the result is `2`.


# %%
def choose_k(gap, se):
    """Return the number of clusters that the one-standard-error rule chooses."""
    # BEGIN SOLUTION
    for k in range(1, len(gap)):
        if gap[k - 1] >= gap[k] - se[k]:
            return k
    return len(gap)
    # END SOLUTION


# %%
check("12.1", choose_k)

# %% [markdown] tags=["solution"]
# **Why it works.** `gap[k - 1]` belongs to k clusters and `gap[k]` to one more. The extra cluster
# has to raise the gap by more than a standard error. The loop returns at the first failure, so it
# never sees the 0.9 in the example. When it runs out, try a wider range of k.

# %% [markdown]
# ## Exercise 12.2: The adjusted Rand index from a cross-table (core)
#
# *About 10 minutes.* The lesson listed every pair of rows, which for a million rows would be
# 500 billion pairs. The cross-table of the two labellings holds all that is needed.
#
# Write `ari_from_counts(counts)` without scikit-learn. `counts[i, j]` is the number of rows in
# group `i` of one labelling and group `j` of the other. For `np.array([[2, 1, 0], [0, 1, 2]])` the
# result is about `0.242`.


# %%
def ari_from_counts(counts):
    """Return the adjusted Rand index of two labellings, from their cross-table."""

    # BEGIN SOLUTION
    def count_pairs(sizes):
        return np.sum(sizes * (sizes - 1) / 2)

    by_row, by_column = count_pairs(counts.sum(axis=1)), count_pairs(counts.sum(axis=0))
    by_chance = by_row * by_column / count_pairs(counts.sum())
    return (count_pairs(counts) - by_chance) / ((by_row + by_column) / 2 - by_chance)
    # END SOLUTION


# %%
check("12.2", ari_from_counts)

# %% [markdown] tags=["solution"]
# **Why it works.** Two rows are together in both labellings exactly when they fall in the same
# cell. They are together in one labelling when they share a row of the table, and in the other
# when they share a column.

# %% [markdown]
# ## Exercise 12.3: A shuffle that finds structure in nothing (core)
#
# *About 10 minutes.* An analyst one-hot encodes three categories and tests the clusters against
# shuffled columns. The categories were drawn independently, so there is nothing to find. Yet the
# table beats every shuffle.

# %%
answers = np.random.default_rng(0).integers(4, size=(300, 3))
one_hot = np.hstack([np.eye(4)[column] for column in answers.T])
model = KMeans(4, n_init=5, random_state=0)
shuffled_reference(model, one_hot).round(3)

# %% [markdown]
# Work out what is impossible about the shuffled rows. Then write a correct shuffle,
# `shuffle_blocks(X, blocks, rng)`. `X` is an array, `rng` a NumPy random generator, and `blocks` a
# list of lists of column indices, such as `[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]` here.
# Every column is in one block, and a block's columns need not be next to each other. Return a new
# array with the columns in their original order, in which each block has a random row order of its
# own.


# %%
def shuffle_blocks(X, blocks, rng):
    """Return a copy of X with each block of columns in a random row order of its own."""
    # BEGIN SOLUTION
    copy = X.copy()
    for block in blocks:
        copy[:, block] = rng.permutation(X[:, block])
    return copy
    # END SOLUTION


# %%
check("12.3", shuffle_blocks)

# %% tags=["solution"]
rng = np.random.default_rng(0)
copies = [shuffle_blocks(one_hot, np.arange(12).reshape(3, 4), rng) for _ in range(19)]
scores = [silhouette_score(copy, model.fit_predict(copy)) for copy in copies]
print(f"With whole blocks, the shuffles score {min(scores):.3f} to {max(scores):.3f}.")
assert min(scores) < silhouette_score(one_hot, model.fit_predict(one_hot)) < max(scores)

# %% [markdown] tags=["solution"]
# **Why it works.** A category's one-hot columns depend on each other: exactly one is 1. Shuffled
# separately they give rows with two categories or none, and the test detected that. With whole
# blocks the real score lies among the shuffled ones. `shuffled_reference` does the right thing if
# you give it the raw table and a pipeline that does the encoding.

# %% [markdown]
# ## Exercise 12.4: How many wine clusters are stable? (core)
#
# *About 8 minutes.* `wine` holds 13 chemical measurements of 178 wines. Standardise them and use
# Ward linkage. For each k from 2 to 6, find the mean Jaccard similarity of the **least stable**
# cluster, over 50 resamples. Set `weakest` to a dict from k to that number, such as
# `{2: 0.71, 3: 0.64, ...}`. Up to which k is every cluster stable?

# %%
wine = load_wine(as_frame=True).data

# BEGIN SOLUTION
scaled_wine = StandardScaler().fit_transform(wine)
weakest = {
    k: bootstrap_stability(AgglomerativeClustering(k), scaled_wine)["jaccard"].min()
    for k in range(2, 7)
}
# END SOLUTION

# %%
check("12.4", weakest)

# %% tags=["solution"]
assert min(weakest[2], weakest[3]) > 0.75
assert max(weakest[4], weakest[5], weakest[6]) < 0.7
pd.Series(weakest).round(2)

# %% [markdown] tags=["solution"]
# **Why it works.** Up to k = 3 every cluster is above 0.75. From k = 4 at least one is not. An
# average over the clusters would blur that step, because the stable ones keep it high.

# %% [markdown]
# ## Exercise 12.5: Five tables, five verdicts (core)
#
# *About 10 minutes.* `tables` holds five arrays, `"A"` to `"E"`, whose columns share a unit and
# need no scaling. Each has one of these structures, and a structure may occur twice.
#
# | Verdict | The table holds |
# |---|---|
# | `"nothing"` | independent columns without groups |
# | `"one cloud"` | correlated columns without groups |
# | `"groups"` | two groups that differ in every column |
# | `"groups in one column"` | two groups that differ in one column, beside columns of noise |
#
# Use the gap statistic, and shuffled columns at k = 2, with k-means. Consider the size of a
# difference, since one table in 20 beats its shuffles by chance. Set `verdicts` to a dict from each
# letter to its verdict.

# %%
tables = mystery_tables()

# BEGIN SOLUTION
meaning = {
    (False, False): "nothing",
    (False, True): "one cloud",
    (True, True): "groups",
    (True, False): "groups in one column",
}
verdicts = {}
for letter, table in tables.items():
    has_groups = not gap_statistic(KMeans(), table, range(1, 4)).loc[1, "chosen"]
    dependent = shuffled_reference(KMeans(2), table).loc[2, "p_value"] <= 0.05
    verdicts[letter] = meaning[has_groups, dependent]
# END SOLUTION

# %%
check("12.5", verdicts)

# %% [markdown] tags=["solution"]
# **Why it works.** The gap's null model keeps correlation and has no groups, so it responds to
# groups. The shuffle keeps each column as it is and has no dependence, so it responds to
# dependence. Two yes-or-no answers tell four structures apart.

# %% [markdown]
# ## Exercise 12.6: Plot two silhouettes against their null models (figure)
#
# *About 15 minutes.* `candidates` holds two standardised tables: what 200 households spend in three
# shops, and the wines. A colleague says that spending has the clearer clusters, because its
# silhouettes are higher at every k.
#
# Run `compare_with_null(KMeans(n_init=3, random_state=0), table, range(2, 6))` on each. Plot the
# `silhouette` and `silhouette_null` columns of each result's `.table` (y) against k (x): four
# curves, in one panel or two, with both axes labelled. Then set `null_study` to a dict with:
#
# - `"figure"`: your Figure, Axes or plotnine plot;
# - `"clustered"`: which tables lie clearly above their null curves: `"spending"`, `"wine"`,
#   `"both"` or `"neither"`;
# - `"k"`: the k at which a silhouette is furthest above its null curve.
#
# With one row for each point, `line_plot(points, "k", "value", by="curve", facet="table")` returns
# a Figure. To see it, call `show(figure, alt="what it shows")`.

# %%
candidates = {
    "spending": StandardScaler().fit_transform(make_spending()),
    "wine": StandardScaler().fit_transform(wine),
}

# BEGIN SOLUTION
null_curves = pd.concat(
    {
        name: compare_with_null(KMeans(n_init=3, random_state=0), table, range(2, 6)).table
        for name, table in candidates.items()
    },
    names=["table"],
)[["silhouette", "silhouette_null"]]
null_figure = line_plot(
    null_curves.melt(var_name="curve", ignore_index=False).reset_index(),
    "k",
    "value",
    by="curve",
    facet="table",
    xlabel="Number of clusters, k",
    ylabel="Mean silhouette",
)
show(null_figure, alt="Spending is high but follows its null curve. Wine is low but above its own.")

best_table, best_k = (null_curves["silhouette"] - null_curves["silhouette_null"]).idxmax()
null_study = {"figure": null_figure, "clustered": best_table, "k": best_k}
# END SOLUTION

# %%
check("12.6", null_study)

# %% [markdown] tags=["solution"]
# **Why it works.** Spending is skewed and correlated, which gives high silhouettes without any
# groups: its null samples score as much. The wines have 13 columns, in which all silhouettes are
# low, but they are well above their null samples, most of all at k = 3. A silhouette cannot be
# compared between tables, or with a fixed threshold. Compare it with its own null model.

# %% [markdown]
# ## Exercise 12.7: Keep only the real boundaries (open problem)
#
# *About 30 minutes.* `readings` holds 1,400 readings of four sensors on a machine, all in one unit.
# The machine has several operating states, which are separated groups of different sizes and
# shapes. Within a state, the readings can vary widely and continuously.
#
# An analyst proposes the eight k-means clusters below, because they are stable. But some of their
# boundaries only cut through one state. Set `state_labels` to one label for each row, with one
# cluster for each state. You need an **adjusted Rand index of at least 0.9** with the true states.
# Any method is allowed. Use evidence from the data to decide how many states there are, and fix
# your seeds.

# %%
readings = make_sensor_readings()
proposal = KMeans(8, n_init=5, random_state=0)
bootstrap_stability(proposal, readings, n_resamples=10).round(2)


# %%
# BEGIN SOLUTION
def measure_depth(first_rows, second_rows):
    start, end = first_rows.mean(axis=0), second_rows.mean(axis=0)
    direction = (end - start) / np.sum((end - start) ** 2)
    positions = (np.vstack([first_rows, second_rows]) - start) @ direction
    left, middle, right = ((abs(positions - centre) < 0.2).sum() for centre in (0, 0.5, 1))
    return (min(left, right) - middle) / np.sqrt(min(left, right) + middle)


part_labels = KMeans(10, n_init=5, random_state=0).fit_predict(readings)
parts = [readings[part_labels == j] for j in range(10)]
no_valley = [[a is b or measure_depth(a, b) < 3 for b in parts] for a in parts]
state_labels = connected_components(np.array(no_valley))[1][part_labels]
# END SOLUTION

# %%
check("12.7", state_labels)

# %% [markdown] tags=["solution"]
# **Why it works.** No k suits k-means here: it cuts the large, curved state before it separates the
# small ones. So we ask for too many clusters, each within one state, and then test every boundary.
# Two clusters with no density valley between them are joined by an edge, and the connected
# components of that graph are the five states. Testing neighbouring pairs also avoids the false
# positive that a whole curve gives, since a short part of a curve is nearly straight. HDBSCAN
# (lesson 10) passes too, because it also looks for regions of low density.

# %% [markdown]
# ## Your progress

# %%
progress(12)

# %% [markdown]
# Next: [lesson 13, explaining and using clusters](../notebooks/13_explaining_clusters.ipynb).
