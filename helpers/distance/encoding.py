"""Scaling the encoded columns of a table for the kernel, and later tables in the same way."""

from collections.abc import Collection, Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from helpers._utils.parallel import run_in_chunks
from helpers.distance.kernel import GOWER, Floats, Mask
from helpers.distance.metrics import parse_metric
from helpers.distance.weights import Weights, balance_columns, find_columns, parse_weights
from helpers.tables.conversion import Table, get_column_names, iterate_columns, select_columns
from helpers.tables.drift import validate_new_rows
from helpers.tables.schema import Values, fit_schema, get_columns_per_chunk, summarize_values

type ColumnNames = Collection[Any]


class EncodedTable(NamedTuple):
    """A table as the kernel reads it."""

    values: Floats  #: (columns, rows)
    has_missing: Mask  #: (columns,)


class DistanceEncoder:
    """Learns a table's schema, ranges and column weights for one metric."""

    def __init__(self, metric: str, weights: Weights = None, asymmetric: ColumnNames = ()) -> None:
        self.metric = parse_metric(metric)
        self._weights_option, self._asymmetric_names = weights, _to_list(asymmetric)
        if self.metric.formula != GOWER and (weights is not None or self._asymmetric_names):
            raise ValueError(f'weights and asymmetric need metric="gower", got "{metric}".')

    def fit_transform(self, table: Table, *others: Table) -> list[EncodedTable]:
        """Encode tables with the variable types of the first, and the ranges of all."""
        names = get_column_names(table)
        self.weights = parse_weights(self._weights_option, names)
        self.is_asymmetric = np.zeros(len(names), bool)
        self._asymmetric_indices = find_columns(self._asymmetric_names, names, "asymmetric")
        for index in self._asymmetric_indices:
            self.is_asymmetric[index] = True
        ignored = (self.weights == 0).nonzero()[0].tolist()
        self.schema, values = fit_schema(self._convert_binary_columns(table), ignored)
        self.is_nominal = self.schema.is_nominal | self.is_asymmetric
        if self.metric.formula != GOWER:
            self._validate_numeric(table)

        minimum, maximum = self.schema.minimum, self.schema.maximum
        all_values, missing_rates = [values], [self.schema.missing_rate]
        for other in others:
            other = select_columns(other, names, "Y", ignore_extra=False)
            all_values.append(self.schema.encode(self._convert_binary_columns(other)))
            other_minimum, other_maximum, missing_rate = summarize_values(all_values[-1], names)
            minimum, maximum = np.fmin(minimum, other_minimum), np.fmax(maximum, other_maximum)
            missing_rates.append(missing_rate)

        if isinstance(self._weights_option, str):
            pooled = np.hstack(all_values) if others else values
            self.weights = balance_columns(self.schema, pooled)
            self.schema.is_used = self.weights > 0
        #: The weights that the kernel uses. The largest is 1, the least distance between two codes.
        self.relative_weights = self.weights / self.weights.max()
        ranges = np.where(maximum > minimum, maximum - minimum, np.inf)
        with np.errstate(divide="ignore"):
            self._unit = np.where(self.is_nominal, 1, ranges / self.relative_weights)[:, None]
        self._origin = np.where(self.is_nominal, 0, minimum)[:, None]
        return list(map(self._scale, all_values, missing_rates, strict=True))

    def transform(self, table: Table, name: str = "X", *, report_drift: bool) -> EncodedTable:
        """Encode a later table with the fitted schema, ranges and weights."""
        table = self._convert_binary_columns(select_columns(table, self.schema.names, name))
        values = self.schema.encode(table)
        if report_drift and not self.metric.transform_rows:  # else the ranges do not matter
            return self._scale(values, validate_new_rows(self.schema, table, values))
        return self._scale(values, summarize_values(values, self.schema.names)[2])

    def _convert_binary_columns(self, table: Table) -> Table:
        """Convert asymmetric columns, and booleans under a numeric metric, to 0.0 and 1.0."""
        if self.metric.formula != GOWER and isinstance(table, pd.DataFrame):
            binary = [i for i, c in enumerate(iterate_columns(table)) if c.dtype.kind == "b"]
        else:
            binary = [i for i in self._asymmetric_indices if self.weights[i] > 0]
        if not binary:
            return table
        frame = pd.DataFrame(table, copy=False).copy(deep=False)
        for index in binary:
            frame.isetitem(index, _encode_binary(frame.iloc[:, index]))
        return frame

    def _validate_numeric(self, table: Table) -> None:
        for index, column in enumerate(self.schema.columns):
            if column.variable_type != "number":
                raise ValueError(
                    f"Column {column.name!r} is not numeric "
                    f"({pd.DataFrame(table).dtypes.iloc[index]}). Encode it as numbers, or use "
                    'metric="gower".'
                )

    def _scale(self, values: Values, missing_rate: Values) -> EncodedTable:
        """Scale each Gower column, in place, to span its weight. Nominal codes stay as they are."""

        def scale_chunk(start: int, stop: int) -> None:
            values[start:stop] -= self._origin[start:stop]
            values[start:stop] /= self._unit[start:stop]

        has_missing = missing_rate > 0
        if self.metric.formula == GOWER:
            run_in_chunks(scale_chunk, len(values), get_columns_per_chunk(values))
        elif has_missing.any():
            raise ValueError(
                f"Column {self.schema.names[has_missing.argmax()]!r} has missing values (NaN). "
                'Impute them, or use metric="gower", which leaves them out.'
            )
        elif self.metric.transform_rows:
            values += [[float(column.origin)] for column in self.schema.columns]
            return EncodedTable(self.metric.transform_rows(values), has_missing)
        return EncodedTable(values, has_missing)


def _to_list(names: Any) -> list[Hashable]:
    return [] if names is None else [names] if isinstance(names, str | int) else list(names)


def _encode_binary(column: pd.Series) -> Values:
    if isinstance(column.dtype, np.dtypes.BoolDType):
        return column.to_numpy(float)
    codes, uniques = column.array.factorize()
    levels = uniques.tolist()
    if invalid := [level for level in levels if level not in (0, 1)]:
        raise ValueError(
            f"Column {column.name!r} is listed in asymmetric, so it must hold True and False or 1 "
            f"and 0, got {invalid[0]!r}."
        )
    return np.array([*levels, np.nan], float).take(codes)
