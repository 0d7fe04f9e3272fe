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
# # 13. Explaining and using clusters
#
# You hand an insurer a column of segment labels. They will ask what the segments mean, whether they
# are better than a simple rule, which one a new customer belongs to, and whether they may set
# prices by them. This lesson answers those questions for the five repaired segments of lesson 7.
# Lesson 12 found them repeatable with all the policies, but not separated.

# %% [markdown]
# **You will learn to**
#
# - describe clusters by effect sizes, and say why tests on their own features prove nothing;
# - judge their usefulness on held-out rows, against a simple baseline;
# - explain the assignments with a small tree, permutation importance and SHAP;
# - assign new rows, and detect those that fit badly;
# - use clusters for semi-supervised learning;
# - audit a segmentation for sensitive attributes that are not among its features.
#
# **Builds on:** lessons 5, 7 and 12. **Time:** about 75 minutes, and 100 for the exercises.

# %%
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from plotnine import element_text, theme
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, export_text

from helpers import (
    CUSTOMER_COLOURS,
    CUSTOMER_FEATURES,
    PAM,
    bar_plot,
    box_plot,
    customer_segments,
    load_insurance,
    profile_clusters,
    quiz,
    show,
)

# %%
policies = load_insurance()
X = policies.frame[CUSTOMER_FEATURES]
segments = customer_segments(policies)

# %% [markdown]
# ## Profiles
#
# Start by looking. In a box plot the box holds the middle half of a segment, and the line inside it
# is the median.

# %% tags=["slide", "hide-input"]
amounts = pd.DataFrame({"Age (years)": X["age"], "Income (1,000 dollars)": X["income"] / 1000})
figure = box_plot(
    amounts,
    list(amounts),
    by=segments,
    colours=CUSTOMER_COLOURS,
    title="One segment stands out in age, and another in income",
    ylabel="Segment",
)
show(figure, alt="Box plots by segment. Young families are youngest, and High earners earn most.")

# %% [markdown]
# Young families are younger than the rest, and High earners earn more. The other boxes overlap. To
# see what sets every segment apart, we rank the features by an **effect size**: a measure of how
# large a difference is, free of units.

# %% [markdown] tags=["slide"]
# An **indicator variable** is 1 where a statement is true, and 0 elsewhere. The correlation between
# a feature and the indicator of a cluster is the **point-biserial correlation**:
#
# $$r = \frac{\text{mean inside} - \text{mean outside}}{\sigma} \sqrt{q(1 - q)} ,$$
#
# where $q$ is the proportion of the rows in the cluster, and $\sigma$ is the feature's standard
# deviation over all rows.

# %% [markdown]
# It runs from −1 to 1, and is positive when the cluster's mean is the higher. It serves for
# categories too, through indicators such as "lives in a rural area". (Between two indicators it is
# also called the phi coefficient.)


# %%
def compute_point_biserial(feature, is_inside):
    q = is_inside.mean()
    difference = feature[is_inside].mean() - feature[~is_inside].mean()
    return difference / feature.std(ddof=0) * np.sqrt(q * (1 - q))


is_young_family = segments == "Young families"
print(f"By hand: {compute_point_biserial(X['age'], is_young_family):.3f}")
print(f"SciPy:   {stats.pointbiserialr(is_young_family, X['age']).statistic:.3f}")

# %% [markdown]
# `profile_clusters` computes this, as `effect`, for every cluster and feature. For a category it
# keeps the indicator with the strongest correlation.

# %%
profile = profile_clusters(X, segments, top=4)
profile.table.loc["Young families", ["effect", "inside", "outside"]].round(2)

# %% [markdown]
# `inside` and `outside` are means, or proportions for an indicator. Quote them with the
# correlation, since they are in units that a reader knows: Young families have two children on
# average, and other customers half a child. Here are the four strongest features of each segment.

