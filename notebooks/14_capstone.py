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
# # 14. Capstone
#
# What groups are there in *your* table, and would they convince a sceptical reader? This notebook
# is a whole analysis: from a file to a report, a saved model and labels for new rows. `Segmenter`
# applies the methods of the course by fixed rules. Your job is to inspect each of its choices, and
# to override those that do not suit your question.

# %% [markdown]
# **You will learn to**
#
# - read your own file, and choose its features from a question;
# - inspect and override the choice of columns, k, method and names;
# - claim no more than the null model and the bootstrap allow;
# - compare the segments with a simple baseline on a held-out outcome;
# - deliver a report, a saved model and labels.
#
# **Builds on:** lessons 5 to 7, 12 and 13. **Time:** about 55 minutes, and 90 for the exercises,
# which are your project.
#
# ## Your decisions
#
# Read the notebook once as it stands, on the penguins. Then use your own file:
#
# 1. Drag it into JupyterLab's file browser: beside this notebook, or into the directory above. The
#    exercises find it there too.
# 2. Set `MY_FILE`, and `OUTCOME` if you have one. Choose *Run > Run All Cells*.
# 3. Go down the outputs, change a setting where the text says so, and run all cells again.
# 4. Set `FINAL` last of all.
#
# A good first file has one row for each thing that you want to group, a few hundred rows or more,
# and columns that you understand. Paragraphs that start with **Penguins** are about the example.
# All others apply to any table.

# %%
MY_FILE = None  # such as "customers.csv", or r"C:\data\survey.xlsx"
READING = {}  # step 1: options for read_table, such as {"missing": [-999], "dayfirst": True}
KINDS = {}  # step 1: variable types, such as {"zip": "text", "size": ["S", "M", "L"]}
OUTCOME = None  # step 2: a column to hold out, and to compare the segments on in step 7
FEATURES = None  # step 2: a list of the columns to cluster on; None lets Segmenter choose
LEAVE_OUT = []  # step 2: columns that do not bear on your question, or that leak the outcome
KEEP = []  # step 2: columns to use although Segmenter leaves them out
REDUCE_SKEW = True  # step 2: False clusters skewed numbers without a transformation
K = None  # step 3: the number of segments; None lets Segmenter choose
METHOD = "auto"  # step 3: or "latent_class", "kprototypes" or "pam"
NAMES = {}  # step 6: your names for the segments, such as {0: "Regulars"}
NEW_FILE = None  # step 9: a file of new rows to label, such as "next-month.csv"
FINAL = False  # True, once the rest is settled, shows the outcome and keeps the files

# %%
from html import escape
from tempfile import TemporaryDirectory
from textwrap import fill

import numpy as np
import pandas as pd
from IPython.display import HTML, display
from sklearn.metrics import adjusted_rand_score, r2_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

from helpers import (
    PALETTE,
    PAM,
    Segmenter,
    bar_plot,
    line_plot,
    load_penguins,
    load_segmenter,
    quiz,
    show,
)
from helpers.datasets.dataset import DATA
from helpers.studies.project import encode_numeric, find_data_file, find_output_prefix

if MY_FILE is None:  # the decisions for the example
    OUTCOME, FINAL = "species", True
    LEAVE_OUT = LEAVE_OUT or ["island", "sex", "year"]

# %% [markdown]
# ## Step 1: Read the file
#
# `read_table` reads CSV, TSV, xlsx and Parquet files. If a file is ambiguous, as the date
# 03/04/2020 is, it stops and names the option that you need. Put the value of `kinds=` in `KINDS`,
# and any other option in `READING`. Read its warnings too: they report what it changed or left out.
# [Your own data](../docs/own-data.md) has the details.

# %%
from helpers import describe_columns, read_table, save_labels

path = find_data_file(MY_FILE or DATA / "penguins.csv")
table = read_table(path, kinds=KINDS, **READING)
new_rows = table.tail(5)  # until NEW_FILE names a file
if MY_FILE is None:  # the example treats the survey's last year as new rows
    new_rows = table[table["year"] == 2009].dropna(subset="body_mass_g")
    table = table[table["year"] < 2009]

