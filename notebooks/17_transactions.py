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
# # 17. From transactions to segments
#
# It is 1 July. A grocery chain has six months of receipts, and asks you for customer segments.
# There is no table of customers: you must build it. In January the chain will ask two more
# questions. Did the segments say anything about the next six months? And do they still apply?

# %% [markdown]
# This lesson does the whole job with pandas and scikit-learn, so that you can repeat it at work.
# `helpers` supplies only the path of the data, the figures and the quiz.
#
# **You will learn to**
#
# - turn a transaction log into recency, frequency and spend, without using the future;
# - put imputation, encoding, scaling and k-means in one `Pipeline`;
# - judge segments against simple baselines on a later period;
# - cluster customers by what they buy, with TF-IDF and the cosine distance;
# - save a model, score new data, and tell movement between segments from drift.
#
# **Builds on:** lessons [2](02_county_typology.ipynb), [5](05_preparing_mixed_data.ipynb) and
# [13](13_explaining_clusters.ipynb). **Time:** about 70 minutes, and 120 for the exercises.

# %%
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib  # installed with scikit-learn
import numpy as np
import pandas as pd
import sklearn
from sklearn.base import clone
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import adjusted_rand_score, r2_score, silhouette_score
from sklearn.metrics.pairwise import cosine_distances, euclidean_distances
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from helpers import bar_plot, heatmap_plot, histogram_plot, quiz, scatter_plot, show
from helpers.datasets.dataset import DATA

# %% [markdown]
# ## From baskets to households
#
# The data is *The Complete Journey*, from the company 84.51°: the purchases of about 2,500
# households in 2017. One of its distributors describes it as simulated from real shopping patterns,
# so draw no conclusion about real shoppers. Each row of the **transaction log** is a *basket*, one
# visit to the till. Amounts are in dollars.

# %%
baskets = pd.read_csv(DATA / "grocery_baskets.csv.gz", parse_dates=["date"])
print(f"{len(baskets):,} baskets, of which {(baskets['spend'] == 0).sum()} have a spend of 0")
baskets = baskets[baskets["spend"] > 0]
baskets.head()

# %% [markdown]
# A basket with no spend is not a purchase, so we drop those. Clustering this table would give types
# of basket. For types of household we need one row for each household, and making its columns is
# called **feature engineering**.

# %% [markdown] tags=["slide"]
# The usual summary of a customer is **RFM**:
#
# - **recency**: the number of days since the last purchase;
# - **frequency**: the number of days with a purchase;
# - **monetary value**: the total spend.
#
# All three are computed in an **observation window** that ends at a **cutoff date**. No transaction
# on or after the cutoff may enter a feature.

# %% [markdown]
# Our file holds the whole year, so it would be easy to use the future by accident. That is **data
# leakage**: it makes a model look better in a test than it can be in use. We prevent it with one
# function, which takes the cutoff as a parameter. Its window is always 181 days, the length of
# January to June, so that totals from different dates are comparable.

# %%
WINDOW = pd.Timedelta(days=181)


def compute_rfm(baskets, cutoff):
    """Return a row for each household that bought something in the `WINDOW` before `cutoff`."""
    in_window = baskets["date"].between(cutoff - WINDOW, cutoff, inclusive="left")
    by_household = baskets[in_window].groupby("household_id")
    return pd.DataFrame(
        {
            "recency": (cutoff - by_household["date"].max()).dt.days,
            "frequency": by_household["date"].nunique(),
            "spend": by_household["spend"].sum(),
        }
    )


cutoff = pd.Timestamp("2017-07-01")
rfm = compute_rfm(baskets, cutoff)
rfm.describe().round(1)

# %% tags=["hide-input"]
AXIS_LABELS = {
    "recency": "Recency (days)",
    "frequency": "Frequency (shopping days)",
    "spend": "Spend (dollars)",
}
figure = histogram_plot(
    rfm, axis_labels=AXIS_LABELS, title="All three features are skewed", ylabel="Households"
)
figure.axes[-1].locator_params("x", nbins=3)
show(figure, alt="Histograms of recency, frequency and spend. Each has a long right tail.")

