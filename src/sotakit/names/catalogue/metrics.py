"""What can be told about a metric from its wording alone."""

import re
from functools import lru_cache

METRIC_WORD = re.compile(
    r"""(?<![A-Za-z])(?:
      (?i:(?:top[- ]?\d+\ )?(?:accuracy|accuracies|acc|error(?:\ rates?)?|err)|top[- ]?\d+|precision|prec|recall
        |(?:m[ai]cro[- ])?f[- _]?(?:1(?:[- ]score)?|score|measure)|bleu(?:-?\d)?|rouge(?:-?[\dl])?|meteor|cider|spice
        |perplexity|ppl|psnr|ssim|lpips|m?iou|dice|au(?:ro|pr)?c|exact\ match|success\ rate|win\ rate|hits?@\d+
        |(?:pass|avg|maj|recall|rank|ndcg|r|p|hr)[@-]\d+|rmse|mse|mae|mape|mpjpe|pck|ndcg|spearman|pearson|correlation)
      |mAP|MAP|AP|AR|EM|MRR|FID|FVD|WER|CER|EER|NMI|ARI|NLL|BPC|bpd|UAS|LAS|MOTA|IDF1|NDS|PQ|EPE|ADE|FDE|NME|OA|SR|SDR
      |DSC|SRO?CC|PLCC|HOTA|PESQ|STOI|KID|SARI|AUPR|MCC|BERTScore
    )(?![a-z])""",
    re.VERBOSE,
)
# A feature of stored bundles, and so frozen. Everything else asks `sotakit.names.directions`.
LOWER_IS_BETTER = re.compile(
    r"↓|(?<![a-z])(?:err|error|loss|perplexity|ppl|rmse|mse|mae|mape|mpjpe|fid|fvd|lpips|wer|cer|eer|nll|bpc|bpd|epe"
    r"|ade|fde|nme|rel|distance|cd|params?|g?flops|time|latency)(?![a-z])",
    re.IGNORECASE,
)
COST_WORD = re.compile(
    r"(?<![a-z])(?:params?|parameters|g?flops?|g?macs?|fps|time|speed|latency|memory|size|throughput|epochs?|year)(?![a-z])",
    re.IGNORECASE,
)
_FAMILIES = (
    ("top", "acc"),
    ("err", "acc"),
    ("oa", "acc"),
    ("map", "ap"),
    ("miou", "iou"),
    ("macro", "f"),
    ("micro", "f"),
)


@lru_cache(maxsize=10_000)
def families_of(text: str) -> frozenset[str]:
    """The kinds of metric that `text` names, roughly: `Top-1` and `Overall Accuracy` are of one kind."""
    found = set()
    for word in map(str.lower, METRIC_WORD.findall(text)):
        family = next((name for start, name in _FAMILIES if word.startswith(start)), None)
        found.add(family or ("f" if re.match(r"f(?:[- _1]|score|measure)", word) else word[:3]))
    return frozenset(found)