print(f"{path.name}: we analyse {len(table):,} rows and {table.shape[1]} columns.")
numbers = table.select_dtypes("number")
describe_columns(table).assign(minimum=numbers.min(), maximum=numbers.max())

# %% [markdown]
# Check three things before you go on.
#
# - **The number of rows** is what you expected.
# - **Each variable type** (`kind`) is right, since it decides how values are compared. A postcode
#   is nominal even if it is written in digits. Sizes or grades in words are ordinal only if you
#   list their levels. Change either in `KINDS`.
# - **Missing values are read as missing.** An impossible minimum or maximum, such as an age of
#   -999, is usually a code for "unknown". List it under `"missing"` in `READING`.
#
# A `note` marks a doubtful column, such as an identifier, a number that may be a category code, or
# one with an extreme outlier.

# %% [markdown] tags=["slide"]
# ## Step 2: Give each column a role
#
# The features define what "similar" means, so no later step matters as much. Put your question into
# one sentence, and use the columns that answer it.
#
# **Penguins.** The question is: *what body types are there?*

# %% [markdown] tags=["predict"]
# **Predict.** Suppose that we ignore the question, and ask PAM for four clusters of penguins on the
# four measurements, the island and the sex. What will the clusters follow? (The next cell uses the
# penguins, whatever your file.)

# %% tags=["answer"]
penguins = load_penguins().frame.dropna()
all_column_labels = PAM(4, random_state=0).fit_predict(penguins.drop(columns=["species", "year"]))
by_category = pd.crosstab(all_column_labels, [penguins["island"], penguins["sex"]])
by_category.rename_axis("cluster")

# %% [markdown] tags=["answer"]
# **Penguins.** No cluster mixes the sexes, and two come from Biscoe alone. The clusters restate
# columns that we had already. So the example leaves out `island` and `sex`, and also the year of
# the survey.

# %% [markdown]
# Name your features in `FEATURES`, or list the columns that you do not want in `LEAVE_OUT`. Always
# leave out these two, which no rule can detect reliably:
#
# - a column that causes **target leakage**, because it is a consequence of the outcome, as the
#   amount of a claim is of having claimed;
# - the labels of an earlier clustering.
#
# The next cell makes all the choices of steps 2 to 6, in a few seconds. Until `FINAL` is true,
# `Segmenter` does not even receive the outcome. The segments are the same either way.

# %% tags=["slide"]
for name in [*LEAVE_OUT, *KEEP, *([] if OUTCOME is None else [OUTCOME])]:
    if name not in table:
        raise ValueError(f"Your settings name {name!r}, but the columns are {list(table)}.")

outcome_name = OUTCOME if FINAL else None
inputs = table.drop(columns=list({*LEAVE_OUT, OUTCOME} - {outcome_name, None}))
segmenter = Segmenter(K or "auto", METHOD, FEATURES, outcome_name, reduce_skew=REDUCE_SKEW)
segmenter.fit(inputs)
if restored := [name for name in KEEP if name not in segmenter.features_]:
    segmenter.set_params(features=[*segmenter.features_, *restored]).fit(inputs)
segmenter.columns_

# %% [markdown]
# The `role` is "feature", or the reason why the column is not one. Unless you set `FEATURES`,
# `Segmenter` leaves out identifiers, free text, nearly empty columns, duplicates and **noise**: a
# unimodal column that is independent of all the others, and so cannot help to form groups. To use
# one anyway, list it in `KEEP`.
#
# `transformed` marks a skewed number whose tail was compressed, much as a logarithm would (lesson
# 5). All numbers are then standardised. Rows with missing values are clustered on the values that
# they have.

# %% [markdown] tags=["slide"]
# ## Step 3: Choose k against a null model
#
# Every method returns clusters, whether or not there are any. So `Segmenter` runs the test of
# `compare_with_null` (lesson 12). It clusters your table, and 20 samples from a **null model**: one
# population with your table's skew, correlations and category frequencies.