# %% [markdown]
# Each feature has a long right tail. For frequency and spend we take logarithms (lesson 5), so that
# a doubling is the same step for a small customer and a large one. We leave recency in days. A
# logarithm would put 1 and 7 days as far apart as 20 and 140, although a weekly shopper passes
# through the first two every week. Exercise 17.6 measures what that would do.
#
# The chain also has a table of demographics.

# %%
demographics = pd.read_csv(DATA / "grocery_households.csv", index_col="household_id", dtype=str)
demographics.index = demographics.index.astype(int)
households = rfm.join(demographics)  # a left join, which keeps every household of rfm
households.isna().mean().round(2).to_frame("proportion missing").T

# %% [markdown]
# Two thirds of the households have no demographic record at all. An inner join would have dropped
# them without a warning.
#
# ## One pipeline
#
# The columns need different treatment, and next January's data will need exactly the same
# treatment. scikit-learn has two classes for this.
#
# - A **`ColumnTransformer`** applies a transformer to each list of columns, and puts the results
#   side by side.
# - A **`Pipeline`** runs steps in order. Its `fit` learns the means, standard deviations,
#   categories and centroids. Its `predict` reuses them, and learns nothing.
#
# `SimpleImputer` fills the missing values, here with a category of their own. With
# `handle_unknown="ignore"`, `OneHotEncoder` encodes a category that it has never seen as all zeros,
# instead of raising an error.

# %% tags=["slide"]
log_scaler = make_pipeline(FunctionTransformer(np.log), StandardScaler())
encoder = make_pipeline(
    SimpleImputer(strategy="constant", fill_value="unknown"),
    OneHotEncoder(handle_unknown="ignore", sparse_output=False),
)
preprocessor = ColumnTransformer(
    [
        ("recency", StandardScaler(), ["recency"]),
        ("amounts", log_scaler, ["frequency", "spend"]),
        ("demographics", encoder, list(demographics.columns)),
    ]
)
first_model = Pipeline(
    [("preprocess", preprocessor), ("cluster", KMeans(4, n_init=10, random_state=0))]
)

# %% [markdown]
# We take k = 4, because the marketing team can run four campaigns.

# %% [markdown] tags=["predict"]
# **Predict.** The pipeline gets three columns of behaviour and seven of demographics. Will the
# segments differ most by age, by income or by something else?


# %% tags=["answer"]
def profile_segments(segments):
    """Return each segment's size and its median recency, frequency and spend."""
    return rfm.groupby(segments).agg(
        households=("spend", "size"), **{column: (column, "median") for column in rfm}
    )


first_labels = first_model.fit_predict(households)
has_record = households["age"].notna()
first_profile = profile_segments(first_labels).assign(
    proportion_with_record=has_record.groupby(first_labels).mean()
)
first_profile.sort_values("spend").round(2)

# %% [markdown] tags=["answer"]
# By something else. One segment is almost exactly the households that have a demographic record.
# The other three have almost none. A missing record makes all seven columns "unknown" together, so
# that one fact is counted seven times in the distance. The pipeline ran without an error, but that
# segment describes the chain's database, and not its customers.

# %% [markdown]
# ### The repair
#
# Filling in the commonest category would not help: it would give 1,600 households the same invented
# family. With so much missing, the demographics should not be features. We can still use them to
# describe segments afterwards, but with care. They are not missing completely at random: the
# profile shows that households with a record spend far more than most others.
#
# `clone` makes an unfitted copy of the pipeline. `set_params` reaches a step by its path, with two
# underscores between the names.

# %%
model = clone(first_model).set_params(preprocess__demographics="drop").fit(households)

by_spend = profile_segments(model.predict(households))["spend"].sort_values().index
segment_names = dict(zip(by_spend, ["Lapsed", "Occasional", "Regular", "Loyal"], strict=True))