# %% tags=["slide", "hide-input"]
show(profile.figure + theme(strip_text=element_text(size=10)), alt=profile.alt)

# %% tags=["remove-cell"]
family_profile = profile.table.loc["Young families"]
assert np.isclose(
    family_profile.loc["age", "effect"], compute_point_biserial(X["age"], is_young_family)
)
assert np.allclose(
    family_profile.loc["children", ["inside", "outside"]].tolist(), [2, 0.5], atol=0.1
)
strongest = profile.table["effect"].abs().groupby("cluster").max()
assert strongest.idxmax() == "Rural drivers" and strongest.max() > 0.85
assert strongest["Urban, modest income"] < 0.3 and (strongest > 0.5).sum() == 4

# %% [markdown]
# Rural drivers are almost defined by their area. Three more segments have a correlation above 0.5.
# "Urban, modest income" has none above 0.3: these are the ordinary customers, who remain when the
# others are taken away. Compare bars within a panel, because the factor $\sqrt{q(1-q)}$ gives a
# small cluster a shorter bar for the same difference in means.
#
# ## Chi-square and Cramér's V
#
# To score one category against all the segments at once, make their **contingency table**. If the
# two were independent, the expected count $E$ in a cell would be its row total times its column
# total, over $n$. **Chi-square** adds up the departures of the observed counts $O$ from that. It
# grows with $n$, so **Cramér's V** rescales it to run from 0 (independent) to 1:
#
# $$\chi^2 = \sum \frac{(O - E)^2}{E}, \qquad V = \sqrt{\frac{\chi^2}{n\,(m - 1)}} ,$$
#
# where $m$ is the number of rows or of columns in the contingency table, whichever is smaller.


# %%
def compute_cramers_v(observed):
    n = observed.sum()
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / n
    chi_square = ((observed - expected) ** 2 / expected).sum()
    return np.sqrt(chi_square / (n * (min(observed.shape) - 1)))


associations = pd.DataFrame(columns=["V", "V by SciPy", "p-value"], dtype=float)
for name in ["area", "education", "claim", "gender", "red_car"]:
    counts = pd.crosstab(segments, policies.frame[name]).to_numpy()
    associations.loc[name] = [
        compute_cramers_v(counts),
        stats.contingency.association(counts),
        stats.chi2_contingency(counts).pvalue,
    ]
associations.map("{:.2g}".format)

# %% [markdown]
# $V$ runs from 0.9 for the area to 0.07 for a red car. The p-value is the probability of so large a
# $\chi^2$ if the column and the segments were independent. It hides those differences in strength:
# all are far below 0.001, and two are so small that they print as 0. The area and education were
# features, and the other three columns were not. It is tempting to report that "the segments differ
# significantly on all five".

# %% [markdown] tags=["predict"]
# **Predict.** We draw one round cloud of pure noise in two columns, and split it with k-means. A
# t-test then asks whether the two clusters differ in their means. We apply it to both columns, and
# to a third that k-means never saw. In 200 such experiments, how often will each test give
# $p < 0.05$?

# %% tags=["answer"]
rng = np.random.default_rng(0)
p_values = []
for _ in range(200):
    noise = rng.normal(size=(200, 3))
    is_first = KMeans(2, random_state=0).fit_predict(noise[:, :2]) == 0
    p_values.append(stats.ttest_ind(noise[is_first], noise[~is_first]).pvalue)

column_names = ["first column (clustered)", "second column (clustered)", "third column (held out)"]
false_positive_rates = (pd.DataFrame(p_values, columns=column_names) < 0.05).mean()
false_positive_rates.to_frame("proportion of tests with p < 0.05")

# %% tags=["remove-cell"]
assert np.allclose(associations["V"], associations["V by SciPy"])
assert associations["p-value"].max() < 1e-6 and (associations["p-value"] == 0).sum() == 2
assert np.allclose(associations.loc[["area", "red_car"], "V"], [0.9, 0.07], atol=0.01)
assert false_positive_rates.iloc[:2].min() > 0.8 and false_positive_rates.iloc[2] < 0.09

