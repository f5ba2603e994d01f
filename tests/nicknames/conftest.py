import pytest

from byname.training.nicknames_lexicon import catalog_pairs


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Web answers are kept apart from the user's, and from other tests'."""
    monkeypatch.setenv("BYNAME_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def stated(run, tmp_path):
    """The pairs that `byname nickname --corpus` lists for one file with this content."""

    def pairs(content, *options, name="page.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return {
            (row["nickname"], row["full_form"]) for row in run("nickname", "--corpus", path, *options).rows
        }

    return pairs


@pytest.fixture(scope="session")
def catalog_list():
    """The first pairs of nickname and full form in a language's catalog, as written."""
    return lambda language, count: catalog_pairs(language)["written", "name"].head(count).rows()
