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
# # 5. Preparing mixed data
#
# A car insurer has 10,296 policies and wants to know what types of customer hold them. A policy has
# an income and an age, but also a job, an education, a type of car and some missing values. How far
# is a lawyer from a student? To run k-means we have to answer that with a number, and every answer
# changes the clusters.

# %% [markdown]
# **You will learn to**
#
# - tell numeric, ordinal, nominal and binary variables apart;
# - clean amounts, categories and missing values without changing what they mean;
# - choose a scaling and an encoding, and work out the weight that they give to each feature;
# - recognise clusters that come from the preprocessing, and not from the customers;
# - do it all in one scikit-learn pipeline, with `ColumnTransformer`.
#
# **Builds on:** k-means, standardising and the silhouette (lessons 1 to 3). **Time:** about 55
# minutes, and 100 for the exercises, of which 30 are the open problem.

# %%
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
    minmax_scale,
    robust_scale,
    scale,
)

from helpers import bar_plot, histogram_plot, line_plot, load_insurance, quiz, show

policies = load_insurance()
X = policies.frame[policies.features]
claim = policies.frame[policies.outcome]
X[["age", "income", "children", "education", "job", "car_type", "married"]].head()

# %% [markdown]
# These are 7 of the 23 features. Three other columns stay out of every clustering. `policy_id`
# names a row and does not describe it. `claim`, whether the customer went on to make a claim, is
# our **held-out outcome**. `claim_amount` would reveal that outcome, which is called **target
# leakage**. The features about *past* claims are allowed: the insurer knew them beforehand.

# %% [markdown] tags=["slide"]
# ## Four variable types
#
# A column's **variable type** says which comparisons between its values make sense.
#
# | Variable type | Example | We can ask | pandas dtype |
# |---|---|---|---|
# | numeric | `income`, `children` | How far apart? | integer or float |
# | ordinal | `education` | Which is higher? | ordered category |
# | nominal | `job`, `car_type` | The same or not? | category or text |
# | binary (nominal, with two values) | `married`, `area` | The same or not? | bool or category |

# %% [markdown]
# The last three are **categorical**, and their possible values are **categories**, or levels. The
# type comes from the meaning: a postal code may be stored as a number, but it is nominal.
# `load_insurance` has set every dtype to match the meaning.

# %%
numeric = list(X.select_dtypes("number"))
binary = [name for name in X if X[name].nunique() == 2]
nominal = ["job", "car_type"]
education_order = list(X["education"].cat.categories)
print(f"{len(numeric)} numeric, {len(binary)} binary, {len(nominal)} nominal, and one ordinal:")
print(education_order)

# %% [markdown]
# ## Cleaning
#
# Files seldom arrive so tidy. In the widely copied `car_insurance_claim.csv`, which
# `load_insurance(path)` can repair, amounts are text, some categories have a prefix `z_`, and
# unknown values are blank. We damage three columns in the same ways, so that we can test our repair
# against the original.

# %%
X_messy = pd.DataFrame(
    {
        "income": X["income"].map("${:,.0f}".format, na_action="ignore"),
        "education": X["education"].astype("str").replace("High School", "z_High School"),
        "married": X["married"].map({True: "Yes", False: "z_No"}),
    }
).fillna("")
X_messy.head(6)

# %% [markdown] tags=["predict"]
# **Predict.** Education has five categories, from `<High School` to `PhD`. A popular short cut
# strips the prefix `z_` and all symbols from every text column. How many categories will remain?

# %% tags=["answer"]
# The regular expression matches z_, or anything but a letter, a digit, an underscore or a space.
stripped = X_messy["education"].str.replace(r"z_|[^\w ]", "", regex=True)
pd.crosstab(X_messy["education"].rename("before"), stripped.rename("after"))

# %% [markdown] tags=["answer"]
# Four. Without the sign for "less than", 1,512 people who did not finish school join the 2,950 who
# did, and nothing raises an error. **Test every recoding with a cross-tabulation** like this one.

# %% [markdown]
# Remove only what you know to be formatting, and state the rest explicitly.
#
# - `pd.to_numeric` reads a blank as NaN, pandas' mark for a **missing value**. It raises an error
#   on any other text, and you want it to: `errors="coerce"` would silently lose unexpected amounts.
# - Give the order of an ordinal variable, or the alphabet will put Bachelors below High School.
# - Map yes and no by name: `astype(bool)` makes all text that is not empty true, `"z_No"` included.