# %% [markdown] tags=["answer"]
# A valid test gives a false positive about 5% of the time, as it does on the held-out column. On
# the clustered columns it does so in the great majority of experiments. The test assumes that the
# groups were formed without looking at the values, and k-means chose them to make those values
# differ. This mistake is called **double dipping**. A test on the clustering features proves
# nothing: use $V$ and $r$ to describe them, and leave the p-values out. On a held-out column, such
# as `claim`, the test is valid. It shows that the column is associated with the segments, and not
# that they are separated.

# %% [markdown] tags=["slide"]
# ## Are the segments useful?
#
# `claim` was not a feature, and the segments differ in it. But so would arbitrary bands of any
# column that predicts claims. The real question is whether they beat a simple **baseline**, on rows
# that played no part in the fit.

# %% [markdown]
# So we split the customers in half. PAM sees only the training half, and `predict` assigns the test
# half. Each test customer gets the claim rate of the training customers in the same group. The
# score is $R^2$, the proportion of the variance of `claim` that these predictions explain.

# %%
X_train, X_test = train_test_split(X, test_size=0.5, random_state=0)
claims = policies.frame["claim"].astype(float)
train_claims, test_claims = claims[X_train.index], claims[X_test.index]


def compute_held_out_r2(groups):
    claim_rates = train_claims.groupby(groups).mean()
    return r2_score(test_claims, groups[X_test.index].map(claim_rates))


model = PAM(5, weights="balanced", random_state=0).fit(X_train)
labels = pd.Series(model.predict(X), X.index)

# %% [markdown]
# The baseline is one question: has the customer claimed before? For comparison we add two
# supervised models, which do see the training claims. A **decision tree** asks a series of
# yes-or-no questions, and a **random forest** averages many trees. Trees need numbers but no
# scaling, and scikit-learn's accept missing values.

# %%
X_encoded = X.assign(education=X["education"].cat.codes, area=X["area"] == "Urban")
X_encoded = X_encoded.rename(columns={"area": "urban"}).astype(float)
train_encoded, test_encoded = X_encoded.loc[X_train.index], X_encoded.loc[X_test.index]

r2_scores = {
    "Baseline: any past claim": compute_held_out_r2(X["past_claims"] > 0),
    "Five segments": compute_held_out_r2(labels),
}
for name, classifier in {
    "Tree with five leaves": DecisionTreeClassifier(max_leaf_nodes=5, random_state=0),
    "Random forest": RandomForestClassifier(30, min_samples_leaf=20, random_state=0),
}.items():
    probabilities = classifier.fit(train_encoded, train_claims).predict_proba(test_encoded)
    r2_scores[name] = r2_score(test_claims, probabilities[:, 1])

# %% tags=["slide", "hide-input"]
figure = bar_plot(
    pd.Series(r2_scores),
    number_format=".2f",
    title="The segments beat the baseline, but not the forest",
    xlabel="R² of claims on the test half",
    ylabel="Predictor",
)
show(figure, alt="Held-out R². The segments double the baseline's, and the forest's is highest.")

# %% tags=["remove-cell"]
baseline_r2, segment_r2, tree_r2, forest_r2 = r2_scores.values()
assert 1.8 < segment_r2 / baseline_r2 < 2.4 and abs(segment_r2 - tree_r2) < 0.03
assert forest_r2 > segment_r2 + 0.03

# %% [markdown]
# The segments explain about twice as much as the baseline, and about as much as a tree with as many
# groups. The forest does better with the same features. So the segments are a useful summary of the
# customers, but if you only want to predict claims, fit a model of claims.
#
# Three cautions go with this result.
#
# - **Useful is not natural.** The score says nothing about whether there are separated groups, and
#   lesson 12 found none here.
# - **Choices leak too.** We compared four sets of features and three values of k with the claims of
#   all these customers in view. The split removes the optimism of the fit, but not that of our
#   choice. Next year's customers would be a cleaner test.
# - **A split does not detect target leakage.** That is the use of a column that is a consequence of
#   the outcome, and so is unknown when the prediction is needed. `claim_amount` is one:

