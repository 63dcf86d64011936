"""The multilingual encoder beside sentence-transformers. Nothing was chosen on these corpora."""

import os
import tempfile
import time
from unittest import mock

import numpy as np
import torch
from harness import in_new_process, row
from sentence_transformers import SentenceTransformer
from sklearn.metrics.pairwise import paired_cosine_distances

import topicbook as tb
from topicbook.text.embeddings import MULTILINGUAL_MINILM, embed
from topicbook.text.torch_encoder import has_bfloat16

CORPORA = {
    "abstracts": (["bannach-brown", "csl-abstracts", "russian-blurbs"], 96),
    "titles": (["nyt-headlines", "csl-titles"], 384),
}
#: The contestants take turns on parts of a corpus, so that a busy moment slows them all alike.
N_PARTS = 6


def encoder():
    full = SentenceTransformer(MULTILINGUAL_MINILM, device="cpu")
    half = SentenceTransformer(MULTILINGUAL_MINILM, device="cpu")
    half.to(torch.bfloat16 if has_bfloat16() else torch.float32)
    peers = {
        "sentence-transformers, one text a call, bfloat16": lambda t: half.encode(t, batch_size=1),
        "sentence-transformers, its defaults": full.encode,
    }
    for kind, (names, n) in CORPORA.items():
        for name in names:
            texts = list(dict.fromkeys(tb.load_corpus(name).sample(n).texts))
            seconds, vectors = _in_turns({"ours": _embed_afresh} | peers, texts)
            for peer in peers:
                cosines = 1 - paired_cosine_distances(vectors["ours"], vectors[peer])
                quality = (
                    f"cosine to the peer's: mean {cosines.mean():.4f}, least {min(cosines):.4f}"
                )
                work = f"Multilingual encoder, {len(texts)} {kind}"
                times = seconds["ours"], seconds[peer]
                yield row(work, name, peer, 2, *times, quality, cosines.min() >= 0.99)
    yield _from_a_new_process("nyt-headlines", 300)


def _embed_afresh(texts):
    """Embed as a user does, into an empty cache, and with one thread."""
    with (
        tempfile.TemporaryDirectory() as empty,
        mock.patch.dict(os.environ, TOPICBOOK_CACHE=empty, LOKY_MAX_CPU_COUNT="1"),
    ):
        return embed(texts)


def _in_turns(contestants, texts):
    """Return each contestant's processor seconds, without loading, and its vectors."""
    seconds, vectors = dict.fromkeys(contestants, 0.0), {name: [] for name in contestants}
    for function in contestants.values():
        function(["A first call."])
    for part in range(N_PARTS):
        for name, function in contestants.items():
            start = time.process_time()
            vectors[name].append(function(texts[part::N_PARTS]))
            seconds[name] += time.process_time() - start
    return seconds, {name: np.vstack(parts) for name, parts in vectors.items()}


def _from_a_new_process(name, n):
    setup = (
        f"import os\ntexts = list(tb.load_corpus({name!r}).sample({n}).texts)\n"
        "os.environ['TOPICBOOK_CACHE'] = os.environ['TOPICBOOK_FITS']"  # which starts empty
    )
    ours, our_mb = in_new_process(setup, "tb.text.embed(texts)", LOKY_MAX_CPU_COUNT="1")
    theirs, their_mb = in_new_process(
        setup,
        "from sentence_transformers import SentenceTransformer\n"
        f"SentenceTransformer({MULTILINGUAL_MINILM!r}, device='cpu').encode(texts)",
    )
    work = f"Multilingual encoder, {n} titles with imports and loading"
    memory = f"peak memory {our_mb:,.0f} MB; peer {their_mb:,.0f} MB"
    return row(work, name, "sentence-transformers, its defaults", 2, ours, theirs, memory)