# %% tags=["slide", "hide-input"]
series_names = {"": "This table", "_null": "Null model, mean", "_null_high": "Null model, largest"}
silhouettes = pd.DataFrame(
    {name: segmenter.scores_[f"silhouette{suffix}"] for suffix, name in series_names.items()}
)
figure = line_plot(
    silhouettes.melt(var_name="series", ignore_index=False).reset_index(),
    "k",
    "value",
    by="series",
    colours=dict(zip(silhouettes, [PALETTE[0], "#555555", "#AAAAAA"], strict=True)),
    title="Is the silhouette higher than that of one population?",
    xlabel="Number of segments, k",
    ylabel="Mean silhouette",
    legend="",
)
figure.axes[0].set_xticks(silhouettes.index)
figure.axes[0].update_datalim([(segmenter.n_clusters_, 0)])
figure.axes[0].autoscale_view()
show(figure, alt="The mean silhouette against k, for the table and for samples of its null model.")

# %%
k = segmenter.n_clusters_
print(f"k = {k}, method = {segmenter.method_!r}, overall p-value = {segmenter.p_value_:.3f}")
segmenter.scores_[["silhouette", "silhouette_null_high", "n_groups", "p_value", "stability"]].round(
    3
)

# %% [markdown]
# The test uses the silhouette, and the depth of the density valleys between clusters. `n_groups`
# counts the groups that such valleys separate. A `p_value` of 0.05 or less is evidence against one
# population. It is adjusted for trying every k, and with 20 samples it cannot be below 1/21 =
# 0.048. A silhouette only slightly above the null model's is not enough.
#
# - **k.** If the test finds groups, their number is tried first. Otherwise the values of k are
#   tried in order of silhouette. A k with separated segments (step 5) is kept if it is among the
#   first three, and otherwise the first k with stable segments. `stability` is that of the weakest
#   segment, and NaN where the chosen method was not tried. If your purpose needs another number,
#   set `K`, and report that you did. Only that k is then tested.
# - **Method.** The default is a latent class model, a mixture (lesson 10) for numbers and
#   categories. It is replaced by k-prototypes, which is k-means for mixed types, if that and PAM
#   agree much better with each other than with it. Lesson 15 teaches both. Set `METHOD` to choose.
#   All three look for compact groups; for long or nested shapes, see lesson 10.
#
# **Penguins.** The silhouette is above the null model's at every k, but the test finds only two
# groups. Larger values of k divide these two further, and can be significant because they still
# contain that one division.

# %% [markdown] tags=["slide"]
# ## Step 4: Test the stability
#
# First vary the rows. A segment's `stability` is its mean Jaccard similarity to its best match in
# 20 bootstrap resamples. From 0.75 up it counts as stable.

# %% tags=["slide"]
segmenter.segments_.round(2)

# %% [markdown]
# Segments are numbered from the largest down. Read them one at a time: a segmentation can have two
# stable segments and a third that dissolves. Stability also depends on the number of rows, as
# lesson 12's insurance segments showed: they are stable with 10,000 policies, but not with 1,000.
# `Segmenter` runs the test and the bootstrap on at most 1,000 random rows. If it finds the segments
# of a much larger table unstable, try `bootstrap_stability` on all the rows, and report both
# results.
#
# The bootstrap does not question your choice of columns, so add a **sensitivity analysis**. Take
# the three features with the largest proportion of their variance between the segments. Drop each
# in turn, cluster up to 500 rows again, and compare the labels by the adjusted Rand index (ARI).

# %%
labels = pd.Series(segmenter.labels_, table.index)
labels = labels[labels >= 0]  # a row with no value in any feature has -1
sample = table.loc[labels.sample(min(len(labels), 500), random_state=0).index, segmenter.features_]


def compute_agreement_without(feature):
    others = sample.drop(columns=[feature])
    model = Segmenter(k, segmenter.method_, list(others), reduce_skew=REDUCE_SKEW)
    try:
        return adjusted_rand_score(labels[sample.index], model.fit_predict(others))
    except ValueError as error:  # the other features cannot form k segments
        print(f"Without {feature}: {error}")
        return np.nan