# %%
leaked_r2 = compute_held_out_r2(policies.frame["claim_amount"] > 0)
print(f"Held-out R² of a grouping by claim_amount: {leaked_r2:.2f}")

# %% [markdown]
# The score is perfect, and worthless. Ask of every feature *when* its value becomes known.
#
# ## A surrogate tree
#
# Profiles take one column at a time. To see how columns combine, train a classifier to predict the
# *segment* from the features. Such a model is a **surrogate**, and its accuracy on held-out rows is
# its **fidelity**. A small decision tree is a surrogate that people can read.

# %%
train_segments, test_segments = segments[X_train.index], segments[X_test.index]
print(f"Always the largest segment: {test_segments.value_counts(normalize=True).max():.0%}")

trees, fidelities = {}, {}
for leaf_count in (5, 16, 64):
    tree = DecisionTreeClassifier(max_leaf_nodes=leaf_count, random_state=0)
    trees[leaf_count] = tree.fit(train_encoded, train_segments)
    fidelities[leaf_count] = tree.score(test_encoded, test_segments)
    print(f"Fidelity with {leaf_count} leaves: {fidelities[leaf_count]:.0%}")

# %% tags=["slide"]
print(export_text(trees[5], feature_names=X_encoded.columns, decimals=1))

# %% tags=["remove-cell"]
assert leaked_r2 > 0.999
assert 0.67 < fidelities[5] < 0.73 and 0.86 < fidelities[64] < 0.9
assert set(trees[5].predict(X_encoded.query("urban == 0"))) == {"Rural drivers"}
assert X_encoded.columns[trees[5].tree_.feature[0]] == "urban"

# %% [markdown]
# This is the tree with five leaves. Follow the indents: each **leaf**, a line with `class`, ends
# one rule. The first says that a customer who is not urban is in Rural drivers.
#
# Five rules reproduce about seven assignments in ten. Even 64 rules, which nobody will read, stay
# just under nine in ten. Always quote the fidelity with the rules.
#
# High fidelity does not validate clusters. The labels were computed from these features, so a
# classifier can learn them even when they are slices of noise.
#
# ## Which features does the assignment depend on?
#
# A random forest is a more faithful surrogate, but it cannot be read. So we shuffle one column of
# the test rows, and see how much fidelity is lost. That is the column's **permutation importance**.

# %%
forest = RandomForestClassifier(30, max_depth=12, random_state=0).fit(train_encoded, train_segments)
forest_fidelity = forest.score(test_encoded, test_segments)
permutations = permutation_importance(
    forest, test_encoded, test_segments, n_repeats=1, random_state=0
)
importances = pd.Series(100 * permutations.importances_mean, X_encoded.columns)

# %% tags=["slide", "hide-input"]
figure = bar_plot(
    importances.sort_values(ascending=False),
    number_format=".0f",
    title=f"Every feature contributes to the forest's fidelity of {forest_fidelity:.0%}",
    xlabel="Fidelity lost when shuffled (percentage points)",
    ylabel="Feature",
)
show(figure, alt="Bar chart of permutation importance. The area leads, and no feature has none.")

# %% tags=["remove-cell"]
assert forest_fidelity > 0.9 and importances.idxmax() == "urban" and importances.min() > 1
assert importances.idxmin() == "age" == family_profile.index[1]
assert X["income"].corr(X["home_value"]) > 0.5

