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

# %% [markdown] tags=["slide"]
# # 8. CLARA and CLARANS
#
# PAM segmented 10,296 policies in a moment. A large insurer has a million. Can we still find
# medoids when the distance matrix would not fit on a laptop's disk?

# %% [markdown]
# We can, if we search only part of the possibilities. This lesson tries two ways of doing that, and
# measures what each one costs.
#
# **You will learn to**
#
# - work out when a distance matrix becomes too large;
# - write CLARA, which samples the rows, and CLARANS, which samples the swaps;
# - choose their settings by comparing loss with time;
# - test a randomised algorithm by an invariant;
# - cluster a million mixed rows.
#
# **Builds on:** [lesson 6](06_distances_and_gower.ipynb) and [lesson 7](07_pam.ipynb). **Time:**
# about 50 minutes, 10 more for the optional section, and 115 for the exercises, of which 30 are the
# open problem.

# %%
from itertools import combinations
from time import perf_counter

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist
from sklearn.cluster import MiniBatchKMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances_argmin

from helpers import (
    CLARA,
    CLARANS,
    CUSTOMER_FEATURES,
    PALETTE,
    PAM,
    compute_balanced_weights,
    explore,
    line_plot,
    load_insurance,
    quiz,
    scatter_plot,
    show,
)

policies = load_insurance()
X = policies.frame[CUSTOMER_FEATURES]  # the eight features of lesson 7's repaired segments

# %% [markdown]
# ## The cost of n squared
#
# PAM tries each of the $n$ rows as a medoid, and to evaluate one it needs that row's distances to
# all $n$ rows. So it keeps a matrix of $n^2$ distances, at 4 bytes each in single precision. For
# the policies that was 0.42 GB.

# %% [markdown] tags=["predict"]
# **Predict.** A million rows are about 100 times as many. How large is their matrix?

# %% tags=["answer", "hide-input"]
row_counts = np.array([1_000, 10_296, 100_000, 1_000_000])
memory = pd.DataFrame(
    {"n": row_counts, "All pairs": 4 * row_counts**2, "Rows to five medoids": 4 * 5 * row_counts}
)
figure = line_plot(
    memory.melt("n"),
    "n",
    "value",
    by="variable",
    log_x=True,
    log_y=True,
    hline=16e9,
    title="Ten times the rows make the matrix a hundred times as large",
    xlabel="Rows (log scale)",
    ylabel="Memory (log scale)",
    legend="Distances",
)
figure.axes[0].set_yticks([1e6, 1e9, 16e9, 1e12], ["1 MB", "1 GB", "16 GB", "1 TB"])
show(
    figure,
    alt="Memory against rows. The matrix of all pairs passes 16 GB before 100,000 rows and reaches "
    "4 TB at a million. The distances to five medoids reach only 20 MB.",
)

# %% tags=["remove-cell"]
assert round(4 * len(X) ** 2 / 1e9, 2) == 0.42 and round((16e9 / 4) ** 0.5, -3) == 63_000
assert memory.iloc[-1].tolist() == [1e6, 4e12, 20e6]

# %% [markdown] tags=["answer"]
# Four terabytes. The matrix fills a laptop's 16 GB at about 63,000 rows. Storing just one triangle
# would halve it, which allows only 41% more rows. Computing each distance when it is needed would
# save the memory, but every round of swaps would still take $n^2$ distances.

# %% [markdown] tags=["slide"]
# The lower line suggests a solution. The loss of one given set of medoids,
#
# $$L = \sum_{i=1}^{n} \min_j \, d(x_i, m_j),$$
#
# takes only $nk$ distances: 20 MB for five medoids and a million rows. *Evaluating* medoids is
# cheap. It is *trying every row* as a medoid that we cannot afford.

# %% [markdown]
# ## CLARA: sample the rows
#
# A medoid lies in a dense part of its cluster, and a random sample will usually have a row near
# there. So let PAM see only a sample. Below are 2,000 points in three large groups and one small
# one. PAM finds four medoids in the sample, and then every point joins the nearest.