sensitivity = segmenter.feature_importances_.nlargest(3).to_frame("variance between segments")
sensitivity["ARI without it"] = [compute_agreement_without(name) for name in sensitivity.index]
sensitivity.round(2)

# %% [markdown]
# An ARI near 1 means that the other features give the same segments. An ARI near 0 means that the
# segments rest on that one column, or are unstable anyway.
#
# **Penguins.** Both segments return in the resamples, and they survive the loss of any of these
# measurements.

# %% [markdown] tags=["predict"]
# ## Step 5: State the verdict
#
# **Predict.** We ask for two segments in one long cloud of points, which has no groups. Will they
# be stable? Will their silhouette be low? (The next cell uses that cloud, whatever your file.)

# %% tags=["answer"]
rng = np.random.default_rng(0)
cloud = rng.normal(size=(300, 1)) + rng.normal(0, 0.2, (300, 3))
cloud_segmenter = Segmenter(2, "kprototypes").fit(cloud)
print("Verdict:", cloud_segmenter.verdict_)
cloud_segmenter.scores_[["stability", "silhouette", "silhouette_null_high", "p_value"]].round(2)

# %% [markdown] tags=["answer"]
# The cloud's halves are stable, since it is cut at the same place every time, and their silhouette
# is above 0.5. But samples of the null model score as high. Neither stability nor a high silhouette
# shows that there are groups.

# %% [markdown] tags=["slide"]
# - **Separated:** the segments are stable, the test is significant at this k, and density valleys
#   lie between them. You may say: the rows fall into distinct groups.
# - **Repeatable:** the segments are stable. You may say: the same segments return, but they may be
#   parts of one population.
# - **Constructed:** a segment has a stability below 0.75. You may say: this is one convenient
#   partition among several.
#
# Segments that only restate the categories of one or two columns are not "separated", unless the
# other columns show the same separation. Here is the verdict on your table.

# %% tags=["slide"]
print(f"The {k} segments are {segmenter.verdict_}.\n")
print(fill(segmenter.explanation_, 90))

# %% [markdown]
# You cannot override the verdict, but you may claim less. Do so if several columns record one fact,
# such as having no contract, and the profile in step 6 shows that the segments are only that fact.
#
# Many real tables are only "repeatable" or "constructed". Such segments can still be useful, as
# clothing sizes are, provided that nobody takes them for natural groups. If you try other features
# or methods, report every attempt: the p-value allows for the search over k, but not for yours.
#
# ## Step 6: Describe and name the segments
#
# Each automatic name lists traits that are true of most of the segment's rows. Compare it with the
# profile, which gives medians and proportions in the table's own units. Then put better names in
# `NAMES`.

# %% tags=["slide"]
if unknown := set(NAMES) - set(range(k)):
    raise ValueError(f"NAMES has the keys {unknown}, but the segments are 0 to {k - 1}.")
segmenter.names_ = [NAMES.get(number, name) for number, name in enumerate(segmenter.names_)]
segments = labels.map(dict(enumerate(segmenter.names_)))
with pd.option_context("display.max_rows", 200):
    display(segmenter.profile_.round(2))

# %% [markdown]
# The profile describes the segments but cannot confirm them, because they were made to differ on
# these features. A good name says what the rows are like. It does not guess at motives, and if the
# rows are people, it is one that you could say to them. Segment numbers can change with the
# settings, so check `NAMES` after each change.
#
# **Penguins.** The smaller segment has long flippers, a heavy body and a shallow bill. "Large,
# shallow-billed" would be a good name for it.

# %% [markdown] tags=["slide"]
# ## Step 7: Compare with a baseline on the outcome
#
# Only now do we look at the outcome. If you adjust the features or k until this step looks good,
# the outcome has helped to make the segments, and is no longer a test of them.

# %% tags=["slide"]
if outcome_name is None:
    print("This step needs an OUTCOME, and FINAL = True.")
else:
    display(segmenter.outcome_.round(2))

