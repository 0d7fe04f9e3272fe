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
# # Exercises 13: Explaining and using clusters
#
# These go with [lesson 13](../notebooks/13_explaining_clusters.ipynb). Run the set-up cell, then
# take them in any order: replace each `...`, run that cell, and run the check under it.

# %%
from itertools import permutations

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.datasets import load_digits
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from helpers import (
    check,
    hint,
    line_plot,
    load_counties,
    load_insurance,
    policy_segments,
    progress,
    show,
)
from helpers.checks.lesson13 import make_surrogate_results

# %% [markdown]
# ## Exercise 13.a: Compute an effect size (warm-up)
#
# *About 4 minutes.* Two of these five customers are in a cluster. Set `visit_correlation` to the
# point-biserial correlation between their visits and being in the cluster. Predict its sign first.

# %%
visits = np.array([1, 3, 4, 6, 11])
is_inside = np.array([True, True, False, False, False])

# BEGIN SOLUTION
visit_correlation = np.corrcoef(visits, is_inside)[0, 1]
# END SOLUTION

# %%
check("13.a", visit_correlation)

# %% [markdown] tags=["solution"]
# **Why it works.** It is the ordinary correlation with an indicator variable. By the lesson's
# formula, the means are 2 and 7, $\sigma = 3.41$ and $q = 0.4$, so $r = -0.72$.

# %% [markdown]
# ## Exercise 13.b: Find the margins (warm-up)
#
# *About 3 minutes.* Each row below holds one new customer's distances to three medoids. Set
# `margins` to the three customers' margins. Which assignment would you trust least?

# %%
medoid_distances = np.array([[0.30, 0.05, 0.40], [0.20, 0.50, 0.18], [0.60, 0.90, 0.80]])

# BEGIN SOLUTION
sorted_distances = np.sort(medoid_distances, axis=1)
margins = sorted_distances[:, 1] - sorted_distances[:, 0]
# END SOLUTION

# %%
check("13.b", margins)

# %% [markdown] tags=["solution"]
# **Why it works.** The margin is the second smallest distance minus the smallest. The second
# customer could belong to either of two clusters. The third has a clear margin but is far from
# every medoid, which is why we report both numbers.

# %% [markdown]
# ## Exercise 13.1: SHAP values by hand (core)
#
# *About 12 minutes.* With only a few features, we can try every order of revealing them.
#
# Write `shap_values(features, probability)`. `features` is a list of names. `probability` is a
# function: give it a list or set of the names revealed so far, and it returns the segment's
# probability. Return a dict from each name to its SHAP value. `permutations(features)` gives every
# order. Do not use the `shap` package.
#
# For `example` below, `shap_values(["married", "children"], example)` gives 0.2 for `"married"` and
# 0.4 for `"children"`.


# %%
def example(revealed):
    """Return 0.1 with nothing revealed, 0.2 with married, 0.4 with children and 0.7 with both."""
    married, children = "married" in revealed, "children" in revealed
    return 0.1 + 0.1 * married + 0.3 * children + 0.2 * married * children


def shap_values(features, probability):
    """Return each feature's change in the probability, averaged over all orders of revealing."""
    # BEGIN SOLUTION
    changes = {name: [] for name in features}
    for order in permutations(features):
        for index, name in enumerate(order):
            changes[name].append(probability(order[: index + 1]) - probability(order[:index]))
    return {name: np.mean(values) for name, values in changes.items()}
    # END SOLUTION


# %%
check("13.1", shap_values)

# %% tags=["solution", "remove-cell"]
assert np.allclose(list(shap_values(["married", "children"], example).values()), [0.2, 0.4])

# %% [markdown] tags=["solution"]
# **Why it works.** In the example, `married` raises the probability by 0.1 when it comes first and
# by 0.3 when it comes second. The changes in any one order add up to the whole change, so their
# averages do too. Eight features already have 40,320 orders, which is why `shap` has a faster
# algorithm for trees.

# %% [markdown]
# ## Exercise 13.2: The alarm that never rings (core)
#
# *About 10 minutes.* An analyst wants to detect data drift: new rows that fit no cluster. A row
# should count as an outlier if it is further from its nearest centroid than 99% of the old rows are
# from theirs. To try the alarm, they triple every county's income. It reports 1%, just as it does
# for the unchanged counties.


# %%
def flawed_misfits(model, old, new):
    distances = model.fit(new).transform(new).mean(axis=1)
    return (distances > np.quantile(distances, 0.99)).mean()


counties = load_counties()
old = counties.frame[counties.features]
richer = old.assign(income=3 * old["income"])
model = make_pipeline(StandardScaler(), KMeans(4, n_init=10, random_state=0))

print(f"Unchanged: {flawed_misfits(model, old, old):.0%}")
print(f"Tripled incomes: {flawed_misfits(model, old, richer):.0%}")