# %%
rng = np.random.default_rng(0)
points = np.repeat([[0, 0], [3, 5], [6, 0], [19, 4]], [660, 660, 650, 30], axis=0)
points = points + rng.normal(size=points.shape)
points_pam = PAM(4, metric="euclidean", init="build").fit(points)


# %% tags=["hide-input", "slide"]
def draw_sample(sample_size, seed):
    sample = np.random.default_rng(seed).permutation(points)[:sample_size]
    medoids = PAM(4, metric="euclidean", init="build").fit(sample).cluster_centers_
    distances = cdist(points, medoids[medoids[:, 0].argsort()])  # colours go from left to right
    excess = distances.min(axis=1).sum() / points_pam.inertia_ - 1
    rare_count = (sample[:, 0] > 14).sum()

    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots(subplot_kw={"aspect": "equal"})
    axes.scatter(*points.T, s=16, c=np.take(PALETTE, distances.argmin(axis=1)), alpha=0.7, lw=0)
    axes.scatter(*sample.T, s=8, c="black", label="in the sample")
    axes.scatter(*medoids.T, s=110, c="white", ec="black", lw=2, marker="D", label="medoid")
    title = (
        f"This sample of {sample_size} has {rare_count} from the small group\n"
        f"Its medoids' loss on all the points is {excess:.0%} above PAM's"
    )
    figure.suptitle(title, x=0.01, ha="left", size=14, weight="bold")
    axes.set_xlabel("Feature 1 (arbitrary units)", size=13)
    axes.set_ylabel("Feature 2 (arbitrary units)", size=13)
    axes.legend(loc="lower right", fontsize=12)
    return figure


explore(
    draw_sample,
    "Three large groups of points and a small distant one, with a sample and its four medoids.",
    start={"sample_size": 48},
    preview=[{"seed": 1}, {"sample_size": 500}, {"sample_size": 500, "seed": 9}],
    sample_size=[12, 24, 48, 100, 200, 500],
    seed=range(10),
)

# %% [markdown]
# Try these:
#
# 1. Keep the size at 48 and step through the seeds. How often does the small group get a medoid?
#    Where does the fourth medoid go when it does not?
# 2. Raise the size to 500, and step through the seeds again. If the sample has points of the small
#    group, is that always enough to give it a medoid?
# 3. Ten samples of 48 hold about as many rows as one of 500. Does the best of the ten reach the
#    loss of a typical sample of 500? How many distances does PAM need in each case?

# %% [markdown] tags=["slide"]
# If a group makes up a proportion $q$ of a large table, a sample of $s$ rows misses it altogether
# with a probability of about $(1 - q)^s$. Here that is $0.985^{48} = 0.48$. One sample is
# unreliable, so **CLARA** (*clustering large applications*) takes several:
#
# 1. Draw a sample, which includes the best medoids so far.
# 2. Run PAM on the sample.
# 3. Compute the loss of its medoids **on all the rows**, and keep them if it is the lowest yet.


# %%
def compute_loss(points, medoids, metric="euclidean"):
    return cdist(points[medoids], points, metric).min(axis=0).sum()


def run_clara(points, k, sample_size, n_samples, rng):
    best_medoids, best_loss = [], np.inf
    for _ in range(n_samples):
        other_rows = np.delete(np.arange(len(points)), best_medoids)
        new_rows = rng.choice(other_rows, sample_size - len(best_medoids), replace=False)
        sample = np.array([*best_medoids, *new_rows])
        model = PAM(k, metric="euclidean", init="build").fit(points[sample])
        medoids = sample[model.medoid_indices_]  # from indices in the sample to indices in points
        loss = compute_loss(points, medoids)
        if loss < best_loss:
            best_medoids, best_loss = medoids, loss
    return best_medoids


# %%
our_loss = compute_loss(points, run_clara(points, 4, sample_size=200, n_samples=5, rng=rng))
model = CLARA(4, metric="euclidean", sample_size=200, n_samples=5, random_state=0).fit(points)
print(f"Loss: run_clara {our_loss:.0f}, CLARA {model.inertia_:.0f}, PAM {points_pam.inertia_:.0f}")