# %% [markdown]
# Differences between segments are not enough: a simpler grouping may do as well. As in lesson 13,
# we predict each row's outcome by the mean of its group in the *other* rows, here by five-fold
# cross-validation. The score is $R^2$, which is 1 for perfect predictions and about 0 for the
# overall mean. A nominal outcome is scored through its indicator variables. There are two
# baselines, each a decision tree with k leaves: one on the best single feature, and one on all the
# features.


# %%
def compute_held_out_r2(predictors, target):
    tree = DecisionTreeRegressor(max_leaf_nodes=k, min_samples_leaf=3, random_state=0)
    folds = KFold(5, shuffle=True, random_state=0)
    encoded = encode_numeric(predictors.loc[target.index]).assign(constant=1)
    predictions = cross_val_predict(tree, encoded, target, cv=folds)
    return r2_score(target, predictions, multioutput="variance_weighted")


r2_scores = None
if outcome_name is not None:
    outcome = table.loc[segments.index, [outcome_name]].replace([np.inf, -np.inf], np.nan).dropna()
    target = encode_numeric(outcome.sample(min(len(outcome), 5000), random_state=0))
    if len(target) < 20 or target.nunique().max() < 2:
        print("The outcome is constant, or has under 20 values: too little for a comparison.")
    else:
        X = table[segmenter.features_]
        single_scores = pd.Series({name: compute_held_out_r2(X[[name]], target) for name in X})
        r2_scores = pd.Series(
            {
                "Segments": compute_held_out_r2(segments.to_frame(), target),
                f"Tree on {single_scores.idxmax()}": single_scores.max(),
                "Tree on all features": compute_held_out_r2(X, target),
            }
        )

# %% tags=["slide", "hide-input"]
if r2_scores is not None:
    figure = bar_plot(
        r2_scores,
        number_format=".2f",
        title=f"How well do {k} groups predict the outcome?",
        xlabel="R² on held-out rows",
        ylabel="Grouping",
    )
    show(figure, alt=f"Bar chart of held-out R²: {r2_scores.round(2).to_dict()}.")

# %% [markdown]
# The trees were fitted to the outcome, and the segments never saw it, so the trees usually win.
# (Picking the best of many single features also favours that baseline a little.) Segments that come
# close to them summarise what matters for this outcome. Segments near 0 say nothing about it, even
# if they are separated. If predicting one outcome is your only purpose, use a supervised model.
#
# **Penguins.** The large penguins are the Gentoos, and the segments predict the species as well as
# either tree. The other segment holds both Adélies and Chinstraps: these measurements show two
# body types more clearly than three species.

# %% [markdown] tags=["slide"]
# ## Step 8: Save the report, the model and the labels
#
# A final run on your own file saves three files beside it. Each run takes the next free number, so
# nothing is ever overwritten. Other runs write to a temporary directory.

# %% tags=["slide"]
temporary_directory = TemporaryDirectory()
is_kept = MY_FILE is not None and FINAL
prefix = find_output_prefix(path.parent if is_kept else temporary_directory.name, path.stem)
label_column = "my_segment"
while label_column in table:
    label_column += "_new"

report_path = segmenter.write_report(f"{prefix}.html", title=f"Segments of {path.name}")
model_path = segmenter.save(f"{prefix}.json")
labels_path = save_labels(table, segments, f"{prefix}.csv", name=label_column)
print(f"{report_path.name}, {model_path.name} and {labels_path.name}")
print(f"are in {prefix.parent.resolve()}." if is_kept else "are temporary.")

# %% [markdown]
# The CSV file holds your rows, in their order, with one more column. The report is one page that
# opens in any browser. It shows a few real rows, so check them before you share it.

# %% tags=["hide-input"]
page = escape(report_path.read_text(encoding="utf-8"))
HTML(
    f'<div><iframe title="Report" sandbox srcdoc="{page}" width="100%" height="600"></iframe></div>'
)

# %% [markdown] tags=["slide"]
# ## Step 9: Label new rows
#
# New rows need no new clustering. The saved model holds the transformations and the segments, so
# the next cell would also work in another notebook, months later.

# %% tags=["slide"]
if NEW_FILE is not None:
    new_rows = read_table(find_data_file(NEW_FILE), kinds=KINDS, **READING)

