"""Cross-validated accuracy with no tuning. Every learner gets the same encoded columns."""

import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.measure import show
from benchmarks.workloads import public_file
from rosenblatt import PerceptronClassifier
from rosenblatt.features.dataset import Dataset
from rosenblatt.reading.opening import open_source
from rosenblatt.reading.options import FeatureOptions, ReadOptions

BUILT_IN = ["iris", "wine", "breast-cancer", "digits"]
PUBLISHED = {
    "adult.data": None,
    "banknote_authentication.csv": None,
    "heart_scale": None,
    "letter-recognition.data": "1",
    "penguins.csv": "species",
    "pima-indians-diabetes.csv": None,
    "Raisin_Dataset.xlsx": "Class",
    "seeds_dataset.txt": None,
    "SMSSpamCollection": "1",
    "sonar.csv": None,
    "spambase.data": None,
    "titanic.csv": "Survived",
    "winequality-red.csv": "quality",
}


def scores(data, target):
    dataset = Dataset.read(open_source(data, ReadOptions()), FeatureOptions(target=target))
    X, y = dataset.whole()
    words = not isinstance(X, np.ndarray) and X.shape[1] > 1000
    if not words and not isinstance(X, np.ndarray):
        X = X.toarray()
    logistic = LogisticRegression(max_iter=1000)
    logistic = logistic if words else make_pipeline(StandardScaler(), logistic)
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    learners = (PerceptronClassifier(), logistic, Perceptron())
    return [cross_val_score(each, X, y, cv=folds, error_score="raise").mean() for each in learners]


def main(_):
    warnings.simplefilter("ignore")
    results = {name: scores(name, None) for name in BUILT_IN}
    for name, target in PUBLISHED.items():
        if path := public_file(name):
            results[name] = scores(path, target)
    results["**Mean**"] = np.mean(list(results.values()), axis=0)
    rows = [[name, *(f"{each:.1%}" for each in found)] for name, found in results.items()]
    header = ["Data", "Rosenblatt", "Logistic regression", "scikit-learn's `Perceptron()`"]
    show("Accuracy", header, rows)