# %% [markdown]
# The area leads, and age matters least, although it is the second strongest feature of Young
# families. A profile says how clusters *differ*, and importance says what the surrogate *relies on*
# over all rows. Where features are correlated, as income and home value are, the forest can use
# either. So a low importance does not show that a column is unrelated to the segments.
#
# ### One customer: SHAP
#
# Why is *this* customer in *that* segment? The forest gives each customer a probability for each
# segment. Knowing nothing about a customer, we would expect the average probability. Now reveal
# their features one at a time: each changes the probability. The size of a change depends on what
# was revealed before it, so a feature's **SHAP value** is its change averaged over all the orders
# of revealing. The values add up exactly to the customer's probability minus the average. We take
# one customer from Young families.

# %%
import shap

customer = test_encoded[test_segments == "Young families"].dropna().head(1)
segment_index = forest.classes_.tolist().index("Young families")
explanation = shap.TreeExplainer(forest)(customer)[0, :, segment_index]
probability = forest.predict_proba(customer)[0, segment_index]

print(f"Probability: {explanation.base_values:.2f} on average, {probability:.2f} for this customer")
contributions = pd.DataFrame({"value": customer.iloc[0], "SHAP": explanation.values})
contributions.sort_values("SHAP", ascending=False).round(2)

# %% tags=["remove-cell"]
assert np.isclose(explanation.base_values + explanation.values.sum(), probability)
assert contributions["SHAP"].idxmax() == "children" and contributions["SHAP"].min() < 0

# %% [markdown]
# The number of children raises this customer's probability most, and a feature with a negative
# value lowers it. SHAP explains the forest, which imitates PAM, which follows the distance that we
# chose. It says nothing about what causes a customer's behaviour.

# %% [markdown] tags=["slide"]
# ## Assigning new customers
#
# New rows need no surrogate and no new clustering. Keep the fitted model, and give each row its
# nearest medoid. Report two numbers with the label:
#
# - the **distance** to that medoid, which says whether the row fits at all;
# - the **margin**, by which the second nearest medoid is further away. Near 0, either would do.

# %% [markdown]
# The model keeps the ranges and weights of the table on which it was fitted. Clustering again could
# move the boundaries and renumber the segments. (With k-means, keep the fitted scaler for the same
# reason.) We use the model of the training half, and name each of its clusters after the segment
# that most of its rows are in. `transform` gives a row's distance to every medoid.

# %%
cluster_names = pd.crosstab(labels, segments).idxmax(axis=1).to_numpy()
distance_limit = np.quantile(model.transform(X_train).min(axis=1), 0.99)


def assign_customers(rows):
    distances = model.transform(rows)
    nearest, second = np.sort(distances, axis=1)[:, :2].T
    columns = {"distance": nearest, "margin": second - nearest, "fits": nearest <= distance_limit}
    return pd.DataFrame({"segment": cluster_names[distances.argmin(axis=1)], **columns}, rows.index)


medoid = model.cluster_centers_[cluster_names == "Urban, modest income"]
unusual = {"age": 80, "children": 5, "income": 350_000, "past_claims": 5, "licence_points": 13}
applicants = pd.concat(
    [medoid, medoid.assign(past_claims=2, licence_points=2), medoid.assign(**unusual)]
)
applicants.index = ["a medoid", "two claims, two points", "unusual"]
assign_customers(applicants).round(2)

# %% [markdown]
# We made up three applicants. The first copies a medoid. The second also has two past claims and
# two licence points, which take away most of the margin. The third gets a segment too, as every row
# does, but is further from its medoid than 99% of the training customers are from theirs. Now we
# assign the test half.

# %%
assignments = assign_customers(X_test)
misfit_rate = 1 - assignments["fits"].mean()
ambiguous_rate = (assignments["margin"] < 0.25 * assignments["distance"]).mean()
print(f"Beyond the limit of {distance_limit:.2f}: {misfit_rate:.1%}")
print(f"With a second medoid less than 25% further away: {ambiguous_rate:.0%}")