# %% [markdown]
# The function has three bugs. Write `misfits(model, old, new)`, which returns the proportion,
# from 0 to 1, of the rows of `new` that are outliers. `model` has already been fitted on `old`, and
# its `transform` gives each row's distance to every centroid. With `new` the same as `old`, the
# result is about 0.01.


# %%
def misfits(model, old, new):
    """Return the proportion of the new rows that fit worse than 99% of the old ones."""
    # BEGIN SOLUTION
    old_distances, new_distances = (model.transform(rows).min(axis=1) for rows in (old, new))
    return np.mean(new_distances > np.quantile(old_distances, 0.99))
    # END SOLUTION


# %%
check("13.2", misfits)

# %% tags=["solution"]
alarm = misfits(model.fit(old), old, richer)
print(f"Tripled incomes: {alarm:.0%}")
assert alarm > 0.9

# %% [markdown] tags=["solution"]
# **Why it works.** Fitting again moved the scaler and the centroids to the new rows, which hid the
# change. A limit taken from the new rows is passed by 1% of them, whatever they are like. And a row
# needs to be near only one centroid, so its mean distance to all of them is the wrong measure. The
# model and the limit both have to come from the old rows.

# %% [markdown]
# ## Exercise 13.3: Spread the labels (core)
#
# *About 10 minutes.* In the lesson, 30 labels gave 30 training images. We can get many more by
# copying each representative's label to the rest of its cluster. This **label propagation** will
# often be wrong at a cluster's edge.
#
# Write `spread_labels(distances, answers)`. `distances[i, j]` is the distance from row `i` to
# centroid `j`, and `answers[j]` is the label of representative `j`. Return an array with one entry
# a row. A row gets its nearest centroid's answer if its distance is at most the median distance
# **among that cluster's members**. Otherwise it gets -1.
#
# For the distances `[[1, 9], [2, 9], [3, 9], [9, 5], [9, 7]]` and the answers `[8, 3]`, the result
# is `[8, 8, -1, 3, -1]`.


# %%
def spread_labels(distances, answers):
    """Give the nearer half of each cluster its representative's label, and the rest -1."""
    # BEGIN SOLUTION
    nearest = distances.argmin(axis=1)
    own_distances = pd.Series(distances.min(axis=1))
    return np.where(
        own_distances <= own_distances.groupby(nearest).transform("median"), answers[nearest], -1
    )
    # END SOLUTION


# %%
check("13.3", spread_labels)

# %% tags=["solution"]
images, digits = load_digits(return_X_y=True)
to_centroids = KMeans(30, random_state=0).fit_transform(images)
representative_digits = digits[to_centroids.argmin(axis=0)]
propagated = spread_labels(to_centroids, representative_digits)

near_half = (propagated == digits)[propagated >= 0].mean()
everyone = (representative_digits[to_centroids.argmin(axis=1)] == digits).mean()
print(f"Correct labels: {near_half:.0%} of the nearer halves, {everyone:.0%} of whole clusters.")
assert near_half > everyone

# %% [markdown] tags=["solution"]
# **Why it works.** The nearer halves are labelled more accurately than whole clusters. A median for
# each cluster keeps half of every one, where a single cut-off would favour the tight clusters and
# could drop a loosely written digit altogether.

# %% [markdown]
# ## Exercise 13.4: Who would overpay? (core)
#
# *About 10 minutes.* An insurer plans to charge each customer the mean `claim_amount` of their
# segment in lesson 7's *first* attempt, the six segments made from all 23 features. (Customers
# without a claim have an amount of 0, and count towards that mean.) A group's **overpayment** is
# its mean price minus its mean `claim_amount`.
#
# Set `overpayment` to a dict with the overpayment, in dollars, of four groups: `"women"` (`gender`
# is `"F"`), `"unmarried"` (`married` is false), `"rural"` (`area` is `"Rural"`) and `"under 30"`
# (by `age`). Before you compute it, guess which group overpays most.

# %%
policies = load_insurance()
customers = policies.frame.assign(segment=policy_segments(policies))

# BEGIN SOLUTION
price = customers.groupby("segment")["claim_amount"].transform("mean")
price_errors = price - customers["claim_amount"]
overpayment = {
    "women": price_errors[customers["gender"] == "F"].mean(),
    "unmarried": price_errors[~customers["married"]].mean(),
    "rural": price_errors[customers["area"] == "Rural"].mean(),
    "under 30": price_errors[customers["age"] < 30].mean(),
}
# END SOLUTION

# %%
check("13.4", overpayment)

# %% tags=["solution"]
assert max(overpayment, key=overpayment.get) == "rural"
assert overpayment["rural"] > 1000
assert (customers["area"] == "Rural").groupby(customers["segment"]).mean().between(0.1, 0.3).all()
pd.Series(overpayment).round()

# %% [markdown] tags=["solution"]
# **Why it works.** Within a segment the overpayments sum to 0, so one group's loss is another's
# gain. Rural customers claim far less than urban ones, but `area` barely differs between these
# segments, so they overpay by more than 1,000 dollars. In the repaired segments, most of them have
# a segment of their own. A segmentation prices only the differences that it was built on.