def assign_segments(model, segment_names, X):
    """Return the name of each row's segment, as a categorical Series with the index of `X`."""
    labels = pd.Series(model.predict(X), index=X.index, name="segment")
    return labels.map(segment_names).astype(pd.CategoricalDtype(segment_names.values()))


segments = assign_segments(model, segment_names, households)
profile_segments(segments).round()

# %% tags=["hide-input", "slide"]
figure = scatter_plot(
    rfm,
    "recency",
    "spend",
    by=segments,
    axis_labels=AXIS_LABELS,
    title="The segments divide one continuous cloud",
    ylabel="Spend (dollars, log scale)",
    legend="Segment",
)
figure.axes[0].set_yscale("log")
show(
    figure,
    alt="Spend against recency. Loyal, regular and occasional households form three layers of "
    "decreasing spend, and lapsed households lie to the right. No empty space separates them.",
)

# %% [markdown]
# The names come from the profiles. The median loyal household shops more than once a week, and the
# median lapsed one has not come for nearly four months. No empty space separates the segments. Like
# the county types, they appear to divide one cloud, so we must judge them by their use.
#
# ### With millions of households
#
# `KMeans` reads every row in every iteration. **`MiniBatchKMeans`** moves the centroids after each
# small random sample, or *mini-batch*, so it needs far fewer distances on a large table. It
# replaces one step of the pipeline.

# %%
minibatch = MiniBatchKMeans(4, batch_size=256, n_init=10, random_state=0)
minibatch_model = clone(model).set_params(cluster=minibatch).fit(households)
inertia_ratio = minibatch_model["cluster"].inertia_ / model["cluster"].inertia_
minibatch_ari = adjusted_rand_score(segments, minibatch_model.predict(households))
print(f"Inertia, relative to KMeans: {inertia_ratio:.2f}")
print(f"ARI with the KMeans segments: {minibatch_ari:.2f}")

# %% [markdown]
# The inertia is only a little higher, yet many households are in another segment. In a continuous
# cloud, quite different borders are almost equally good. With 2,400 rows there is no time to save,
# so we keep `KMeans`. For data that does not fit in memory, `MiniBatchKMeans.partial_fit` takes one
# preprocessed chunk at a time.

# %% tags=["remove-cell"]
assert (rfm.skew() > 1.5).all() and 0.64 < 1 - has_record.mean() < 0.69
assert round((~has_record).sum(), -2) == 1600 and demographics.shape[1] == 7
record_rates = np.sort(first_profile["proportion_with_record"])
assert record_rates[-1] > 0.98 and record_rates[-2] < 0.02
profile = profile_segments(segments)
assert profile.loc["Loyal", "frequency"] > 26 and 105 < profile.loc["Lapsed", "recency"] < 122
assert 1 < inertia_ratio < 1.1 and minibatch_ari < 0.85

# %% [markdown]
# ## Are the segments useful?
#
# Now it is January, and we may look at the next 181 days. Testing on a later period is called
# **out-of-time validation**. The chain cares about two outcomes: how much a household spends, and
# whether it **churns**, that is, stops buying. We define churn as no purchase in the last 90 days
# of the new window.
#
# A household that never returned has no row in the new table. Its spend is not unknown but 0, and
# dropping it would hide exactly the customers that the chain lost.

# %%
next_cutoff = cutoff + WINDOW
next_rfm = compute_rfm(baskets, next_cutoff)
outcomes = pd.DataFrame(
    {
        "next spend": next_rfm["spend"].reindex(rfm.index, fill_value=0),
        "churn": next_rfm["recency"].reindex(rfm.index, fill_value=999) > 90,
    }
).astype(float)
outcomes.groupby(segments).mean().round(2)

# %% [markdown]
# The differences are large. Loyal households go on to spend about nine times as much as lapsed
# ones, and almost never churn. Many reports end here.
#
# But a result needs a **baseline**: what the chain could have done without us. It could cut the
# households into four equal groups by spend, or into four bands of recency. We score each grouping
# by $R^2$, the proportion of an outcome's variance that lies between its groups. The group means
# come from the same households, but with four means and 2,400 rows that adds only about 0.001.