# %% tags=["remove-cell"]
assert round((1 - 30 / len(points)) ** 48, 2) == 0.48
assert max(our_loss, model.inertia_) < 1.05 * points_pam.inertia_
assert np.bincount(points_pam.labels_).min() == 30 == (points[:, 0] > 14).sum()
large_sample = np.random.default_rng(9).permutation(points)[:500]  # the explorer's second question
sample_medoids = PAM(4, metric="euclidean", init="build").fit(large_sample).cluster_centers_
assert large_sample[:, 0].max() > 14 > sample_medoids[:, 0].max()

# %% [markdown]
# With a tenth of the rows in each sample, our function and `CLARA` from `helpers` both come within
# a few per cent of PAM. A sample needs $s^2$ distances for PAM, and $nk$ for the loss on all the
# rows. So for a fixed sample size, the work grows only in proportion to $n$.
#
# ### How large a sample?
#
# CLARA's authors suggested five samples of $40 + 2k$ rows, for the computers of the 1980s, and many
# programs still do that. We try it on the task of lesson 7: five segments of the policies, on eight
# features with balanced weights. We compute the weights once, so that every model in this lesson
# uses the same distance. PAM gives the reference, and we report the **excess loss**: by how many
# per cent a loss exceeds PAM's.

# %%
weights = compute_balanced_weights(X)
start_time = perf_counter()
pam = PAM(5, weights=weights, random_state=0).fit(X)
pam_seconds = perf_counter() - start_time
print(f"PAM's loss: {pam.inertia_:,.1f}")


# %%
def compute_excess(loss):
    return 100 * (loss / pam.inertia_ - 1)


def evaluate_seeds(model):
    """Fit `model` to the policies with five seeds, and return a row of results for each."""
    runs = []
    for seed in range(5):
        start_time = perf_counter()
        model.set_params(random_state=seed).fit(X)
        seconds = perf_counter() - start_time
        ari = adjusted_rand_score(pam.labels_, model.labels_)
        runs.append({"excess": compute_excess(model.inertia_), "seconds": seconds, "ari": ari})
    return pd.DataFrame(runs).rename_axis("seed")


# %% [markdown] tags=["predict"]
# **Predict.** How large is CLARA's excess loss with samples of 50 policies: nearer 1%, 10% or 50%?

# %% tags=["answer"]
clara_runs = pd.concat(
    {
        size: evaluate_seeds(CLARA(5, weights=weights, sample_size=size))
        for size in (50, 200, 1000, 3000)
    },
    names=["sample_size"],
)
clara_runs.groupby("sample_size")["excess"].agg(["min", "mean", "max"]).round(1)

# %% tags=["remove-cell"]
mean_excess = clara_runs.groupby("sample_size")["excess"].mean()
assert 6 < mean_excess[50] < 10 and mean_excess[3000] < 1 and mean_excess.is_monotonic_decreasing

# %% [markdown] tags=["answer"]
# Nearer 10%. The table gives the excess loss, in per cent, over five seeds. Samples of 3,000 bring
# its mean below 1%.

# %% [markdown]
# With eight features, a sample of 50 seldom holds, for every segment, a policy that is typical in
# all of them. CLARA can never choose a medoid that it did not draw, so give it the largest sample
# that you can afford. By default, our `CLARA` draws five samples, each a quarter of the table, but
# at least 1,000 rows and at most 5,000.
#
# ## CLARANS: sample the swaps
#
# The other way to save work keeps all the rows. To see it, picture the search as a **graph**. Each
# **node** is one possible set of k medoids, with its loss. Two nodes are **neighbours** if one swap
# turns one into the other, so each node has $k(n - k)$ neighbours. Six points and k = 2 give a
# graph small enough to draw, with 15 nodes. We arrange them by how many swaps they are from one
# node, the pair of B and E.

