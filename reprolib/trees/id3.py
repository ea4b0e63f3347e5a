"""ID3, as in sections 1.2 and 1.3 of Xu and Li (2013)."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import infer_dtype
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from reprolib.decisions.bayes import min_error_action
from reprolib.inputs.arrays import Floats, Integers, check_count
from reprolib.inputs.estimators import read_features, read_target
from reprolib.inputs.frames import Table
from reprolib.inputs.schema import MISSING, Categorical, Schema
from reprolib.trees.growth import grow
from reprolib.trees.rules import Condition, Rule, Rules, class_shares, short_number
from reprolib.trees.tree import AT_MOST, LEAF


def _integer_columns(table: pd.DataFrame, schema: Schema) -> dict[int, tuple[int, Floats]]:
    """The position and the values of each slot whose categories are plain integers."""
    return {
        slot: (position, known.to_numpy(dtype=np.float64))
        for slot, (position, known) in enumerate(schema.categories.items())
        if infer_dtype(known) == "integer"
        and not isinstance(table.iloc[:, position].dtype, pd.CategoricalDtype)
    }


def _numbers(column: "pd.Series[Any]") -> Floats:
    """A column as floats, with NaN for whatever is not a number."""
    numbers = pd.to_numeric(column.astype(object), errors="coerce")
    return numbers.to_numpy(dtype=np.float64, na_value=np.nan)


class ID3Classifier(ClassifierMixin, BaseEstimator):
    """A decision tree that tests, at each node, the column of greatest information gain (eq. 3).

    A column of categories makes a branch for each value. A continuous one is cut half way between
    two values, and may be cut again further down. Missing values take a branch of their own. A
    node is a leaf when it is pure, or when no column tells its rows apart; a gain of zero does
    not stop growth, and nothing is pruned. A row for which a node has no branch gets that node's
    majority, unless its value is a number in a column of integers: see `integer_categories`.

    Gains within 1e-12 tie: the first column wins, and its lowest threshold. Of classes that tie at
    a node, the commonest at its parent wins, and so on; at the root, the first in ``classes_``.

    Parameters
    ----------
    max_depth : int, optional
        The most conditions in a rule. 0 gives a single leaf.
    categorical : column names or positions, a mask, or "all", optional
        The numeric columns that are categories, without any order. Text, booleans and
        categoricals always are.
    integer_categories : int
        Without `categorical`, a column of integers with at most this many values makes a branch
        for each. It keeps its order: a number that has no branch at a node takes that of the
        nearest value, or the lower of two.

    Attributes
    ----------
    classes_ : ndarray, shape (classes,)
        The sorted classes.
    schema_ : Schema
        Which columns were read as categories.
    tree_ : Tree
        The nodes, as arrays; `rules` gives them in readable form.

    See Also
    --------
    information_gain : The gain of one column.
    ContextTreeClassifier : A tree whose shape is fixed in advance, as a chain.

    Examples
    --------
    >>> import pandas as pd
    >>> import reprolib as rl
    >>> X = pd.DataFrame({"sky": ["sun", "sun", "rain", "rain"], "heat": [20.0, 35.0, 19.0, 21.0]})
    >>> model = rl.ID3Classifier().fit(X, ["go", "stay", "stay", "stay"])
    >>> print(model.rules())
    if sky = rain then stay (2 of 2)
    if sky = sun and heat <= 27.5 then go (1 of 1)
    if sky = sun and heat > 27.5 then stay (1 of 1)
    >>> model.predict_proba(pd.DataFrame({"sky": ["fog"], "heat": [15.0]})).tolist()
    [[0.25, 0.75]]
    """

    def __init__(
        self,
        max_depth: int | None = None,
        categorical: Categorical = None,
        integer_categories: int = 10,
    ) -> None:
        self.max_depth = max_depth
        self.categorical = categorical
        self.integer_categories = integer_categories

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Table, y: ArrayLike) -> Self:
        """Grow the tree.

        Parameters
        ----------
        X : DataFrame or array of shape (n, d)
            Text, categories or numbers. Values may be missing.
        y : array of shape (n,)
            The class of each row.

        Returns
        -------
        ID3Classifier
            This classifier, fitted.

        Examples
        --------
        >>> import reprolib as rl
        >>> len(rl.ID3Classifier().fit(*rl.load_dataset("weather_nominal")).rules())
        5
        """
        if self.max_depth is not None:
            check_count(self.max_depth, "max_depth", 0)
        check_count(self.integer_categories, "integer_categories", 0)
        if type(X) is np.ndarray:
            X = np.asfortranarray(X)  # it is read a column at a time
        table = read_features(self, X, fitting=True)
        labels, classes = read_target(y, len(table))
        schema = Schema.learn(table, self.categorical, self.integer_categories)
        order = np.argsort([*schema.categories, *schema.continuous])
        self.tree_ = grow(*schema.encode(table), labels, order, self.max_depth)
        self.classes_, self.schema_ = classes, schema
        self._integers = _integer_columns(table, schema) if self.categorical is None else {}
        return self

    def _reach(self, table: pd.DataFrame) -> Integers:
        """The node where each row stops. An integer without a branch takes the nearest one."""
        tree, (codes, values) = self.tree_, self.schema_.encode(table)
        reached, rows = np.zeros(len(table), dtype=np.intp), np.arange(len(table))
        while len(rows):
            reached[rows] = stops = tree.reach(codes, values, rows, reached[rows])
            tested = tree.slot[stops]
            for slot in self._integers.keys() & np.unique(tested[tested != LEAF]).tolist():
                position, known = self._integers[slot]
                stopped = rows[tested == slot]
                numbers = _numbers(table.iloc[stopped, position])
                nearest = tree.nearest_child(reached[stopped], numbers, known)
                reached[stopped] = np.where(np.isnan(numbers), reached[stopped], nearest)
            rows = rows[reached[rows] != stops]
        return reached

    def predict_proba(self, X: Table) -> Floats:
        """The share of each class among the training rows at the node where each row stops.

        The winner of a tie leads by 1e-9. The leaves of a full tree are mostly pure, so limit
        `max_depth` if the probabilities matter.

        Parameters
        ----------
        X : DataFrame or array of shape (n, d)
            New rows, with the columns that were fitted.

        Returns
        -------
        ndarray of shape (n, classes)
            In the order of ``classes_``.

        Examples
        --------
        >>> import reprolib as rl
        >>> X, y = rl.load_dataset("weather_nominal")
        >>> rl.ID3Classifier(max_depth=1).fit(X, y).predict_proba(X[:1]).tolist()
        [[0.6, 0.4]]
        """
        table = read_features(self, X, fitting=False)
        nodes, node = np.unique(self._reach(table), return_inverse=True)
        return class_shares(self.tree_.counts[nodes], self.tree_.majority(nodes))[node]

    def predict(self, X: Table) -> NDArray[Any]:
        """The most probable class of each row.

        Parameters
        ----------
        X : DataFrame or array of shape (n, d)
            New rows, with the columns that were fitted.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> import reprolib as rl
        >>> model = rl.ID3Classifier().fit([[0], [1], [2], [3]], ["low", "low", "low", "high"])
        >>> model.predict([[1], [8]]).tolist()
        ['low', 'high']
        """
        choice = min_error_action(self.predict_proba(X))
        return np.asarray(self.classes_[choice])

    def rules(self) -> Rules:
        """The tree as a tuple of `Rule`, one for each leaf, depth first.

        A rule has `conditions` (each a `column`, an `operator` and a `value`), the class `label`,
        and the training rows' `counts` by class. Each training row meets exactly one rule. A new
        row may meet none, since a branch that no training row took has no leaf. Print the result,
        or call its `to_frame`.

        Returns
        -------
        Rules

        Examples
        --------
        >>> import reprolib as rl
        >>> rules = rl.ID3Classifier().fit([["a"], ["a"], ["b"]], ["yes", "yes", "no"]).rules()
        >>> rules[0].conditions, rules[0].label, rules[0].counts
        ((Condition(column=0, operator='=', value='a'),), 'yes', {'no': 0, 'yes': 2})
        >>> rules.to_frame()
             conditions class  rows  correct
        rule
        1        x0 = a   yes     2        2
        2        x0 = b    no     1        1
        """
        check_is_fitted(self)
        tree, classes = self.tree_, self.classes_.tolist()
        nodes = np.arange(len(tree.parent))
        winners, counts = tree.majority(nodes).tolist(), tree.counts.tolist()
        children = tree.parent.searchsorted(np.arange(len(nodes) + 1)).tolist()
        leads_to = self._conditions()
        rules = []
        waiting: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
        while waiting:
            node, path = waiting.pop()
            if tree.slot[node] == LEAF:
                by_class = dict(zip(classes, counts[node], strict=True))
                rules.append(Rule(path, classes[winners[node]], by_class))
            for child in reversed(range(children[node], children[node + 1])):
                waiting.append((child, (*path, leads_to[child])))
        return Rules(rules)

    def _conditions(self) -> dict[int, Condition]:
        """The condition on the branch into each node but the root."""
        tree, schema = self.tree_, self.schema_
        names = [schema.names[p] for p in (*schema.categories, *schema.continuous)]
        known = [values.tolist() for values in schema.categories.values()]

        def condition(parent: int, branch: int) -> Condition:
            slot, cut = tree.slot[parent], float(tree.threshold[parent])
            if branch == MISSING:
                return Condition(names[slot], "is missing")
            if slot < len(known):
                value = known[slot][branch]
                return Condition(names[slot], "=", value, str(value) or "''")
            if cut == -np.inf:
                return Condition(names[slot], "is known")
            shown = short_number(cut, tree.slack[parent])
            return Condition(names[slot], "<=" if branch == AT_MOST else ">", cut, shown)

        return dict(enumerate(map(condition, tree.parent[1:], tree.branch[1:]), 1))
