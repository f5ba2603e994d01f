import numpy as np
import pytest

from byname.evidence.remembering import Remembering
from byname.names.frequencies import frequencies
from byname.nets import Lexicon
from byname.nets.kinds import Kind
from byname.nets.weights import DIFFERENT, choices, may_agree, weigh


@pytest.mark.parametrize("words", [1, 50, 200_000])
def test_remembered_weights_are_the_weighers_own_however_full_the_table(words):
    asked = []

    def weigher(a, b):
        asked.append(len(a))
        return (a - 1.5 * b).astype(np.float32), (a % 251).astype(np.uint8)

    remembering, random = Remembering(weigher, words), np.random.default_rng(1)
    for _ in range(3):
        a, b = random.integers(0, words, (2, 300_000), np.int32)
        for found, expected in zip(remembering(a, b), weigher(a, b), strict=True):
            assert np.array_equal(found, expected)
    asked.clear()
    remembering(a, b)
    assert sum(asked) < len(a) / 10


@pytest.mark.parametrize("field", ["given", "surname"])
def test_names_that_are_ruled_out_beforehand_would_weigh_as_different(field):
    odd = [
        "j",
        "w",
        "sm_th",
        "wil*",
        "van",
        "vantyne",
        "wojcik",
        "voychik",
        "peggy",
        "margaret",
        "wm",
        "william",
    ]
    texts = sorted({*frequencies(field)["text"].sample(300, seed=1), *odd})
    counts = np.array([500.0 if text == "van" else 1.0 for text in texts])
    terms = Lexicon.build(texts, field, counts=counts).terms
    a, b = np.triu_indices(len(texts))
    weight, kind = weigh(terms, a, terms, b, field)
    ruled_out = ~may_agree(terms, a, b, choices(field))
    assert ruled_out.mean() > 0.5
    assert set(kind[ruled_out]) == {Kind.DIFFERENT}
    assert np.allclose(weight[ruled_out], DIFFERENT)