# %%
education_text = X_messy["education"].str.removeprefix("z_")
X_cleaned = pd.DataFrame(
    {
        "income": pd.to_numeric(X_messy["income"].str.replace(r"[$,]", "", regex=True)),
        "education": pd.Categorical(education_text, education_order, ordered=True),
        "married": X_messy["married"].map({"Yes": True, "z_No": False}),
    }
)
pd.testing.assert_frame_equal(X_cleaned, X[X_cleaned.columns])
print("Every value and dtype matches the original.")

# %% [markdown]
# ## Missing values
#
# No column lacks more than 7% of its values, yet dropping every incomplete row would lose 26% of
# the customers. k-means cannot use missing values, so we **impute** them: we fill them with an
# estimate. Is 0 a good one for income?

# %%
income_status = np.select([X["income"].isna(), X["income"] == 0], ["missing", "zero"], "above zero")
is_unpaid = X["job"].isin(["Student", "Home Maker"])
is_unpaid.groupby(income_status).agg(policies="size", students_or_home_makers="mean").round(2)

# %% [markdown]
# No. Nearly everyone with an income of 0 is a student or a home maker, and most of those with a
# missing income are not. **An unknown income is not 0.** (Nor is it −1 or 999, which some files use
# as codes for it: look at each column's minimum and maximum.) The median does less harm, although
# it gives 569 people exactly the same income.
#
# That a value is missing can itself be informative. Every customer with a missing job has a
# master's degree or a doctorate, which almost nobody in the most common job, Blue Collar, has. So
# we give them a category of their own.

# %%
X_imputed = X.fillna(X[numeric].median())
X_imputed["job"] = X["job"].cat.add_categories("Unknown").fillna("Unknown")
X.loc[X["job"].isna(), "education"].value_counts(sort=False).to_frame("with a missing job").T

# %% tags=["remove-cell"]
assert X.shape == (10_296, 23) and stripped.nunique() == 4
assert X["education"].value_counts()[education_order[:2]].tolist() == [1512, 2950]
assert X.isna().mean().max() < 0.07 and round(X.isna().any(axis=1).mean(), 2) == 0.26
assert is_unpaid[X["income"] == 0].mean() > 0.95 and is_unpaid[X["income"].isna()].mean() < 0.3
assert X["income"].isna().sum() == 569 and not X_imputed.isna().any(axis=None)
assert (X.loc[X["job"].isna(), "education"] >= "Masters").all()
assert X["job"].mode()[0] == "Blue Collar"
assert (X.loc[X["job"] == "Blue Collar", "education"] >= "Masters").mean() < 0.01

# %% [markdown]
# ## Counts, claim rates and rare categories
#
# Before encoding a column, count its categories. The **claim rate** of a category is the proportion
# of its policies with a claim.

# %% tags=["hide-input"]
rates = pd.concat(
    claim.groupby(X_imputed[name].astype("str"))
    .agg(["size", "mean"])
    .sort_values("mean")
    .assign(feature=name)
    for name in ["job", "car_type", "area", "red_car"]
)
category_names = rates.rename({"True": "Red", "False": "Not red"}).index
rates["category"] = category_names + rates["size"].map(" ({:,})".format)
show(
    bar_plot(
        rates,
        "category",
        "mean",
        by="feature",
        number_format=".0%",
        vline=claim.mean(),
        title="Claim rates differ by job, car type and area, hardly by colour",
        xlabel="Claim rate (dashed: all policies)",
        ylabel="Category (policies)",
        legend="",
    ),
    alt="The claim rate of each category of four features. Doctors, sedans and rural areas have "
    "low rates. Red cars and other cars have nearly the same rate.",
)

# %% [markdown]
# Overall, 27% of the policies have a claim: 6% in rural areas and 32% in urban ones. Use such a
# figure to get to know the data, and not to choose features. If we kept only the columns that
# predict claims, the outcome would no longer be held out.
#
# A **rare category** has too few rows to say anything: only four policies have four children who
# drive. Rare nominal categories are pooled as "Other". Rare values of a count are merged with their
# neighbours, by **binning**. Take care with `pd.cut`, whose bins by default include their *right*
# edge.