# %% tags=["hide-input", "slide"]
six_points = pd.DataFrame({"x": [1, 1, 3, 3, 6, 6], "y": [1, 6, 3, 6, 3, 6]}, index=list("ABCDEF"))
D = pd.DataFrame(cdist(six_points, six_points, "cityblock"), six_points.index, six_points.index)


def count_swaps(node, other_node):
    return len(set(node) - set(other_node))


nodes = pd.DataFrame(index=["".join(pair) for pair in combinations(D, 2)])
nodes["loss"] = [int(D[list(name)].min(axis=1).sum()) for name in nodes.index]
nodes["swaps"] = [count_swaps(name, "BE") for name in nodes.index]
column_losses = nodes.groupby("swaps")["loss"]
nodes["y"] = column_losses.rank(method="first") - column_losses.transform("size") / 2

figure = Figure(figsize=(9, 4.6), layout="constrained")
left, right = figure.subplots(1, 2, width_ratios=[2, 3])
scatter_plot(
    six_points.reset_index(),
    "x",
    "y",
    text="index",
    axes=left,
    title="Six points",
    xlabel="Feature 1",
    ylabel="Feature 2",
)
left.set(xlim=(0, 7), ylim=(0, 7), aspect="equal")
for name, node in nodes.iterrows():
    box = {"boxstyle": "round", "facecolor": PALETTE[1] if node.loss <= 13 else "white"}
    right.text(
        node.swaps, node.y, f"{name}: {node.loss:.0f}", ha="center", va="center", size=12, bbox=box
    )
    for other_name, other in nodes[nodes["swaps"] == node.swaps + 1].iterrows():
        if count_swaps(name, other_name) == 1:
            right.plot([node.swaps + 0.15, other.swaps - 0.15], [node.y, other.y], "grey", lw=1)
right.set(xlim=(-0.3, 2.3), xticks=[0, 1, 2], yticks=[], frame_on=False)
right.set_xlabel("Swaps away from BE", size=13)
right.set_title("BE beats its neighbours, but not CD", size=14, weight="bold")
show(
    figure,
    alt="Six points, and their 15 pairs in three columns. BE has loss 13, and its eight neighbours "
    "all have higher losses. CD, two swaps away, has loss 12.",
)

# %% tags=["remove-cell"]
losses, neighbours = nodes["loss"], nodes.query("swaps == 1")
assert len(neighbours) == 8 and (neighbours["loss"] > 13).all() and "AE" in neighbours.index
assert losses["BE"] == 13 and losses.idxmin() == "CD" and losses["CD"] == 12

# %% [markdown]
# Each box is a pair of medoids with its Manhattan loss, and the edges join neighbours. (Those
# within a column are left out.) BE and AE are neighbours, although the points A and B are far
# apart: neighbours are *sets of medoids* that differ in one member, not points that lie close
# together.
#
# All eight neighbours of BE are worse, so a search that reaches BE stops there. It is a local
# optimum. The best node, CD, is two swaps away. Each method is a way to search this graph:
#
# | Method | Looks at |
# |---|---|
# | Brute force | every node |
# | PAM | every neighbour of the node that it has reached |
# | CLARA | only the neighbours whose medoids are all in the sample |
# | CLARANS | some neighbours, drawn at random from the whole graph |

# %% [markdown] tags=["slide"]
# **CLARANS** (*clustering large applications based on randomised search*) starts at a random node
# and tries one random neighbour after another. It moves as soon as one is better, and stops after
# `maxneighbor` failures in a row. It makes `numlocal` such **local searches**, each from a new
# initialisation, and keeps the best. Here is one search.


# %%
def run_local_search(points, k, maxneighbor, rng, metric="euclidean"):
    """Return every accepted set of medoids, from the initial one to the last."""
    path, failure_count = [rng.choice(len(points), k, replace=False)], 0
    loss = compute_loss(points, path[-1], metric)
    while failure_count < maxneighbor:
        other_rows = np.delete(np.arange(len(points)), path[-1])
        neighbour = path[-1].copy()
        neighbour[rng.integers(k)] = rng.choice(other_rows)  # a random row replaces a random medoid
        neighbour_loss = compute_loss(points, neighbour, metric)
        if neighbour_loss < loss:
            path, loss, failure_count = [*path, neighbour], neighbour_loss, 0
        else:
            failure_count += 1
    return path


