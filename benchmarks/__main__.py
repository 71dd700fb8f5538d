"""python -m benchmarks [TOPIC ...]: measure, and print a Markdown table. With no topic, all of them."""

import platform
import sys
from importlib import import_module

from joblib import cpu_count

TOPICS = [
    *["curve", "analysis", "real", "accuracy", "scale", "pictures", "companions", "labels", "command"],
    *["page", "classroom"],  # in a browser
]

if __name__ == "__main__":
    topics = sys.argv[1:] or TOPICS
    if not set(topics) <= set(TOPICS):
        sys.exit(f"the topics are {', '.join(TOPICS)}")
    print(f"{cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| What | Measured | Target |\n|---|---|---|")
    for topic in topics:
        for row in import_module(f"benchmarks.{topic}").run():
            print("| " + " | ".join(row) + " |", flush=True)
