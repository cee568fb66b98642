"""What the measures of entity taggers return. Figures are in percent."""

from sotakit.api.records.shown import as_html
from sotakit.paper.record import Record, Records


class LabelScores(Record):
    predicted: int
    gold: int
    exact_precision: float
    exact_recall: float
    exact_f1: float
    partial_precision: float
    partial_recall: float
    partial_f1: float


class EntityScores(LabelScores):
    texts: int
    failed_texts: int
    labels: dict[str, LabelScores]

    def _repr_html_(self) -> str:
        from sotakit.output.entity_tables import score_table

        return as_html([score_table(self)])


class TTest(Record):
    first: float
    second: float
    gain: float
    t: float | None
    p: float | None


class EntityComparison(Record):
    folds: int
    failed_texts: list[int]
    exact_f1: TTest
    partial_f1: TTest


class PairAgreement(EntityScores):
    first: str
    second: str


class MutualF1(Record):
    exact_f1: float
    partial_f1: float


class EntityAgreement(MutualF1):
    labels: dict[str, MutualF1]
    pairs: Records[PairAgreement]


class Spread(Record):
    mean: float
    sd: float


class CrossValidation(Record):
    pooled: EntityScores
    folds: Records[EntityScores]
    exact_f1: Spread
    partial_f1: Spread


class CurvePoint(EntityScores):
    papers: int


class LearningCurve(Record):
    points: Records[CurvePoint]
    plot: str