# %%
paths = [run_local_search(points, 4, 500, rng) for _ in range(2)]
our_loss = min(compute_loss(points, path[-1]) for path in paths)
model = CLARANS(4, metric="euclidean", numlocal=2, maxneighbor=500, random_state=0).fit(points)
print(f"Loss: ours {our_loss:.0f}, CLARANS {model.inertia_:.0f}, PAM {points_pam.inertia_:.0f}")

# %% tags=["remove-cell"]
assert max(our_loss, model.inertia_) < 1.05 * points_pam.inertia_

# %% [markdown]
# Both come close to PAM. Our function never built a distance matrix: each try computed just the
# distances to the medoids. On a large table, `CLARANS` in `helpers` does without a matrix too. It
# also uses the saving of FasterPAM: each try draws one row, and scores its swaps with all k medoids
# in a single pass. So its `maxneighbor` counts candidate rows, and each of them stands for k
# neighbours. Its defaults are `numlocal=2` and `maxneighbor=1200`.
#
# ### `maxneighbor` and `numlocal`
#
# `loss_history_` records the loss at the start of each search and after every swap. We run five
# searches on the policies with each of three values of `maxneighbor`.

# %%
histories = {}
for maxneighbor in (10, 100, 1000):
    model = CLARANS(5, weights=weights, numlocal=5, maxneighbor=maxneighbor, random_state=0).fit(X)
    histories[maxneighbor] = [compute_excess(losses) for losses in model.loss_history_]

# %% tags=["hide-input", "slide"]
figure = Figure(figsize=(9, 4), layout="constrained")
panels = figure.subplots(1, 3, sharex=True, sharey=True)
for axes, (maxneighbor, searches) in zip(panels, histories.items(), strict=True):
    for excess in searches:
        axes.step(range(len(excess)), excess, where="post", color=PALETTE[0], alpha=0.7)
        axes.plot(len(excess) - 1, excess[-1], "o", color=PALETTE[5])
    axes.set_title(f"maxneighbor = {maxneighbor}", size=13)
    axes.set_xlabel("Accepted swaps", size=13)
panels[0].set_ylabel("Excess loss (%)", size=13)
panels[0].set_ylim(bottom=0)
figure.suptitle(
    "A larger maxneighbor gives a lower loss", x=0.01, ha="left", size=14, weight="bold"
)
show(
    figure,
    alt="Three panels of five falling lines. The larger maxneighbor is, the more swaps a "
    "search makes and the nearer to 0 its excess loss ends.",
)

# %% tags=["remove-cell"]
final_excess = pd.DataFrame({key: [run[-1] for run in runs] for key, runs in histories.items()})
assert final_excess.mean().is_monotonic_decreasing and (final_excess.std() > 0).all()

# %% [markdown]
# Each line is one search, and the dot is where it stopped. `maxneighbor` decides how far down
# a search gets. `numlocal` decides how many dots there are to choose the lowest from.
#
# The rule for stopping is a matter of chance. If a proportion $q$ of the tries would succeed, then
# $t$ tries in a row all fail with a probability of about $(1 - q)^t$. With $t = 100$ and $q = 0.01$
# that is 0.37: the search often stops while one try in a hundred would still help. So CLARANS may
# stop short even of a local optimum. With a large enough `maxneighbor` it reaches one, as PAM does.
# It never accepts a worse node, so no `maxneighbor` gets it from BE to CD. Only a new
# initialisation can.
#
# ## Loss against time
#
# Either method can be made quick or careful, so it means little to say that one is faster. The fair
# question is what loss each reaches in a given time. We take the median of five seeds, since a
# first run may be slowed by compiling. PAM's time is from its single run above.

