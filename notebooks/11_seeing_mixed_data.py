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
# # 11. Seeing mixed data
#
# We have divided the policies into five segments without once seeing them. PCA drew the counties,
# but it needs numbers, and a policy also has categorical variables. Can we draw a mixed table in
# two dimensions, and what may we believe in the picture?

# %% [markdown]
# A set of coordinates that represents the rows is called an **embedding**, and finding one with few
# axes is **dimensionality reduction**. We try five methods.
#
# **You will learn to**
#
# - map the levels of categorical columns with MCA, and a whole mixed table with FAMD;
# - turn a distance matrix into principal coordinates, and test whether it is Euclidean;
# - draw Gower's distances with t-SNE and UMAP, and say what their main settings do;
# - measure what an embedding keeps, and recognise the patterns that prove nothing.
#
# **Builds on:** lessons [4](04_pca.ipynb) to [7](07_pam.ipynb), and eigenvectors from [lesson
# 10](10_density_and_mixtures.ipynb). **Time:** about 65 minutes, 10 more for the optional section,
# and 100 for the exercises, of which 30 are the open problem.

# %%
from functools import cache

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.optimize import brentq
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.special import rel_entr, softmax
from scipy.stats import entropy, spearmanr
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, ClassicalMDS, trustworthiness
from sklearn.metrics import silhouette_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale

from helpers import (
    CUSTOMER_COLOURS,
    CUSTOMER_FEATURES,
    PALETTE,
    bar_plot,
    compute_balanced_weights,
    customer_segments,
    explore,
    gower_matrix,
    load_insurance,
    quiz,
    scatter_plot,
    show,
)

# %%
policies = load_insurance()
X = policies.frame[CUSTOMER_FEATURES]  # the eight features of lesson 7's repaired segments
weights = compute_balanced_weights(X)
segments = customer_segments(policies)

# %% [markdown]
# ## MCA: a map of levels
#
# Who drives what? A cross-tabulation answers that for two columns. **Multiple correspondence
# analysis** (MCA) does it for many at once. It gives every row a score on each of a few axes, as
# PCA does, and it gives every level a position too. We try it on four categorical variables that
# the segments do not use, with the package `prince`. MCA cannot take missing values, so an unknown
# job becomes a level of its own. (`engine="scipy"` asks for an exact SVD instead of a randomised
# one.)

# %%
import prince

categories = policies.frame[["job", "car_type", "car_use", "gender"]]
categories["job"] = categories["job"].cat.add_categories("Unknown").fillna("Unknown")

mca = prince.MCA(n_components=2, engine="scipy").fit(categories)
levels = mca.column_coordinates(categories).set_axis(["x", "y"], axis=1)
levels *= np.sign(levels.loc["car_use__Commercial"])  # signs are arbitrary, so we fix them

# %% tags=["hide-input", "slide"]
levels[["column", "level"]] = levels.index.str.split("__").tolist()
percentages = mca.percentage_of_variance_
figure = scatter_plot(
    levels,
    "x",
    "y",
    by="column",
    legend="",
    title="Levels that occur together lie in the same direction",
    xlabel=f"Mean z-score on axis 1 ({percentages[0]:.0f}% of variance)",
    ylabel=f"Mean z-score on axis 2 ({percentages[1]:.0f}%)",
)
figure.set_size_inches(9, 6.5)
axes = figure.axes[0]
for x, y, level in levels[["x", "y", "level"]].itertuples(index=False):
    is_left = level in ("Sports Car", "Private", "Manager", "M", "Blue Collar")
    axes.text(
        x + (-0.05 if is_left else 0.05),
        y,
        level,
        ha="right" if is_left else "left",
        va="center",
        size=11,
    )
axes.axhline(0, color="grey", zorder=0)
axes.axvline(0, color="grey", zorder=0)
axes.set(xlim=(-1.6, 2.5), aspect="equal")
show(
    figure,
    alt="A map of 19 levels. Women, SUVs, sports cars and home makers are at the upper left. "
    "Commercial use, panel trucks and unknown jobs are at the upper right. Sedans, doctors and "
    "lawyers are at the bottom.",
)

# %% [markdown]
# Each level sits at the mean of the standardised scores of the policies that have it. The origin,
# where the grey lines cross, is the average policy. Women (F), SUVs, sports cars and home makers
# lie in one direction from it, which suggests that they go together. Commercial use, panel trucks
# and unknown jobs lie in another. Does the table agree?

# %%
indicators = pd.DataFrame(
    {"women": categories["gender"] == "F", "unknown job": categories["job"] == "Unknown"}
)
by_car = indicators.groupby(categories["car_type"]).mean()
(100 * by_car).round().astype(int).add_suffix(" (%)")

# %% [markdown]
# It does: nearly all SUVs and sports cars belong to women, and over a third of the panel trucks to
# people whose job is unknown. Now look at Manager and Professional on the map. They almost
# coincide, yet nobody has both jobs. Two levels of *one* column are close when their members are
# alike in the other columns, as far as these two axes show.
#
# How does it work? MCA is PCA on one-hot columns, with a particular scaling. Let $h_{il}$ be 1 if
# row $i$ has level $l$ and 0 if not, and let $\pi_l$ be the proportion of rows with that level. MCA
# centres each one-hot column, and divides it by the square root of that proportion:
#
# $$z_{il} = \frac{h_{il} - \pi_l}{\sqrt{\pi_l}}.$$
#
# By convention it then divides everything by $\sqrt{p}$, where $p$ is the number of original
# columns. PCA on the result gives the same scores as `prince`.


