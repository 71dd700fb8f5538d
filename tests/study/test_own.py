"""Whatever `cross_val_predict` takes gives the same decisions here."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import boundlib as bl
from boundlib.data.dataset import Distances
from boundlib.errors import InputError
from boundlib.estimator.own import OwnModel, cross_fit
from boundlib.workers import silent

RNG = np.random.default_rng(0)
CODES = RNG.integers(4, size=200)
X = RNG.normal(size=(200, 3)) + CODES[:, None]
WORDS = np.array(["red", "green", "blue", "grey"])
NUMBERS = pd.DataFrame(X, columns=["a", "b", "c"])
TABLE = NUMBERS.assign(colour=WORDS[(CODES + (RNG.random(200) < 0.2)) % 4])
TEXT = TABLE.assign(review="it was " + TABLE["colour"])
GROUPS = np.arange(200) // 5
SPLITS = list(KFold(3).split(X))
ENCODED = RNG.normal(size=(200, 2))  # noise, so that falling back on it shows
CATBOOST = {"iterations": 5, "verbose": 0, "allow_writing_files": False, "thread_count": 1, "random_seed": 0}
XGBOOST = XGBClassifier(n_estimators=5, n_jobs=1, enable_categorical=True)
READER = make_pipeline(TfidfVectorizer(), LogisticRegression())


def held_out(estimator, sources, labels, encoded=ENCODED, **options):
    classes, codes = np.unique(labels, return_inverse=True)
    found = cross_fit(estimator, sources, encoded, codes, tuple(classes.tolist()), SPLITS, 0, silent, **options)
    return classes[found.decisions], found


def picker(pick):
    return make_pipeline(FunctionTransformer(pick), LogisticRegression())


SAME = {
    "CatBoost": (CatBoostClassifier(**CATBOOST), NUMBERS, WORDS[CODES]),
    "CatBoost, booleans": (CatBoostClassifier(**CATBOOST), X, CODES > 1),
    "CatBoost, categories": (CatBoostClassifier(**CATBOOST, cat_features=("colour",)), TABLE, CODES),
    "XGBoost, booleans": (XGBOOST, NUMBERS, CODES > 1),
    "XGBoost, categories": (XGBOOST, TABLE.astype({"colour": "category"}), CODES),
    "LightGBM": (
        LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1),
        TABLE.astype({"colour": "category"}),
        WORDS[CODES],
    ),
    "named categories": (HistGradientBoostingClassifier(max_iter=3, categorical_features=["colour"]), TABLE, CODES),
    "columns by name": (picker(lambda table: table[["b"]]), TABLE, CODES),
    "columns of an array": (picker(lambda table: table[:, :1]), X, CODES),
    "polars' own methods": (picker(lambda table: table.select(pl.col("a"))), pl.from_pandas(TABLE), CODES),
    "a search round text": (GridSearchCV(READER, {"logisticregression__C": [1, 9]}, cv=2), TEXT["review"], CODES),
    "one against one": (SVC(decision_function_shape="ovo"), X, CODES),
    "weights by name": (LinearSVC(class_weight={"red": 9}), X, WORDS[CODES]),
    "sparse": (LogisticRegression(), sparse.csr_array(X), CODES),
    "a kernel": (SVC(kernel="precomputed"), X @ X.T, CODES),
}


@pytest.mark.parametrize("case", SAME)
def test_the_same_decisions_as_cross_val_predict(case):
    estimator, table, labels = SAME[case]
    decisions, found = held_out(estimator, [table], labels)
    assert list(decisions) == list(cross_val_predict(estimator, table, labels, cv=SPLITS).ravel())
    assert (found.scores.argmax(1) == found.decisions).mean() > 0.9


@pytest.mark.parametrize("names", [np.sort(WORDS), np.array(list("0123")), np.array([1, 2, 5, 9])])
def test_xgboost_takes_any_labels(names):
    assert list(held_out(XGBOOST, [X], names[CODES])[0]) == list(names[cross_val_predict(XGBOOST, X, CODES, cv=SPLITS)])


def test_a_files_labels_are_also_tried_as_numbers():
    estimator = LogisticRegression(class_weight={1: 1, 2: 1, 3: 1, 4: 9})
    right = cross_val_predict(estimator, X, CODES + 1, cv=SPLITS)
    assert list(held_out(estimator, [X], (CODES + 1).astype(str))[0]) == list(right.astype(str))


def test_a_text_pipeline_finds_its_column():
    right = cross_val_predict(READER, TEXT["review"], CODES, cv=SPLITS)
    assert list(held_out(READER, [NUMBERS, TEXT[["colour", "review"]]], CODES)[0]) == list(right)


def test_a_search_by_group_gets_the_groups():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 15]}, cv=GroupKFold(2))
    right = cross_val_predict(search, X, CODES, cv=SPLITS, params={"groups": GROUPS})
    assert list(held_out(search, [X], CODES, groups=GROUPS)[0]) == list(right)


def test_distances_reach_an_estimator_of_distances():
    right = cross_val_predict(KNeighborsClassifier(), X, CODES, cv=SPLITS)
    assert list(held_out(KNeighborsClassifier(metric="precomputed"), [Distances(cdist(X, X))], CODES)[0]) == list(right)


def test_encoded_columns_serve_only_where_the_table_cannot():
    tree = DecisionTreeClassifier(random_state=0)
    decisions, found = held_out(tree, [TABLE], CODES, encoded=X)
    assert (found.feed.way, list(decisions)) == ("encoded", list(cross_val_predict(tree, X, CODES, cv=SPLITS)))
    by_place = make_pipeline(make_column_transformer((OneHotEncoder(), [0])), tree)
    with pytest.raises(InputError, match="unknown categories"):
        held_out(by_place, [TABLE], CODES, encoded=np.ones((200, 2)))


def test_a_column_that_the_study_leaves_out_cannot_leak():
    table = pd.DataFrame({"record": CODES * 1000 + np.arange(200), "x": ENCODED[:, 0]})
    assert (held_out(DecisionTreeClassifier(), [table], CODES, hidden=["record"])[0] == CODES).mean() < 0.4


def test_the_second_classs_score_keeps_its_scale():
    for estimator, method in (LinearSVC(), "decision_function"), (LogisticRegression(), "predict_proba"):
        right = cross_val_predict(estimator, X, CODES > 1, cv=SPLITS, method=method).reshape(200, -1)[:, -1]
        np.testing.assert_allclose(held_out(estimator, [X], CODES > 1)[1].second, right, atol=1e-3)


def test_classes_in_another_order_than_the_alphabets():
    model = OwnModel.fit(LogisticRegression(), X, CODES, ("2", "9", "10", "100", "unseen"), 0)
    scores = pickle.loads(pickle.dumps(model)).scores(X)
    np.testing.assert_allclose(np.exp(scores[:, :4]), LogisticRegression().fit(X, CODES).predict_proba(X), atol=2e-3)
    assert (scores.argmin(1) == 4).all()


def test_a_failure_is_the_users_to_mend():
    with pytest.raises(InputError, match=r"LogisticRegression cannot.*'C' parameter"):
        held_out(LogisticRegression(C=-1), [X], CODES)


@pytest.fixture(scope="module")
def study():
    return bl.analyze({"sizes": pl.from_pandas(NUMBERS), "looks": TABLE[["colour"]]}, pl.Series(WORDS[CODES]))


def test_a_study_gives_the_error_of_cross_val_predict_on_its_folds(study):
    estimator = SAME["CatBoost, categories"][0]
    right = cross_val_predict(estimator, TABLE, WORDS[CODES], cv=study.folds()).ravel()
    assert study.redundancy(estimator).error.value == pytest.approx((right != WORDS[CODES]).mean())


def test_the_model_knows_its_columns_by_name(study):
    model = study.model()
    assert (model.n_features_in_, list(model.feature_names_in_)) == (4, list(TABLE))
    for table in pl.from_pandas(TABLE.iloc[:, ::-1]), TABLE.to_numpy(), TEXT:
        np.testing.assert_array_equal(model.predict_proba(table), model.predict_proba(TABLE))
    for table in TABLE.iloc[:, 1:], X:
        with pytest.raises(InputError, match="columns"):
            model.predict(table)
    assert not hasattr(clone(model), "n_features_in_")