# %%
drivers = X["driving_children"]
edges, bin_names = [0, 1, 2, np.inf], ["0", "1", "2 or more"]
binnings = {
    "right-closed": pd.cut(drivers, edges, labels=bin_names, include_lowest=True),
    "left-closed": pd.cut(drivers, edges, labels=bin_names, right=False),
}
pd.concat(
    {name: pd.crosstab(drivers, bins.rename("bin")) for name, bins in binnings.items()}, axis=1
)

# %% tags=["remove-cell"]
percentages = (100 * rates["mean"]).round()
assert percentages[["Rural", "Urban"]].tolist() == [6, 32]
assert round(claim.mean(), 2) == 0.27 and abs(percentages["True"] - percentages["False"]) <= 1
assert (drivers == 4).sum() == 4
assert ((drivers == 1) & (binnings["right-closed"] == "0")).sum() == 804

# %% [markdown]
# The right-closed bins put 804 families with one young driver under "0". With `right=False` the
# bins match their names.

# %% [markdown] tags=["slide"]
# ## Scaling numbers
#
# Three common scalings subtract a centre from each column, and divide by a spread. The centre
# cancels when we subtract one row from another, so only the spread affects distances.
#
# | Scaling | Centre | Spread | What it makes equal across columns |
# |---|---|---|---|
# | standard | mean | standard deviation | the variance |
# | min-max | minimum | maximum − minimum | the range, 0 to 1 |
# | robust | median | interquartile range | the width of the middle half |

# %% [markdown]
# A fourth choice is a **log transform** before standardising. We use $\log(1 + x)$, which is
# defined at 0. Here are all four on the amount claimed in the past five years.

# %%
amounts = X["past_claim_amount"].to_numpy(float)
scalings = pd.DataFrame(
    {
        "standard": scale(amounts),
        "min-max": minmax_scale(amounts),
        "robust": robust_scale(amounts),
        "log, then standard": scale(np.log1p(amounts)),
    }
)

# %% [markdown] tags=["predict"]
# **Predict.** Most customers claimed nothing, and a few claimed over 50,000 dollars. Which of
# standard, min-max, robust and log scaling will shorten that long tail?

# %% tags=["answer", "hide-input"]
figure = histogram_plot(
    scalings,
    title="Only the logarithm changes the shape",
    xlabel="Scaled amount (no unit)",
    ylabel="Policies (log scale)",
)
for axes in figure.axes:
    axes.set(yscale="log", ylim=(0.7, 10_000))
show(
    figure,
    alt="Four histograms. Standard, min-max and robust scaling show the same peak and long tail "
    "on different axes. After the logarithm there is a peak for the zeros, and a separate group.",
)

# %% [markdown] tags=["answer"]
# Only the logarithm: the other three relabel the axis. "Robust" means that extreme values do not
# affect the *spread*. They stay extreme: the largest is at 12, twice as far out as after
# standardising.

# %% [markdown]
# The logarithm compares ratios, so 1,000 and 2,000 dollars are about as far apart as 10,000 and
# 20,000. Use it when ratios are what matters, and look at the zeros. Here they end up far from
# every claim, by a distance that depends on the 1 that we added. Zeros also affect robust scaling:
# when both quartiles are 0, as for `driving_children`, scikit-learn leaves the column unscaled.

# %% tags=["remove-cell"]
assert (amounts == 0).mean() > 0.5 and amounts.max() > 50_000
assert round(scalings["robust"].max()) == 12
assert round(scalings["robust"].max() / scalings["standard"].max()) == 2
assert np.allclose(robust_scale(drivers), drivers)

# %% [markdown]
# ## Encoding categories
#
# To **encode** a column is to replace its categories by numbers. **Ordinal encoding** numbers them
# 0, 1, 2, ... in order. **One-hot encoding** makes an indicator column for each category, with 1 in
# its rows and 0 in the rest. Judge an encoding by the distances that it creates. Here is each
# education's distance from the lowest.

# %% tags=["slide"]
categories = X["education"].drop_duplicates().sort_values()
codes = categories.cat.codes.to_numpy()
one_hot = pd.get_dummies(categories, dtype=int).to_numpy()
pd.DataFrame(
    {
        "code": codes,
        "code distance": np.abs(codes - codes[0]),
        "one-hot": one_hot.tolist(),
        "one-hot distance": np.linalg.norm(one_hot - one_hot[0], axis=1).round(2),
    },
    index=education_order,
)