# %% [markdown]
# ## Exercise 13.5: Review a report (core)
#
# *About 7 minutes.* A shop clustered its customers on **age, yearly spending and number of
# visits**. Its report makes seven statements, and the numbers in them are correct. Set `sound` to a
# list of the letters of those whose conclusion follows, such as `["a", "c"]`.
#
# - **a.** Spending differs between the clusters (p < 0.001), so they are not an artefact of the
#   method.
# - **b.** Answers to a later survey differ between the clusters (p < 0.001), so the clusters carry
#   information about those answers.
# - **c.** A forest predicts the cluster of unseen customers with 98% accuracy, so the clusters are
#   well separated.
# - **d.** Spending per visit was not among the features, and it differs between the clusters
#   (p < 0.001), so it confirms them independently.
# - **e.** In one cluster age has a point-biserial correlation of -0.7 and visits have 0.1, so
#   youth sets it apart more than frequent visits do.
# - **f.** Shuffling visits costs the forest no accuracy, so all the clusters visit about equally
#   often.
# - **g.** A five-leaf tree has a fidelity of 90% on unseen customers, so staff who follow it will
#   give about one similar customer in ten a different cluster from the model's.

# %%
# BEGIN SOLUTION
sound = ["b", "e", "g"]
# END SOLUTION

# %%
check("13.5", sound)

# %% [markdown] tags=["solution"]
# **Why it works.** (b) tests a held-out column and claims only an association. (e) and (g)
# describe. Slices of one cloud would give (a) and (c) too, and also (d), whose column is computed
# from two of the features. In (f) the forest may get the same information from spending.

# %% [markdown]
# ## Exercise 13.6: Where does the surrogate fail? (figure)
#
# *About 15 minutes.* A tree with eight leaves imitates four k-means clusters of the counties. For
# 1,000 counties that the tree never saw, `surrogate_results` has the `cluster`, the tree's
# `prediction`, and the `margin` of the k-means assignment.
#
# Divide the counties into the **quintiles** of the margin: five groups of equal size, numbered from
# 1 (smallest margins) to 5. `pd.qcut` helps. Set `fidelity_study` to a dict:
#
# - `"figure"`: a plot of the fidelity (y) against the quintile (x), with both axes labelled.
# - `"error_proportion"`: the proportion of all the tree's errors that are in quintiles 1 and 2.

# %%
surrogate_results = make_surrogate_results()

# BEGIN SOLUTION
quintiles = pd.qcut(surrogate_results["margin"], 5, labels=False) + 1
is_faithful = surrogate_results["cluster"] == surrogate_results["prediction"]
fidelity_figure = line_plot(
    is_faithful.groupby(quintiles).mean().to_frame("fidelity"),
    title="The tree fails where the margin is small",
    xlabel="Quintile of the margin",
    ylabel="Fidelity",
)
fidelity_study = {
    "figure": fidelity_figure,
    "error_proportion": (quintiles[~is_faithful] <= 2).mean(),
}
show(fidelity_figure, alt="Fidelity rises with the margin, to nearly 1 in the last quintile.")
# END SOLUTION

# %%
check("13.6", fidelity_study)

# %% tags=["solution", "remove-cell"]
assert fidelity_study["error_proportion"] > 0.7 and is_faithful[quintiles == 5].mean() > 0.97

# %% [markdown] tags=["solution"]
# **Why it works.** The 40% of the counties with the smallest margins account for most of the
# errors. A tree cuts along one feature at a time, so it can only approximate the oblique boundaries
# of k-means. The rules describe the clusters' cores much better than the overall fidelity suggests.

# %% [markdown]
# ## Exercise 13.7: Label 1,797 images with 15 answers (open problem)
#
# *About 30 minutes.* You may ask for the digits of only 15 images. Cluster `digit_images` into at
# most 15 clusters, by any method that does not use the true digits, and set `digit_clusters` to one
# label for each image. The check asks for the digit of each cluster's medoid, by Euclidean
# distance, and copies it to the whole cluster. **Reach an accuracy of 0.94.** The lesson's k-means
# gets 0.8 to 0.9.

# %%
digit_images = load_digits().data

# BEGIN SOLUTION
spectral_model = SpectralClustering(15, affinity="nearest_neighbors", random_state=0)
digit_clusters = spectral_model.fit_predict(digit_images)
# END SOLUTION

# %%
check("13.7", digit_clusters)

# %% [markdown] tags=["solution"]
# **Why it works.** The images of a digit vary gradually in slant and width, so they form a long,
# curved group, and the Voronoi cells of k-means cut across such groups. Spectral clustering follows
# the graph of nearest neighbours, whose edges rarely join two different digits. Ward's linkage on a
# t-SNE embedding, which also preserves neighbours, is another way.

# %% [markdown]
# ## Your progress

# %%
progress(13)

# %% [markdown]
# Next: [lesson 14, the capstone](../notebooks/14_capstone.ipynb).