# %%
clarans_runs = pd.concat(
    {
        count: evaluate_seeds(CLARANS(5, weights=weights, maxneighbor=count))
        for count in (10, 100, 1000)
    }
)
runs = pd.concat(
    {"CLARA": clara_runs, "CLARANS": clarans_runs}, names=["method", "setting", "seed"]
)
medians = runs.groupby(["method", "setting"]).median().reset_index()

# %% tags=["hide-input", "slide"]
figure = line_plot(
    medians,
    "seconds",
    "excess",
    by="method",
    log_x=True,
    legend="",
    title="The last few per cent take the most time",
    xlabel="Time on this machine (seconds, log scale)",
    ylabel="Excess loss (%)",
)
axes = figure.axes[0]
axes.plot(pam_seconds, 0, "D", color="black")
for text, x, y in [
    *medians[["setting", "seconds", "excess"]].itertuples(False),
    ("PAM", pam_seconds, 0),
]:
    axes.annotate(text, (x, y), xytext=(4, 6), textcoords="offset points", size=12)
axes.margins(0.1)
axes.autoscale()
show(
    figure,
    alt="Excess loss against time. CLARA and CLARANS each fall from over 5% to under 2% as "
    "their setting grows. PAM is the reference, at 0.",
)

# %% tags=["remove-cell"]
by_method = medians.groupby("method")["excess"]
assert by_method.min().max() < 2 and by_method.max().min() > 5

# %% [markdown]
# The numbers are `sample_size` for CLARA and `maxneighbor` for CLARANS, and lower left is better.
# Both methods remove most of the excess loss quickly, and the last few per cent take several times
# as long. At their largest settings both typically come within 2% of PAM.
#
# The times are your machine's, and they change from run to run, so read them from your own figure.
# Which method would you take for an excess loss of 5%? On a table of this size, is there much
# reason not to use PAM?

# %% [markdown] tags=["predict"]
# **Predict.** With samples of 1,000, CLARA's loss is within 2% of PAM's. Will it find the same
# segments, with an adjusted Rand index (ARI) near 1?

# %% tags=["answer"]
clara_runs.loc[1000, ["excess", "ari"]].round(2)

# %% tags=["remove-cell"]
assert clara_runs.loc[1000, "excess"].max() < 2 and clara_runs.loc[1000, "ari"].median() < 0.7

# %% [markdown] tags=["answer"]
# No: the ARI is far from 1. Many partitions of the policies have nearly the same loss. So a small
# excess loss is harmless if you need *good* segments, but not if you need *these* segments. Report
# the seed, and do not draw conclusions from a detail that another seed removes. Lesson 12 finds the
# same dependence on the number of rows: PAM reproduces its segments from most of the policies, but
# not from 1,000.

# %% [markdown]
# ## Testing by an invariant
#
# How do you test a program whose answer is random, and is not even meant to be the best? Look for
# an **invariant**: something that must hold in every run, whatever the seed. CLARANS has a simple
# one. *Every accepted swap lowers the loss.* It is also the reason why a search ends: the graph is
# finite, and a falling loss can never return to a node.
#
# We test our function on 60 of the points, with 20 seeds. The test computes the losses itself, and
# does not rely on any that the search reports.

# %%
test_points = points[:1970:33]  # 20 from each large group
swap_count = 0
for seed in range(20):
    path = run_local_search(test_points, 3, 50, np.random.default_rng(seed))
    loss_changes = np.diff([compute_loss(test_points, medoids) for medoids in path])
    assert (loss_changes < 0).all()
    swap_count += len(loss_changes)
print(f"All {swap_count} accepted swaps lower the loss.")

# %% [markdown]
# This needed no knowledge of the right answer. Ask of any clustering program what must always be
# true, and check that with your own code. Exercise 8.4 has three more invariants.

# %% [markdown] tags=["optional"]
# ### A library that fails the test (optional)
#
# Many tutorials use the CLARANS of the package `pyclustering`. We test version 0.10.1.2 on the same
# points. It does not report its swaps, so the next cell records them, and stops it after 100. **Do
# not run it without such a limit.** You need not follow how the cell does this. What matters is its
# result, `their_path`: the medoids after each swap.