# %%
def encode_weighted_one_hot(table):
    one_hot = pd.get_dummies(table.astype("str")).to_numpy(float)
    proportions = one_hot.mean(axis=0)
    return (one_hot - proportions) / np.sqrt(proportions)


def is_equal_up_to_sign(a, b):
    """Return whether two tables of scores are equal, apart from the sign of each column."""
    a, b = np.asarray(a), np.asarray(b)
    flips = np.sign((a * b).sum(axis=0))
    return np.allclose(a * flips, b, atol=1e-6)


X_weighted = encode_weighted_one_hot(categories) / np.sqrt(4)
assert is_equal_up_to_sign(PCA(2).fit_transform(X_weighted), mca.row_coordinates(categories))
print(f"{X_weighted.shape[1]} levels, with a total variance of {X_weighted.var(axis=0).sum():.2f}")

# %% tags=["remove-cell"]
mca_scores = mca.row_coordinates(categories)
by_job = (mca_scores / mca_scores.std(ddof=0)).groupby(categories["job"]).mean()
assert np.allclose(
    by_job, mca.column_coordinates(categories).loc["job__" + by_job.index.astype("str")]
)
assert by_car.loc[["SUV", "Sports Car"], "women"].min() > 0.93
assert by_car["unknown job"].idxmax() == "Panel Truck" and 0.33 < by_car["unknown job"].max() < 0.37
assert pdist(levels.loc[["job__Manager", "job__Professional"], ["x", "y"]]) < 0.05
assert X_weighted.shape[1] == 19 and np.isclose(X_weighted.var(axis=0).sum(), 3.75)
assert percentages.round().tolist() == [15, 10]

# %% [markdown]
# The scaling has two consequences.
#
# - **Rare levels count for more.** Two rows with different levels $l$ and $l'$ get
#   $1/\pi_l + 1/\pi_{l'}$ added to their squared distance in $z$, where plain one-hot columns
#   always add 2. A level with a handful of rows can take an axis for itself, so merge such levels
#   first (lesson 5).
# - **The explained variance ratios are low.** A column with $m$ levels brings a variance of $m - 1$
#   to $z$, however it is related to the others. So our total is (19 − 4) / 4 = 3.75. An MCA axis
#   never has a variance above 1, so even perfectly associated columns could give it only 1 / 3.75 =
#   27%. Do not compare our 15% and 10% with those of a PCA on numbers.

# %% [markdown]
# ## FAMD: numbers and categories together
#
# **Factor analysis of mixed data** (FAMD) puts the standardised numbers beside the weighted one-hot
# columns $z$, and runs PCA on them all. Always tell `prince` which columns are categorical.
# Otherwise it treats every column that is not a float as a category, and would make each age a
# level.
#
# We apply it to the eight features of the segments, with missing values imputed by medians.

# %%
categorical = ["education", "area"]
X_imputed = X.fillna(X.median(numeric_only=True))
famd = prince.FAMD(n_components=2, engine="scipy", categorical_columns=categorical).fit(X_imputed)
famd_scores = famd.row_coordinates(X_imputed).to_numpy()

X_encoded = np.hstack(
    [scale(X_imputed.drop(columns=categorical)), encode_weighted_one_hot(X[categorical])]
)
assert is_equal_up_to_sign(PCA(2).fit_transform(X_encoded), famd_scores)

# %% [markdown]
# To name an axis, we ask what proportion of its variance each feature accounts for. That is the
# feature's **squared loading** on the axis.
#
# - For a numeric variable, it is the squared correlation with the scores.
# - For a categorical variable, treat the levels as clusters. It is the proportion of the scores'
#   variance that lies between them (lesson 1), known as the **correlation ratio**, $\eta^2$.
#
# Both run from 0 to 1, and FAMD's first axis is the one with the largest possible sum of squared
# loadings. So on any one axis, the two variable types compete on equal terms. But a categorical
# variable with $m$ levels brings $m - 1$ units of variance, so it can shape several axes.

# %% tags=["hide-input"]
squared_loadings = famd.variable_coordinates_.set_axis(["Axis 1", "Axis 2"], axis=1)
show(
    bar_plot(
        squared_loadings.sort_values("Axis 1", ascending=False),
        share_axes=True,
        number_format=".2f",
        xlabel="Squared loading (0 to 1)",
        ylabel="Feature",
        title="Axis 1 follows wealth, and axis 2 the driving record",
    ),
    alt="Bars of the squared loadings. Income, education and home value are highest on axis 1. "
    "Past claims, licence points and area are highest on axis 2.",
)

# %% [markdown]
# The first axis follows income, education and home value, so we might call it wealth. The second
# follows past claims, licence points and area. Note that FAMD treats education as nominal, where
# Gower's distance used its order.
#
# From here on we draw a random sample of 1,000 policies, each with the segment that it has in the
# full clustering. That is enough to see the shape, and keeps the slower methods quick.

# %%
sample_rows = np.random.default_rng(0).choice(len(X), 1000, replace=False)
sample, sample_segments = policies.frame.iloc[sample_rows], segments.iloc[sample_rows]
embeddings = {"FAMD": famd_scores[sample_rows]}