# %% [markdown] tags=["predict"]
# **Predict.** Our segments use three features, and each baseline uses one. Which will say most
# about the next half year's spend? And about churn?

# %% tags=["answer"]
groupings = {
    "RFM segments": segments,
    "Spend quartiles": pd.qcut(rfm["spend"], 4),
    "Recency bands": pd.cut(rfm["recency"], [0, 7, 30, 90, 181]),
}
scores = pd.DataFrame(
    {
        name: r2_score(
            outcomes, outcomes.groupby(groups).transform("mean"), multioutput="raw_values"
        )
        for name, groups in groupings.items()
    },
    index=outcomes.columns,
).T

# %% tags=["answer", "hide-input"]
show(
    bar_plot(
        scores.rename(columns=lambda outcome: f"R² for {outcome}"),
        number_format=".2f",
        share_axes=True,
        title="For each outcome, a one-column rule does as well or better",
    ),
    alt="For next spend, the quartiles of spend score clearly higher than the segments. For churn, "
    "the recency bands and the segments score about the same, and both low.",
)

# %% [markdown] tags=["answer"]
# The spend quartiles predict spend clearly better than our segments, and the recency bands predict
# churn about as well. Nothing here predicts churn well. The segments' merit is modest: each rule is
# the worst of the three on its other outcome, and the segments never are.

# %% [markdown]
# This is not a bug. k-means never saw the outcomes, and it used its four clusters to summarise
# three features. A segmentation is a compromise that gives several teams one shared description of
# the customers. **If the goal is one known outcome, use a rule or a supervised model for that
# outcome.** Put this comparison in the report, even when the baseline wins.

# %% tags=["remove-cell"]
means = outcomes.groupby(segments).mean()
assert 8 < means.loc["Loyal", "next spend"] / means.loc["Lapsed", "next spend"] < 10
assert means.loc["Loyal", "churn"] < 0.02 and scores["churn"].max() < 0.12
assert scores.loc["Spend quartiles", "next spend"] > scores.loc["RFM segments", "next spend"] + 0.1
assert abs(scores.loc["RFM segments", "churn"] - scores.loc["Recency bands", "churn"]) < 0.01
assert scores.idxmin().tolist() == ["Recency bands", "Spend quartiles"]

# %% [markdown]
# ## What do they buy?
#
# RFM says how much a household buys, and nothing about what. A second file counts each household's
# items in about 300 product categories, for each half year. We make it a table with a column for
# each category. A few items say little about a household's preferences, so we require at least 100.

# %%
purchases = pd.read_csv(DATA / "grocery_purchases.csv.gz")
first_half = purchases[purchases["half_year"] == 1]
counts = first_half.pivot_table("items", "household_id", "category", aggfunc="sum", fill_value=0)
counts = counts[counts.sum(axis=1) >= 100]
print(f"{len(counts):,} of {len(rfm):,} households, and {counts.shape[1]} categories")
print(f"Entries that are 0: {(counts == 0).mean(axis=None):.0%}")

# %% [markdown]
# The Euclidean distance has a problem with such counts. Take three households and two categories.

# %%
example = pd.DataFrame(
    {"cat food": [4, 40, 1], "baby foods": [1, 10, 4]},
    index=["small cat owner", "large cat owner", "small parent"],
)
pd.DataFrame(
    {"Euclidean": euclidean_distances(example)[0], "cosine": cosine_distances(example)[0]},
    index=example.index.rename("distance from the small cat owner to"),
).round(2)

# %% [markdown] tags=["slide"]
# By Euclidean distance, the small cat owner is nearest to the small parent, because both buy
# little. The **cosine distance** uses only the angle between two rows, so it compares their
# proportions and ignores their totals:
#
# $$d_{\cos}(x, y) = 1 - \frac{x \cdot y}{\lVert x \rVert\, \lVert y \rVert}.$$
#
# For rows of length 1, $\lVert x - y \rVert^2 = 2\, d_{\cos}(x, y)$. So we scale each row to length
# 1, and use ordinary k-means.

