import pytest

from lassotrack.evaluation.running.methods import parse_method


def test_options_and_seed_reach_the_tracker():
    method = parse_method("mine=mjdl:learning_rate=0, features=hog+lbp,threads=2")
    tracker = method.create(7)
    assert (method.name, tracker.seed, tracker.threads) == ("mine", 7, 2)
    assert (tracker.options.learning_rate, tracker.options.features) == (0, ("hog", "lbp"))


def test_variants_differ_in_name_and_version():
    first, second = parse_method("mjdl"), parse_method("mjdl:preset=paper")
    assert (first.name, second.name) == ("mjdl", "mjdl:preset=paper")
    assert first.version != second.version


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mjld", "unknown method 'mjld'"),
        ("mjdl:learning_rat=1", "learning_rat"),
        ("mjdl:learning_rate=fast", "learning_rate must be"),
        ("mjdl:threads=0", "threads"),
        ("mjdl:threads=all", "threads"),
        ("mjdl:features=hog,lbp", r"join lists with \+"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        parse_method(text)