# %% tags=["hide-input"]
def plot_segments(points, title, axis_names, **options):
    """Draw an embedding of the sample, coloured by segment."""
    figure = scatter_plot(
        points,
        by=sample_segments.to_numpy(),
        colours=CUSTOMER_COLOURS,
        legend="",
        equal_aspect=True,
        title=title,
        xlabel=axis_names[0],
        ylabel=axis_names[1],
        **options,
    )
    figure.set_size_inches(9, 6)
    return figure


def name_axes(prefix, percentages):
    """Return two axis labels that give the explained variance, in per cent."""
    return [f"{prefix} {j + 1} ({percentages[j]:.0f}% of variance)" for j in (0, 1)]


# %% [markdown] tags=["predict"]
# **Predict.** The five segments were found on these same eight features. Will they be five separate
# clouds in the FAMD plane?

# %% tags=["answer", "hide-input"]
show(
    plot_segments(
        embeddings["FAMD"],
        "The segments are neighbouring regions of one cloud",
        name_axes("Axis", famd.percentage_of_variance_),
    ),
    alt="The sample on two FAMD axes. It forms one cloud, in which each of the five colours has "
    "its own region and overlaps its neighbours.",
)

# %% tags=["remove-cell"]
assert set(squared_loadings["Axis 1"].nlargest(3).index) == {"income", "education", "home_value"}
assert set(squared_loadings["Axis 2"].nlargest(3).index) == {
    "past_claims",
    "licence_points",
    "area",
}
assert np.allclose(squared_loadings.sum(), famd_scores.var(axis=0))
assert round(famd.percentage_of_variance_.sum()) == 35
segment_means = pd.DataFrame(famd_scores).groupby(segments).mean()
assert segment_means[0].abs().idxmax() == "High earners"
assert {segment_means[1].idxmin(), segment_means[1].idxmax()} == {"Rural drivers", "Past claimants"}

# %% [markdown] tags=["answer"]
# No. There is one cloud, and each segment is a region of it. High earners lie at one end of the
# first axis. Rural drivers form a band at one end of the second, and are the only segment that is
# partly detached. Past claimants lie at its other end.

# %% [markdown]
# The plane holds only 35% of the variance, so it may hide a lot. FAMD also measures distance in its
# own way, whereas PAM used Gower's distance with balanced weights. **To see what an algorithm saw,
# draw the distance that it used.**
#
# ## Principal coordinates: from distances to a map
#
# Given only a table of the distances between towns, you could rebuild the map, apart from a
# rotation or a reflection. **Principal coordinates analysis**, also called classical
# multidimensional scaling (MDS), does that for any distance matrix.
#
# It takes two steps. Suppose that the distances are Euclidean ones, between unknown points $y_i$
# whose mean is the origin. The points are the rows of a matrix $Y$, which we want to find.
#
# **From distances to dot products.** Multiplying out a squared distance gives
#
# $$d(x_i, x_{i'})^2 = \|y_i\|^2 + \|y_{i'}\|^2 - 2\, y_i \cdot y_{i'}.$$
#
# In the matrix of squared distances, the first term is the same all along a row, and the second is
# the same all down a column. Subtracting the column means and then the row means removes both. This
# is called **double centring**. Multiply what is left by $-1/2$, and we have the matrix of dot
# products, $B = Y Y^\top$.
#
# **From dot products to points.** Put the eigenvectors of $B$ (lesson 10), each of length 1, in the
# columns of $U$, and their eigenvalues on the diagonal of $\Lambda$. Because $B$ is symmetric,
#
# $$B = U \Lambda U^\top, \qquad \text{so we can take} \quad Y = U \Lambda^{1/2}.$$
#
# In words, each axis is an eigenvector times the square root of its eigenvalue. The eigenvalue is
# then the sum of the squared coordinates on that axis, so for a picture we keep the two largest. We
# try it on the Euclidean distances between 300 rows of the FAMD table.


# %%
def compute_principal_coordinates(D):
    """Return two coordinates for each row, and all the eigenvalues in decreasing order."""
    B = D**2 - (D**2).mean(axis=0)
    B = -0.5 * (B - B.mean(axis=1, keepdims=True))
    eigenvalues, eigenvectors = np.linalg.eigh(B)  # in increasing order
    return eigenvectors[:, [-1, -2]] * np.sqrt(eigenvalues[[-1, -2]]), eigenvalues[::-1]


coordinates, _ = compute_principal_coordinates(squareform(pdist(X_encoded[:300])))
assert is_equal_up_to_sign(coordinates, PCA(2).fit_transform(X_encoded[:300]))

# %% [markdown]
# On Euclidean distances the result is exactly PCA, though the function never saw a column. (For
# many thousands of rows, `scipy.sparse.linalg.eigsh` finds just the top two eigenvectors, which is
# much faster.)
#
# We supposed that some points have these distances. If none do, in any number of dimensions, the
# method shows it: $B$ has **negative eigenvalues**, which no sum of squares can be. So we can test
# whether a distance is Euclidean, by comparing the sum of the negative eigenvalues with that of the
# positive ones. We try Gower's distance and its square root on 300 policies, with missing values
# and with imputed ones.

# %%
negative_percentages = pd.DataFrame(dtype=float)
for table_name, table in {"with missing values": X, "imputed": X_imputed}.items():
    D = gower_matrix(table.head(300), weights=weights)
    for name, distances in {"Gower": D, "square root of Gower": np.sqrt(D)}.items():
        _, eigenvalues = compute_principal_coordinates(distances)
        ratio = np.abs(eigenvalues[eigenvalues < 0]).sum() / eigenvalues[eigenvalues > 0].sum()
        negative_percentages.loc[name, table_name] = 100 * ratio
