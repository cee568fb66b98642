"""Whether two names are the same, the benchmarks that are known, and which way a metric is better."""

from sotakit.names.benchmark import Benchmark, Source, Sources
from sotakit.names.benchmarks import Benchmarks
from sotakit.names.directions import Direction
from sotakit.names.identity import dataset_key, metric_key, setting_key, split_key, system_key, task_key

__all__ = [
    "Benchmark",
    "Benchmarks",
    "Direction",
    "Source",
    "Sources",
    "dataset_key",
    "metric_key",
    "setting_key",
    "split_key",
    "system_key",
    "task_key",
]
