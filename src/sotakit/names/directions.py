"""Whether a metric is better higher or lower, as far as its name tells."""

import re
from typing import Literal

Direction = Literal["higher", "lower"]


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{'|'.join(words.split())})(?![a-z])", re.IGNORECASE)


_ARROW = re.compile(r"([↑⇑▲]|higher is better)|[↓⇓▼]|lower is better", re.IGNORECASE)
# In this order: a reciprocal rank is no rank, and a top-1 error no top-1.
_BY_WORDS: list[tuple[Direction, re.Pattern[str]]] = [
    ("higher", _any_of(r"reciprocal\srank rank-?\s?\d+ (?:error|loss)\sreduction correlation speed-?up")),
    (
        "lower",
        _any_of(
            r"""err errors? loss perplexity ppl [nr]?mse msle rms [ms]?mae mad sad [sw]?mape mase [a-z]?mp[jv][pv]e pve
            [a-z]{0,4}fid fvd fad kid fgd lpips niqe brisque dists [wcepd]er ter eer acer hter nll bpc bpd bits? a?epe
            (?:min)?[af]de nme (?:abs|sq)\W?rel distance chamfer cd emd hd\d* hausdorff params? parameters [gm]?flops
            [gm]?macs latency runtime time memory fpr\d* fnr fa miss mr m?ce ece brier crps regret decay hce ate rpe mmd
            kl divergence idsw?s? forgetting (?:median|mean)\srank m[dn]r medr ber log\s?10 sam ergas collisions? cost
            toxicity (?:accuracy|acc\.?|em|f1|performance)\sdrop"""
        ),
    ),
    (
        "higher",
        _any_of(
            r"""[mo]?acc accurac(?:y|ies) correct top-?\s?\d+ precision prec recall f-?\d? [a-z]-?measure scores?
            bleu\d? sacrebleu rouge-?\w{0,4} meteor cider spice chrf comet sari psnr ssim vmaf [a-z]?iou dice
            dsc jaccard j au(?:ro|pr)?c aupr roc m?ap[sml]? [am]r em exact\smatch success win hits? [rp]@\w+ pass hr mrr
            n?dcg nmi ari [ul]as [ah]?mota hota idf1 assa deta nds pq\w{0,2} oa sr spl (?:si-?)?s[dn]ri? pesq
            stoi mos pckh? [pskr]{2}cc spearman pearson kendall mcc kappa sensitivity specificity fps throughput reward
            return delta δ\d? r2 is harmonic minp overall edit elo rating resolved (?:avg|maj|cons)@\w+ bertscore
            bleurt anls medal musiq maniqa clip-?iqa"""
        ),
    ),
    # Alone it is a relative error, but beside F1 it is a relation.
    ("lower", _any_of("rel")),
]


def by_arrow(text: str) -> Direction | None:
    arrow = _ARROW.search(text)
    return None if arrow is None else "higher" if arrow[1] else "lower"


def by_name(metric: str) -> Direction | None:
    return next((direction for direction, words in _BY_WORDS if words.search(metric)), None)