negative_percentages.rename_axis(columns="negative eigenvalues (% of positive)").round(1)

# %% tags=["remove-cell"]
plain, root = negative_percentages.to_numpy()
assert plain.min() > 25 and 0.5 < root[0] < 10 and root[1] < 1e-8

# %% [markdown]
# Gower's distance is far from Euclidean. Its square root is exactly Euclidean when nothing is
# missing, which lesson 9 relied on for Ward's linkage, and much closer to it with our missing
# values. We draw the root. It puts the pairs in the same order, and with few negative eigenvalues
# we can speak of the variance that an axis explains.
#
# We draw two distances: that of the repaired segments, and that of lesson 7's first attempt, with
# all 23 features and equal weights.

# %%
D = gower_matrix(sample[CUSTOMER_FEATURES], weights=weights)
embeddings["Principal coordinates"], eigenvalues = compute_principal_coordinates(np.sqrt(D))

D_equal = gower_matrix(sample[policies.features])
equal_coordinates, equal_eigenvalues = compute_principal_coordinates(np.sqrt(D_equal))

# %% tags=["hide-input", "slide"]
figure = Figure(layout="constrained")
left, right = figure.subplots(1, 2)
for axes, points, values, title in [
    (left, embeddings["Principal coordinates"], eigenvalues, "8 features, balanced weights"),
    (right, equal_coordinates, equal_eigenvalues, "23 features, equal weights"),
]:
    plot_segments(points, title, name_axes("Axis", 100 * values / values.sum()), axes=axes)
    handles, names = axes.get_legend().legend_handles, list(CUSTOMER_COLOURS)
    axes.get_legend().remove()
figure.set_size_inches(9, 5.5)
figure.legend(handles, names, loc="outside lower center", ncols=3, fontsize=12, frameon=False)
figure.suptitle(
    "The same policies form a cloud or a grid", x=0.01, ha="left", size=14, weight="bold"
)
show(
    figure,
    alt="Two plots of principal coordinates. With balanced weights there is one cloud, with a "
    "region for each segment. With equal weights there is a grid of clumps of mixed colours.",
)

# %% [markdown]
# On the left is one cloud again, arranged much as in FAMD, although an axis may be mirrored. On the
# right the same policies form a grid of clumps, in an upper and a lower half, and the colours are
# mixed within the clumps. Such order should make you suspicious. We group the policies by two
# binary variables at a time, and compute the correlation ratio of each coordinate on the right.

# %%
plane = pd.DataFrame(equal_coordinates, sample.index, columns=["axis 1", "axis 2"])
correlation_ratios = {}
for first, second in [("gender", "red_car"), ("married", "single_parent")]:
    group_means = plane.groupby([sample[first], sample[second]]).transform("mean")
    correlation_ratios[f"{first} and {second}"] = group_means.var() / plane.var()
pd.DataFrame(correlation_ratios).T.round(2)

# %% tags=["remove-cell"]
assert np.diag(pd.DataFrame(correlation_ratios)).min() > 0.8
is_upper = plane["axis 2"] > 0
assert abs(np.corrcoef(is_upper, sample["married"])[0, 1]) > 0.9
correlations = np.corrcoef(embeddings["FAMD"].T, embeddings["Principal coordinates"].T)
assert np.abs(correlations.diagonal(2)).min() > 0.9

# %% [markdown]
# Gender and the car's colour account for over 80% of the first coordinate, and marriage and single
# parenthood for over 80% of the second: the two halves are the married and the unmarried. A binary
# variable has no values between no and yes, so each one moves a policy by a whole step. **The
# clumps are combinations of levels.** They are really there in that distance, but they are not a
# discovery about customers. The picture confirms lesson 7's first diagnosis: binary variables
# dominated the first attempt.

# %% [markdown] tags=["slide"]
# ## t-SNE: keep the neighbours
#
# Principal coordinates keep the large distances best, and may put very different rows at the same
# position. **t-SNE** (t-distributed stochastic neighbour embedding) has the opposite aim. It tries
# to keep each row beside its nearest neighbours, and cares little where the others go.
#
# 1. **Neighbours in the data.** Each row $i$ gives every other row $i'$ a probability
#    $P_{i' \mid i}$ of being its neighbour, proportional to
#    $\exp\bigl(-d(x_i, x_{i'})^2 / (2\sigma_i^2)\bigr)$. A pair's probability combines its two
#    directions, scaled so that all pairs sum to 1:
#    $P_{ii'} = (P_{i' \mid i} + P_{i \mid i'}) / (2n)$.
# 2. **Neighbours in the embedding.** There, a pair's probability $Q_{ii'}$ is proportional to
#    $1 / (1 + \|y_i - y_{i'}\|^2)$. This falls much more slowly with distance, so groups have to
#    move far apart to get small probabilities.
# 3. **Make the two agree.** The points $y_i$ move by gradient descent, in small steps that lower
#    the mismatch between $P$ and $Q$, the **Kullback–Leibler divergence**:
#
# $$\sum_{i \ne i'} P_{ii'} \log \frac{P_{ii'}}{Q_{ii'}}.$$