# %% [markdown]
# (*Spherical k-means* also rescales the centroids to length 1. scikit-learn's `KMeans` does not, so
# it is an approximation.)
#
# A second problem is that nearly everyone buys milk and bread, so those large counts say little.
# Text search has the same problem with common words, and solves it by **TF-IDF**. The *term
# frequency* is our count. It is multiplied by the *inverse document frequency* of its column. If
# $n_f$ of the $n$ households bought category $f$, scikit-learn uses
#
# $$\text{idf}_f = 1 + \ln\frac{1 + n}{1 + n_f}.$$
#
# `TfidfTransformer` applies these weights, and then scales each row to length 1.

# %%
category_model = make_pipeline(TfidfTransformer(), KMeans(5, n_init=10, random_state=0))
category_labels = pd.Series(category_model.fit_predict(counts), index=counts.index)

idf = pd.Series(category_model[0].idf_, index=counts.columns)
idf[["fluid milk products", "yogurt", "cat food", "infant formula"]].round(1)

# %% [markdown]
# An item of infant formula now counts more than three times as much as an item of milk. With 300
# columns we cannot read a whole profile. Instead we find the categories in which each centroid most
# exceeds the overall mean, and name the cluster after the first.

# %%
tfidf = category_model[0].transform(counts).toarray()
differences = pd.DataFrame(
    category_model[1].cluster_centers_ - tfidf.mean(axis=0), columns=counts.columns
)
category_segments = category_labels.map(differences.idxmax(axis=1)).rename("segment")
top_categories = [name for _, row in differences.iterrows() for name in row.nlargest(3).index]

proportions = counts.div(counts.sum(axis=1), axis=0)
lift = proportions.groupby(category_segments).mean() / proportions.mean()
print(f"Silhouette: {silhouette_score(tfidf, category_labels, metric='cosine'):.2f}")
category_segments.value_counts()

# %% tags=["hide-input", "slide"]
show(
    heatmap_plot(
        lift.loc[differences.idxmax(axis=1), list(dict.fromkeys(top_categories))].T,
        number_format=".1f",
        title="Two segments are very distinct",
        xlabel="Segment, named after its top category",
        ylabel="Category",
        legend="Lift (1 is the average household)",
    ),
    alt="A heat map of lift. The baby segment and the cat segment buy their own categories at many "
    "times the average rate. The other three segments differ much less.",
)

# %% [markdown]
# **Lift** is a segment's rate divided by the overall rate: here, of the proportion of items in a
# category. Two small segments are very distinct, the households with a baby and those with a cat.
# The three larger ones differ only in degree, and the silhouette is low: most households are not
# clearly in one cluster.
#
# These segments need a baseline too. Suppose that the chain sends an offer on baby foods to the
# baby segment. The simple rule is to send it to the same number of households, those that bought
# the most baby foods so far. Who goes on to buy them?

# %%
next_baby_purchases = purchases.query("half_year == 2 and category == 'baby foods'")
buys_next = pd.Series(counts.index.isin(next_baby_purchases["household_id"]), index=counts.index)
in_segment = category_segments == "baby foods"
top_buyers = counts["baby foods"].nlargest(in_segment.sum()).index
purchase_rates = pd.Series(
    {
        "all households": buys_next.mean(),
        "baby segment": buys_next[in_segment].mean(),
        "top buyers so far": buys_next[top_buyers].mean(),
    }
)
purchase_rates.round(2).to_frame("proportion that buys baby foods in the next half year")

# %% [markdown]
# The segment is far better than a random choice, and no better than the rule. But to write the
# rule, we had to know that baby foods mark a group of customers. The clustering found that among
# 300 categories without being told. **Clustering is good at finding the groups to ask about.** Once
# you know a group, a simple rule may be the better way to select it.