# %% [markdown]
# Codes keep the order, and assume that all steps are equally long. The data gives only the order: a
# PhD, code 4, is not twice a bachelor's degree, code 2. On a nominal variable, codes would invent
# the order too. One-hot encoding puts every two categories equally far apart. That is right for
# jobs, but for education it loses the order.
#
# Two categories differ in *two* one-hot columns. So a mismatch adds 2 to the squared Euclidean
# distance, and also 2 to the **Manhattan distance**, the sum of the absolute differences. A min-max
# scaled column adds at most 1 to either. Do not drop one of the columns, as you would for a
# regression: the dropped category would be nearer to all the others than they are to each other.
# Only a binary variable can safely be a single 0/1 column.
#
# A variable with many categories, such as a car model, has **high cardinality**. Nearly all pairs
# of rows differ on it, so its one-hot columns say little about who is near whom. The alternatives
# are:
#
# | Encoding | What it does | Drawback |
# |---|---|---|
# | pooling | merges rare categories into "Other" | Unrelated rare categories become identical. |
# | frequency | replaces a category by its count | Equally common categories become identical. |
# | target | replaces a category by its claim rate | Target leakage: avoid it here. |
# | attributes | replaces a car model by its type and value | Usually best, but needs more data. |
#
# ## k-means on the encoded table
#
# We follow a common recipe: codes for the ordinal variable, min-max scaling for it and the numbers,
# and one-hot encoding for the rest. Every column then runs from 0 to 1, which looks fair.

# %%
numbers = X_imputed[numeric].assign(education=X["education"].cat.codes)
indicators = pd.get_dummies(X_imputed[nominal], prefix_sep="=", dtype=float)
for name in binary:  # one 0/1 column each
    indicators[name] = X[name].astype("category").cat.codes.astype(float)
X_minmax = ((numbers - numbers.min()) / (numbers.max() - numbers.min())).join(indicators)
print(f"{X_minmax.shape[1]} columns, such as", ", ".join(indicators.columns[:2]))

# %% [markdown]
# A feature's weight in k-means is its proportion of the total variance, because that is also its
# proportion of the mean squared distance (lesson 2). For a one-hot feature, we add up the variances
# of its columns.

# %%
feature_names = X_minmax.columns.str.split("=").str[0]  # "job=Doctor" belongs to "job"
variances = X_minmax.var(ddof=0).groupby(feature_names).sum().sort_values(ascending=False)
weights = variances / variances.sum()

# %% [markdown] tags=["predict"]
# **Predict.** Every column runs from 0 to 1. Which has more weight in k-means, a customer's income
# or whether the car is red?

# %% tags=["answer", "hide-input"]
show(
    bar_plot(
        weights,
        by=np.where(weights.index.isin(numbers), "min-max scaled", "0/1 columns"),
        number_format=".1%",
        title="The binary and nominal features dominate",
        xlabel="Proportion of the total variance",
        ylabel="Feature",
        legend="",
    ),
    alt="Bars of each feature's proportion of the variance. Job and car type have about a quarter "
    "each, the binary features come next, and the scaled numbers are all below them.",
)

# %% [markdown] tags=["answer"]
# The colour has about 13 times the weight of income. A 0/1 column has all its values at the ends of
# the range, while a few high earners squeeze all other incomes into a small part of it. The nine
# binary and nominal features hold 87% of the variance. **Equal ranges are not equal weights.**

# %% [markdown]
# Now run k-means over a wide range of k. To save time, we use few initialisations for large k, and
# estimate the silhouette from a sample.

# %%
models, scores = {}, {}
for k in [2, 4, 8, 16, 32, 64, 128]:
    models[k] = KMeans(k, n_init=10 if k <= 4 else 1, random_state=0).fit(X_minmax)
    scores[k] = {
        "Inertia (proportion of the total)": models[k].inertia_ / len(X) / variances.sum(),
        "Mean silhouette": silhouette_score(
            X_minmax, models[k].labels_, sample_size=1500, random_state=0
        ),
    }
sweep = pd.DataFrame(scores).T

# %% tags=["hide-input", "slide"]
figure = line_plot(
    sweep,
    log_x=True,
    share_axes=True,
    title="No value of k stands out",
    xlabel="Number of clusters, k (log scale)",
    ylabel="Value (no unit)",
)
figure.axes[0].set(ylim=(0, 1), xticks=sweep.index)
show(
    figure,
    alt="Inertia falls steadily from k = 2 to 128. The mean silhouette stays between 0.1 and 0.25.",
)