# %% [markdown]
# Separating two neighbours (large $P$, small $Q$) costs a lot. But for a distant pair $P$ is about
# 0 whether it is far or very far, so that difference is lost.
#
# That leaves the bandwidths $\sigma_i$. You choose the **perplexity**, which is in effect the
# number of neighbours that each row should have. Equal probabilities for 20 rows have a perplexity
# of 20. Each row then gets the bandwidth that gives it this perplexity: a small one in a dense
# region, and a large one where rows are sparse.
#
# To see the effect, we simulate three groups in two columns, so that a perfect picture exists: the
# data itself. One group is tight, one is loose, and the third is very loose and far away.

# %%
true_labels = np.repeat([0, 1, 2], 40)
centres, spreads = np.array([[0, 0], [8, 0], [40, 30]]), np.array([0.4, 1, 5])
blobs = np.random.default_rng(0).normal(centres[true_labels], spreads[true_labels, None])

# %% [markdown] tags=["predict"]
# **Predict.** Will t-SNE show which group is the widest, and which is the remote one?


# %% tags=["answer", "hide-input"]
@cache
def fit_blob_tsne(perplexity, seed):
    return TSNE(perplexity=perplexity, init="random", max_iter=500, random_state=seed).fit(blobs)


def draw_blobs(perplexity, seed):
    views = [
        (blobs, "The data", "Feature {} (no unit)"),
        (
            fit_blob_tsne(perplexity, seed).embedding_,
            f"t-SNE at perplexity {perplexity}",
            "t-SNE {} (no unit)",
        ),
    ]
    figure = Figure(figsize=(9, 4.6))
    figure.subplots_adjust(left=0.08, right=0.98, bottom=0.13, top=0.84, wspace=0.25)
    figure.suptitle("t-SNE keeps neighbours, not widths or distances", weight="bold", size=14)
    for axes, (points, title, label) in zip(figure.subplots(1, 2), views, strict=True):
        axes.scatter(*points.T, c=np.take(PALETTE, true_labels), s=14)
        axes.set_aspect("equal", adjustable="datalim")
        axes.set_title(title, size=13)
        axes.set_xlabel(label.format(1), size=12)
        axes.set_ylabel(label.format(2), size=12)
    return figure


explore(
    draw_blobs,
    alt="On the left, a tight group, a looser one beside it and a very wide one far away. On the "
    "right, t-SNE at perplexity 20 draws all three about equally wide.",
    start={"perplexity": 20},
    preview=[{"seed": 1}, {"perplexity": 2}, {"perplexity": 60}],
    perplexity=[2, 5, 10, 20, 40, 60],
    seed=range(5),
)


# %% tags=["remove-cell"]
def measure_groups(points):
    groups = pd.DataFrame(points).groupby(true_labels)
    return np.sqrt(groups.var().sum(axis=1)), pdist(groups.mean())


widths, separations = measure_groups(blobs)
assert widths.max() > 10 * widths.min() and separations.max() > 5 * separations.min()
widths, separations = measure_groups(fit_blob_tsne(20, 0).embedding_)
assert widths.max() < 1.6 * widths.min() and separations.max() < 3 * separations.min()

# %% [markdown] tags=["answer"]
# No. In the data, the widest group is over ten times as wide as the tightest. t-SNE draws them much
# alike, because it gives every row the same number of neighbours, however dense its surroundings
# are. Nor does the remote group look nearly as remote as it is.

# %% [markdown]
# Try these:
#
# 1. Change the seed. What stays the same, and what does not?
# 2. Lower the perplexity to 5, and then to 2. Without the colours, how many clusters would you see?
# 3. Each group has 40 points. At a perplexity of 60, can you tell which group is remote? Why?

# %% [markdown] tags=["optional"]
# ### The divergence by hand (optional)
#
# To check our understanding, we compute the divergence of scikit-learn's answer ourselves. The
# perplexity of a set of probabilities is the exponential of their entropy.


# %% tags=["optional"]
def compute_neighbour_probabilities(distances, perplexity):
    """Return one row's probabilities, from its distances to the other rows."""

    def apply_kernel(bandwidth):
        return softmax(-(distances**2) / (2 * bandwidth**2))  # exponentials, scaled to sum to 1

    def compute_error(bandwidth):
        return np.exp(entropy(apply_kernel(bandwidth))) - perplexity

    return apply_kernel(brentq(compute_error, 1e-4, 1e4))  # the bandwidth whose error is 0


def compute_divergence(D, points, perplexity):
    is_other = ~np.eye(len(D), dtype=bool)
    P = np.zeros_like(D)
    for i, row in enumerate(D):
        P[i, is_other[i]] = compute_neighbour_probabilities(row[is_other[i]], perplexity)
    P = (P + P.T) / (2 * len(D))
    Q = is_other / (1 + cdist(points, points) ** 2)
    return rel_entr(P, Q / Q.sum()).sum()  # rel_entr(p, q) is p log(p / q), and 0 where p is 0


# %% tags=["optional"]
model = TSNE(perplexity=20, method="exact", init="random", max_iter=500, random_state=0).fit(blobs)
divergence = compute_divergence(cdist(blobs, blobs), model.embedding_, perplexity=20)
assert np.isclose(divergence, model.kl_divergence_, rtol=0.01)
print(f"Divergence: ours {divergence:.3f}, scikit-learn's {model.kl_divergence_:.3f}")

