"""The one rule that aligns labels with the rows of a table, and the one meaning of noise."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

#: The label of a row that belongs to no cluster.
NOISE = -1
#: HDBSCAN labels rows with infinite values -2, and rows with missing values -3. Labels are often
#: converted to text for a legend.
_NOISE_LABELS = frozenset({NOISE, -2, -3, "-1", "-2", "-3"})


class EncodedLabels(NamedTuple):
    """One cluster code for each row, and the cluster name of each code."""

    codes: NDArray[np.intp]  #: indices into `names`, or `NOISE`
    names: pd.Index  #: the labels that occur, without noise: sorted, or in categorical order


def align_labels(
    labels: Any, table: Any, name: str = "labels", *, allow_missing: bool = False
) -> pd.Series:
    """Return `labels` in the row order of `table`, with its index.

    An array or a list is matched by position. A Series is matched by its index. Where position and
    index disagree and either could be meant, this raises a ValueError.

    `table` is a DataFrame, a Series, an array or a `range` of the rows. With `allow_missing`, a
    label may be missing, and a Series may cover only some of the rows.
    """
    has_index = isinstance(table, pd.DataFrame | pd.Series)
    index = table.index if has_index else pd.RangeIndex(len(table))
    if isinstance(labels, pd.Series):
        aligned = _align_series(labels, index, has_index, name, allow_missing)
    else:
        if hasattr(labels, "to_pandas"):  # polars and Arrow
            labels = labels.to_pandas()
            labels = getattr(labels, "array", labels)
        _validate_shape(np.shape(labels), len(index), name)
        aligned = pd.Series(labels, index=index, copy=False)
    if not allow_missing and aligned.hasnans:
        raise ValueError(
            f"{name} is missing for {aligned.isna().sum():,} of {len(index):,} rows. Leave those "
            f"rows out, or label them {NOISE} (noise)."
        )
    return aligned


def encode_labels(labels: Any, table: Any, name: str = "labels") -> EncodedLabels:
    """Align `labels` as `align_labels` does, and number the clusters from 0."""
    if type(labels) is np.ndarray and labels.dtype.kind in "iu":  # avoids the overhead of pandas
        _validate_shape(labels.shape, len(table), name)
        uniques = np.unique(labels)
        codes = uniques.searchsorted(labels)
    else:
        codes, index = pd.factorize(align_labels(labels, table, name), sort=True)
        uniques = np.asarray(index)
    names = pd.Index(uniques)
    if _NOISE_LABELS.isdisjoint(uniques.tolist()):
        return EncodedLabels(codes, names)
    is_cluster = np.array([label not in _NOISE_LABELS for label in names.tolist()], dtype=bool)
    return EncodedLabels(
        np.where(is_cluster, is_cluster.cumsum() - 1, NOISE)[codes], names[is_cluster]
    )


def _validate_shape(shape: tuple[int, ...], row_count: int, name: str) -> None:
    if shape != (row_count,):
        raise ValueError(
            f"{name} must hold one label for each of the {row_count:,} rows, got shape {shape}. "
            "Labels for some of the rows need their index: pd.Series(labels, index=rows.index)."
        )


def _is_positional(index: pd.Index) -> bool:
    """Return whether `index` is 0, 1, ..., so that it says no more than the positions."""
    return index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))


def _align_series(
    labels: pd.Series, index: pd.Index, has_index: bool, name: str, allow_missing: bool
) -> pd.Series:
    if labels.index.equals(index):
        return labels
    if not (allow_missing and len(labels) < len(index)):
        _validate_shape(labels.shape, len(index), name)
    is_same_length, has_default_index = len(labels) == len(index), _is_positional(labels.index)
    is_known = labels.index.isin(index)
    is_matchable = is_known.all() and labels.index.is_unique and index.is_unique

    # One side has no meaningful index, and the other's values cannot be its positions.
    if (
        is_same_length
        and not is_matchable
        and (
            not has_index
            or (has_default_index and not is_known.any() and index.dtype.kind not in "iuf")
        )
    ):
        return labels.set_axis(index)
    by_position = (
        f"pd.Series({name}.to_numpy(), index=rows.index), where rows is the clustered table"
    )
    if not is_matchable:
        cause = (
            "has duplicates, or the table's index has"
            if is_known.all()
            else f"has {labels.index[~is_known][:3].tolist()}, which the table's index lacks"
        )
        raise ValueError(
            f"The index of {name} {cause}, so it cannot identify the rows. To match by position, "
            f"pass {by_position}."
        )
    if not is_same_length:
        labels = labels.convert_dtypes()  # missing values would turn integers into floats
    aligned = labels.reindex(index)
    could_be_positional = has_default_index or (is_same_length and not has_index)
    # A shorter Series numbered from 0 may be pd.Series(model.labels_) of any subset of the rows.
    if could_be_positional and not (is_same_length and aligned.array.equals(labels.array)):
        by_index = f"{name}.reindex(table.index)" if has_index else f"{name}.sort_index()"
        by_position = f"{name}.to_numpy()" if is_same_length else by_position
        raise ValueError(
            f"The position and the index of {name} disagree about its rows, and either could be "
            f"meant. To match by index, pass {by_index}. To match by position, pass {by_position}."
        )
    return aligned