# %% tags=["remove-cell"]
assert idf["infant formula"] > 3 * idf["fluid milk products"]
assert category_segments.nunique() == 5
assert set(category_segments.value_counts().index[-2:]) == {"baby foods", "cat food"}
assert min(lift.loc[name, name] for name in ["baby foods", "cat food"]) > 8
assert lift.drop(["baby foods", "cat food"])[top_categories].max(axis=None) < 5
assert silhouette_score(tfidf, category_labels, metric="cosine") < 0.15
assert 3 * purchase_rates.iloc[0] < purchase_rates.iloc[1] < purchase_rates.iloc[2] + 0.03

# %% [markdown]
# ## Save the model, and score new data
#
# Back to the RFM segments. A segment should mean the same in January as in July, so we do not fit
# again: a new fit would move the borders and renumber the clusters. We save the fitted pipeline
# with `joblib`, together with the names and the settings that it depends on.
#
# This cell writes to a temporary directory, which is deleted at the end of the `with` block. At
# work, use a permanent directory, and a new file name for each version.

# %% tags=["slide"]
bundle = {
    "model": model,
    "segment_names": segment_names,
    "window_days": WINDOW.days,
    "sklearn_version": sklearn.__version__,
}
with TemporaryDirectory() as directory:
    path = Path(directory) / f"rfm-segments-{cutoff:%Y-%m-%d}.joblib"
    joblib.dump(bundle, path)
    loaded = joblib.load(path)

next_segments = assign_segments(loaded["model"], loaded["segment_names"], next_rfm)

# %% [markdown]
# Applying a fitted model to new rows is called **scoring**. Three cautions apply to the file.
#
# - Loading it can run arbitrary code, so load only files that you trust.
# - Load it with the version of scikit-learn that saved it. Other versions are not supported.
# - It does not contain `compute_rfm`. Keep that function under version control, and use it for both
#   fitting and scoring.
#
# ### Movement between segments
#
# A **transition matrix** has a row for each earlier segment, and gives the proportions of its
# households in each later one. We add a column for those that bought nothing.

# %%
later_segments = next_segments.cat.add_categories("No purchase").reindex(
    segments.index, fill_value="No purchase"
)
transitions = pd.crosstab(segments, later_segments, normalize="index")
is_unchanged = segments.astype(str) == later_segments.astype(str)
print(f"In the same segment: {is_unchanged.mean():.0%}")
print(f"Households new in the second window: {len(next_rfm.index.difference(rfm.index))}")

# %% tags=["hide-input", "slide"]
show(
    heatmap_plot(
        transitions,
        number_format=".0%",
        title="Loyal households stay, and most lapsed ones return",
        xlabel="Segment in the second half year",
        ylabel="Segment in the first half year",
        legend="Proportion of the row",
    ),
    alt="A transition matrix. About four fifths of loyal households stay loyal. Most lapsed "
    "households move to the occasional or regular segment.",
)

# %% [markdown]
# A third of the households changed segment, mostly to a neighbouring one. A label describes a
# household in one window, and must be refreshed.
#
# Look at the lapsed households: most of them moved up. Had the chain sent them a voucher in July,
# it would now attribute the rise to the voucher. But a group selected for extreme values is usually
# less extreme the next time, with or without help. This is **regression to the mean**. To measure a
# campaign, withhold it from a random **control group** within the segment.
#
# ### Drift
#
# Households can move while the population stays the same. **Data drift** is a change in the
# distribution of the features, and it can make a saved model unsuitable. The model gives no
# warning, because k-means always has a nearest centroid. So we monitor two things: the mean
# distance to that centroid, and the proportions of the segments.
#
# The **population stability index** (PSI) compares the proportions $p_j$ at fitting with the
# proportions $q_j$ now:
#
# $$\text{PSI} = \sum_j (q_j - p_j) \ln\frac{q_j}{p_j}.$$
#
# By convention, below 0.1 is a small change and above 0.25 a large one. These limits are not a
# statistical test.