saved_model = load_segmenter(model_path)
new_labels = pd.Series(saved_model.predict(new_rows), new_rows.index)
new_segments = new_labels.map(dict(enumerate(saved_model.names_)))
pd.DataFrame(
    {"fitted rows": segments.value_counts(), "new rows": new_segments.value_counts()}
).fillna(0).astype(int)

# %%
if NEW_FILE is not None:
    new_prefix = find_output_prefix(prefix.parent, find_data_file(NEW_FILE).stem)
    new_path = save_labels(new_rows, new_segments, f"{new_prefix}.csv", name=label_column)
    print(f"The new rows and their segments are in {new_path.name}.")
elif MY_FILE is not None:
    print("These were the last five rows of your table. Set NEW_FILE to label new ones.")
temporary_directory.cleanup()

# %% tags=["remove-cell"]
assert (by_category["Biscoe"].sum(axis=1) == by_category.sum(axis=1)).sum() == 2
assert (pd.crosstab(all_column_labels, penguins["sex"]).min(axis=1) == 0).all()
cloud_scores = cloud_segmenter.scores_.loc[2]
assert cloud_segmenter.verdict_ == "repeatable"
assert 0.5 < cloud_scores["silhouette"] < cloud_scores["silhouette_null_high"] + 0.02
if MY_FILE is None:
    assert k == 2 and segmenter.verdict_ == "separated"
    assert (silhouettes["This table"] > silhouettes["Null model, largest"]).all()
    assert (segmenter.scores_["p_value"] <= 0.05).sum() > 1
    assert segmenter.scores_["n_groups"].max() == 2
    assert min(segmenter.segments_["stability"].min(), sensitivity["ARI without it"].min()) > 0.75
    medians = X.groupby(labels).median().diff().iloc[1]
    assert min(medians["flipper_length_mm"], medians["body_mass_g"], -medians["bill_depth_mm"]) > 0
    assert adjusted_rand_score(labels, table.loc[labels.index, "species"] == "Gentoo") > 0.95
    assert r2_scores.max() - r2_scores["Segments"] < 0.03
    assert abs((new_labels == 1).mean() - (labels == 1).mean()) < 0.05

# %% [markdown]
# `predict` matches the features by name, and ignores other columns. It warns about unseen
# categories, and about numbers far outside the fitted range. Many such warnings, or a large change
# in the segments' proportions, indicate **data drift**: it may be time to fit again.
#
# **Penguins.** The birds of 2009, which the model never saw, divide in about the same proportions.
#
# The report gives the evidence. A reader needs three more things, which only you can write: the
# question, and why these features answer it; what you would do differently for each segment; and
# the limits. Say which rows the file lacks, what else you tried, and whether the segments are a
# proxy for a sensitive attribute (lesson 13).

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - The question chooses the features, and the features decide the segments.
# - Keep identifiers, the outcome and its consequences out of the features.
# - Choose k by a rule that you fixed beforehand, against a null model.
# - Vary the rows and the columns. Stable segments need not be separated.
# - "There are no distinct groups here" is a finding.
# - Judge usefulness on held-out rows, against a simple baseline.
# - Save the model, and label new rows with it.

# %% [markdown]
# ## Check your understanding

# %%
quiz(14)

# %% [markdown]
# Now make a segmentation of your own in [the exercises](../exercises/14_capstone.ipynb).
#
# ## Further reading
#
# - Hennig (2015), [Clustering strategy and method selection](https://arxiv.org/abs/1503.02059), in
#   the *Handbook of Cluster Analysis*. Each decision of this lesson, tied to the aim of the
#   analysis.
# - Dolnicar, Grün and Leisch (2018),
#   [*Market Segmentation Analysis*](https://doi.org/10.1007/978-981-10-8818-6), Springer, open
#   access. Our three verdicts follow its natural, reproducible and constructive segmentation.
# - von Luxburg, Williamson and Guyon (2012),
#   [Clustering: Science or Art?](https://proceedings.mlr.press/v27/luxburg12a.html), *PMLR* 27,
#   65–79. Why a clustering has to be judged by what it is for.