# %% [markdown]
# Inertia falls by a similar amount with each doubling of k, so there is no elbow. The silhouette
# stays below 0.25, and is best for far more clusters than an insurer could use. What is k-means
# finding? For the two ends of the range, we compute the **purity**: the proportion of customers who
# have their cluster's most common category.

# %% tags=["slide"]
purity = pd.DataFrame(index=pd.Index([2, 128], name="k"))
for name in ["gender", "job", "car_type"]:
    counts = [pd.crosstab(models[k].labels_, X_imputed[name]) for k in purity.index]
    purity[name] = [table.max(axis=1).sum() / len(X) for table in counts]
purity.round(2)

# %% [markdown]
# With two clusters, k-means has almost exactly reproduced `gender`, the single column with the
# largest variance. (That of `job` is spread over nine columns.) Gender is also related to the type
# and colour of the car, so this one split lowers the inertia of three features. With 128 clusters,
# k-means sorts the customers into combinations of categories, as a `groupby` would. Those are
# separated, which raises the silhouette, but only because we put every mismatch a fixed distance
# apart.
#
# Another recipe, just as common, standardises the numbers and leaves the 0/1 columns as they are.

# %%
X_scaled = ((numbers - numbers.mean()) / numbers.std(ddof=0)).join(indicators)
scaled_labels = KMeans(2, n_init=10, random_state=0).fit_predict(X_scaled)
print(f"Weight of the 0/1 columns: {indicators.var().sum() / X_scaled.var().sum():.0%}")
X_imputed.groupby(scaled_labels).agg(
    policies=("age", "size"),
    men=("gender", lambda gender: (gender == "M").mean()),
    graduates=("education", lambda education: (education >= "Bachelors").mean()),
    median_income=("income", "median"),
).round(2)

# %% [markdown]
# The weight of the 0/1 columns drops from 87% to 17%, and the same algorithm now splits the same
# customers by education and income. Neither answer is the true one. **Scaling and encoding are a
# choice of weights**, so make that choice on purpose. Standardising the 0/1 columns too does not
# help: `job` would get a variance of 1 for each of its nine categories, against 1 for income.

# %% tags=["remove-cell"]
assert X_minmax.shape[1] == 36 and len(binary + nominal) == 9
assert set(feature_names) == set(X) and X_imputed["job"].nunique() == 9
assert round(weights["red_car"] / weights["income"]) == 13
assert round(weights[binary + nominal].sum(), 2) == 0.87
assert round(indicators.var().sum() / X_scaled.var().sum(), 2) == 0.17
assert sweep["Mean silhouette"].between(0.1, 0.25).all() and sweep["Mean silhouette"].idxmax() >= 32
assert (-sweep.iloc[:, 0].diff().dropna()).between(0.06, 0.15).all()
assert purity.loc[2, "gender"] > 0.97 and purity.loc[128].min() > 0.8
assert X_minmax.var().idxmax() == "gender"
cluster_means = X_minmax.groupby(models[2].labels_).transform("mean")
between_variances = cluster_means.var().groupby(feature_names).sum()
assert set(between_variances.nlargest(3).index) == {"gender", "car_type", "red_car"}
differences = X_minmax.groupby(scaled_labels).mean().diff().iloc[1].abs() / X_minmax.std()
assert differences[["education", "income"]].min() > 1 and differences["gender"] < 0.4

# %% [markdown]
# ## What high dimension does to distances
#
# Encoding adds columns, and the number of columns, the **dimension** $p$, has an effect of its own.
# We scatter 300 points at random in a square, and in cubes of 36 and 500 dimensions. The
# **contrast** of their distances is the standard deviation divided by the mean.

# %% [markdown] tags=["predict"]
# **Predict.** As the number of columns grows, does it get easier or harder to tell a near pair of
# points from a far one?

# %% tags=["answer"]
rng = np.random.default_rng(0)
distances = pd.DataFrame({f"p = {p}": pdist(rng.random((300, p))) for p in [2, 36, 500]})
distances["Encoded policies"] = pdist(X_minmax.sample(300, random_state=0))
distance_summary = distances.agg(["mean", "std"]).T
distance_summary["contrast"] = distance_summary["std"] / distance_summary["mean"]
distance_summary.round(2)