# %% [markdown] tags=["optional"]
# The two agree. `method="exact"` uses every pair, as our formula does. The default approximates the
# effect of distant points, which is much faster on large tables.

# %% [markdown]
# ### The policies
#
# With `metric="precomputed"`, `TSNE` takes Gower's distances. It then needs `init="random"`, since
# its default initialisation is a PCA of the columns. We halve the default number of iterations and
# allow a coarser approximation (`angle`), which is enough for 1,000 rows. We also find each
# segment's medoid within the sample, to mark it.

# %%
tsne = TSNE(metric="precomputed", init="random", max_iter=500, angle=0.8, random_state=0)
embeddings["t-SNE"] = tsne.fit_transform(D)  # at the default perplexity of 30

medoids = []
for name in CUSTOMER_COLOURS:
    members = np.flatnonzero(sample_segments == name)
    medoids.append(members[D[members][:, members].sum(axis=1).argmin()])

# %% tags=["hide-input", "slide"]
show(
    plot_segments(
        embeddings["t-SNE"],
        "t-SNE shows one island and one large cloud, not five groups",
        ["t-SNE 1 (no unit)", "t-SNE 2 (no unit)"],
        centres=embeddings["t-SNE"][medoids],
        centre_label="Medoid",
    ),
    alt="A t-SNE picture of 1,000 policies. An island, mostly of rural drivers, lies apart from a "
    "large cloud, in which the other four segments are neighbouring regions.",
)

# %% [markdown]
# One split dominates the picture: a small island lies apart from everything else. The other four
# segments are regions of the large cloud, with no empty space between them. What is the island?
# After the grid of clumps, suspect a binary variable. There is just one among the eight features,
# so we count how often a point's ten nearest neighbours in the picture have its `area`, and how
# often its segment.

# %%
rows, neighbours = kneighbors_graph(embeddings["t-SNE"], 10).nonzero()
for name, values in {
    "area": sample["area"].to_numpy(),
    "segment": sample_segments.to_numpy(),
}.items():
    print(f"Neighbours with the same {name}: {(values[rows] == values[neighbours]).mean():.0%}")

# %% tags=["remove-cell"]
is_rural = (sample["area"] == "Rural").to_numpy()
assert (is_rural[rows] == is_rural[neighbours]).mean() > 0.96
assert 0.7 < (values[rows] == values[neighbours]).mean() < 0.9

# %% [markdown]
# The split is rural against urban. Balanced weights limit the influence of `area`, but a binary
# variable still has no values in between, and t-SNE widens that step into empty space. So the
# island does not show that rural drivers are a better segment than the others.
#
# A medoid is a row, so it has a position in the picture. **A centroid has none.** PCA and FAMD have
# a formula that projects any point, but t-SNE only arranges the rows that it was given, and `TSNE`
# has no `transform`. Some tutorials plot the first two columns of k-means' `cluster_centers_` on
# such a picture. Those are values of two features, such as age and income, and have nothing to do
# with these axes. Nor is the mean of a segment's positions safe: it may fall among other segments.
#
# ## UMAP: draw the neighbour graph
#
# **UMAP** (uniform manifold approximation and projection) has the same aim as t-SNE, and scales
# better to large tables. We write a simplified version, in its two steps.
#
# The first builds a **nearest-neighbour graph**. Each row gets an edge to its `n_neighbors` nearest
# rows, a setting that plays the part of the perplexity. An edge's weight is 1 for the nearest, and
# falls exponentially beyond it, at a rate that suits the row's own density.


# %%
def build_neighbour_graph(D, n_neighbors):
    """Return a symmetric matrix of edge weights, from 0 to 1."""
    nearest = np.argsort(D + np.diag(np.full(len(D), np.inf)), axis=1)[:, :n_neighbors]
    distances = np.take_along_axis(D, nearest, axis=1)
    offsets = distances - distances[:, :1]  # 0 for the nearest neighbour
    bandwidths = offsets.mean(axis=1, keepdims=True) / 2 + 1e-12
    graph = np.zeros_like(D)
    np.put_along_axis(graph, nearest, np.exp(-offsets / bandwidths), axis=1)
    return graph + graph.T - graph * graph.T  # an edge is strong if either direction is


# %% [markdown]
# The second step lays the graph out by stochastic gradient descent. In each **epoch** it draws
# edges in proportion to their weights, and pulls their ends together. For each edge drawn, it also
# pushes one end away from five random rows, which is called **negative sampling**. No epoch looks
# at all the pairs, and that is why UMAP is fast.


# %%
def optimise_layout(graph, initial_points, rng, n_epochs=150):
    points = 10 * initial_points / np.abs(initial_points).max()
    edges, edge_weights = np.argwhere(graph), graph[graph > 0]
    for learning_rate in np.linspace(0.5, 0, n_epochs):
        heads, tails = edges[rng.random(len(edges)) < edge_weights].T
        offsets = points[tails] - points[heads]
        attraction = 4 * offsets / (1 + (offsets**2).sum(axis=1, keepdims=True))
        offsets = points[heads] - points[rng.integers(len(points), size=(5, len(heads)))]
        squared = (offsets**2).sum(axis=2, keepdims=True)
        repulsion = (2 * offsets / ((0.001 + squared) * (1 + squared))).clip(-4, 4).sum(axis=0)
        np.add.at(points, heads, learning_rate * (attraction + repulsion))
    return points


