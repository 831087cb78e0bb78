"""Ranked search: its speed in a large tree, and how well it ranks a judged collection.

PASSAGES_COLLECTION may name a folder with documents.jsonl (id, text) and questions.jsonl (question, relevant ids),
such as the Cranfield collection. Without it, only the speed is measured.
"""

import json
import math
import os
import re
import statistics
from functools import partial
from pathlib import Path

from tests.benchmarks import inputs, servers
from tests.benchmarks.report import duration, medians, result, row, targets_heading
from tests.support.server import write_tree

FILES = 45_000
QUERIES = (
    "ThreadPoolExecutor",
    "parse http headers",
    "how is a certificate verified",
    "retry a request after a timeout",
    "where are temporary files removed",
    "convert a date from one time zone to another",
    "what happens to the pending tasks when the event loop is closed",
)


def paths_in(blocks):
    return re.findall(r"^(\S.*):\d+-\d+$", blocks[0], re.M)


def connected_once_indexed(server):
    server.wait_for_index()  # The server would close a connection that stood idle meanwhile.
    return server.connect()


def speed(root):
    size = inputs.source_tree(root, FILES, 418_000_000)
    with servers.readroom(root) as server, connected_once_indexed(server) as connection:
        calls = [partial(connection.call, "find_passages", query=query) for query in QUERIES]
        answers = [call() for call in calls]
        assert all(len(paths_in(blocks)) == 10 for blocks in answers)
        before = server.cpu_seconds()
        seconds = medians(*calls, rounds=9)
        cpu = (server.cpu_seconds() - before) / (9 * len(calls))
    work = f"The slowest of {len(calls)} ranked searches in {FILES:,} files, {size / 1e6:.0f} MB"
    usual = f"median {duration(statistics.median(seconds))}, CPU {duration(cpu)}"
    result(work, usual, "", max(seconds) * 1000, " ms", at_most=50)
    largest = max(len("\n".join(blocks).encode()) for blocks in answers)
    result("Ten passages", f"{largest:,} bytes", "", largest / 1000, " KB", at_most=4)


def ndcg(found, relevant):
    """At 10. A document counts once, at its first passage."""
    gain = sum(1 / math.log2(rank + 2) for rank, each in enumerate(list(dict.fromkeys(found))[:10]) if each in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(len(relevant), 10)))


def quality(root, collection):
    documents, questions = (
        [json.loads(line) for line in (collection / name).read_text().splitlines()]
        for name in ("documents.jsonl", "questions.jsonl")
    )
    write_tree(root, {f"{document['id']}.txt": document["text"] for document in documents})
    with servers.readroom(root) as server, connected_once_indexed(server) as connection:
        scores = [
            ndcg(
                paths_in(connection.call("find_passages", query=question["question"])),
                {f"{relevant}.txt" for relevant in question["relevant"]},
            )
            for question in questions
        ]
    work = f"nDCG@10 for {len(questions)} questions over {len(documents):,} documents"
    result(work, "", "", statistics.mean(scores), "", at_least=0.39)


def run(folder):
    targets_heading()
    if collection := os.environ.get("PASSAGES_COLLECTION"):
        quality(folder / "collection", Path(collection))
    else:
        row("nDCG@10", "not measured: set PASSAGES_COLLECTION", "", "", "")
    speed(folder / "tree")