# %% tags=["remove-cell"]
assert len(set(cluster_names)) == 5
applicant_margins = assign_customers(applicants)["margin"]
assert assign_customers(applicants)["fits"].tolist() == [True, True, False]
assert applicant_margins.iloc[1] < applicant_margins.iloc[0] / 2
assert 0.005 < misfit_rate < 0.015 and 0.25 < ambiguous_rate < 0.35

# %% [markdown]
# About 1% of the test customers do not fit, as expected of rows from the same population. A rate
# well above that would be a sign of **data drift**: the customers have changed, and it is time to
# cluster again. About three in ten are nearly as close to a second medoid. That is the overlap
# between the segments, seen one customer at a time.

# %% [markdown] tags=["slide"]
# ## Semi-supervised learning
#
# **Semi-supervised learning** uses a few labelled rows together with many unlabelled ones. Suppose
# that you have 1,257 images of handwritten digits, and can afford to have only 30 labelled. Rather
# than choose at random, make 30 clusters and label the image nearest each centroid, its
# **representative**.

# %%
images, digits = load_digits(return_X_y=True)
train_images, test_images, train_digits, test_digits = train_test_split(
    images / 16, digits, test_size=0.3, stratify=digits, random_state=0
)


def select_representatives(seed):
    return KMeans(30, random_state=seed).fit_transform(train_images).argmin(axis=0)


representatives = select_representatives(0)

# %% tags=["slide", "hide-input"]
figure = Figure(figsize=(8, 3), layout="constrained")
for axes, image in zip(figure.subplots(3, 10).flat, train_images[representatives], strict=True):
    axes.imshow(image.reshape(8, 8), cmap="gray_r")
    axes.set_axis_off()
figure.suptitle("Thirty representatives cover all ten digits", weight="bold", size=14)
show(figure, alt="Thirty small images of handwritten digits, with every digit from 0 to 9.")

# %% [markdown] tags=["predict"]
# **Predict.** We train a classifier on these 30 labels, or on 30 random ones, and test it on
# held-out images. How far apart will the accuracies be? One draw could be luck, so we repeat each
# 15 times.


# %% tags=["answer"]
def compute_accuracy(rows):
    classifier = LogisticRegression(alpha=0.1, max_iter=500)
    classifier.fit(train_images[rows], train_digits[rows])
    return 100 * classifier.score(test_images, test_digits)


image_count = len(train_images)
accuracies = pd.DataFrame(
    {
        "At random": [compute_accuracy(rng.permutation(image_count)[:30]) for _ in range(15)],
        "Representatives": [compute_accuracy(select_representatives(seed)) for seed in range(15)],
    }
)
print(f"With all {image_count:,} labels: {compute_accuracy(np.arange(image_count)):.0f}%")

# %% tags=["answer", "hide-input"]
figure = box_plot(
    accuracies.melt(var_name="selection"),
    "value",
    by="selection",
    title="Thirty representatives teach more than thirty random images",
    xlabel="Accuracy on held-out images (%)",
    ylabel="Images labelled",
)
figure.set_figheight(3)
show(
    figure, alt="Accuracy in 15 trials of each method. Representatives score higher and vary less."
)

# %% tags=["remove-cell"]
assert image_count == 1257 and len(set(train_digits[representatives])) == 10
assert accuracies["Representatives"].mean() > accuracies["At random"].mean() + 10
assert accuracies["Representatives"].std() < accuracies["At random"].std()

# %% [markdown] tags=["answer"]
# For the same effort the representatives gain more than ten points on average, and vary less. A
# random draw can miss a digit or pick an unusual image. Clusters spread the labels over the styles
# of writing, and each representative is typical of its own. There was no need to find the "true" k:
# the budget set it.

# %% [markdown]
# ## Sensitive attributes
#
# In the European Union, insurers have not been allowed to price new contracts by sex since December
# 2012. Rules differ between places, and may cover age, family status or proxies for ethnicity too.
# Age is one of our features, so that use would need a justification. Gender and being a single
# parent are not among them.