# %%
def measure_drift(X):
    expected = segments.value_counts(normalize=True)
    actual = assign_segments(model, segment_names, X).value_counts(normalize=True)
    actual = actual.clip(lower=1e-4)  # an empty segment would give log(0)
    return {
        "PSI": ((actual - expected) * np.log(actual / expected)).sum(),
        "mean distance": model.transform(X).min(axis=1).mean(),
    }


# %% [markdown] tags=["predict"]
# **Predict.** A third of the households changed segment. Will the PSI show drift? We also simulate
# two failures of the data: spend arrives in cents, and the last six weeks of baskets are missing.

# %% tags=["answer"]
incomplete_baskets = baskets[baskets["date"] < next_cutoff - pd.Timedelta(weeks=6)]
tables = {
    "first half year": rfm,
    "second half year": next_rfm,
    "spend in cents": next_rfm.assign(spend=100 * next_rfm["spend"]),
    "six weeks missing": compute_rfm(incomplete_baskets, next_cutoff),
}
drift = pd.DataFrame({name: measure_drift(X) for name, X in tables.items()}).T
drift.round(3)

# %% [markdown] tags=["answer"]
# The second half year shows no drift: the movements in opposite directions cancel, and the model
# still fits. Neither failure raised an error, but both show in the monitors. The missing weeks
# double the mean distance, while the PSI stays below 0.25. That is a reason to monitor more than
# one number.

# %% [markdown]
# When a monitor shows drift, check the data first. If the change is real, fit a new model, profile
# and name its segments again, and tell its users that the definitions have changed.

# %% tags=["remove-cell"]
assert next_segments.equals(assign_segments(model, segment_names, next_rfm))
assert 0.63 < is_unchanged.mean() < 0.7 and 0.75 < transitions.loc["Loyal", "Loyal"] < 0.86
assert transitions.loc["Lapsed", ["Occasional", "Regular"]].sum() > 0.5
steps = (segments.cat.codes - later_segments.cat.codes).abs()
assert ((steps == 1) & (later_segments != "No purchase"))[~is_unchanged].mean() > 0.6
assert drift["PSI"].iloc[1] < 0.01 and 0.1 < drift["PSI"].iloc[3] < 0.25 < drift["PSI"].iloc[2]
distance_ratios = drift["mean distance"] / drift["mean distance"].iloc[0]
assert abs(distance_ratios.iloc[1] - 1) < 0.05 and 1.8 < distance_ratios.iloc[3] < 2.2

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - Compute features in a window of fixed length, from before a cutoff date only.
# - A `Pipeline` treats new data exactly as it treated the training data. It does not choose good
#   features: profile the clusters, and look for missing values behind them.
# - Validate on a later period, against a simple rule. For one outcome, the rule often wins.
# - TF-IDF and the cosine distance compare what customers buy, and ignore how much.
# - Score with the saved model. Expect movement between segments, and monitor for drift.

# %% [markdown]
# ## Check your understanding

# %%
quiz(17)

# %% [markdown]
# Now try the [exercises](../exercises/17_transactions.ipynb).
#
# ## Further reading
#
# - Fader, P. S., Hardie, B. G. S. and Lee, K. L. (2005). RFM and CLV: using iso-value curves for
#   customer base analysis. *Journal of Marketing Research*, 42(4), 415–430. From RFM to a forecast
#   of a customer's value.
# - Dhillon, I. S. and Modha, D. S. (2001). Concept decompositions for large sparse text data using
#   clustering. *Machine Learning*, 42, 143–175. Spherical k-means.
# - Sculley, D. (2010). Web-scale k-means clustering. *Proceedings of the 19th International
#   Conference on World Wide Web*, 1177–1178. Mini-batch k-means, in two pages.
# - scikit-learn's user guide, [Model
#   persistence](https://scikit-learn.org/stable/model_persistence.html). Other formats, and their
#   security.