graph = build_neighbour_graph(D, n_neighbors=15)
embeddings["UMAP"] = optimise_layout(
    graph, embeddings["Principal coordinates"], np.random.default_rng(0)
)

# %% tags=["hide-input", "slide"]
show(
    plot_segments(
        embeddings["UMAP"],
        "UMAP shows the same split, with more empty space",
        ["UMAP 1 (no unit)", "UMAP 2 (no unit)"],
    ),
    alt="A UMAP picture of the same policies. The island of rural policies lies far from one large "
    "cloud that holds the other four segments.",
)

# %% tags=["remove-cell"]
umap_separation, tsne_separation = (
    silhouette_score(embeddings[name], is_rural) for name in ("UMAP", "t-SNE")
)
assert umap_separation > tsne_separation + 0.05

# %% [markdown]
# The rural island dominates again, and lies further out. The data is the same, so the width of the
# empty space comes from the method. Every warning about t-SNE applies to UMAP too.
#
# For real work, use the package `umap-learn`, which this course does not install. It tunes each
# bandwidth and chooses its own initial layout, and its `min_dist` sets how tightly the points may
# pack. Unlike `TSNE`, it has a `transform` for new rows.
#
# ```python
# from umap import UMAP
#
# points = UMAP(n_neighbors=15, metric="precomputed", random_state=0).fit_transform(D)
# ```
#
# The axes of t-SNE and UMAP have no meaning, so to learn what a region holds, colour it by a
# feature. The explorer does that for all four embeddings of the sample.

# %% tags=["hide-input"]
colourings = sample[["area", "education", "gender"]].assign(
    income=pd.qcut(sample["income"], 3, labels=["lowest third", "middle third", "highest third"]),
    past_claims=pd.cut(
        sample["past_claims"], [-1, 0, 2, np.inf], labels=["0", "1 or 2", "3 or more"]
    ),
)


def draw_embedding(embedding, colour_by):
    is_observed = colourings[colour_by].notna().to_numpy()
    table = pd.DataFrame(embeddings[embedding], sample.index).join(colourings)[is_observed]
    return scatter_plot(
        table,
        0,
        1,
        by=colour_by,
        equal_aspect=True,
        legend="",
        title=f"{embedding}, coloured by {colour_by}",
        xlabel="Axis 1 (no unit)",
        ylabel="Axis 2 (no unit)",
    )


explore(
    draw_embedding,
    alt="The t-SNE picture coloured by area. The island is rural, and the large cloud is urban.",
    start={"embedding": "t-SNE"},
    preview=[{"embedding": "FAMD"}, {"colour_by": "income"}, {"colour_by": "gender"}],
    embedding=embeddings,
    colour_by=colourings,
)

# %% [markdown]
# Try these:
#
# 1. Keep the colouring by `area`, and change the embedding. In which do rural and urban policies
#    overlap? Why can a projection hide a step between two groups?
# 2. Colour by income (unknown incomes are left out). In which embeddings does it rise along one
#    axis? Why?
# 3. Colour by `gender`, which is not among the features. What do you expect, and what do you see?
#
# ## What an embedding cannot show
#
# No flat picture keeps all the distances, so measure what yours has kept. For the **local
# structure**, we count how many of a policy's ten nearest neighbours by Gower's distance are also
# among its ten nearest in the embedding. For the **global structure**, we take the rank correlation
# between Gower's distances and those in the embedding, on every tenth of the 499,500 pairs.

# %% [markdown] tags=["predict"]
# **Predict.** Which embedding will be best on each measure?

# %% tags=["answer"]
true_neighbours = kneighbors_graph(D, 10, metric="precomputed")  # a 1 marks each neighbour
true_distances = squareform(D)  # each pair once, in the order that pdist uses

quality = pd.DataFrame(columns=["neighbours kept, of 10", "rank correlation of distances"])
for name, points in embeddings.items():
    common_neighbours = true_neighbours.multiply(kneighbors_graph(points, 10))
    correlation = spearmanr(true_distances[::10], pdist(points)[::10]).statistic
    quality.loc[name] = [common_neighbours.sum() / len(D), correlation]
quality.round(2)

# %% tags=["remove-cell"]
local_quality, global_quality = quality.iloc[:, 0], quality.iloc[:, 1]
assert np.allclose(local_quality, [1.8, 1.7, 5.6, 4.7], atol=0.45)
assert global_quality.iloc[:2].min() > global_quality.iloc[2:].max()

# %% [markdown] tags=["answer"]
# t-SNE keeps between five and six of the ten neighbours, and our UMAP a little fewer. The two
# projections keep about two, but are better on the distances as a whole. No picture is best at
# both, and even in t-SNE about four of a point's ten apparent neighbours are not among its true
# ten.

# %% [markdown]
# Finally, a picture can show groups that mean nothing. We make 240 rows of pure noise: five uniform
# random numbers, first alone and then with three coin tosses. Every column is independent of every
# other. We draw each table with t-SNE. Then we copy a common mistake, and run k-means on the
# picture.

# %%
rng = np.random.default_rng(0)
numbers = pd.DataFrame(rng.random((240, 5))).add_prefix("number_")
coins = pd.DataFrame(rng.random((240, 3)) < 0.5).add_prefix("coin_")
trials = {
    "Numbers alone, perplexity 3": (numbers, 3),
    "Numbers and coins, perplexity 20": (numbers.join(coins), 20),
}