# %% tags=["optional", "hide-input"]
import random
import warnings
from contextlib import suppress
from unittest.mock import patch

with warnings.catch_warnings(action="ignore", category=SyntaxWarning):  # about its docstrings
    from pyclustering.cluster.clarans import clarans

their_path = []


class SwapLimitReached(Exception):
    """The search has made as many swaps as we allow."""


class RecordingClarans(clarans):
    # This overrides the private method `__update_clusters`, which runs after every swap.
    def _clarans__update_clusters(self, medoids):
        their_path.append(list(medoids))
        if len(their_path) > 100:
            raise SwapLimitReached
        super()._clarans__update_clusters(medoids)


random.seed(0)
with (
    patch("random.seed"),
    suppress(SwapLimitReached),
):  # or it would replace our seed by a random one
    RecordingClarans(test_points.tolist(), number_clusters=3, numlocal=1, maxneighbor=50).process()

# %% [markdown] tags=["optional"]
# We compute the loss of each set of medoids ourselves. pyclustering uses *squared* Euclidean
# distances, so it is only fair to judge it on those. Our `run_local_search` gets the same task.

# %% tags=["optional"]
our_path = run_local_search(test_points, 3, 50, np.random.default_rng(0), "sqeuclidean")
path_losses = {}
for name, path in {"ours": our_path, "pyclustering": their_path}.items():
    losses = pd.Series([compute_loss(test_points, medoids, "sqeuclidean") for medoids in path])
    print(f"{name}: {(losses.diff() > 0).sum()} of {len(path) - 1} accepted swaps raise the loss")
    path_losses[name] = losses

# %% tags=["optional", "hide-input"]
show(
    line_plot(
        pd.concat(path_losses, names=["code", "swaps"]).reset_index(name="loss"),
        "swaps",
        "loss",
        by="code",
        legend="",
        title="pyclustering accepts swaps that raise the loss",
        xlabel="Accepted swaps",
        ylabel="Loss (sum of squared distances)",
    ),
    alt="The loss of our search falls at each swap and soon ends. That of pyclustering jumps up "
    "and down for all 100 swaps.",
)

# %% tags=["optional", "remove-cell"]
assert len(test_points) == 60 and len(their_path) == 101
assert 0.35 < (path_losses["pyclustering"].diff() > 0).mean() < 0.65
assert all((np.diff(history) < 0).all() for history in model.loss_history_)

# %% [markdown] tags=["optional"]
# About half of pyclustering's swaps raise the loss. Its source shows why. A row whose medoid is
# removed must move to the candidate or to its *second* nearest medoid, as we saw with FasterPAM.
# The code uses the distance to the row's *own* medoid there, the very one that is leaving. So it
# counts the rows that gain from a swap and overlooks those that lose, and bad swaps look like
# improvements. Each of them resets the count of failures, which is why a run can go on for hours.
# When one does end, it returns clusters that look like any others, with no error.

# %% [markdown]
# ## A million rows
#
# We have no million real policies, so we make a **synthetic** table. We draw policies with
# replacement, and change their two amounts by a few per cent so that the rows are not exact copies.
# This can test speed and memory. It holds no more knowledge of customers than the 10,296 rows did.

# %%
rng = np.random.default_rng(0)
X_million = X.sample(1_000_000, replace=True, random_state=0, ignore_index=True)
for column in ["income", "home_value"]:
    jittered = X_million[column] * rng.normal(1, 0.05, len(X_million))
    X_million[column] = jittered.clip(X[column].min(), X[column].max())  # keep Gower's ranges

# %% tags=["slide"]
start_time = perf_counter()
model = CLARA(5, weights=weights, sample_size=3000, random_state=0).fit(X_million)
print(f"{len(model.labels_):,} rows clustered in {perf_counter() - start_time:.1f} seconds")
print(f"The table takes {X_million.memory_usage().sum() / 1e6:.0f} MB")
print(f"A sample's matrix takes {4 * 3000**2 / 1e6:.0f} MB")

