"""Everything that is settled, and every check that is made, before any model is trained."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.classifiers.dataset import Dataset
from analysis.classifiers.giveaways import find_giveaways
from analysis.classifiers.question import Settings
from analysis.classifiers.report import CultureRows, Data
from analysis.classifiers.splits import Split, split_cultures
from analysis.classifiers.targets import listed
from lab.errors import InputError


@dataclass(frozen=True)
class Plan:
    dataset: Dataset  # without the giveaways that were removed
    settings: Settings
    split: Split
    data: Data


def make_plan(dataset: Dataset, settings: Settings) -> Plan:
    split = split_cultures(dataset, train_rows=settings.train_rows, random=np.random.default_rng(settings.seed))
    giveaways, remain = find_giveaways(dataset, split.train, keep=settings.keep_giveaways)
    if not remain.any():
        names = listed(giveaway.feature for giveaway in giveaways)
        raise InputError(f"Nothing is left to learn from, since {names} gives the target away. Add other features.")
    features = dataset.features.select(remain)
    in_pair = features.take(np.flatnonzero(dataset.culture < 2))
    data = Data(
        source=dataset.source,
        target=dataset.target_name,
        cultures=[
            CultureRows(
                culture=dataset.cultures[index],
                rows=int((dataset.culture == index).sum()),
                yes=int(dataset.target[dataset.culture == index].sum()),
                train=len(split.train[index]),
                test=len(split.test[index]),
            )
            for index in (0, 1)
        ],
        columns=list(dict.fromkeys(feature.column for feature in features.described)),
        features=int(in_pair.varying().sum()),
        removed_items=dataset.removed_items,
        giveaways=giveaways,
        notes=dataset.notes,
    )
    return Plan(replace(dataset, features=features), settings, split, data)
