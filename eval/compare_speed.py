"""How long `compare` takes for 12 runs of 1,400 papers with 1,000 resamples. Needs an idle machine.

One run is extracted. The twelve are copies of it, each with other scores and names altered, so that no two share their
pairings, and each with a log of calls as large as a prompted run's.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import arguments

import sotakit

RUNS, PAPERS = 12, 1400
REPLY = {"text": "x" * 800, "prompt_tokens": 3800, "reply_tokens": 300, "seconds": 4.0}
CALL = {"messages": [{"role": "user", "content": "word " * 2400}], "reply": REPLY, "cached": False, "cost": 0.01}


def altered_copy(run: sotakit.Run, out: Path, dice: random.Random) -> Path:
    out.mkdir()
    shutil.copy(run.path / "run.json", out)
    with (out / "results.jsonl").open("w") as results, (out / "calls.jsonl").open("w") as calls:
        for answer in map(sotakit.Answer.to_dict, run.answers.values()):
            for result in answer["results"]:
                field = dice.choice(["task", "dataset", "metric", "score"])
                result[field] = result[field] and result[field] + str(dice.randrange(100)) * (dice.random() < 0.5)
            print(json.dumps(answer), file=results)
            print(json.dumps(CALL | {"paper": answer["paper"]}), file=calls)
    return out


def main() -> None:
    source = arguments(__doc__).parse_args().data / "latex/train"
    with tempfile.TemporaryDirectory() as scratch:
        gold = Path(scratch, "gold")
        for folder in random.Random(0).sample(sorted(source.iterdir()), PAPERS):
            shutil.copytree(folder, gold / folder.name)
        run = sotakit.extract(gold, Path(scratch, "run"))
        copies = [altered_copy(run, Path(scratch, f"run-{n}"), random.Random(n)) for n in range(RUNS)]
        started = time.perf_counter()
        line = [sys.executable, "-m", "sotakit", "compare", *map(str, copies), "--gold", str(gold), "--json"]
        compared = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
        seconds = time.perf_counter() - started
    print(f"{RUNS} runs of {compared['papers']:,} papers, {compared['resamples']:,} resamples: {seconds:.1f} s")


if __name__ == "__main__":
    main()