# %% [markdown] tags=["predict"]
# **Predict.** The insurer charges each customer by the claim rate of their segment. The clustering
# never saw gender, or who is a single parent. Will women pay the same as men on average? Will
# single parents pay the same as other customers?

# %% tags=["answer"]
rates = 100 * pd.DataFrame(
    {"claim rate (%)": claims, "charged for (%)": claims.groupby(segments).transform("mean")}
)
audit = pd.concat(
    {name: rates.groupby(policies.frame[name]).mean() for name in ("gender", "single_parent")}
)
audit.round(1)

# %% [markdown] tags=["answer"]
# Women are charged for a rate about one and a half points above men's, and single parents for about
# eleven points more than others. Leaving a column out does not remove its information, because
# other columns act as **proxies** for it.

# %% [markdown]
# To find the proxies, profile the sensitive attribute as if it were a clustering.

# %%
proxies = profile_clusters(X, policies.frame["single_parent"], top=3).table.loc[True]
proxies[["effect", "inside", "outside"]].round(2)

# %% tags=["remove-cell"]
differences = {name: audit.loc[name].diff().iloc[1].abs() for name in ("gender", "single_parent")}
assert (
    abs(differences["gender"].iloc[1] - 1.5) < 0.3
    and audit.loc["gender"].iloc[:, 1].idxmax() == "F"
)
assert abs(differences["single_parent"].iloc[1] - 11) < 0.6
assert all(difference.iloc[0] > difference.iloc[1] for difference in differences.values())
assert set(proxies.index) == set(family_profile.index[:3]) == {"children", "age", "home_value"}
assert claims.groupby(segments).mean().idxmax() == "Young families"

# %% [markdown]
# Single parents have more children, are younger, and have lower home values. Those are the three
# strongest features of Young families, the segment with the highest claim rate. (The table is a
# software vendor's sample data, so take these as facts about it, not about drivers.)
#
# Both groups do claim more, and the difference in their claim rate is larger than the difference in
# the rate that they are charged for. Whether that makes the prices acceptable is a question of law
# and ethics, and it depends on the use: choosing a brochure is not setting a price. No silhouette
# would have raised the question. So keep sensitive columns out of the distance unless you can
# justify them, but **keep them for the audit**. Look for proxies, and compare the *decisions* that
# the clusters lead to, group by group.

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - Describe clusters by effect sizes, with the means or proportions behind them.
# - Clusters differ on their own features by construction. Test only columns that were held out.
# - Judge usefulness on held-out rows, against a simple baseline, and look for target leakage.
# - A surrogate explains the labels as far as its fidelity goes. It does not validate them.
# - Assign new rows with the fitted model, and report the distance and the margin.
# - Representatives make good use of a small labelling budget.
# - Leaving out a sensitive column does not remove its proxies. Audit the decisions.

# %% [markdown]
# ## Check your understanding

# %%
quiz(13)

# %% [markdown]
# Now do the [exercises](../exercises/13_explaining_clusters.ipynb).
#
# ## Further reading
#
# - Gao, L. L., Bien, J. and Witten, D. (2024). Selective inference for hierarchical clustering.
#   *Journal of the American Statistical Association* 119, 332–342. Why the usual tests fail after
#   clustering, and a test that allows for it.
# - Lundberg, S. M. and others (2020). From local explanations to global understanding with
#   explainable AI for trees. *Nature Machine Intelligence* 2, 56–67.
# - Lindholm, M., Richman, R., Tsanakas, A. and Wüthrich, M. V. (2022). Discrimination-free
#   insurance pricing. *ASTIN Bulletin* 52(1), 55–89. Prices that do not infer a protected
#   attribute from its proxies.
# - Géron, A. (2019). *Hands-On Machine Learning with Scikit-Learn, Keras, and TensorFlow*, 2nd
#   edition, chapter 9. O'Reilly. The idea of labelling representative digits, taken further.