noise_embeddings, silhouettes = [], {}
for name, (table, perplexity) in trials.items():
    D_noise = gower_matrix(table)
    points = tsne.set_params(perplexity=perplexity).fit_transform(D_noise)
    labels = KMeans(8, n_init=10, random_state=0).fit_predict(points)
    noise_embeddings.append(pd.DataFrame(points).assign(cluster=labels, trial=name))
    silhouettes[name] = {
        "in the picture": silhouette_score(points, labels),
        "by Gower's distance": silhouette_score(D_noise, labels, metric="precomputed"),
    }

# %% [markdown] tags=["predict"]
# **Predict.** What will t-SNE make of pure noise?

# %% tags=["answer", "hide-input"]
show(
    scatter_plot(
        pd.concat(noise_embeddings, ignore_index=True),
        0,
        1,
        by="cluster",
        facet="trial",
        share_axes=False,
        title="Pure noise gives clumps and islands too",
        legend="k-means cluster of the picture",
        xlabel="t-SNE 1 (no unit)",
        ylabel="t-SNE 2 (no unit)",
    ),
    alt="Two t-SNE pictures of noise. Random numbers at a low perplexity form many small clumps. "
    "With three coin tosses added, they form eight widely separated islands.",
)

# %% [markdown] tags=["answer"]
# On the left, a very low perplexity has broken a uniform cloud into clumps. On the right are eight
# islands, one for each combination of three coins. They are as real as our rural island, and they
# tell us only that the table has three binary variables.

# %% [markdown]
# How do these clusters score?

# %%
pd.DataFrame(silhouettes).T.rename_axis(columns="Mean silhouette").round(2)

# %% tags=["remove-cell"]
in_picture, in_data = pd.DataFrame(silhouettes).to_numpy()
assert (in_picture > in_data + 0.2).all() and in_data[0] < 0.15 and in_data[1] > 0.3
assert coins.groupby(labels).nunique().eq(1).all(axis=None)

# %% [markdown]
# In both cases the silhouette is far higher in the picture than in the data. And even by Gower's
# distance, the coin tosses score above 0.25, which is "weak" structure on the scale of lesson 3. A
# silhouette means little until we know what a null model of the table would score.
#
# So **empty space in a t-SNE or UMAP picture does not validate clusters**, and overlap in a
# projection does not refute them (lesson 4). Cluster and score with the real distances, and use the
# picture to raise questions. Lesson 12 answers the main one: is there more structure here than in
# noise?
#
# ## The same in scikit-learn
#
# We have already used `TSNE`. Principal coordinates are `ClassicalMDS`. The usual score for local
# structure is `trustworthiness`: it is 1 if every point's neighbours in the embedding are its true
# ones, and about 0.5 for a random layout.

# %%
coordinates = ClassicalMDS(2, metric="precomputed").fit_transform(np.sqrt(D))
assert is_equal_up_to_sign(coordinates, embeddings["Principal coordinates"])

scores = {
    name: trustworthiness(D, points, n_neighbors=10, metric="precomputed")
    for name, points in embeddings.items()
}
pd.Series(scores).round(2).to_frame("trustworthiness")

# %% tags=["remove-cell"]
assert set(pd.Series(scores).nlargest(2).index) == {"t-SNE", "UMAP"}

# %% [markdown]
# The coordinates equal ours, and trustworthiness also prefers t-SNE and UMAP. It penalises a false
# neighbour by how far down the true ranking it lies, so its values look better than our counts.

# %% [markdown] tags=["slide"]
# ## What to remember
#
# | Method | Takes | Tries to keep | Beware |
# |---|---|---|---|
# | MCA | categories | variance, with rare levels weighted up | Its variance ratios are low. |
# | FAMD | an imputed mixed table | variance, from every type | Its distance is not Gower's. |
# | Principal coordinates | a distance matrix | the large distances | Close need not mean alike. |
# | t-SNE, UMAP | distances, or numbers | near neighbours | Widths and empty space mislead. |
#
# - To see what a clustering saw, embed the distance that it used.
# - Negative eigenvalues mean that a distance is not Euclidean. The square root of Gower's is
#   Euclidean when nothing is missing.
# - Categorical variables make islands, even when they are independent. Colour by the features to
#   find out.
# - Try several perplexities and seeds, and mark medoids on t-SNE, never centroids.

# %% [markdown]
# ## Check your understanding

# %%
quiz(11)

# %% [markdown]
# Now do the [exercises](../exercises/11_seeing_mixed_data.ipynb).
#
# ## Further reading
#
# - Pagès, J. (2014). *Multiple Factor Analysis by Example Using R*. Chapman and Hall/CRC. The first
#   three chapters treat PCA, MCA and FAMD in one notation.
# - Gower, J. C. (1966). Some distance properties of latent root and vector methods used in
#   multivariate analysis. *Biometrika* 53(3–4), 325–338. Principal coordinates.
# - van der Maaten, L. and Hinton, G. (2008). Visualizing data using t-SNE. *Journal of Machine
#   Learning Research* 9, 2579–2605.
# - McInnes, L., Healy, J. and Melville, J. (2018). UMAP: Uniform Manifold Approximation and
#   Projection for dimension reduction. arXiv:1802.03426.
# - Wattenberg, M., Viégas, F. and Johnson, I. (2016). [How to use t-SNE
#   effectively](https://doi.org/10.23915/distill.00002). *Distill*. More experiments like ours, to
#   run in a browser.
