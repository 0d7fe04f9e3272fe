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

# Your code here
visit_correlation = ...

# %%
check("13.a", visit_correlation)

# %% [markdown]
# ## Exercise 13.b: Find the margins (warm-up)
#
# *About 3 minutes.* Each row below holds one new customer's distances to three medoids. Set
# `margins` to the three customers' margins. Which assignment would you trust least?

# %%
medoid_distances = np.array([[0.30, 0.05, 0.40], [0.20, 0.50, 0.18], [0.60, 0.90, 0.80]])

# Your code here
margins = ...

# %%
check("13.b", margins)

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
    # Your code here
    return ...


# %%
check("13.1", shap_values)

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
    # Your code here
    return ...


# %%
check("13.2", misfits)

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
    # Your code here
    return ...


# %%
check("13.3", spread_labels)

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

# Your code here
overpayment = ...

# %%
check("13.4", overpayment)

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
# Your code here
sound = ...

# %%
check("13.5", sound)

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

# Your code here
fidelity_study = ...

# %%
check("13.6", fidelity_study)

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

# Your code here
digit_clusters = ...

# %%
check("13.7", digit_clusters)

# %% [markdown]
# ## Your progress

# %%
progress(13)

# %% [markdown]
# Next: [lesson 14, the capstone](../notebooks/14_capstone.ipynb).