# %% tags=["answer", "hide-input"]
show(
    histogram_plot(
        distances.iloc[:, :3].melt(var_name="Columns"),
        "value",
        by="Columns",
        bins=150,
        title="Distances grow with dimension, but their spread does not",
        xlabel="Euclidean distance (side of the cube = 1)",
        ylabel="Pairs of points",
    ),
    alt="Three histograms of about the same width, centred near 0.5, 2.4 and 9.1 for 2, 36 and 500 "
    "columns.",
)

# %% [markdown] tags=["answer"]
# Harder. The mean distance grows like $\sqrt{p}$, while the standard deviation stays near 0.25.
# With 500 columns all pairs are about equally far apart, and "nearest" means little. This
# **concentration of distances** is one form of the **curse of dimensionality**.

# %% [markdown]
# The policies have more contrast than 36 independent columns, because related columns, and those
# with little variance, count for less. More columns help when they carry the same groups. Each
# irrelevant one blurs them.

# %% tags=["remove-cell"]
assert np.allclose(distance_summary["contrast"], [0.47, 0.1, 0.027, 0.16], rtol=0.07)
assert np.allclose(distance_summary["std"][:3], 0.25, atol=0.02)

# %% [markdown]
# ## The same job in scikit-learn
#
# Our pandas code prepares one table. A new customer needs the *same* medians, scales and
# categories. A `ColumnTransformer` applies a transformer to each list of columns, and stores what
# they learn. This pipeline is our second recipe, from the table with missing values to the
# clusters.

# %% tags=["slide"]
numeric_steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
ordinal_steps = make_pipeline(OrdinalEncoder(categories=[education_order]), StandardScaler())
preprocessor = ColumnTransformer(
    [
        ("numeric", numeric_steps, numeric),
        ("ordinal", ordinal_steps, ["education"]),
        ("nominal", OneHotEncoder(handle_unknown="ignore"), nominal),  # NaN is a category
        ("binary", OneHotEncoder(drop="if_binary"), binary),
    ]
)
pipeline = make_pipeline(preprocessor, KMeans(2, n_init=10, random_state=0))
labels = pipeline.fit_predict(X)
print(f"ARI against our own version: {adjusted_rand_score(scaled_labels, labels):.2f}")

# %% [markdown]
# The clusters are the same. The fitted pipeline also labels new rows, even with a missing income
# and a job that it has never seen, which gets 0 in every job column.

# %%
new_customers = X.head(3).assign(income=np.nan, job="Astronaut")
pipeline.predict(new_customers)

# %% tags=["remove-cell"]
assert adjusted_rand_score(scaled_labels, labels) > 0.99
assert np.allclose(pdist(preprocessor.transform(X[:200])), pdist(X_scaled[:200]))

# %% [markdown]
# Columns that you do not list are dropped. To choose the weights, pass
# `transformer_weights={"nominal": 2}`, for example: it multiplies those columns by 2, and so their
# variance by 4. Lesson 6 takes another approach, and defines a distance that suits each variable
# type.

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - A variable's type comes from its meaning. Keep identifiers and outcomes out of the features.
# - Test every recoding with a cross-tabulation. An unknown value is not 0.
# - Standard, min-max and robust scaling change a column's weight. The logarithm changes its shape.
# - Codes keep order and assume equal steps. One-hot encoding has no order, and a mismatch costs 2.
# - In k-means, a feature's weight is its proportion of the variance, not its range.
# - With many independent columns, distances grow while their contrast shrinks.
# - A `ColumnTransformer` in a pipeline prepares new rows exactly as it prepared the old ones.

# %% [markdown]
# ## Check your understanding

# %%
quiz(5)

# %% [markdown]
# Now try the [exercises](../exercises/05_preparing_mixed_data.ipynb).
#
# ## Further reading
#
# - Hennig, C. and Liao, T. F. (2013). How to find an appropriate clustering for mixed-type
#   variables with application to socio-economic stratification. *Journal of the Royal Statistical
#   Society, Series C*, 62(3), 309–369. A case study that argues for each transformation and weight.
# - Milligan, G. W. and Cooper, M. C. (1988). A study of standardization of variables in cluster
#   analysis. *Journal of Classification*, 5, 181–204. Scalings compared on simulated clusters.
# - Beyer, K., Goldstein, J., Ramakrishnan, R. and Shaft, U. (1999). When is "nearest neighbor"
#   meaningful? *Database Theory, ICDT '99*, 217–235. When distances lose their contrast.