# %% [markdown]
# We cannot run PAM on this table, but its medoids for the real policies should suit it too, so they
# are our reference. A fitted model's `transform` gives the distance from each row of any table to
# each medoid. For Gower's distance it uses the ranges of the table that the model was fitted to,
# which here are the same.

# %% [markdown] tags=["predict"]
# **Predict.** Samples of 3,000 did well when they were 29% of the table. Will they do much worse
# now that they are 0.3%?

# %% tags=["answer"]
clara_mean = model.inertia_ / len(X_million)
pam_mean = pam.transform(X_million).min(axis=1).mean()
print(f"Mean distance to the nearest medoid: CLARA {clara_mean:.4f}, PAM {pam_mean:.4f}")

# %% tags=["remove-cell"]
amounts = ["income", "home_value"]
assert np.allclose(X_million[amounts].agg(["min", "max"]), X[amounts].agg(["min", "max"]))
assert abs(clara_mean / pam_mean - 1) < 0.02 and round(3000 / len(X), 2) == 0.29

# %% [markdown] tags=["answer"]
# No: CLARA is within 2% of the reference. As in an opinion poll, what counts is the size of the
# sample, and hardly the size of the population. The sample has to grow with the number of clusters
# and the rarity of the smallest, not with $n$.

# %% [markdown]
# A million real customers would be a harder test, since they might hold rare groups that our 10,296
# lack. Exercise 8.8 has such a table.
#
# CLARANS would fit in memory here too. But each of its thousands of tries would visit all million
# rows, where CLARA visits them once for each sample.
#
# ## The same in scikit-learn
#
# Neither scikit-learn nor SciPy has k-medoids. For a large *numeric* table, scikit-learn applies
# sampling to k-means: `MiniBatchKMeans` updates its centroids from one small random batch of rows
# at a time. To turn centroids into representative rows, take the row nearest to each.

# %%
kmeans = MiniBatchKMeans(4, batch_size=200, n_init=10, random_state=0).fit(points)
nearest_rows = pairwise_distances_argmin(kmeans.cluster_centers_, points)
print(f"Loss: {compute_loss(points, nearest_rows):.0f}, against PAM's {points_pam.inertia_:.0f}")

# %% tags=["remove-cell"]
assert compute_loss(points, nearest_rows) < 1.05 * points_pam.inertia_

# %% [markdown]
# On these round groups that is as good as PAM. But it minimises squared Euclidean distances, so it
# is sensitive to outliers and cannot use Gower's distance. [Lesson 17](17_transactions.ipynb) uses
# it on a larger table.

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - A distance matrix grows with $n^2$, but the loss of given medoids takes only $nk$ distances. If
#   the matrix fits in memory, use PAM.
# - CLARA runs PAM on samples, and evaluates the medoids on all the rows. Use samples far larger
#   than the textbook's, and remember that a rare group can be missed.
# - CLARANS tries random swaps. Its neighbours are sets of medoids one swap apart, and it is still a
#   local search: `maxneighbor` sets when a search stops, and `numlocal` the number of
#   initialisations.
# - Compare methods by loss against time, over several seeds. Similar losses need not mean similar
#   clusters.
# - Test randomised code by what must hold in every run.

# %% [markdown]
# ## Check your understanding

# %%
quiz(8)

# %% [markdown]
# Now do the [exercises](../exercises/08_clara_and_clarans.ipynb).
#
# ## Further reading
#
# - Kaufman, L. and Rousseeuw, P. J. (1990). *Finding Groups in Data*. Wiley. Chapter 3 describes
#   CLARA.
# - Ng, R. T. and Han, J. (2002). CLARANS: a method for clustering objects for spatial data mining.
#   *IEEE Transactions on Knowledge and Data Engineering* 14(5), 1003–1016. PAM, CLARA and CLARANS
#   as searches of one graph.
# - Schubert, E. and Rousseeuw, P. J. (2021). Fast and eager k-medoids clustering: O(k) runtime
#   improvement of the PAM, CLARA, and CLARANS algorithms. *Information Systems* 101, 101804. The
#   faster step that our CLARANS uses, and comparisons of loss and time.
