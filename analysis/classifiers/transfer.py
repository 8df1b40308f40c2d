"""Every culture's model tested on every culture. Logistic regression stands in for the slower learners."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from analysis.classifiers.dataset import Dataset
from analysis.classifiers.features import Floats, Ints
from analysis.classifiers.question import MIN_PER_CLASS
from analysis.classifiers.report import Transfer
from analysis.classifiers.scores import auc
from analysis.classifiers.splits import divide, sample, training_share, usable
from analysis.classifiers.training import Workers

MAX_CULTURES = 40
MAX_TEST_ROWS = 2_000


def map_transfer(dataset: Dataset, workers: Workers, *, train_rows: int, random: np.random.Generator) -> Transfer:
    """All models train on the same number of rows, which a culture may pull down to a quarter of `train_rows`."""
    counts = np.bincount(dataset.culture)
    yes = np.bincount(dataset.culture, dataset.target)
    enough = (np.minimum(yes, counts - yes) >= MIN_PER_CLASS) & (counts * 2 // 3 >= train_rows // 4)
    candidates = np.flatnonzero(enough)[:MAX_CULTURES].tolist()
    size = min(train_rows, training_share(int(counts[candidates].min())))
    pools, tests = divide(dataset, dict.fromkeys(candidates, size), random)
    parts = {
        culture: (pool, sample(test, dataset.target, MAX_TEST_ROWS, random, least=200))
        for culture, pool, test in zip(candidates, pools, tests, strict=True)
        if usable(dataset, pool) and usable(dataset, test)
    }
    shown = sorted(parts, key=lambda culture: dataset.cultures[culture].casefold())
    size = min((len(pool) for pool, _ in parts.values()), default=0)
    asked = [(dataset.features.take(parts[c][1]), dataset.target[parts[c][1]]) for c in shown]

    def test_everywhere(rows: Ints) -> Floats:
        taught = dataset.features.take(rows)
        model = LogisticRegression(C=0.3, class_weight="balanced", solver="liblinear", random_state=0)
        model.fit(taught.scaled(like=taught).matrix(), dataset.target[rows])
        on_numbers, on_flags = np.split(model.coef_[0], [taught.numbers.shape[1]])
        return np.array(
            [
                auc(target, test.scaled(like=taught).numbers @ on_numbers + test.flags @ on_flags)
                for test, target in asked
            ]
        )

    taught = [sample(parts[culture][0], dataset.target, size, random) for culture in shown]
    return Transfer(
        cultures=[dataset.cultures[culture] for culture in shown],
        auc=[row.tolist() for row in workers.map(test_everywhere, taught)],
        train_rows=size,
        left_out=[name for culture, name in enumerate(dataset.cultures) if culture not in parts],
    )
